#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>

#include <vicinal/neighbors/callbacks.hpp>
#include <vicinal/neighbors/detail/central_sinks.hpp>

#ifdef VICINAL_HAS_DEVICE_KERNELS
#include <vicinal/neighbors/detail/feed_central.hpp>
#endif

/// \file
/// Forces from a potential that depends only on a pair's points and their distance. You write it once, as a device
/// function potential(i, j, squared_distance) that returns a CentralTerm. It may take the entry's number as a fourth
/// argument, a std::int64_t.
///
/// It must give the same for (j, i), and have no side effects: on a CPU it also runs for stored neighbours that are no
/// pair, with a distance just below their cutoff, and what it returns for those is dropped.

namespace vicinal {

/// What a potential returns for one pair at the distance r.
template <class Real>
struct CentralTerm {
  Real energy;  ///< U(r), of the whole pair.
  Real force;   ///< -U'(r) / r, which is positive for repulsion.
};

/// 1 / r, within a few units of the last place. Unlike a square root, it vectorises without any compiler flag.
template <std::floating_point Real>
KOKKOS_INLINE_FUNCTION Real inverse_distance(Real squared_distance) {
  return detail::reciprocal_root(squared_distance);
}

/// Wraps a potential to run it in mixed precision: it gets a float, and each row is summed in float. The coordinates,
/// the choice of pairs and the totals stay in double.
template <class Potential>
struct MixedPrecision {
  Potential potential;  ///< Is called with the squared distance as a float.
};

template <class Potential>
MixedPrecision(Potential) -> MixedPrecision<Potential>;

/// What central_forces gives besides the forces. Each row counts half of each of its pairs.
struct ForceTotals {
  RealsOut energy = {};  ///< One number: the potential energy.
  RealsOut virial = {};  ///< (3, 3): the sum over pairs of the outer product of the vector with the force on j.
};

namespace detail {

template <class Potential>
inline constexpr bool is_mixed = false;
template <class Potential>
inline constexpr bool is_mixed<MixedPrecision<Potential>> = true;

template <class Exec>
struct CompiledCentral {
  /// `forces` is not given where they go to a function. Returns the rows that it has, or else -1.
  static std::int64_t check(const Exec& exec, const VerletStorage& list, const Array& forces,
                            const ForceTotals& totals);
  static void run(const Exec& exec, const VerletStorage& list, std::int64_t rows,
                  const HostPotential<float>& potential);
  static void run(const Exec& exec, const VerletStorage& list, std::int64_t rows,
                  const HostPotential<double>& potential);
  static void sum_totals(const Exec& exec, const VerletStorage& list, const ForceTotals& totals);
};

template <class Real, bool Totals, class Exec, class Potential, class Store>
void run_central(const Exec& exec, const VerletStorage& list, std::int64_t rows, const Potential& potential,
                 const StoreForce<Store>& store) {
  if constexpr (has_cpu_threads<Exec>) {
    CompiledCentral<Exec>::run(exec, list, rows, host_potential<Real, Totals>(potential, store));
  } else {
#ifdef VICINAL_HAS_DEVICE_KERNELS
    using Sink = SumSink<CentralSums<Real, Totals>, CentralShare<Potential, Totals>, StoreForce<Store>>;
    walk_tiles(exec, central_label, list, rows, FeedCentral<Sink, Real>{{Sink{{potential}, store}}, Totals});
#endif
  }
}

template <bool Totals, class Exec, class Potential, class Forces>
void enqueue_central(const Exec& exec, const VerletStorage& stored, const Potential& potential, const Forces& forces,
                     const ForceTotals& totals) {
  const auto run = [&]<class Store>(const Array& array, const Store& store) {
    const std::int64_t rows = CompiledCentral<Exec>::check(exec, stored, array, totals);
    if (Totals) CompiledVerlet<Exec>::clear_sums(exec, stored);
    if constexpr (is_mixed<Potential>) {
      run_central<float, Totals>(exec, stored, rows, potential.potential, StoreForce<Store>{store});
    } else {
      run_central<double, Totals>(exec, stored, rows, potential, StoreForce<Store>{store});
    }
  };
  if constexpr (Kokkos::is_view_v<Forces>) {
    static_assert(Forces::rank == 2 && RealView<Forces>, "the forces need a View of reals with shape (rows, 3)");
    run(array_of(forces), StoreInView<Forces>{forces});
  } else {
    run(Array{}, forces);
  }
  if (Totals) CompiledCentral<Exec>::sum_totals(exec, stored, totals);
}

}  // namespace detail

/// Enqueues the force on each row of a full list, with the same bits in every run and for any thread count. `forces` is
/// a View (rows, 3), whose rows that are not live get zero, or a device function forces(i, force), which is called once
/// for each live row and may move the points. Does not allocate or synchronise, so it can be captured.
template <ExecutionSpace Exec, VerletSource<Exec> List, class Potential, class Forces>
void central_forces(const Exec& exec, const List& list, const Potential& potential, const Forces& forces) {
  detail::enqueue_central<false>(exec, stored_rows(exec, list), potential, forces, {});
}

/// The same with the energy and the virial.
template <ExecutionSpace Exec, VerletSource<Exec> List, class Potential, class Forces>
void central_forces(const Exec& exec, const List& list, const Potential& potential, const Forces& forces,
                    const ForceTotals& totals) {
  detail::enqueue_central<true>(exec, stored_rows(exec, list), potential, forces, totals);
}

}  // namespace vicinal
