#include <algorithm>
#include <array>

#include <vicinal/core/detail/spaces.hpp>

#include "arguments.hpp"
#include "bits.hpp"
#include "operations/extremum.hpp"
#include "operations/sum.hpp"
#include "pack_crews.hpp"
#include "reduce_segments.hpp"
#include "simd_crews.hpp"

namespace vicinal::detail {
namespace scatter {
namespace {

struct SegmentMemory {
  Position* owners;
  Position* arrivals;
  char* partials;

  SegmentMemory(Carver& memory, bool warp)
      : owners(memory.take<Position>(enough_tasks(warp))),
        arrivals(memory.take<Position>(segment_counters)),
        partials(memory.take<char>(segment_partial_bytes)) {}
};

struct DisownCells {
  Position* owners;

  VICINAL_INLINE void operator()(std::int64_t cell) const { owners[cell] = no_position; }
};

/// Makes an average block cost about what a task should, and the cells as small as pays and fits.
Segments cut_segments(const Operand& offsets, const GroupSizes& sizes, const Layout& layout, const WalkTraits& traits,
                      const FeatureTiles& tiling) {
  const std::int64_t enough = enough_tasks(traits.warp), least_cost = std::int64_t{1} << granule_bits(traits.warp);
  const std::int64_t shares = blocks_of(enough, tiling.tasks(1));
  const std::int64_t cost = std::clamp(sizes.all_cost() / shares, least_cost, task_cost(traits.warp, tiling.columns));
  const std::int64_t groups_a_block = std::max<std::int64_t>(cost * sizes.groups * 3 / 4 / sizes.all_cost(), 1);

  const std::int64_t room =
      std::min(segment_partial_bytes / traits.state_bytes / layout.features.size(), segment_counters / tiling.tiles);
  const std::int64_t most_cells = std::clamp<std::int64_t>(room, 1, shares);
  const int block_bits = bits_to_cover(groups_a_block);
  const int cell_bits = bits_to_cover(std::max(crowded_tasks * cost, blocks_of(sizes.length, most_cells)));

  const auto count = [](std::int64_t items, int bits) {
    return static_cast<Position>(blocks_of(items, std::int64_t{1} << bits));
  };
  const Position blocks = count(sizes.groups, block_bits), cells = count(sizes.length, cell_bits);
  tiling.check_tasks(std::max(blocks, cells), layout);
  return {offsets, sizes.groups, sizes.length, blocks, cells, block_bits, cell_bits};
}

[[maybe_unused]] bool runs_are_aligned(const Operand& source, int pack_size) {
  auto bits = reinterpret_cast<std::intptr_t>(source.data);
  for (const std::int64_t stride : source.feature) bits |= stride;
  return bits % (pack_size * source.along) == 0;
}

template <int N>
struct GpuCrews {
  template <class Lanes>
  using Packed = PackCrew<Lanes, N>;
  template <class Lanes>
  using Run = RunPackCrew<Lanes, N>;
  template <class Lanes>
  using Single = ThreadCrew<Lanes, 1>;
};

/// A checked call.
template <class Exec>
struct SegmentCall {
  const Exec& exec;
  SegmentMemory memory;
  Status status;
  Operand offsets;
  GroupSizes sizes;
  Layout layout;
  Number fill;
  bool combine;

  void reduce(Reduction reduction, Storage storage) const {
    with_value(storage, [&]<class Value>(Value) {
      if (reduction == Reduction::min || reduction == Reduction::max)
        return this->enqueue(Extremum<Value>(reduction == Reduction::min));
      this->enqueue(Sum<Value>{{}, reduction == Reduction::mean});
    });
  }

  template <class Op>
  void enqueue(const Op& op) const {
    const WalkTraits traits = traits_of<Op>(exec);
    const FeatureTiles tiling = feature_tiles(layout, sizes, traits, true);
    const Segments segments = cut_segments(offsets, sizes, layout, traits, tiling);
    const SegmentJob<Op> job{{op, layout, value_of<typename Op::Value>(fill), combine,
                              reinterpret_cast<typename Op::State*>(memory.partials)},
                             segments,
                             status,
                             memory.owners,
                             memory.arrivals};
    const Operand& source = layout.operand[input];
    const bool in_runs = !tiling.across && source.along == bytes_of(source.storage);

    const auto launch_with = [&]<template <class> class Crew>() {
      const auto pass = [&](const char* label, Position items, bool second) {
        launch_lanes(Queue<Exec>{exec}, label, tiling.tasks(items),
                     ReduceSegments<Op, Crew>{job, tiling, share_bits(false), in_runs, second});
      };
      pass("vicinal::segment_reduction::blocks", segments.blocks, false);
      if (segments.cells > 1) pass("vicinal::segment_reduction::cells", segments.cells, true);
    };
    if constexpr (runs_on_host<Exec>) {
      tiling.packed ? launch_with.template operator()<RowCrew>() : launch_with.template operator()<RunCrew>();
    } else {
      using Crews = GpuCrews<pack_size<typename Op::Value>>;
      if (tiling.packed) return launch_with.template operator()<Crews::template Packed>();
      if (in_runs && runs_are_aligned(source, traits.pack_size))
        return launch_with.template operator()<Crews::template Run>();
      launch_with.template operator()<Crews::template Single>();
    }
  }
};

}  // namespace
}  // namespace scatter

template <class Exec>
void CompiledSegmentReduction<Exec>::lay_out(Carver& memory, const Capacity& /*capacity*/) {
  const scatter::SegmentMemory scratch(memory, is_cuda<Exec>);
}

template <class Exec>
void CompiledSegmentReduction<Exec>::prepare(const Exec& exec, Carver memory, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
  launch(Queue<Exec>{exec}, "vicinal::segment_reduction::prepare", scatter::enough_tasks(is_cuda<Exec>),
         scatter::DisownCells{scatter::SegmentMemory(memory, is_cuda<Exec>).owners});
}

template <class Exec>
void CompiledSegmentReduction<Exec>::reduce(const Exec& exec, const Plan<Exec, CompiledSegmentReduction>& plan,
                                            Reduction reduction, const Tensor& source, const Tensor& offsets,
                                            const Tensor& out, const Tensor& arg, const ScatterOptions& options) {
  using namespace scatter;
  Carver carver = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  check_reachable(device, "source", source);
  if (offsets.rank > 1) refuse("offsets has rank ", offsets.rank, "; pass a View of rank 1, or use a Scatter");
  const int axis = entry_axis({}, source.rank, options);
  const GroupShape shape = shape_of_groups(
      device, {.kind = GroupedBy::offsets, .array = offsets, .size = source.extent[axis], .axis = axis});
  Arguments arguments(device, shape, {}, {"source", source, Side::entries});
  arguments.keep_apart("offsets", offsets);
  arguments.values_out({"out", out, Side::groups});
  const Tensor positions = arg.data == nullptr ? Tensor{} : arguments.indices_out({"arg", arg, Side::groups});
  const Number fill = fill_for(out.storage, options, 0);
  if (arguments.none_of(Side::groups)) return;

  const SegmentCall<Exec> call{
      exec,
      {carver, is_cuda<Exec>},
      plan.status(),
      {offsets.data, offsets.storage, offsets.stride[0]},
      {1, static_cast<Position>(shape.length), static_cast<Position>(shape.groups), GroupedBy::offsets},
      layout_of(arguments.frame(), std::array{source, Tensor{}, out, positions}),
      fill,
      options.mode == OutputMode::combine};
  call.reduce(reduction, out.storage);
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledSegmentReduction<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
