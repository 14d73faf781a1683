#pragma once

#include <algorithm>

#include <vicinal/neighbors/detail/request.hpp>
#include <vicinal/neighbors/detail/stored_rows.hpp>
#include <vicinal/neighbors/pairs.hpp>
#include <vicinal/neighbors/stored_list.hpp>

namespace vicinal {

/// The largest problem that a Trim takes. The size of the list does not matter.
struct TrimCapacity {
  Size points = 0;   ///< The number of points, ghosts included.
  Size systems = 1;  ///< The number of systems in a batch.
};

/// The options of a Trim.
struct TrimOptions {
  /// An entry is kept when it passes the pair test of the radius search with this cutoff.
  double cutoff = 0;

  PairFilter filter = {};  ///< Further conditions that a pair must meet.

  /// An optional output, shaped like the output's neighbours: for each pair, its place in its row of the stored list.
  /// It leads back to the entry's tag bits, or to whatever else the other code keeps by entry.
  IntegersOut entries = {};
};

namespace detail {

template <class Exec>
struct TrimRequest;

template <class Exec>
struct CompiledTrim {
  using Capacity = TrimCapacity;
  static constexpr const char* label = "vicinal::trim::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);

  /// Throws for what the host can see to be wrong, and enqueues nothing.
  static StoredRows check(const Exec& exec, const TrimRequest<Exec>& request);
  /// Enqueues what must precede a walk over those rows.
  static void take_snapshot(const Exec& exec, const TrimRequest<Exec>& request);
  static void run(const Exec& exec, const TrimRequest<Exec>& request, const AnyOutput& output,
                  bool already_counted = false);
};

/// A trim that has not run yet.
template <class Exec>
struct TrimRequest {
  const Plan<Exec, CompiledTrim<Exec>>& plan;
  Points points;
  Cells cells;
  StoredList list;
  TrimOptions options;
};

}  // namespace detail

/// A plan that cuts a stored list down to the pairs within a cutoff, with the constructors, bytes_needed(), status()
/// and capacity() of every plan. Each row keeps its order. A bad entry is reported and left out, and any other fault in
/// the input leaves every row empty.
template <ExecutionSpace Exec>
class Trim : public detail::Plan<Exec, detail::CompiledTrim<Exec>> {
  using Compiled = detail::CompiledTrim<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues the trim. Does not allocate or synchronise, so it can be captured. For ghosts that stand where their
  /// coordinates say, and without `owners`, pass `{}` as the cell.
  template <PointSet Set, NeighborOutput Output>
  void operator()(const Exec& exec, const Set& points, const Cells& cells, const StoredList& list,
                  const TrimOptions& options, const Output& output) const {
    Compiled::run(exec, pairs(points, cells, list, options), output);
  }

  /// The pairs of a trim, for for_each_neighbor or reduce_neighbors. The result refers to the plan and the Views.
  template <PointSet Set>
  detail::TrimRequest<Exec> pairs(const Set& points, const Cells& cells, const StoredList& list,
                                  const TrimOptions& options) const {
    return {*this, detail::points_of(points), cells, list, options};
  }
};

template <ExecutionSpace Exec, class... Memory>
Trim(const Exec&, const TrimCapacity&, const Memory&...) -> Trim<Exec>;

/// The pairs of a stored list within the cutoff, in Views of exactly the right size. Allocates, synchronises `exec`,
/// and throws on any fault. Vectors and distances have the type of a bare View of positions, and are double for Points.
template <ExecutionSpace Exec, PointSet Set>
auto trim_neighbors(const Exec& exec, const Set& points, const Cells& cells, const StoredList& list,
                    const TrimOptions& options, const PairQuantities& wanted = all_quantities) {
  using Compiled = detail::CompiledTrim<Exec>;
  if (options.entries.array.given()) detail::refuse("options.entries is given, but its size is not known; use Trim");
  const Points set = detail::points_of(points);
  const SearchCapacity sizes = detail::capacity_for(exec, nullptr, set, cells);
  const Trim<Exec> trim(exec, {sizes.points, sizes.systems});
  const auto request = trim.pairs(set, cells, list, options);
  const detail::StoredRows rows = Compiled::check(exec, request);
  return detail::collect_pairs<typename detail::ScalarOf<Set>::Type>(
      exec, trim.status(), rows.shape.most_rows, rows.shape.dimensions, wanted,
      [&](const detail::AnyOutput& output, bool counted) { Compiled::run(exec, request, output, counted); });
}

}  // namespace vicinal
