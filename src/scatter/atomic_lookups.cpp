// The operations of AtomicScatter that read by an index: the gather, and the args of minima and maxima.

#include "atomic_lookups.hpp"

#include <vicinal/core/detail/spaces.hpp>
#include <vicinal/scatter/atomic_scatter.hpp>

#include "arguments.hpp"
#include "gather_words.hpp"

namespace vicinal::detail {
namespace scatter {
namespace {

/// Here the Targets are read, and the track of the source is that of the output.
template <class Word>
struct GatherByIndex {
  Targets targets;
  char* to;
  Word filler;

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const Strand& strand) const {
    constexpr int together = 4;
    with_stored<std::int64_t>(targets.index.storage, [&]<class Integer>(Integer) VICINAL_HOT {
      VICINAL_ROLLED
      for (int first = 0; first < strand.count; first += together) {
        const auto step = [&](int u) VICINAL_HOT { return Kokkos::min(first + u, strand.count - 1); };
        std::int64_t groups[together];
        Word words[together];
        VICINAL_UNROLL
        for (int u = 0; u < together; ++u) groups[u] = targets.group<Integer>(strand, step(u));
        VICINAL_UNROLL
        for (int u = 0; u < together; ++u) {
          const bool counts = targets.names_group(groups[u], strand, step(u));
          words[u] = counts ? object_at<Word>(targets.out + targets.offset(groups[u], strand, step(u))) : filler;
        }
        VICINAL_UNROLL
        for (int u = 0; u < together; ++u) {
          if (first + u < strand.count) store_once(to + strand.at(Targets::source_track, first + u), words[u]);
        }
      }
    });
  }
};

/// Lowers each arg to the positions that hold its group's result.
template <class Value, class Place>
struct FindWinners {
  Targets targets;
  char* source;
  Place* args;
  std::int64_t length;

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const Strand& strand) const {
    with_stored<std::int64_t>(targets.index.storage, [&]<class Integer>(Integer) VICINAL_HOT {
      for (int k = 0; k < strand.count; ++k) {
        const std::int64_t group = targets.group<Integer>(strand, k);
        const auto own = load_once<Value>(source + strand.at(Targets::source_track, k));
        if (!targets.names_group(group, strand, k)) continue;
        const std::int64_t offset = targets.offset(group, strand, k);
        const Value result = object_at<Value>(targets.out + offset);
        if (own != result && !(is_nan(own) && is_nan(result))) continue;
        Place* const arg = args + offset / std::int64_t{sizeof(Value)};
        const auto place = static_cast<Place>(strand.at(Targets::entry_track, k) % length);
        if (place < Kokkos::atomic_load(arg)) Kokkos::atomic_min(arg, place);
      }
    });
  }
};

Box box_along_index(const Frame& frame, const std::array<Tensor, 2>& values, const Tensor& index, bool warp, int pack) {
  return box_of({frame,
                 {strides_of(values[0]), strides_beside_axis(frame, values[1]), index_strides(frame, index),
                  numbering(frame, frame.extent[frame.axis], 1)},
                 warp,
                 pack,
                 values});
}

GroupShape shape_for(const Device& device, const Tensor& index, const Tensor& by_group, const ScatterOptions& options) {
  GroupShape shape = shape_of_groups(device, {.array = index, .size = 0, .axis = options.axis.value_or(0)});
  shape.groups = by_group.extent[entry_axis(shape, by_group.rank, {})];
  return shape;
}

void check_same_layout(const Tensor& arg, const Tensor& out) {
  for (int r = 0; r < out.rank; ++r) {
    if (out.extent[r] > 1 && arg.stride[r] / bytes_of(arg.storage) != out.stride[r] / bytes_of(out.storage)) {
      refuse("arg has another layout than out, but an atomic scatter needs the same; give both one layout");
    }
  }
}

}  // namespace

template <class Exec>
void warm_up_atomic_lookups(const Exec& exec) {
  warm_up_this_file(exec);
}

}  // namespace scatter

template <class Exec>
void CompiledAtomicLookups<Exec>::gather(const Exec& exec, const Owner& plan, const Tensor& source, const Tensor& index,
                                         const Tensor& out, const ScatterOptions& options) {
  using namespace scatter;
  const Device device = device_of(exec);
  check_same_device(device, workspace_of(plan).device());
  check_reachable(device, "source", source);
  need_overwrite(options);
  const GroupShape shape = shape_for(device, index, source, options);
  Arguments arguments(device, shape, {}, {"source", source, Side::groups});
  arguments.keep_apart("index", index);
  arguments.values_out({"out", out, Side::entries});
  const Number fill = fill_for(out.storage, options, 0);
  if (arguments.none_of(Side::entries)) return;

  const Frame& frame = arguments.frame();
  const auto box = box_along_index(frame, {out, source}, index, is_cuda<Exec>, pack_of(out.storage));
  const Targets targets{
      {index.data, index.storage}, source.data, source.stride[frame.axis], shape.groups, plan.status()};
  with_fill_word(out.storage, fill, box.pack, [&]<class Word>(Word filler) {
    launch_box(exec, "vicinal::atomic_scatter::gather", box, GatherByIndex<Word>{targets, out.data, filler});
  });
}

template <class Exec>
void CompiledAtomicLookups<Exec>::extremum(const Exec& exec, const Owner& plan, Reduction reduction,
                                           const Tensor& source, const Tensor& index, const Tensor& out,
                                           const Tensor& arg, const ScatterOptions& options) {
  using namespace scatter;
  if (arg.rank < 0) return CompiledAtomicScatter<Exec>::reduce(exec, plan, reduction, source, index, out, options);
  const Device device = device_of(exec);
  check_reachable(device, "source", source);
  check_reachable(device, "out", out);
  const GroupShape shape = shape_for(device, index, out, options);
  Arguments arguments(device, shape, {}, {"source", source, Side::entries});
  arguments.keep_apart("index", index);
  arguments.values_out({"out", out, Side::groups});
  arguments.indices_out({"arg", arg, Side::groups});
  if (!arguments.none_of(Side::groups)) check_same_layout(arg, out);

  CompiledAtomicScatter<Exec>::reduce(exec, plan, reduction, source, index, out, options);
  if (arguments.none_of(Side::groups)) return;
  fill_all(exec, arg, shape.length);
  if (arguments.none_of(Side::entries)) return;

  const Frame& frame = arguments.frame();
  const auto box = box_along_index(frame, {source, out}, index, is_cuda<Exec>, 1);
  const Targets targets{{index.data, index.storage}, out.data, out.stride[frame.axis], shape.groups, plan.status()};
  const auto find = [&]<class Value>(Value) {
    const auto into = [&]<class Place>(Place* args) {
      launch_box(exec, "vicinal::atomic_scatter::winners", box,
                 FindWinners<Value, Place>{targets, source.data, args, shape.length});
    };
    arg.storage == Storage::int32 ? into(reinterpret_cast<std::int32_t*>(arg.data))
                                  : into(reinterpret_cast<std::int64_t*>(arg.data));
  };
  switch (out.storage) {
    case Storage::int32: return find(std::int32_t{});
    case Storage::int64: return find(std::int64_t{});
    case Storage::float64: return find(double{});
    default: return find(float{});
  }
}

#define VICINAL_INSTANTIATE(Exec)              \
  template struct CompiledAtomicLookups<Exec>; \
  template void scatter::warm_up_atomic_lookups(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
