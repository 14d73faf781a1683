// The operations that need no reduction: gathers (gather.hpp), fills, counts, and the backward of min and max. Each
// kernel is the body of a loop over an IterationSpace, and lists its index maps in an enum. Elements are independent of
// each other.

#include <array>
#include <cstdint>
#include <cstring>

#include <vicinal/core/hardware/spaces.hpp>

#include "gather.hpp"
#include "stages.hpp"

namespace vicinal::detail::scatter {
namespace {

/// Writes the fill to the entries that belong to no group, or to `all`.
template <class Word>
struct FillEntries {
  enum Map { out_map, entry_map, line_map };

  Groups groups;
  char* out;
  Word filler;
  bool all;

  VICINAL_INLINE Position first() const { return all || groups.state->broken != 0 ? 0 : groups.state->first_skipped; }
  VICINAL_INLINE bool needed() const { return groups.current() && first() != no_position; }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun elements) const {
    if (elements.count == 0 || elements.at(entry_map, elements.count - 1) < first()) return;
    for (int k = 0; k < elements.count; ++k) {
      if (all || groups.skips(static_cast<Position>(elements.at(line_map, k)),
                              static_cast<Position>(elements.at(entry_map, k)))) {
        object_at<Word>(out + elements.at(out_map, k)) = filler;
      }
    }
  }
};

/// The backward of min and max: copies each group's gradient to the entry that its arg names.
struct RouteToWinners {
  enum Map { from_map, arg_map, to_map, group_map };

  Groups groups;
  Operand from, arg, to;

  VICINAL_INLINE bool needed() const { return groups.current(); }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    const Position length = groups.sizes.length;
    for (int k = 0; k < elements.count; ++k) {
      const auto winner = load_value<std::int64_t>(arg.storage, arg.data + elements.at(arg_map, k));
      const Group group = groups.at(static_cast<Position>(elements.at(group_map, k)));
      if (winner == length) continue;
      if (winner < 0 || winner > length || !groups.holds(group, group.line * length + static_cast<Position>(winner))) {
        groups.status.record_offender(Fault::bad_arg, group.number);
        continue;
      }
      char* const source = from.data + elements.at(from_map, k);
      char* const target = to.data + elements.at(to_map, k) + winner * to.axis_stride;
      if (from.storage == Storage::float64) {
        object_at<double>(target) = object_at<double>(source);
      } else {
        store_value(to.storage, target, load_value<float>(from.storage, source));
      }
    }
  }
};

struct WriteCounts {
  enum Map { out_map, group_map };

  Groups groups;
  Operand out;

  VICINAL_INLINE bool needed() const { return groups.current(); }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    for (int k = 0; k < elements.count; ++k) {
      const Group group = groups.at(static_cast<Position>(elements.at(group_map, k)));
      store_value<std::int64_t>(out.storage, out.data + elements.at(out_map, k), group.size);
    }
  }
};

/// How many values of this type are moved as one word, where the arrays allow it.
int pack_of(const Array& array) { return array.storage == Storage::float32 || array.element_size == 2 ? 4 : 2; }

/// Calls use(word), where the word holds `pack` copies of the fill and its type depends only on its size.
template <class Use>
void with_filler(const CheckedCall& call, int pack, const Use& use) {
  alignas(16) char bytes[16];
  with_value(call.out.storage, [&]<class Value>(Value) {
    for (int at = 0; at < 16; at += call.out.element_size)
      store_value(call.out.storage, bytes + at, call.fill_value<Value>());
  });
  const auto as = [&]<class Word>(Word word) {
    std::memcpy(&word, bytes, sizeof(word));
    use(word);
  };
  switch (pack * call.out.element_size) {
    case 2: return as(Pack<std::uint16_t, 1>{});
    case 4: return as(Pack<std::uint32_t, 1>{});
    case 8: return as(Pack<std::uint32_t, 2>{});
    default: return as(Pack<std::uint32_t, 4>{});
  }
}

