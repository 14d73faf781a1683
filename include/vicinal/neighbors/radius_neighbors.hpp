#pragma once

#include <optional>
#include <type_traits>

#include <vicinal/neighbors/detail/request.hpp>
#include <vicinal/neighbors/pairs.hpp>

namespace vicinal {
namespace detail {

template <class Scalar, class Exec>
auto find_pairs(const Exec& exec, const std::optional<Points>& queries, const Points& points, const Cells& cells,
                const RadiusOptions& options, const PairQuantities& wanted) {
  if (options.gate.array.given()) refuse("options.gate is given, but a closed gate leaves no result; use RadiusSearch");
  const Plan<Exec, CompiledSearch<Exec>> plan(exec, capacity_for(exec, queries ? &*queries : nullptr, points, cells));
  const SearchRequest<Exec> request{plan, queries, points, cells, options};
  const Points& rows = queries ? *queries : points;
  return collect_pairs<Scalar>(
      exec, plan.status(), rows_of(rows), rows.positions.array.extent[1], wanted,
      [&](const AnyOutput& output, bool counted) { CompiledSearch<Exec>::run(exec, request, output, counted); });
}

}  // namespace detail

/// All pairs of `points` within the cutoff, in Views of exactly the right size. Allocates, synchronises `exec`, and
/// throws on any fault. Vectors and distances have the type of a bare View of positions, and are double for Points.
template <ExecutionSpace Exec, PointSet Set>
auto radius_neighbors(const Exec& exec, const Set& points, const Cells& cells, const RadiusOptions& options,
                      const PairQuantities& wanted = all_quantities) {
  using Scalar = typename detail::ScalarOf<Set>::Type;
  return detail::find_pairs<Scalar>(exec, std::nullopt, detail::points_of(points), cells, options, wanted);
}

/// The same for the neighbours of `queries` among `points`: i is a query and j a point.
template <ExecutionSpace Exec, PointSet Queries, PointSet Set>
auto radius_neighbors(const Exec& exec, const Queries& queries, const Set& points, const Cells& cells,
                      const RadiusOptions& options, const PairQuantities& wanted = all_quantities) {
  using Scalar = std::common_type_t<typename detail::ScalarOf<Queries>::Type, typename detail::ScalarOf<Set>::Type>;

  return detail::find_pairs<Scalar>(exec, detail::points_of(queries), detail::points_of(points), cells, options,
                                    wanted);
}

}  // namespace vicinal
