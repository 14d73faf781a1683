#include <algorithm>
#include <array>
#include <concepts>
#include <limits>

#include <vicinal/core/detail/spaces.hpp>

#include "arguments.hpp"
#include "atomic_combine.hpp"
#include "atomic_kernels.hpp"
#include "atomic_lookups.hpp"
#include "atomic_stalls.hpp"
#include "atomic_tables.hpp"
#include "plan_memory.hpp"

namespace vicinal::detail {
namespace scatter {
namespace {

/// Whether the GPU adds four floats with one instruction.
#if defined(KOKKOS_ARCH_HOPPER) || defined(KOKKOS_ARCH_BLACKWELL)
constexpr bool adds_packs = true;
#else
constexpr bool adds_packs = false;
#endif

Number identity_of(Reduction reduction, Storage storage) {
  if (reduction == Reduction::sum) return 0;
  const bool minimum = reduction == Reduction::min;
  if (storage == Storage::int32) return minimum ? INT32_MAX : INT32_MIN;
  if (storage == Storage::int64) return minimum ? INT64_MAX : INT64_MIN;
  return (minimum ? 1 : -1) * std::numeric_limits<double>::infinity();
}

template <class Exec>
struct AtomicCall {
  const Exec& exec;
  const Frame& frame;
  std::array<Tensor, 2> values;  ///< The source and the output.
  Tensor index;
  Targets targets;

  Box box(int pack) const {
    return box_of({frame,
                   {strides_of(values[0]), strides_beside_axis(frame, values[1]), index_strides(frame, index),
                    numbering(frame, frame.extent[frame.axis], 1)},
                   is_cuda<Exec>,
                   pack,
                   values,
                   true});
  }

  void mark(const Number& identity) const {
    const Box packs = box(pack_of(values[1].storage));
    launch_box(exec, "vicinal::atomic_scatter::mark", packs,
               MarkTargets{targets, Pattern(values[1].storage, identity, packs.pack)});
  }

  template <class Combine>
  void reduce(const Combine& combine) const {
    const char* const label = "vicinal::atomic_scatter::reduce";
    char* const source = values[0].data;
    if constexpr (runs_on_host<Exec>) {
      const Box rows = box(1);
      // Every task reads the whole index, which pays only if an index serves a long row.
      const bool wide = rows.step[Targets::index_track] == 0 && rows.extent[rows.step_axis] >= 32;
      const std::int64_t tasks = wide ? exec.concurrency() : 1, share = blocks_of(targets.groups, tasks);
      launch_lanes(Queue<Exec>{exec}, label, tasks, ScatterToShare<Combine>{rows, targets, source, combine, share});
    } else {
      constexpr int pack = adds_packs && std::is_same_v<Combine, AddTo<float>> ? 4 : 1;
      const Box tiles = box(pack);
      const int meet = tiles.axis_lanes > 2 ? tiles.axis_lane_step : 0;
      if (tiles.pack > 1)
        return launch_box(exec, label, tiles, ScatterAtomically<Combine, pack>{targets, source, combine, meet});
      const ScatterAtomically<Combine, 1> singly{targets, source, combine, meet};
#ifdef VICINAL_HAS_POOLS
      if constexpr (is_cuda<Exec> && std::derived_from<Combine, AddTo<typename Combine::Value>>) {
        if (try_tables(exec, label, tiles, singly, values[1])) return;
      }
#endif
      launch_box(exec, label, tiles, singly);
    }
  }

  template <class Ordered, class Add>
  void reduce_as(Reduction reduction, const Add& add) const {
    reduction == Reduction::sum ? reduce(add) : reduce(KeepExtreme<Ordered>{{}, reduction == Reduction::min});
  }