template <class Exec, class Finder>
void launch_gather(const Exec& exec, const CheckedCall& call, const Finder& finder, const Strides& of_index = {}) {
  const Frame& frame = call.by_entry;
  if (frame.size() == 0) return;
  const std::array packed = {call.out, call.input};
  const auto iteration = iteration_space_of({.frame = frame,
                                             .maps = {strides_of(call.out), strides_beside_axis(frame, call.input),
                                                      of_index, numbering(frame, call.shape.length, 1)},
                                             .warp = has_warps<Exec>,
                                             .pack = pack_of(call.out),
                                             .packed = packed,
                                             .along_axis = std::is_same_v<Finder, FindInOffsets>});
  with_filler(call, iteration.pack, [&]<class Word>(Word filler) {
    if constexpr (sizeof(Word) >= 8 || !std::is_same_v<Finder, FindShare<double>>) {
      launch_runs(exec, "vicinal::scatter::gather", iteration,
                  Gather<Word, Finder>{finder, call.out.data, call.input.data, call.input.byte_stride[frame.axis],
                                       filler, !call.is(ScatterOp::gather_covered)});
    }
  });
}

template <class Exec>
void launch_fill(const Exec& exec, const Groups& groups, const CheckedCall& call, bool all) {
  const Frame& frame = call.by_entry;
  if (frame.size() == 0) return;
  const auto iteration =
      iteration_space_of({frame,
                          {strides_of(call.out), numbering(frame, call.shape.length, 1), numbering(frame, 1, 0)},
                          has_warps<Exec>,
                          pack_of(call.out),
                          {&call.out, 1}});
  with_filler(call, iteration.pack, [&]<class Word>(Word filler) {
    launch_runs(exec, "vicinal::scatter::fill", iteration, FillEntries<Word>{groups, call.out.data, filler, all},
                all ? INT32_MAX : enough_tasks(has_warps<Exec>));
  });
}

template <class Exec>
void launch_route(const Exec& exec, const Groups& groups, const CheckedCall& call) {
  const Frame& frame = call.by_group;
  const Array &from = call.input, &arg = call.arg, &to = call.out;
  launch_fill(exec, groups, call, true);
  if (frame.size() == 0) return;
  const auto iteration = iteration_space_of(
      {frame,
       {strides_of(from), strides_of(arg), strides_beside_axis(frame, to), numbering(frame, call.shape.groups, 1)},
       has_warps<Exec>});
  launch_runs(exec, "vicinal::scatter::route", iteration,
              RouteToWinners{groups,
                             {from.data, from.storage},
                             {arg.data, arg.storage},
                             {to.data, to.storage, to.byte_stride[frame.axis]}});
}

template <class Exec>
void launch_counts(const Exec& exec, const Groups& groups, const CheckedCall& call) {
  const Frame& frame = call.by_group;
  if (frame.size() == 0) return;
  const auto iteration =
      iteration_space_of({frame, {strides_of(call.out), numbering(frame, call.shape.groups, 1)}, has_warps<Exec>});
  launch_runs(exec, "vicinal::scatter::counts", iteration, WriteCounts{groups, {call.out.data, call.out.storage}});
}

}  // namespace

template <class Exec>
void Lookups<Exec>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
}

template <class Exec>
void Lookups<Exec>::run(const Exec& exec, const Groups& groups, const CheckedCall& call) {
  if (call.is(ScatterOp::counts)) return launch_counts(exec, groups, call);
  if (call.is(ScatterOp::extremum_backward)) return launch_route(exec, groups, call);
  if (groups.offsets.given()) return launch_gather(exec, call, FindInOffsets{groups.offsets, groups.sizes.groups});
  if (groups.sizes.kind == GroupedBy::offsets) expand_starts(exec, groups, &groups.state->unexpanded);
  if (!call.is(ScatterOp::mean_backward)) return launch_gather(exec, call, FindInPlan{groups});
  const Strides of_starts = numbering(call.by_entry, call.shape.groups + 1, 0);
  call.out.wide() ? launch_gather(exec, call, FindShare<double>{{groups}, call.out.storage}, of_starts)
                  : launch_gather(exec, call, FindShare<float>{{groups}, call.out.storage}, of_starts);
}

template <class Exec>
void Lookups<Exec>::fill_skipped(const Exec& exec, const Groups& groups, const CheckedCall& call) {
  launch_fill(exec, groups, call, false);
}

template <class Exec>
void Lookups<Exec>::gather_by_index(const Exec& exec, const Array& index, const Status& status,
                                    const CheckedCall& call) {
  launch_gather(exec, call, FindInIndex{{index.data, index.storage, call.shape.groups, 0, status}},
                index_strides(call.by_entry, index));
}

#define VICINAL_INSTANTIATE(Exec) template struct Lookups<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail::scatter
