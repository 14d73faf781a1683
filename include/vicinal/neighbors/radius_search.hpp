#pragma once

#include <cstddef>
#include <cstdint>

#include <vicinal/neighbors/detail/request.hpp>

namespace vicinal {

/// The largest problem that a plan takes.
struct SearchCapacity {
  Size points = 0;
  Size queries = 0;  ///< For searches between two sets.
  Size systems = 1;  ///< Also the number of systems of a batch vector, unless there is a cell for each.
};

/// A plan for radius searches. It holds all scratch memory and the status, and belongs to a device: it runs on any
/// instance of that device, on one at a time. It can be moved, but not copied.
template <ExecutionSpace Exec>
class RadiusSearch {
 public:
  /// Allocates on the device of `exec`.
  RadiusSearch(const Exec& exec, const SearchCapacity& capacity)
      : capacity_(capacity), workspace_(exec, "vicinal::radius_search::workspace", bytes_needed(capacity)) {
    Compiled::prepare(exec, workspace_);
  }

  /// Runs on the caller's memory: a contiguous View of at least bytes_needed() bytes, which must outlive the plan.
  template <WritableView Bytes>
    requires(sizeof(typename Bytes::value_type) == 1)
  RadiusSearch(const Exec& exec, const SearchCapacity& capacity, const Bytes& memory)
      : capacity_(capacity), workspace_(detail::device_of(exec), detail::array_of(memory), bytes_needed(capacity)) {
    Compiled::prepare(exec, workspace_);
  }

  /// The memory of a plan. It depends on neither the cell, nor the cutoff, nor the number of pairs.
  static std::size_t bytes_needed(const SearchCapacity& capacity) { return Compiled::bytes_needed(sizes(capacity)); }

  /// Enqueues a search among `points`. Does not allocate or synchronise, so it can be captured. Throws InvalidArgument
  /// for what the host can see, and records other faults in status().
  template <PointSet Set, NeighborOutput Output>
  void operator()(const Exec& exec, const Set& points, const Cells& cells, const RadiusOptions& options,
                  const Output& output) const {
    Compiled::run(exec, workspace_, sizes(capacity_), {nullptr, detail::points_of(points), cells, options, output});
  }

  /// The same for the neighbours of `queries` among `points`: i is a query and j a point.
  template <PointSet Queries, PointSet Set, NeighborOutput Output>
  void operator()(const Exec& exec, const Queries& queries, const Set& points, const Cells& cells,
                  const RadiusOptions& options, const Output& output) const {
    const Points rows = detail::points_of(queries);
    Compiled::run(exec, workspace_, sizes(capacity_), {&rows, detail::points_of(points), cells, options, output});
  }

  /// The faults of all runs since it was last cleared. A fault in the input leaves every row empty.
  Status status() const { return Compiled::status(workspace_); }

  const SearchCapacity& capacity() const { return capacity_; }

 private:
  using Compiled = detail::CompiledSearch<Exec>;

  static detail::BinCapacity sizes(const SearchCapacity& capacity) {
    return {capacity.points, capacity.queries, capacity.systems};
  }

  SearchCapacity capacity_;
  detail::Workspace workspace_;
};

}  // namespace vicinal
