#pragma once

#include <type_traits>

#include <vicinal/harmonics/detail/derivatives.hpp>

#include "constants.hpp"
#include "directions.hpp"

// The table of harmonics that all kernels work from. A tile is a few consecutive points, and its table in scratch
// memory has a row for each. A warp fills it with a thread for each point. A CPU fills it with a SIMD lane for each
// point, and interleaves the rows of a pack, so that one slot of the pack is one register.
//
// Up to unrolled_degrees, a row holds all harmonics of its point. Above, it holds the powers of x + iy and a ring of
// the last few degrees, and kernels consume one degree at a time. Derivatives are not stored, but computed from the
// values of lower degrees.
namespace vicinal::detail::harmonics {

/// What a kernel is compiled for: the caller's type, whether l_max is at most unrolled_degrees, and how many
/// derivatives it takes.
template <class T, bool Unrolled, int Derivatives, ScratchSize Size = ScratchSize::usual>
struct KernelConfig {
  using Real = std::conditional_t<Unrolled, T, double>;
  static constexpr bool unrolled = Unrolled;

  /// The degrees in the ring, if the recursion is not unrolled.
  static constexpr int depth = Derivatives + 1;

  template <bool Warp>
  static constexpr int capacity = table_capacity(Warp, Unrolled, Derivatives, sizeof(T) == 8, Size);

  /// The numbers in a point's row.
  static int pitch(int l_max) { return Unrolled ? harmonic_count(l_max) : 2 * (l_max + 1) + depth * (2 * l_max + 1); }
};

template <class Lanes, class P>
struct TileScratch {
  Directions<Lanes, typename P::Real> directions;
  alignas(32) typename P::Real table[P::template capacity<(Lanes::threads > 1)>];
};

/// The slots [first, end) that a table holds together: all, or those of one degree.
struct SlotRange {
  int first, end;
  int degree;
};

template <class Lanes, class R>
VICINAL_INLINE void unrolled_values(const Directions<Lanes, R>& directions, int point, int l_max, bool racah, R* row) {
  using Pack = typename Packs<Lanes, R>::Pack;
  Lanes::call([=, &directions]() VICINAL_HOT {
    const Direction<Pack> direction = directions[point];
    Power<Pack> powers[unrolled_degrees + 1];
    each_degree<unrolled_degrees>(l_max, [&](auto l) VICINAL_HOT {
      one_degree(l, direction, FixedConstants<R>{racah}, powers, [&](int m, Pack found) VICINAL_HOT {
        Packs<Lanes, R>::store(row + std::ptrdiff_t{harmonic_slot(l, m)} * Packs<Lanes, R>::width, found);
      });
    });
  });
}

/// Some points of a batch, and their table. Once it is filled, any thread can read any value or derivative. A `point`
/// argument counts from the tile's first, and on a CPU names the pack that begins there.
template <class Lanes, class P>
class Tile {
 public:
  using Real = typename P::Real;
  using Pack = typename Packs<Lanes, Real>::Pack;
  static constexpr int width = Packs<Lanes, Real>::width;
  static constexpr bool unrolled = P::unrolled;

  const int first;  ///< In the batch.
  const int size;

  VICINAL_INLINE Tile(const Job& job, TileScratch<Lanes, P>& scratch, int from, int end)
      : first(from),
        size(Kokkos::min(job.tiling.tile, end - from)),
        scratch_(scratch),
        pitch_(job.tiling.pitch),
        l_max_(job.l_max),
        racah_(job.racah()),
        solid_(job.options.solid) {}

  /// Calls f(point) for each pack, spread over the threads.
  template <class F>
  VICINAL_INLINE void each_pack(const F& f) const {
    if constexpr (Lanes::threads > 1) {
      if (Lanes::thread() < size) f(Lanes::thread());
    } else {
      for (int point = 0; point < size; point += width) f(point);
    }
  }

  /// Fills the table and calls use(slots): once if it holds all degrees, and else for each degree. All threads call
  /// this together.
  template <class Use>
  VICINAL_INLINE void each_slot_range(const Use& use) {
    if constexpr (unrolled) {
      const auto all_degrees = [&](int point) VICINAL_HOT {
        unrolled_values(scratch_.directions, first + point, l_max_, racah_, row(point));
      };
      if (!filled_) fill(all_degrees);
      filled_ = true;
      use(SlotRange{0, harmonic_count(l_max_), 0});
    } else {
      for (int l = 0; l <= l_max_; ++l) {
        fill([&](int point) VICINAL_HOT { fill_degree(point, l); });
        use(SlotRange{l * l, harmonic_count(l), l});
      }
    }
  }

