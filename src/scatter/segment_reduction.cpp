// The host's side of reductions and gathers straight from offsets: it checks the arrays, sizes the blocks and chunks,
// picks a reducer, and launches the kernels of reduce_segments.hpp and segment_gather.hpp.

#include <algorithm>
#include <array>

#include <vicinal/core/hardware/spaces.hpp>

#include "arguments.hpp"
#include "bits.hpp"
#include "cpu_reducers.hpp"
#include "gather_words.hpp"
#include "one_call.hpp"
#include "operations/extremum.hpp"
#include "operations/sum.hpp"
#include "reduce_segments.hpp"
#include "segment_gather.hpp"
#include "segment_reducers.hpp"

namespace vicinal::detail::scatter {
namespace {

struct SegmentMemory {
  Position* owners;
  Position* arrivals;
  char* partials;

  SegmentMemory(Arena& memory, bool warp)
      : owners(memory.take<Position>(enough_tasks(warp))),
        arrivals(memory.take<Position>(segment_counters)),
        partials(memory.take<char>(segment_partial_bytes)) {}
};

Offsets offsets_of(const Array& offsets, const GroupShape& shape) {
  return {{offsets.data, offsets.storage, offsets.byte_stride[frame_of(shape).axis]},
          static_cast<Position>(shape.groups),
          static_cast<Position>(shape.length)};
}

/// Sizes the blocks so that an average one has about the target cost of a task. A chunk has at least
/// oversized_block_tasks times that cost, and more if the partial states would not fit otherwise.
Segments cut_segments(const Offsets& offsets, const GroupSizes& sizes, const Layout& layout, const KernelTraits& traits,
                      const FeatureTiles& tiling) {
  const std::int64_t enough = enough_tasks(traits.warp), least_cost = std::int64_t{1} << least_chunk_bits(traits.warp);
  const std::int64_t shares = blocks_of(enough, tiling.tasks(1));
  const std::int64_t cost = std::clamp(sizes.all_cost() / shares, least_cost, task_cost(traits.warp, tiling.columns));
  const std::int64_t groups_per_block = std::max<std::int64_t>(cost * sizes.groups * 3 / 4 / sizes.all_cost(), 1);

  const std::int64_t chunks_that_fit =
      std::min(segment_partial_bytes / traits.state_bytes / layout.features.size(), segment_counters / tiling.tiles);
  const std::int64_t most_chunks = std::clamp<std::int64_t>(chunks_that_fit, 1, shares);
  const int block_bits = bits_to_cover(groups_per_block);
  const int chunk_bits = bits_to_cover(std::max(oversized_block_tasks * cost, blocks_of(sizes.length, most_chunks)));

  const auto count = [](std::int64_t items, int bits) {
    return static_cast<Position>(blocks_of(items, std::int64_t{1} << bits));
  };
  const Position blocks = count(sizes.groups, block_bits), chunks = count(sizes.length, chunk_bits);
  tiling.check_tasks(std::max(blocks, chunks), layout);
  return {offsets, blocks, chunks, block_bits, chunk_bits};
}

[[maybe_unused]] bool lies_in_aligned_runs(const Operand& source, int pack_size) {
  auto bits = reinterpret_cast<std::intptr_t>(source.data);
  for (const std::int64_t stride : source.feature) bits |= stride;
  return source.axis_stride == bytes_of(source.storage) && bits % (pack_size * source.axis_stride) == 0;
}

template <int N>
struct GpuReducers {
  template <class Lanes>
  using Row = GpuRowReducer<Lanes, N>;
  template <class Lanes>
  using OneFeature = GpuOneFeatureReducer<Lanes, N>;
  template <class Lanes>
  using General = GpuReducer<Lanes, 1>;
};

/// A checked call.
template <class Exec>
struct SegmentCall {
  const Exec& exec;
  SegmentMemory memory;
  Status status;
  Offsets offsets;
  Layout layout;
  Number fill;
  bool combine;

  void reduce(Reduction reduction, Storage storage) const {
    with_value(storage, [&]<class Value>(Value) {
      is_extremum(reduction) ? this->enqueue(Extremum<Value>(reduction == Reduction::min))
                             : this->enqueue(Sum<Value>{{}, reduction == Reduction::mean});
    });
  }

