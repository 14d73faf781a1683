#include <algorithm>
#include <array>

#include <vicinal/core/detail/spaces.hpp>

#include "arguments.hpp"
#include "bits.hpp"
#include "gather_words.hpp"
#include "hold_rows.hpp"
#include "operations/extremum.hpp"
#include "operations/sum.hpp"
#include "pack_crews.hpp"
#include "reduce_segments.hpp"
#include "segment_gather.hpp"
#include "simd_crews.hpp"
#include "survey.hpp"

namespace vicinal::detail {
namespace scatter {
namespace {

struct SegmentMemory {
  SurveyCounts* counts;
  Position* owners;
  Position* arrivals;
  char* partials;

  SegmentMemory(Carver& memory, bool warp)
      : counts(memory.take<SurveyCounts>(1)),
        owners(memory.take<Position>(enough_tasks(warp))),
        arrivals(memory.take<Position>(segment_counters)),
        partials(memory.take<char>(segment_partial_bytes)) {}
};

GroupShape shape_of_segments(const Device& device, const Tensor& offsets, const Argument& by_entry,
                             const ScatterOptions& options) {
  check_reachable(device, by_entry.name, by_entry.tensor);
  if (offsets.rank > 1) refuse("offsets has rank ", offsets.rank, "; pass a View of rank 1, or use a Scatter");
  const int axis = entry_axis({}, by_entry.tensor.rank, options);
  return shape_of_groups(
      device, {.kind = GroupedBy::offsets, .array = offsets, .size = by_entry.tensor.extent[axis], .axis = axis});
}

Offsets offsets_of(const Tensor& offsets, const GroupShape& shape) {
  return {{offsets.data, offsets.storage, offsets.stride[0]},
          static_cast<Position>(shape.groups),
          static_cast<Position>(shape.length)};
}

struct ResetSegmentMemory {
  SegmentMemory memory;

