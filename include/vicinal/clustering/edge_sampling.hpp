#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <optional>

#include <vicinal/core/array.hpp>
#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/detail/plan.hpp>

namespace vicinal {

/// The most that an EdgeSampling will be asked to take.
struct EdgeSamplingCapacity {
  Size starts = 0;  ///< The number of rows that one run samples from.
};

/// The size and the seed of each sample. Give either `count` or `ratio`.
struct EdgeSamplingOptions {
  std::optional<Size> count = {};    ///< So many edges of each start, or all if it has fewer.
  std::optional<double> ratio = {};  ///< In [0, 1]. A start gets ceil(ratio * degree) edges, worked out in double.

  /// A sample depends only on its row's offsets, its size, its number and this. Pass a View for replays to differ.
  Count seed = 0;
};

/// The outputs of a sampling of edges, all overwritten by each run. Give at least one. Without `edges` it only counts.
struct EdgeSamplingOutput {
  IntegersOut edges = {};    ///< (capacity): positions in the list, start after start, and then -1.
  IntegersOut offsets = {};  ///< (starts + 1): start s has the entries [offsets(s), offsets(s + 1)) of `edges`.
  IntegersOut size = {};     ///< One integer: the last of those offsets.
};

namespace detail {

template <class Exec>
struct CompiledEdgeSampling {
  using Capacity = EdgeSamplingCapacity;
  static constexpr const char* label = "vicinal::edge_sampling::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void run(const Exec& exec, const Plan<Exec, CompiledEdgeSampling>& plan, const Array& row_offsets,
                  const Array& starts, const EdgeSamplingOptions& options, const EdgeSamplingOutput& output);
};

}  // namespace detail

/// A plan that draws edges without replacement from some rows of a CSR list. All subsets of a row are equally likely,
/// and the result is the same on every backend. A bad start, or one whose row has bad offsets, gets no edges.
template <ExecutionSpace Exec>
class EdgeSampling : public detail::Plan<Exec, detail::CompiledEdgeSampling<Exec>> {
  using Compiled = detail::CompiledEdgeSampling<Exec>;

 public:
  using detail::Plan<Exec, Compiled>::Plan;

  /// Enqueues a sample for each of `starts` (starts), which name rows of `row_offsets` (rows + 1) and may repeat. Does
  /// not allocate or synchronise, so it can be captured.
  void operator()(const Exec& exec, const IntegersIn& row_offsets, const IntegersIn& starts,
                  const EdgeSamplingOptions& options, const EdgeSamplingOutput& output) const {
    Compiled::run(exec, *this, row_offsets.array, starts.array, options, output);
  }
};

template <ExecutionSpace Exec, class... Memory>
EdgeSampling(const Exec&, const EdgeSamplingCapacity&, const Memory&...) -> EdgeSampling<Exec>;

/// The result of sample_edges, with the meanings of EdgeSamplingOutput. It has no padding.
template <class MemorySpace>
struct SampledEdges {
  /// `edges` (samples) holds positions in the list, and `offsets` (starts + 1) gives each start's range of them.
  Kokkos::View<std::int64_t*, MemorySpace> edges, offsets;
};

/// The outputs of an EdgeSampling, in new Views. Allocates, synchronises `exec`, and throws on any fault.
template <ExecutionSpace Exec>
auto sample_edges(const Exec& exec, const IntegersIn& row_offsets, const IntegersIn& starts,
                  const EdgeSamplingOptions& options) {
  using Integers = Kokkos::View<std::int64_t*, typename Exec::memory_space>;
  const std::int64_t count = starts.array.extent[0];
  const EdgeSampling<Exec> plan(exec, {count});
  SampledEdges<typename Exec::memory_space> sampled;
  sampled.offsets = detail::uninitialized<Integers>(exec, "vicinal::sample_edges::offsets", count + 1);
  plan(exec, row_offsets, starts, options, {{}, sampled.offsets});
  plan.status().check(exec);
  const std::int64_t size = detail::read_value(exec, sampled.offsets.data() + count);
  sampled.edges = detail::uninitialized<Integers>(exec, "vicinal::sample_edges::edges", size);
  plan(exec, row_offsets, starts, options, {sampled.edges});
  plan.status().check(exec);
  return sampled;
}

}  // namespace vicinal
