#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <vicinal/core/hardware/staged_points.hpp>
#include <vicinal/core/hardware/teams.hpp>
#include <vicinal/neighbors/detail/verlet_storage.hpp>

// A tile of a Verlet list in fast memory. Each slot is moved to its periodic image once, beside the group's first row,
// so that a pair's vector is one subtraction. In float, coordinates are also taken from that row, which keeps them
// short.
//
// Such a vector is rounded otherwise than the pair test's. So each row has two limits on the squared distance, below
// and above which the pair test is certain to agree. The few entries in between are "in doubt", and go through the pair
// test itself.
namespace vicinal::detail {

template <class Real>
struct alignas(16) StagedRow {
  Triple<Real> coordinates;
  Real lower, upper;  ///< `upper` is NaN if all entries are in doubt.
  int index;
  RowSpan span;

  VICINAL_INLINE bool is_certain(Real square) const { return square < lower; }
  VICINAL_INLINE bool is_in_doubt(Real square) const { return !(square < lower) && !(square >= upper); }
};

template <class Lanes, class Real>
struct StagedTile {
  static constexpr int capacity = Tuning<Lanes>::tile, pages = blocks_of(capacity, RowSpan::page);
  static_assert(pages <= RowSpan::most_pages);

  /// A slot that is infinitely far from each row, for the threads of a warp that are past the end of theirs.
  static constexpr int nowhere = capacity;

  StagedPoints<Real, capacity + 1, Lanes::threads> slots;
  StagedRow<Real> rows[Tuning<Lanes>::group];
};

/// Fills a StagedTile. All threads of a team of so many `Members` share the work.
template <class Lanes, class Real, int Members>
class TileStager {
 public:
  VICINAL_INLINE TileStager(const VerletStorage& list, const StoredTile& tile, int member)
      : list_(list),
        tile_(tile),
        first_row_(list.points[tile.first_row]),
        cell_(list.systems[tile.system].vectors),
        shift_error_(0x1p-47 * longest_shift * list.systems[tile.system].span),
        thread_(member * Lanes::threads + Lanes::thread()) {}

  /// Calls also(row, point, shift) for each row. Its shift is the one from the first row.
  template <class Also>
  VICINAL_INLINE void stage_rows(StagedTile<Lanes, Real>& staged, const Also& also) const {
    if (thread_ == 0) staged.slots.set(staged.nowhere, Triple<Real>{{HUGE_VALF, 0, 0}}, 0);
    // The last member has the fewest slots, or none.
    each_step<threads, Tuning<Lanes>::group>(threads - 1 - thread_, tile_.rows, [&](int row) VICINAL_HOT {
      const ListedPoint point = list_.points[tile_.first_row + row].loaded();
      Shift shift = {};
      Vector place = point.coordinates;
      if (!stays(0, point)) {
        shift = list_.shift(tile_, first_row_, 0, point);
        place = moved(point, shift);
      }
      const auto [lower, upper] = limits_at(place);
      staged.rows[row] = {narrow(place), Real(lower), Real(upper), point.index, tile_.spans()[row]};
      also(row, point, shift);
    });
  }

