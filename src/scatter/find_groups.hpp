#pragma once

#include <cstdint>

#include <vicinal/core/detail/radix_sort.hpp>

#include "in_blocks.hpp"
#include "layout.hpp"
#include "stored.hpp"

// The kernels that read and check the caller's index or offsets, as the first step of building a Groups. They run over
// the entries or the offsets in blocks. What they find out, such
// as whether the entries are in order, stays in the GroupState on the device, so the host never waits for it.
namespace vicinal::detail::scatter {

/// The caller's index, offsets or lengths.
struct GivenIntegers {
  Layout layout;

  VICINAL_INLINE std::int64_t operator()(Position line, Position k) const {
    const Operand& array = layout.operand[input];
    return load_value<std::int64_t>(array.storage,
                                    array.data + layout.line_offset(input, line) + k * array.axis_stride);
  }
};

/// Element k of a line, with the one before it. For the first, that is itself.
struct Consecutive {
  Position line, k;
  std::int64_t before, own;
};

template <class Integers>
VICINAL_INLINE Consecutive with_previous(const Integers& array, Position lines, Position per_line, Position item) {
  const Position line = lines == 1 ? 0 : item / per_line, k = item - line * per_line;
  return {line, k, array(line, k == 0 ? 0 : k - 1), array(line, k)};
}

/// Takes the first skipped entry that each thread has met, or no_position. All threads call this together.
template <class Lanes>
VICINAL_INLINE void note_skipped(GroupState& state, Position skipped) {
  const auto first = static_cast<Position>(Lanes::least(std::int64_t{skipped}));
  if (first != no_position && Lanes::thread() == 0) Kokkos::atomic_min(&state.first_skipped, first);
}

/// A new plan gets the default state, which has no lines, so Groups::current() is false for any grouping with work to
/// do.
struct ResetGroups {
  GroupState* state;
  GroupState fresh;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const { *state = fresh; }
};

/// Fills group_of, and finds out whether the entries are in order.
struct ReadIndex : InBlocks {
  Groups groups;
  GivenIntegers index;
  bool rows;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const GroupSizes sizes = groups.sizes;

    const auto group = [&](std::int64_t value) VICINAL_HOT {
      if (rows) return value == -1 ? no_position : 0;
      return static_cast<std::uint64_t>(value) < sizes.groups ? static_cast<Position>(value) : no_position;
    };
    bool decreases = false;
    Position skipped = no_position, offender = no_position;
    each_item<Lanes>(
        task, [&](Position entry) VICINAL_HOT { return with_previous(index, sizes.lines, sizes.length, entry); },
        [&](Position entry, const Consecutive& values) VICINAL_HOT {
          const Position own = group(values.own);
          groups.group_of[entry] = static_cast<int>(own);
          decreases |= own < group(values.before);
          if (own != no_position) return;
          skipped = Kokkos::min(skipped, entry);
          if (values.own != -1) offender = Kokkos::min(offender, entry);
        });
    if (offender != no_position) groups.status.record_offender(Fault::index_out_of_range, offender);
    if (Lanes::any_thread(decreases) && Lanes::thread() == 0) Kokkos::atomic_store(&groups.state->permuted, 1);
    note_skipped<Lanes>(*groups.state, skipped);
  }
};

/// Writes the input of the radix sort: each entry's number, keyed by its line and group.
struct FillKeys : InBlocks {
  Groups groups;
  KeyedItems to;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    each_item<Lanes>(
        task, [&](Position entry) VICINAL_HOT { return groups.key_of(entry); },
        [&](Position entry, Position key) VICINAL_HOT {
          to.keys[entry] = key;
          to.items[entry] = static_cast<int>(entry);
        });
  }
};

/// A sorted index can be out of order only through its skipped entries. This scan lists the other entries in `order`,
/// which makes a sort unnecessary.
struct CloseGaps {
  using Value = Position;
  Groups groups;
  Position* order;

  VICINAL_INLINE std::int64_t size() const { return groups.sizes.all_entries(); }
  VICINAL_INLINE Position read(std::int64_t entry) const { return groups.group_of[entry] < 0 ? 0 : 1; }
  VICINAL_INLINE void write(std::int64_t entry, Position before) const {
    if (entry == size()) {
      groups.state->ordered = before;
    } else if (read(entry) != 0) {
      order[before] = static_cast<Position>(entry);
    }
  }
};

/// Reports a sorted index that still decreases once its skipped entries are left out.
struct CheckSorted : InBlocks {
  Groups groups;
  const Position* order;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const Position ordered = groups.state->ordered;
    Position offender = no_position;
    each_item<Lanes>(
        task, [&](Position k) { return k > 0 && k < ordered && groups.key_of(order[k]) < groups.key_of(order[k - 1]); },
        [&](Position k, bool decreases) {
          if (decreases) offender = Kokkos::min(offender, order[k]);
        });
    if (offender == no_position) return;
    groups.status.record_offender(Fault::unsorted_index, offender);
    Kokkos::atomic_store(&groups.state->broken, 1);
  }
};

/// Offsets, or lengths as the offsets of one group a line.
struct GivenOffsets {
  GivenIntegers array;
  bool lengths;

  VICINAL_INLINE std::int64_t operator()(Position line, Position k) const {
    return !lengths ? array(line, k) : k == 0 ? 0 : array(line, 0);
  }
};

/// CheckOffsets and CopyOffsets have an item for each offset. This one also works without a GroupState.
struct CheckOffsets : InBlocks {
  Groups groups;
  GivenOffsets offsets;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const GroupSizes sizes = groups.sizes;
    Position skipped = no_position, offender = no_position;
    each_item<Lanes>(
        task, [&](Position item) VICINAL_HOT { return with_previous(offsets, sizes.lines, sizes.groups + 1, item); },
        [&](Position /*item*/, const Consecutive& offset) VICINAL_HOT {
          if (offset.own < 0 || offset.own > sizes.length || offset.own < offset.before) {
            offender = Kokkos::min(offender, offset.line * sizes.groups + (offset.k == 0 ? 0 : offset.k - 1));
          } else if (offset.k == 0 && offset.own > 0) {
            skipped = Kokkos::min(skipped, offset.line * sizes.length);
          } else if (offset.k == sizes.groups && offset.own < sizes.length) {
            skipped = Kokkos::min(skipped, offset.line * sizes.length + static_cast<Position>(offset.own));
          }
        });
    if (offender != no_position) groups.status.record_offender(Fault::bad_segment, offender);
    if (groups.state == nullptr) return;
    if (offender != no_position) Kokkos::atomic_store(&groups.state->broken, 1);
    note_skipped<Lanes>(*groups.state, skipped);
  }
};

struct CopyOffsets {
  Groups groups;
  GivenOffsets offsets;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const Position line = static_cast<Position>(item) / (groups.sizes.groups + 1);
    const Position k = static_cast<Position>(item) % (groups.sizes.groups + 1);
    groups.starts[item] =
        groups.state->broken != 0 ? 0 : line * groups.sizes.length + static_cast<Position>(offsets(line, k));
  }
};

}  // namespace vicinal::detail::scatter