  /// After a sum of floats.
  void probe_for_stalls(StallTally* tally) const {
    if (frame.extent[frame.axis] < StallProbe::fewest_entries) return;
    StallProbe probe{targets, values[0].data, frame, {}, 1, tally};
    const Strides tracks[] = {strides_of(values[0]), strides_beside_axis(frame, values[1]),
                              index_strides(frame, index)};
    for (int r = 0; r < most_tensor_axes; ++r) {
      probe.elements *= frame.extent[r];
      for (int track = 0; track < 3; ++track) probe.stride[r][track] = tracks[track][r];
    }
    launch(Queue<Exec>{exec}, "vicinal::atomic_scatter::probe", probe.samples(), probe);
    launch(Queue<Exec>{exec}, "vicinal::atomic_scatter::judge", StallProbe::tallies,
           JudgeTallies{tally, targets.status});
  }
};

}  // namespace
}  // namespace scatter

template <class Exec>
void CompiledAtomicScatter<Exec>::lay_out(Carver& memory, const Capacity& /*capacity*/) {
  memory.take<scatter::StallTally>(scatter::StallProbe::tallies);
}

template <class Exec>
void CompiledAtomicScatter<Exec>::prepare(const Exec& exec, Carver memory, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
  constexpr int tallies = scatter::StallProbe::tallies;
  launch(Queue<Exec>{exec}, "vicinal::atomic_scatter::clear_tallies", tallies,
         scatter::ClearTallies{memory.take<scatter::StallTally>(tallies)});
  scatter::warm_up_lookups(exec);
  scatter::warm_up_atomic_lookups(exec);
#ifdef VICINAL_HAS_POOLS
  using namespace scatter;
  if constexpr (is_cuda<Exec>) allow_tables<AddTo<float>, AddTerms>(exec);
#endif
}

template <class Exec>
void CompiledAtomicScatter<Exec>::reduce(const Exec& exec, const Plan<Exec, CompiledAtomicScatter>& plan,
                                         Reduction reduction, const Tensor& source, const Tensor& index,
                                         const Tensor& out, const ScatterOptions& options, Term term) {
  using namespace scatter;
  const Device device = device_of(exec);
  Carver memory = memory_for(exec, workspace_of(plan));
  check_reachable(device, "source", source);
  GroupShape shape = shape_of_groups(device, {.array = index, .size = 0, .axis = options.axis.value_or(0)});
  shape.groups = out.extent[entry_axis(shape, source.rank, {})];
  Arguments arguments(device, shape, {}, {"source", source, Side::entries});
  if (bytes_of(source.storage) == 2)
    refuse("source holds 16-bit floats, which atomics would round at each step; use a Scatter");
  arguments.keep_apart("index", index);
  const bool into_doubles = out.storage == Storage::float64 && !holds_integers(source.storage);
  const bool adds_terms = term != Term::value || (reduction == Reduction::sum && into_doubles);
  adds_terms ? arguments.doubles_out({"out", out, Side::groups}) : arguments.values_out({"out", out, Side::groups});
  const Number fill = fill_for(out.storage, options, 0);

  const bool overwrites = options.mode == OutputMode::overwrite && !arguments.none_of(Side::groups);
  if (overwrites) fill_all(exec, out, fill);
  if (arguments.none_of(Side::entries)) return;

  const Frame& frame = arguments.frame();
  const AtomicCall<Exec> call{
      exec,
      frame,
      {source, out},
      index,
      {{index.data, index.storage}, out.data, out.stride[frame.axis], shape.groups, plan.status()}};
  if (overwrites && (reduction != Reduction::sum || fill.real != 0)) call.mark(identity_of(reduction, out.storage));
  if (adds_terms) return call.reduce(AddTerms{{}, term, source.storage == Storage::float32});
  switch (out.storage) {
    case Storage::int32:
      return call.template reduce_as<std::int32_t>(reduction, AddIntegers<std::uint32_t>{{}, plan.status()});
    case Storage::int64:
      return call.template reduce_as<std::int64_t>(reduction, AddIntegers<std::uint64_t>{{}, plan.status()});
    case Storage::float64: return call.reduce(KeepExtreme<double>{{}, reduction == Reduction::min});
    default: call.template reduce_as<float>(reduction, AddTo<float>{});
  }
  if (reduction == Reduction::sum) call.probe_for_stalls(memory.take<StallTally>(StallProbe::tallies));
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledAtomicScatter<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