  template <class Op>
  void enqueue(const Op& op) const {
    const GroupSizes sizes{1, offsets.length, offsets.groups, GroupedBy::offsets};
    const KernelTraits traits = traits_of<Op>(exec);
    const FeatureTiles tiling = feature_tiles(layout, sizes, traits, true);
    const Segments segments = cut_segments(offsets, sizes, layout, traits, tiling);
    const SegmentJob<Op> job{{op, layout, value_of<typename Op::Value>(fill), combine,
                              reinterpret_cast<typename Op::State*>(memory.partials)},
                             segments,
                             status,
                             memory.owners,
                             memory.arrivals};

    const auto launch_with = [&]<template <class> class Reducer>() {
      const ReduceSegments<Op, Reducer> blocks{job, tiling, lane_share_bits(false), false};
      const ReduceSegments<Op, Reducer> chunks{job, tiling, lane_share_bits(false), true};
      launch_lanes(Queue<Exec>{exec}, "vicinal::segment_reduction::blocks", blocks.tasks(), blocks);
      if (segments.chunks > 1)
        launch_lanes(Queue<Exec>{exec}, "vicinal::segment_reduction::chunks", chunks.tasks(), chunks);
    };
    if constexpr (has_cpu_threads<Exec>) {
      tiling.packed ? launch_with.template operator()<CpuRowReducer>()
                    : launch_with.template operator()<CpuOneFeatureReducer>();
    } else {
      using Reducers = GpuReducers<pack_size<typename Op::Value>>;
      if (tiling.packed) return launch_with.template operator()<Reducers::template Row>();
      if (!tiling.features_adjacent && lies_in_aligned_runs(layout.operand[input], traits.pack_size))
        return launch_with.template operator()<Reducers::template OneFeature>();
      launch_with.template operator()<Reducers::template General>();
    }
  }
};

}  // namespace

template <class Exec>
void ByGivenOffsets<Exec>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
}

template <class Exec>
std::int64_t ByGivenOffsets<Exec>::bytes_needed() {
  Arena counter;
  const SegmentMemory memory(counter, has_warps<Exec>);
  return static_cast<std::int64_t>(counter.bytes());
}

template <class Exec>
void ByGivenOffsets<Exec>::reduce(const Exec& exec, const OneCall& call, const GroupShape& shape,
                                  const Scratch& scratch) {
  Arguments arguments(device_of(exec), shape, call.options, {"source", call.source, Side::entries});
  arguments.keep_apart("offsets", call.grouping.array);
  arguments.values_out({"out", call.out, Side::groups});
  const Array positions = call.arg.data == nullptr ? Array{} : arguments.indices_out({"arg", call.arg, Side::groups});
  const Number fill = fill_for(call.out.storage, call.options, 0);
  if (arguments.none_of(Side::groups)) return;

  Arena memory(scratch.data);
  const SegmentCall<Exec> checked{exec,
                                  {memory, has_warps<Exec>},
                                  scratch.status,
                                  offsets_of(call.grouping.array, shape),
                                  layout_of(arguments.frame(), std::array{call.source, Array{}, call.out, positions}),
                                  fill,
                                  call.options.mode == OutputMode::combine};
  checked.reduce(std::get<Reduction>(call.operation), call.out.storage);
}

template <class Exec>
void ByGivenOffsets<Exec>::gather(const Exec& exec, const OneCall& call, const GroupShape& shape,
                                  const Status& status) {
  const Array &source = call.source, &out = call.out;
  const bool fills = call.operation != AnyOperation{Lookup::gather_covered};
  need_overwrite(call.options);
  if (!fills && call.options.fill) refuse("options.fill is set, but gather_covered fills nothing; use gather");
  Arguments arguments(device_of(exec), shape, call.options, {"source", source, Side::groups});
  arguments.keep_apart("offsets", call.grouping.array);
  arguments.values_out({"out", out, Side::entries});
  const Number fill = fill_for(out.storage, call.options, 0);

  const Offsets offsets = offsets_of(call.grouping.array, shape);
  launch(Queue<Exec>{exec}, "vicinal::segment_reduction::check", offsets.groups, ReportBadOffsets{offsets, status});
  if (arguments.none_of(Side::entries)) return;

  const Frame& frame = arguments.frame();
  const std::array values = {out, source};
  const std::array<Strides, most_maps> maps = {strides_of(out), strides_beside_axis(frame, source),
                                               numbering(frame, 0, 1)};
  const auto iteration = iteration_space_of({frame, maps, has_warps<Exec>, pack_of(out.storage), values, true});
  with_fill_word(out.storage, fill, iteration.pack, [&]<class Word>(Word filler) {
    launch_runs(exec, "vicinal::segment_reduction::gather", iteration,
                GatherByOffsets<Word>{offsets, source.data, source.byte_stride[frame.axis], out.data, filler, fills});
  });
}

#define VICINAL_INSTANTIATE(Exec) template struct ByGivenOffsets<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail::scatter