  VICINAL_INLINE int pitch() const { return pitch_; }
  VICINAL_INLINE Real* row(int point) const { return scratch_.table + point * pitch_; }
  VICINAL_INLINE Direction<Pack> direction(int point) const { return scratch_.directions[first + point]; }

  /// Where a slot is in each point's row.
  VICINAL_INLINE int place(const SlotRange& slots, int slot) const {
    return unrolled ? slot : centre(slots.degree) + slot - harmonic_slot(slots.degree, 0);
  }

  VICINAL_INLINE Pack value(int point, int place) const {
    return Packs<Lanes, Real>::load(row(point) + std::ptrdiff_t{place} * width);
  }

  /// What all points share of one harmonic: its place in a row, and the terms of its gradient.
  struct Harmonic {
    int place;
    GradientTerms<Real> terms;
  };

  VICINAL_INLINE Harmonic harmonic(const SlotRange& slots, int slot) const {
    return {place(slots, slot), terms(slot, slots.degree)};
  }

  VICINAL_INLINE Gradient<Pack> solid_gradient_of(int point, const Harmonic& of) const {
    const Real* const lower = row(point) + std::ptrdiff_t{below(of.terms)} * width;
    return solid_gradient<Pack, false>(of.terms, [&](int order) VICINAL_HOT {
      return Packs<Lanes, Real>::load(lower + std::ptrdiff_t{order} * width);
    });
  }

  VICINAL_INLINE Gradient<Pack> gradient(int point, const Harmonic& of) const {
    const Gradient<Pack> solid = solid_gradient_of(point, of);
    if (solid_) return solid;
    return spherical_gradient(solid, static_cast<Real>(of.terms.degree) * value(point, of.place), direction(point));
  }

  VICINAL_INLINE Hessian<Pack> hessian(int point, const Harmonic& of) const {
    const int l = of.terms.degree, lower_degree = l > 0 ? l - 1 : 0;
    const Hessian<Pack> solid = solid_hessian<Pack, false>(of.terms, [&](int order, int axis) VICINAL_HOT {
      const GradientTerms<Real> next = terms(harmonic_slot(lower_degree, order), lower_degree);
      const int lowest = below(next);
      return derivative<Pack, false>(next, axis, [&](int m) VICINAL_HOT { return value(point, lowest + m); });
    });
    if (solid_) return solid;
    return spherical_hessian(solid, solid_gradient_of(point, of), value(point, of.place), static_cast<Real>(l),
                             direction(point));
  }

 private:
  /// The place in a row of the harmonic (l, 0).
  VICINAL_INLINE int centre(int l) const {
    return unrolled ? harmonic_slot(l, 0) : 2 * (l_max_ + 1) + l % P::depth * (2 * l_max_ + 1) + l_max_;
  }

  VICINAL_INLINE int below(const GradientTerms<Real>& of) const {
    return unrolled ? of.degree * (of.degree - 1) : centre(of.degree > 0 ? of.degree - 1 : 0);
  }

  VICINAL_INLINE GradientTerms<Real> terms(int slot, [[maybe_unused]] int l) const {
    if constexpr (unrolled) {
      return GradientTermsTable<Real>::of(racah_)[slot];
    } else {
      return gradient_terms_of<Real, TabledRoots>(l, slot - harmonic_slot(l, 0), racah_);
    }
  }

  template <class F>
  VICINAL_INLINE void fill(const F& f) const {
    Lanes::sync();
    each_pack(f);
    Lanes::sync();
  }

  VICINAL_INLINE void fill_degree(int point, int l) const {
    Real* const middle = row(point) + std::ptrdiff_t{centre(l)} * width;
    one_degree(l, direction(point), RuntimeConstants{racah_}, reinterpret_cast<Power<Pack>*>(row(point)),
               [&](int m, Pack found)
                   VICINAL_HOT { Packs<Lanes, Real>::store(middle + std::ptrdiff_t{m} * width, found); });
  }

  TileScratch<Lanes, P>& scratch_;
  int pitch_, l_max_;
  bool racah_, solid_, filled_ = false;
};

}  // namespace vicinal::detail::harmonics
