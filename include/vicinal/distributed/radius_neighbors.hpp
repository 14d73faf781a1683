#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tuple>

#include <vicinal/distributed/ghost_plan.hpp>
#include <vicinal/distributed/migration.hpp>
#include <vicinal/distributed/radius_search.hpp>
#include <vicinal/neighbors/radius_neighbors.hpp>

namespace vicinal {

/// One rank's share of the pairs. Pair k joins the points with the global ids ids(i(k)) and ids(j(k)).
template <class Scalar, class MemorySpace>
struct RankPairs : Pairs<Scalar, MemorySpace> {
  Kokkos::View<std::int64_t*, Kokkos::LayoutRight, MemorySpace> ids;  ///< Of the points with a row, and then of ghosts.

  /// How many points have a row.
  std::int64_t owned() const { return static_cast<std::int64_t>(this->counts.extent(0)); }
};

namespace detail {

/// Copies the caller's positions and ids into Views of (n, d) and (n). Synchronises `exec`.
template <class Exec>
void copy_points(const Exec& exec, const RealsIn& positions, const IntegersIn& ids, const RankPoints& to);

/// Collective. Checks the options, and returns the decomposition with ghosts as wide as the cutoff.
Decomposition for_one_search(Decomposition decomposition, const RadiusOptions& options);

}  // namespace detail

/// All pairs within the cutoff among the points of all ranks, which may be spread over them in any way. Each rank gets
/// the rows of the points in its subdomain; the arguments stay as they are. Collective. Allocates, and synchronises
/// `exec`.
template <ExecutionSpace Exec, RealView Positions>
auto radius_neighbors(const Exec& exec, const Decomposition& decomposition, const Positions& positions,
                      const IntegersIn& ids, const RadiusOptions& options,
                      const PairQuantities& wanted = all_quantities) {
  using Scalar = typename Positions::non_const_value_type;
  using Result = RankPairs<Scalar, typename Exec::memory_space>;
  const Decomposition domains = detail::for_one_search(decomposition, options);
  MPI_Comm communicator = domains.communicator();
  Result result;
  typename Result::template View<Scalar**> x;
  share_errors(communicator, [&] {
    const detail::Array shape = detail::array_of(positions);
    x = detail::uninitialized<decltype(x)>(exec, "vicinal::pairs::positions", shape.extent[0], shape.extent[1]);
    result.ids = detail::uninitialized<decltype(result.ids)>(exec, "vicinal::pairs::ids", shape.extent[0]);
    detail::copy_points(exec, positions, ids, {x, result.ids});
  });
  migrate(exec, domains, x, result.ids);

  const auto owned = static_cast<std::int64_t>(x.extent(0));
  GhostPlan<Exec> plan(exec, communicator, {.points = owned, .message_rows = 0});
  make_room(exec, plan, std::tie(x, result.ids), [&] { plan.build(exec, domains, {x, result.ids}, owned); });
  share_errors(communicator, [&] {
    Points points = plan.ghosts().points();
    points.half_rule = HalfRule::lower_id;
    points.owned = owned;
    points.count = plan.ghosts().count();
    static_cast<Pairs<Scalar, typename Exec::memory_space>&>(result) =
        detail::find_pairs<Scalar>(exec, std::nullopt, points, domains.cell(), options, wanted);
    detail::resize_rows(exec, result.ids, plan.ghosts().count());
  });
  return result;
}

}  // namespace vicinal
