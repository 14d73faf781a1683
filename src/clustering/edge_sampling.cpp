#include <cstdint>

#include <vicinal/clustering/edge_sampling.hpp>
#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "../core/check_sizes.hpp"
#include "../core/separate_outputs.hpp"
#include "draw_edges.hpp"

namespace vicinal::detail {
namespace {

struct EdgeSamplingMemory {
  std::int64_t* places;
  Scan scan;

  EdgeSamplingMemory(Arena& memory, std::int64_t starts, bool warp)
      : places(memory.take<std::int64_t>(starts + 1)), scan(memory, starts, warp) {}
};

void check_sample_size(const EdgeSamplingOptions& options) {
  if (options.count.has_value() == options.ratio.has_value()) {
    refuse("options.count and options.ratio are both ", options.count ? "given" : "missing", "; pass one of them");
  }
  if (const std::int64_t count = options.count.value_or(0); count < 0) {
    refuse("options.count is ", count, ", but must not be negative");
  }
  if (const double ratio = options.ratio.value_or(0); !(ratio >= 0 && ratio <= 1)) {
    refuse("options.ratio is ", ratio, ", but must lie between 0 and 1");
  }
}

}  // namespace

template <class Exec>
void CompiledEdgeSampling<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  check_between("capacity.starts", capacity.starts, 0, std::int64_t{1} << 30);
  const EdgeSamplingMemory scratch(memory, capacity.starts, has_warps<Exec>);
}

template <class Exec>
void CompiledEdgeSampling<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
}

template <class Exec>
void CompiledEdgeSampling<Exec>::run(const Exec& exec, const Plan<Exec, CompiledEdgeSampling>& plan,
                                     const Array& row_offsets, const Array& starts, const EdgeSamplingOptions& options,
                                     const EdgeSamplingOutput& output) {
  Arena arena = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  check_required(device, "row_offsets", row_offsets, {any_extent}, "(rows + 1)");
  if (row_offsets.extent[0] == 0) refuse("row_offsets is empty, but must have the shape (rows + 1)");
  check_required(device, "starts", starts, {any_extent}, "(starts)");
  const std::int64_t count = starts.extent[0];
  check_within_plan("the sampling", count, "starts", plan.capacity().starts);
  check_sample_size(options);
  const GivenSeed seed = check_given_seed(device, options.seed);

  const Array &edges = output.edges.array, &offsets = output.offsets.array, &size = output.size.array;
  const bool stores = edges.rank >= 0;  // An empty array is an output too, which any edge overflows.
  if (!stores && !offsets.given() && !size.given()) refuse("output is empty; pass its edges, offsets or size");
  if (stores) check_required(device, "output.edges", edges, {any_extent}, "(capacity)");
  check_optional(device, "output.offsets", offsets, {count + 1}, "(starts + 1)");
  check_optional_scalar(device, "output.size", size);
  check_separate_outputs({{"output.edges", edges}, {"output.offsets", offsets}, {"output.size", size}},
                         {{"row_offsets", row_offsets}, {"starts", starts}, {"options.seed", options.seed.array}});

  const EdgeSamplingMemory memory(arena, plan.capacity().starts, has_warps<Exec>);
  const std::int64_t rows = row_offsets.extent[0] - 1, room = stores ? edges.extent[0] : INT64_MAX;
  const EdgeSamples samples{memory.places, row_offsets, starts, edges, rows, count, room, plan.status()};
  const Queue<Exec> queue{exec};
  launch(queue, "vicinal::edge_sampling::sizes", count,
         SizeEdgeSamples{samples, options.count.value_or(INT64_MAX), options.ratio.value_or(1)});
  memory.scan(queue, count, samples);
  launch(queue, "vicinal::edge_sampling::offsets", offsets.given() ? count + 1 : 1,
         WriteEdgeSampleOffsets{samples, offsets, size});
  if (!stores) return;
  launch(queue, "vicinal::edge_sampling::draw", count, DrawEdgeSamples{samples, seed});
  launch(queue, "vicinal::edge_sampling::pad", room, PadEdgeSamples{samples});
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledEdgeSampling<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
