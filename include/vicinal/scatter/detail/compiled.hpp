#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include <vicinal/core/detail/plan.hpp>
#include <vicinal/scatter/options.hpp>

// The interface between scatter's public templates and the code that is compiled into the library. Arrays arrive here
// as pointers, strides and a run-time element type. scatter/grouping.hpp defines entries, groups and lines.
namespace vicinal::detail {

/// The operations that give one result for each group.
enum class Reduction { sum, product, mean, min, max, variance, stddev, logsumexp };

/// What a sum adds up for each value.
enum class Summand { value, square, log_magnitude };

/// The operations that reduce each group and then spread the outcome over its entries, with one result for each entry.
enum class Spread {
  softmax,
  log_softmax,
  softmax_backward,
  log_softmax_backward,
  logsumexp_backward,
  product_backward,
  variance_backward,
  stddev_backward
};

/// The operations that give each entry a value of its group, and need no reduction.
enum class Lookup { gather, gather_covered, sum_backward, mean_backward };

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

  /// What every operation is given.
  struct Call {
    const Exec& exec;
    ScatterScratch plan;
    const std::optional<GroupShape>& shape;
    const ScatterOptions& options;

    /// A grouping that a forward operation enqueues first, once its own arguments have passed their checks. So a call
    /// that is refused leaves no fault behind.
    const GroupRequest* pending = nullptr;
  };

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void warm_up(const Exec& exec);
  static GroupShape group(const Exec& exec, const ScatterScratch& plan, const GroupRequest& request);

  /// The largest index or offset, or -1. Allocates and synchronises.
  static std::int64_t largest(const Exec& exec, const GroupRequest& request);

  static void reduce(const Call& call, Reduction reduction, const Array& source, const Array& out, const Array& arg);
  static void gather_backward(const Call& call, const Array& out_gradient, const Array& source_gradient);
  static void spread(const Call& call, Spread spread, const Array& input, const Array& gradient, const Array& out);
  static void look_up(const Call& call, Lookup lookup, const Array& from, const Array& to);
  /// The backward of min and max: sends each group's gradient to the entry that `arg` names.
  static void route(const Call& call, const Array& arg, const Array& out_gradient, const Array& source_gradient);
  static void counts(const Call& call, const Array& out);
};

/// A forward operation.
using AnyOperation = std::variant<Reduction, Spread, Lookup>;

/// An operation by a grouping that is used once.
struct OneCall {
  AnyOperation operation;
  GroupRequest grouping;
  Array source, out;
  ScatterOptions options;
  Array arg = {};
  Summand summand = Summand::value;
};

/// Memory that one call may use as it likes, and where its faults go.
struct Scratch {
  char* data;
  std::int64_t bytes;
  Status status;
};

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
  static std::int64_t bytes_needed(const Exec& exec, const OneCall& call);
  static void run(const Exec& exec, const OneCall& call, const Scratch& scratch);

  /// For an AtomicScatter: takes the quickest route that fits the plan's memory. The number of groups is read from the
  /// arrays, and options.axis is the axis of the index.
  static void by_index(const Exec& exec, const Plan<Exec, CompiledOneCall>& plan, OneCall call);
};

template <class Exec>
struct CompiledSegmentReduction {
  struct Capacity {};
  static constexpr const char* label = "vicinal::segment_reduction::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);

  /// The number of entries is read from the arrays, and options.axis is the axis of the offsets.
  static void run(const Exec& exec, const Plan<Exec, CompiledSegmentReduction>& plan, OneCall call);
};

}  // namespace vicinal::detail
