#pragma once

#include <cstdint>

#include <vicinal/core/detail/strided.hpp>
#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/scatter/detail/compiled.hpp>

#include "../core/hardware/scatter_tuning.hpp"

// A grouping as kernels see it, in the form of compressed sparse rows. The order lists the entries group by group, and
// each group is a range of it. A group's entries are its members, and a member's rank is its position in that range.
// Entries and groups are numbered through all lines. A Scatter holds the starts of the groups itself, while a
// SegmentReduction reads them from the caller's offsets.
namespace vicinal::detail::scatter {

using Position = std::uint32_t;
inline constexpr Position no_position = UINT32_MAX;

/// Far enough below 2^32 that a loop can step past the end without wrapping.
inline constexpr std::int64_t most_entries = 4'000'000'000;
inline constexpr std::int64_t most_groups = INT32_MAX - 1;

struct GroupSizes {
  Position lines = 0, length = 0, groups = 0;  ///< `length` and `groups` count the entries and groups of one line.
  GroupedBy kind = GroupedBy::index;

  VICINAL_INLINE Position line_of(Position entry) const { return lines == 1 ? 0 : entry / length; }
  VICINAL_INLINE std::int64_t all_entries() const { return std::int64_t{lines} * length; }
  VICINAL_INLINE std::int64_t all_groups() const { return std::int64_t{lines} * groups; }
  VICINAL_INLINE std::int64_t all_starts() const { return all_groups() + lines; }
  VICINAL_INLINE std::int64_t all_cost() const { return all_entries() + group_cost * all_groups(); }
};

inline GroupSizes sizes_of(const GroupShape& shape) {
  return {static_cast<Position>(shape.lines), static_cast<Position>(shape.length), static_cast<Position>(shape.groups),
          shape.kind};
}

/// What only the device knows of a grouping.
struct GroupState {
  GroupSizes sizes;
  int permuted = 0;    ///< Whether the entries are out of order.
  int in_order = 1;    ///< The negation of `permuted`, since a Gate only tests for non-zero.
  int broken = 0;      ///< Whether a fault has emptied all groups.
  int unexpanded = 0;  ///< Whether group_of has yet to be made from offsets.
  Position first_skipped = no_position;
  Position longest = no_position;   ///< The size of the longest group. Known only on a GPU, after a sort.
  Position ordered = 0;             ///< How many entries `order` lists.
  const Position* order = nullptr;  ///< The entries by group and then by position. Null if they are in that order.
};

struct Group {
  /// `number` counts through all lines, and `index` within the line.
  Position number, line, index;
  Position start, size;  ///< Its range of the order.
};

/// The entry at each position of the order. A line has `length` entries.
struct Order {
  Position length;
  const Position* entries;  ///< Null if that is the position itself.
};

struct Groups {
  GroupSizes sizes;  ///< As the host knows them.
  Status status;
  int least_chunk_bits = 0;
  GroupState* state = nullptr;
  Position* starts = nullptr;     ///< (lines, groups + 1)
  Strided offsets = {};           ///< The caller's, of one line, in place of `starts`.
  Position* directory = nullptr;  ///< For each k, the first group whose cost() is at least k << least_chunk_bits.
  int* group_of = nullptr;        ///< For each entry, the group in its line, or -1.

  /// The scratch of reductions. merge_tree has as many counters as the directory has elements, and leaves them at zero.
  Position* arrivals = nullptr;
  char* partials = nullptr;
  std::int64_t partial_bytes = 0;

  /// Whether the plan holds a grouping of the sizes that this kernel was enqueued for. A captured graph may be replayed
  /// after the plan has been given another, which is reported as a fault.
  VICINAL_INLINE bool current() const {
    const GroupSizes held = state->sizes;
    const bool same = (held.lines == sizes.lines) & (held.length == sizes.length) & (held.groups == sizes.groups) &
                      (held.kind == sizes.kind);
    if (!same) status.record_offender(Fault::stale_grouping, 0);
    return same;
  }

  /// If so, at() and the directory are meaningless, and all groups count as empty. A Scatter has no such state, since
  /// it checks offsets before it copies them.
  VICINAL_INLINE bool has_bad_offsets() const { return offsets.given() && state->broken != 0; }

  VICINAL_INLINE Order order() const { return {sizes.length, state->order}; }

  VICINAL_INLINE Group at(Position line, Position index) const {
    const Position number = line * sizes.groups + index;
    if (offsets.given()) {
      const auto start = static_cast<Position>(offsets.integer(index));
      return {number, line, index, start, static_cast<Position>(offsets.integer(index + 1)) - start};
    }
    const Position* const range = starts + (std::int64_t{number} + line);
    return {number, line, index, range[0], range[1] - range[0]};
  }

  VICINAL_INLINE Group at(Position number) const {
    const Position line = sizes.lines == 1 ? 0 : number / sizes.groups;
    return at(line, number - line * sizes.groups);
  }

  /// The place of an entry's group in `starts`. Skipped entries come last in their line.
  VICINAL_INLINE Position key_of(Position entry) const {
    return sizes.line_of(entry) * (sizes.groups + 1) +
           Kokkos::min(static_cast<Position>(group_of[entry]), sizes.groups);
  }

  /// The cost of all entries and groups before this group. See chunks.hpp.
  VICINAL_INLINE static std::int64_t cost(const Group& group) {
    return group.start + std::int64_t{group_cost} * group.number;
  }

  VICINAL_INLINE std::int64_t directory_size() const { return (sizes.all_cost() >> least_chunk_bits) + 2; }

  /// The first group whose cost() is at least `least_cost`, which is a multiple of the smallest chunk.
  VICINAL_INLINE Position first_from(std::int64_t least_cost) const {
    if (has_bad_offsets()) return static_cast<Position>(Kokkos::min(least_cost / group_cost, sizes.all_groups()));
    return directory[Kokkos::min(least_cost >> least_chunk_bits, directory_size() - 1)];
  }

  VICINAL_INLINE bool skips(Position line, Position entry) const {
    if (sizes.kind != GroupedBy::offsets) return group_of[entry] < 0;
    if (state->broken != 0) return true;
    const Position* const range = starts + std::int64_t{line} * (sizes.groups + 1);
    return entry < range[0] || entry >= range[sizes.groups];
  }

  VICINAL_INLINE bool holds(const Group& group, Position entry) const {
    if (sizes.kind == GroupedBy::offsets) return entry - group.start < group.size;
    return group_of[entry] == static_cast<int>(group.index);
  }
};

inline Gate gate_at(const int* flag) {
  Gate gate;
  gate.flag = flag;
  return gate;
}

}  // namespace vicinal::detail::scatter
