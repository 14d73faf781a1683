#pragma once

#include <cstdint>
#include <optional>

#include <vicinal/core/detail/plan.hpp>
#include <vicinal/scatter/options.hpp>

// The interface between scatter's public templates and the code that is compiled into the library. Arrays arrive here
// as pointers, strides and a run-time element type. scatter/grouping.hpp defines entries, groups and lines.
namespace vicinal::detail {

/// In three families, which are told apart by their place in this list.
enum class ScatterOp {
  // Reductions give one result for each group. The first five also take integers.
  sum,
  mean,
  min,
  max,
  product,
  sum_of_squares,
  sum_of_logs,
  variance,
  stddev,
  logsumexp,
  gather_backward,
  // These reduce each group and then spread the outcome over its entries, with one result for each entry.
  softmax,
  log_softmax,
  softmax_backward,
  log_softmax_backward,
  logsumexp_backward,
  product_backward,
  variance_backward,
  stddev_backward,
  // Lookups need no reduction.
  gather,
  gather_covered,
  sum_backward,
  mean_backward,
  extremum_backward,
  counts
};

/// An operation with its arrays. Those that it does not take have no data.
struct ScatterCall {
  ScatterOp operation;
  Array input;  ///< The source, or the first values that a backward takes.
  Array out;
  ScatterOptions options = {};
  Array arg = {};       ///< An output of min and max, and an input of their backward.
  Array gradient = {};  ///< For a backward whose input is an array of the forward call.

  template <class... Operations>
  bool is(Operations... any) const {
    return ((operation == any) || ...);
  }

  bool reduces() const { return operation < ScatterOp::softmax; }
  bool looks_up() const { return operation >= ScatterOp::gather; }
  bool spreads() const { return !reduces() && !looks_up(); }
};

/// What the host knows of a grouping.
struct GroupShape {
  GroupedBy kind = GroupedBy::index;
  bool rows = false;  ///< Whether it is a ByRows, whose results by group have no axis of groups.
  int rank = 0;
  int axis = 0;                                           ///< As the caller gave it, so possibly negative.
  std::int64_t extent[most_scatter_axes] = {1, 1, 1, 1};  ///< Of the index or offsets.
  bool varies[most_scatter_axes] = {};  ///< The axes along which the grouping differs, which number its lines.
  std::int64_t lines = 1, length = 0, groups = 0;  ///< `length` and `groups` count the entries and groups of one line.
};

/// Checks a grouping as far as the host can.
GroupShape shape_of_groups(const Device& device, const GroupRequest& request);

/// The axis of the entries in a source of this rank.
int entry_axis(const GroupShape& shape, int rank, const ScatterOptions& options);

inline ScatterCapacity capacity_for(const GroupShape& shape) {
  return {shape.lines * shape.length, shape.lines * shape.groups, shape.kind};
}

/// The memory in which a grouping is kept, and where its faults go.
struct ScatterScratch {
  Arena memory;
  ScatterCapacity capacity;
  Status status;
};

template <class Exec>
struct CompiledScatter {
  using Capacity = ScatterCapacity;
  static constexpr const char* label = "vicinal::scatter::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void warm_up(const Exec& exec);
  static GroupShape group(const Exec& exec, const ScatterScratch& plan, const GroupRequest& request);

  /// The largest index or offset, or -1. Allocates and synchronises.
  static std::int64_t largest(const Exec& exec, const GroupRequest& request);

  static void run(const Exec& exec, const ScatterScratch& plan, const std::optional<GroupShape>& shape,
                  const ScatterCall& call);
};

/// Memory that one call may use as it likes, and where its faults go.
struct Scratch {
  char* data;
  std::int64_t bytes;
  Status status;
};

/// Forward operations by a grouping that is used once.
template <class Exec>
struct CompiledOneCall {
  using Capacity = AtomicScatterCapacity;
  static constexpr const char* label = "vicinal::scatter::scratch";
  static constexpr std::int64_t least_bytes = 512;

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);

  static Scratch scratch_of(const Exec& exec, const Plan<Exec, CompiledOneCall>& plan) {
    const std::int64_t bytes = plan.capacity().bytes;
    return {memory_for(exec, workspace_of(plan)).template take<char>(bytes), bytes, plan.status()};
  }

  /// run() takes the quickest route, and refuses a scratch that is smaller than bytes_needed().
  static std::int64_t bytes_needed(const Exec& exec, const GroupRequest& grouping, const ScatterCall& call);
  static void run(const Exec& exec, const GroupRequest& grouping, const ScatterCall& call, const Scratch& scratch);

  /// For an AtomicScatter: takes the quickest route that fits the plan's memory. The number of groups is read from the
  /// arrays, and options.axis is the axis of the index.
  static void by_index(const Exec& exec, const Plan<Exec, CompiledOneCall>& plan, const Array& index, ScatterCall call);
};

template <class Exec>
struct CompiledSegmentReduction {
  struct Capacity {};
  static constexpr const char* label = "vicinal::segment_reduction::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);

  /// The number of entries is read from the arrays, and options.axis is the axis of the offsets.
  static void run(const Exec& exec, const Plan<Exec, CompiledSegmentReduction>& plan, const Array& offsets,
                  ScatterCall call);
};

}  // namespace vicinal::detail
