#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <vicinal/core/hardware/user_loop.hpp>
#include <vicinal/neighbors/detail/sinks.hpp>

// The Sinks of central_forces. Each row sums the force on its own point, and for the totals its pairs' energy and
// virial. A GPU does that as any sum over a row. A CPU has the library measure a row into a PairBatch, the user's
// potential turn its squares into terms in one vectorised loop, and the library sum those.
namespace vicinal::detail {

/// A row's sums are its force, and then these: the energy, and the virial's xx, yy, zz, xy, xz and yz.
inline constexpr int force_sums = 3, total_sums = 7;

template <class Real, bool Totals>
using CentralSums = Kokkos::Array<Real, force_sums + (Totals ? total_sums : 0)>;

/// One pair's share of the sums, or that of a pack of pairs. Their sign makes it the force on j.
template <bool Totals, class Number, class Parts>
VICINAL_INLINE CentralSums<Number, Totals> central_share(const Number& energy, const Number& force, const Parts& v) {
  const Number x = force * v[0], y = force * v[1], z = force * v[2];
  if constexpr (Totals) {
    return {x, y, z, energy, x * v[0], y * v[1], z * v[2], x * v[1], x * v[2], y * v[2]};
  } else {
    return {x, y, z};
  }
}

template <class Potential, bool Totals>
struct CentralShare {
  Potential potential;

  template <class Real>
  VICINAL_INLINE auto operator()(int i, int j, const Kokkos::Array<Real, 3>& vector, Real square,
                                 std::int64_t entry) const {
    const auto term = call_for_entry(potential, entry, i, j, square);
    return central_share<Totals>(static_cast<Real>(term.energy), static_cast<Real>(term.force), vector);
  }
};

/// Hands the force on a row's point to the user's result.
template <class Store>
struct StoreForce {
  Store store;

  template <class Sums>
  VICINAL_INLINE void operator()(int i, const Sums& sums) const {
    store(i, PublicVector{0.0 - sums[0], 0.0 - sums[1], 0.0 - sums[2]});
  }
};

template <class Real>
struct TermBatch {
  alignas(cache_line) Real energy[PairBatch<Real>::room], force[PairBatch<Real>::room];
};

template <class Potential, class Real, bool Totals>
struct EvaluateTerm {
  VICINAL_INLINE static void run(std::int64_t k, const void* potential, int i, const PairBatch<Real>* batch,
                                 TermBatch<Real>* terms) {
    const std::int64_t last = batch->size - 1, entry = batch->first_entry + (k < last ? k : last);
    const auto term =
        call_for_entry(*static_cast<const Potential*>(potential), entry, i, batch->j(k), batch->square[k]);
    terms->force[k] = static_cast<Real>(term.force);
    if constexpr (Totals) terms->energy[k] = static_cast<Real>(term.energy);
  }
};

/// Any potential and result, called through pointers, as HostSink does it.
template <class Real>
struct HostPotential {
  const void *potential, *store;
  void (*evaluate)(int size, const void* potential, int i, const PairBatch<Real>*, TermBatch<Real>*);
  void (*store_force)(const void* store, int i, const CentralSums<double, true>& sums);
  bool totals;
};

template <class Real, bool Totals, class Potential, class Store>
HostPotential<Real> host_potential(const Potential& potential, const StoreForce<Store>& store) {
  using Loop =
      UserLoop<Real, EvaluateTerm<Potential, Real, Totals>, const void*, int, const PairBatch<Real>*, TermBatch<Real>*>;
  return {&potential, &store, Loop::for_this_cpu(),
          [](const void* to, int i, const CentralSums<double, true>& sums) {
            (*static_cast<const StoreForce<Store>*>(to))(i, sums);
          },
          Totals};
}

}  // namespace vicinal::detail