  VICINAL_INLINE void operator()(std::int64_t cell) const {
    if (cell == 0) *memory.counts = {};
    memory.owners[cell] = no_position;
  }
};

/// Makes an average block cost about what a task should, and the cells as small as pays and fits.
Segments cut_segments(const Offsets& offsets, const GroupSizes& sizes, const Layout& layout, const WalkTraits& traits,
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
  return {offsets, blocks, cells, block_bits, cell_bits};
}

[[maybe_unused]] bool lies_in_aligned_runs(const Operand& source, int pack_size) {
  auto bits = reinterpret_cast<std::intptr_t>(source.data);
  for (const std::int64_t stride : source.feature) bits |= stride;
  return source.along == bytes_of(source.storage) && bits % (pack_size * source.along) == 0;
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
  Offsets offsets;
  Layout layout;
  Number fill;
  bool combine;
  HostVerdict* verdict;

  bool reduce(Reduction reduction, Storage storage) const {
    bool ok = false;
    with_value(storage, [&]<class Value>(Value) {
      ok = reduction == Reduction::min || reduction == Reduction::max
               ? this->enqueue(Extremum<Value>(reduction == Reduction::min))
               : this->enqueue(Sum<Value>{{}, reduction == Reduction::mean});
    });
    return ok;
  }

  template <class Op>
  bool enqueue(const Op& op) const {
    const GroupSizes sizes{1, offsets.length, offsets.groups, GroupedBy::offsets};
    const WalkTraits traits = traits_of<Op>(exec);
    const FeatureTiles tiling = feature_tiles(layout, sizes, traits, true);
    const Segments segments = cut_segments(offsets, sizes, layout, traits, tiling);
    const SegmentJob<Op> job{{op, layout, value_of<typename Op::Value>(fill), combine,
                              reinterpret_cast<typename Op::State*>(memory.partials)},
                             segments,
                             status,
                             memory.owners,
                             memory.arrivals};

    const Survey none{segments, status, memory.counts, nullptr, 0};
    const Survey early{segments, status, memory.counts, verdict, Survey::tasks_for(offsets.groups, traits.warp)};

    const auto both_passes = [&](const auto& kernel_for) {
      const auto pass = [&](const char* label, const Survey& survey, const auto& kernel) {
        return launch_surveyed(exec, label, survey, kernel.tasks(), kernel);
      };
      const bool surveys = verdict != nullptr && !Op::can_overflow;
      if (pass("vicinal::segment_reduction::blocks", surveys ? early : none, kernel_for(false))) return true;
      return segments.cells > 1 && pass("vicinal::segment_reduction::cells", none, kernel_for(true));
    };
    const auto launch_with = [&]<template <class> class Crew>() {
      return both_passes([&](bool second) { return ReduceSegments<Op, Crew>{job, tiling, share_bits(false), second}; });
    };
    if constexpr (runs_on_host<Exec>) {
      return tiling.packed ? launch_with.template operator()<RowCrew>() : launch_with.template operator()<RunCrew>();
    } else {
      using Crews = GpuCrews<pack_size<typename Op::Value>>;
      if (tiling.packed) {
        using Rows = ReduceSegments<Op, Crews::template Packed>;
        return both_passes(
            [&](bool second) { return HoldRows<Rows>({job, tiling, share_bits(false), second}, traits.threads); });
      }
      if (!tiling.across && lies_in_aligned_runs(layout.operand[input], traits.pack_size))
        return launch_with.template operator()<Crews::template Run>();
      return launch_with.template operator()<Crews::template Single>();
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
         scatter::ResetSegmentMemory{{memory, is_cuda<Exec>}});
}

template <class Exec>
bool CompiledSegmentReduction<Exec>::reduce(const Exec& exec, const Plan<Exec, CompiledSegmentReduction>& plan,
                                            Reduction reduction, const Tensor& source, const Tensor& offsets,
                                            const Tensor& out, const Tensor& arg, const ScatterOptions& options,
                                            HostVerdict* verdict) {
  using namespace scatter;
  Carver carver = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  const GroupShape shape = shape_of_segments(device, offsets, {"source", source, Side::entries}, options);
  Arguments arguments(device, shape, {}, {"source", source, Side::entries});
  arguments.keep_apart("offsets", offsets);
  arguments.values_out({"out", out, Side::groups});
  const Tensor positions = arg.data == nullptr ? Tensor{} : arguments.indices_out({"arg", arg, Side::groups});
  const Number fill = fill_for(out.storage, options, 0);
  if (arguments.none_of(Side::groups)) return false;

  const SegmentCall<Exec> call{exec,
                               {carver, is_cuda<Exec>},
                               plan.status(),
                               offsets_of(offsets, shape),
                               layout_of(arguments.frame(), std::array{source, Tensor{}, out, positions}),
                               fill,
                               options.mode == OutputMode::combine,
                               verdict};
  return call.reduce(reduction, out.storage);
}

template <class Exec>
bool CompiledSegmentReduction<Exec>::gather(const Exec& exec, const Plan<Exec, CompiledSegmentReduction>& plan,
                                            const Tensor& source, const Tensor& offsets, const Tensor& out, bool fills,
                                            const ScatterOptions& options, HostVerdict* verdict) {
  using namespace scatter;
  const Device device = device_of(exec);
  Carver carver = memory_for(exec, workspace_of(plan));
  need_overwrite(options);
  if (!fills && options.fill) refuse("options.fill is set, but gather_covered fills nothing; use gather");
  const GroupShape shape = shape_of_segments(device, offsets, {"out", out, Side::entries}, options);
  Arguments arguments(device, shape, {}, {"source", source, Side::groups});
  arguments.keep_apart("offsets", offsets);
  arguments.values_out({"out", out, Side::entries});
  const Number fill = fill_for(out.storage, options, 0);

  const Frame& frame = arguments.frame();
  const std::array values = {out, source};
  const std::array<Strides, most_tracks> tracks = {strides_of(out), strides_beside_axis(frame, source),
                                                   numbering(frame, 0, 1)};
  scatter::Box box{};
  box.pack = 1;
  if (!arguments.none_of(Side::entries))
    box = box_of({frame, tracks, is_cuda<Exec>, pack_of(out.storage), values, true});
  const Offsets given = offsets_of(offsets, shape);
  const Survey survey{Segments::never_crowded(given), plan.status(), SegmentMemory(carver, is_cuda<Exec>).counts,
                      verdict, Survey::tasks_for(given.groups, is_cuda<Exec>)};
  bool ok = false;
  with_fill_word(out.storage, fill, box.pack, [&]<class Word>(Word filler) {
    const GatherByOffsets<Word> body{given, source.data, source.stride[frame.axis], out.data, filler, fills};
    const std::int64_t tasks = std::min(box.tile_count(), most_kernel_tasks);
    ok = launch_surveyed(exec, "vicinal::segment_reduction::gather", survey, tasks,
                         OverBox<GatherByOffsets<Word>>{box, body, tasks});
  });
  return ok;
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledSegmentReduction<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
