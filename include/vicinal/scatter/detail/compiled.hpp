#pragma once

#include <cstdint>
#include <optional>

#include <vicinal/core/detail/plan.hpp>
#include <vicinal/scatter/options.hpp>

// The half of scatter that is compiled into the library.
namespace vicinal::detail {

/// From entries to groups.
enum class Reduction { sum, product, mean, min, max, variance, stddev, logsumexp };

/// What an atomic sum adds up for each value.
enum class Term { value, square, log_magnitude };

/// From entries to entries, by way of a reduction.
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

/// From groups to entries.
enum class Lookup { gather, sum_backward, mean_backward };

/// What the host knows of a grouping.
struct GroupShape {
  GroupedBy kind = GroupedBy::index;
  bool rows = false;  ///< Outputs lack the axis.
  int rank = 0;
  int axis = 0;                                          ///< As it was given.
  std::int64_t extent[most_tensor_axes] = {1, 1, 1, 1};  ///< Of the index or offsets.
  bool varies[most_tensor_axes] = {};                    ///< The axes that make lines.
  std::int64_t lines = 1, length = 0, groups = 0;        ///< The last two are those of one line.
};

/// Checks a grouping as far as the host can.
GroupShape shape_of_groups(const Device& device, const GroupRequest& request);

/// The axis of the entries in a source of this rank.
int entry_axis(const GroupShape& shape, int rank, const ScatterOptions& options);

template <class Exec>
struct CompiledScatter;

template <class Exec>
using ScatterPlan = Plan<Exec, CompiledScatter<Exec>>;

template <class Exec>
struct CompiledScatter {
  using Capacity = ScatterCapacity;
  static constexpr const char* label = "vicinal::scatter::workspace";

  /// What every operation is given.
  struct Call {
    const Exec& exec;
    const ScatterPlan<Exec>& plan;
    const std::optional<GroupShape>& shape;
    const ScatterOptions& options;
  };

  static void lay_out(Carver& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Carver memory, const Capacity& capacity);
  static GroupShape group(const Exec& exec, const ScatterPlan<Exec>& plan, const GroupRequest& request);

  /// The largest index or offset, or -1. Allocates and synchronises.
  static std::int64_t largest(const Exec& exec, const GroupRequest& request);

  static void reduce(const Call& call, Reduction reduction, const Tensor& source, const Tensor& out, const Tensor& arg);
  static void gather_backward(const Call& call, const Tensor& out_gradient, const Tensor& source_gradient);
  static void spread(const Call& call, Spread spread, const Tensor& input, const Tensor& gradient, const Tensor& out);
  static void look_up(const Call& call, Lookup lookup, const Tensor& from, const Tensor& to);
  static void route(const Call& call, const Tensor& arg, const Tensor& out_gradient, const Tensor& source_gradient);
  static void counts(const Call& call, const Tensor& out);
};

template <class Exec>
struct CompiledAtomicScatter {
  struct Capacity {};
  static constexpr const char* label = "vicinal::atomic_scatter::workspace";

  static void lay_out(Carver& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Carver memory, const Capacity& capacity);
  static void reduce(const Exec& exec, const Plan<Exec, CompiledAtomicScatter>& plan, Reduction reduction,
                     const Tensor& source, const Tensor& index, const Tensor& out, const ScatterOptions& options,
                     Term term = Term::value);
};

enum class HostVerdict;

template <class Exec>
struct CompiledSegmentReduction {
  struct Capacity {};
  static constexpr const char* label = "vicinal::segment_reduction::workspace";

  static void lay_out(Carver& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Carver memory, const Capacity& capacity);

  /// With a `verdict` that both the host and `exec` can reach, these may wait until the offsets are checked. They
  /// return true if the plan then has no fault, will get none from this call, and is free for another.
  static bool reduce(const Exec& exec, const Plan<Exec, CompiledSegmentReduction>& plan, Reduction reduction,
                     const Tensor& source, const Tensor& offsets, const Tensor& out, const Tensor& arg,
                     const ScatterOptions& options, HostVerdict* verdict = nullptr);
  static bool gather(const Exec& exec, const Plan<Exec, CompiledSegmentReduction>& plan, const Tensor& source,
                     const Tensor& offsets, const Tensor& out, bool fills, const ScatterOptions& options,
                     HostVerdict* verdict = nullptr);
};

}  // namespace vicinal::detail