  /// The same for each slot.
  template <class Also>
  VICINAL_INLINE void stage_slots(StagedTile<Lanes, Real>& staged, const Also& also) const {
    if constexpr (Lanes::width > Lanes::threads) {
      if (stage_packs(staged, also)) return;
    }
    // A GPU does not run ahead by itself, so there each thread asks for several points before it uses one.
    constexpr int together = Lanes::threads == 1 ? 1 : 3, stride = threads < 96 ? threads : 96;
    if (const int row = threads - 1 - thread_; row < tile_.rows) prefetch_near(list_.points + tile_.first_row + row);
    const int size = thread_ < stride ? tile_.slots : 0;
    const auto store = [&](int slot, const ListedPoint& point, const Vector& place, const Shift& shift) VICINAL_HOT {
      staged.slots.set(slot, narrow(place), point.index);
      also(slot, point, shift);
    };
    VICINAL_ROLLED
    for (int first = thread_; first < size; first += together * stride) {
      std::uint32_t tags[together];
      ListedPoint points[together];
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) tags[u] = tile_.tags()[Kokkos::min(first + u * stride, size - 1)];
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) points[u] = list_.points[tile_.position_of(tags[u])].loaded();
      unsigned to_move = 0;
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        if (first + u * stride >= size) break;
        if (stays(tags[u], points[u])) {
          store(first + u * stride, points[u], points[u].coordinates, Shift{});
        } else {
          to_move |= 1U << u;
        }
      }
      // It loads those that must move again, since it has no registers to keep them in meanwhile.
      VICINAL_ROLLED
      for (; to_move != 0; to_move &= to_move - 1) {
        const int slot = first + lowest_bit(to_move) * stride;
        const std::uint32_t tag = tile_.tags()[slot];
        const ListedPoint point = list_.points[tile_.position_of(tag)].loaded();
        const Shift shift = list_.shift(tile_, first_row_, tag, point);
        store(slot, point, moved(point, shift), shift);
      }
    }
  }

 private:
  static constexpr int threads = Lanes::threads == 1 ? 1 : Members * Lanes::threads;
  static constexpr bool is_float = std::is_same_v<Real, float>;

  /// The rounding of a longer shift is not covered by the limits. It gives NaN, which is in doubt for every row.
  static constexpr int longest_shift = 1 << 10;

  VICINAL_INLINE static double size_of(const Vector& v) {
    return Kokkos::fabs(v[0]) + Kokkos::fabs(v[1]) + Kokkos::fabs(v[2]);
  }

  VICINAL_INLINE static unsigned length_bits(const Shift& shift) {
    return (shift[0] + longest_shift) | (shift[1] + longest_shift) | (shift[2] + longest_shift);
  }

  /// Whether the point with this tag is known to have no shift from the first row.
  VICINAL_INLINE bool stays(std::uint32_t tag, const ListedPoint& point) const {
    return (tile_.wrap_code_of(tag) | (point.image ^ first_row_.image)) == 0 && point.image >= 0;
  }

  VICINAL_INLINE Vector moved(const ListedPoint& point, const Shift& shift) const {
    if (length_bits(shift) >= 2 * longest_shift) return {{NAN, NAN, NAN}};
    return point.coordinates + combine(shift, cell_);
  }

  VICINAL_INLINE Triple<Real> narrow(const Vector& place) const {
    const Vector v = is_float ? place - first_row_.coordinates : place;
    return {{static_cast<Real>(v[0]), static_cast<Real>(v[1]), static_cast<Real>(v[2])}};
  }

  /// The limits of a row. A neighbour lies within a cutoff of it, so its own place bounds the rounding of both.
  VICINAL_INLINE Kokkos::pair<double, double> limits_at(const Vector& place) const {
    const double cutoff = list_.cutoff;
    if (cutoff == HUGE_VAL) return {HUGE_VAL, NAN};
    double error = 0x1p-49 * (size_of(place) + cutoff) + shift_error_;
    if constexpr (is_float) {
      // Far from the first row, a float would keep too few digits of a force.
      const double length = size_of(place - first_row_.coordinates) + cutoff;
      if (!(length < 24 * cutoff && cutoff > 0x1p-40 && cutoff < 0x1p40)) return {-1, NAN};
      error += 0x1p-20 * length;
    }
    const double low = cutoff - error, high = cutoff + error;
    return {low > 0 && !list_.has_rules ? low * low : -1, high * high};
  }

  /// The slots on SIMD lanes, in short loops that each do one thing to all of them. Returns false, and stages nothing,
  /// if an image or a shift is too long for that.
  template <class Also>
  VICINAL_INLINE bool stage_packs(StagedTile<Lanes, Real>& staged, const Also& also) const {
    constexpr int room = Tuning<Lanes>::tile + Lanes::width;
    const int size = tile_.slots, padded = (size + Lanes::width - 1) & -Lanes::width;
    const std::uint32_t* const tags = tile_.tags();
    const ListedPoint* const points = list_.points;
    alignas(cache_line) int positions[room], codes[room], images[room], shifts[3][room];
    const TileHeader header = tile_;
    for (int first = 0; first < size; first += Lanes::width) {
      VICINAL_INDEPENDENT
      VICINAL_AS_LOOP
      for (int k = first; k < first + Lanes::width; ++k) {
        const std::uint32_t tag = choose(k < size, tags[k], tags[0]);
        positions[k] = header.position_of(tag);
        codes[k] = header.wrap_code_of(tag);
      }
    }
    VICINAL_UNROLL
    for (int k = 0; k < padded; ++k) {
      images[k] = points[positions[k]].image;
      prefetch(points + positions[k], Tuning<Lanes>::group * sizeof(ListedPoint));  // For the next bin along.
    }
    int differences = 0, all_images = first_row_.image;
    for (int k = 0; k < padded; ++k) {
      differences |= codes[k] | (images[k] ^ first_row_.image);
      all_images |= images[k];
    }
    if (all_images < 0) return false;

    alignas(cache_line) double offsets[3][room];
    if (differences != 0) {
      const Grid grid = list_.grids[tile_.system];
      const Shift own = ListedPoint::unpack(first_row_.image);
      unsigned lengths = 0;
      for (int k = 0; k < padded; ++k) {
        const Shift shift = own - ListedPoint::unpack(images[k]) + grid.decode(codes[k]);
        const Vector offset = combine(shift, cell_);
        lengths |= length_bits(shift);
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) {
          shifts[a][k] = shift[a];
          offsets[a][k] = offset[a];
        }
      }
      if (lengths >= 2 * longest_shift) return false;
    }

    using Packs = typename Lanes::template Packs<double>;
    using Pack = typename Packs::Pack;
    for (std::int64_t k = 0; k < size; k += Packs::width) {
      Pack parts[4];
      Packs::load_rows([&](int lane) VICINAL_HOT { return points[positions[k + lane]].coordinates.part; }, parts);
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        if (differences != 0) parts[a] = parts[a] + Packs::load(offsets[a] + k);
        if (is_float) parts[a] = parts[a] - Pack(first_row_.coordinates[a]);
      }
      if (is_float) parts[3] = parts[2];  // In double, the low word of the last part is the index already.
      Packs::store_rows([&](int lane) VICINAL_HOT { return staged.slots.records[k + lane].part; }, parts);
    }
    VICINAL_UNROLL
    for (int k = 0; k < size; ++k) {
      if (is_float) staged.slots.set_index(k, points[positions[k]].index);
      also(k, points[positions[k]], differences != 0 ? Shift{{shifts[0][k], shifts[1][k], shifts[2][k]}} : Shift{});
    }
    return true;
  }

  const VerletStorage& list_;
  const StoredTile& tile_;
  const ListedPoint first_row_;
  std::conditional_t<Lanes::threads == 1, const Matrix, const Matrix&> cell_;  // A GPU has no registers for a copy.
  double shift_error_;
  int thread_;
};

}  // namespace vicinal::detail
