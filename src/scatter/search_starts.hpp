#pragma once

#include <cstdint>

#include "groups.hpp"
#include "in_blocks.hpp"
#include "rising_search.hpp"

// The kernels that derive the rest of a Groups once the order is known. The starts and the directory are found by a
// binary search for each of their elements, so the work does not depend on how the entries are spread over the groups.
namespace vicinal::detail::scatter {

/// Item i makes the searches k in [i * searches, (i + 1) * searches), below `targets`. For each it calls found(k,
/// place), with the first place in [0, size) whose value is at least k. The values must not decrease.
template <class Values, class Found>
VICINAL_INLINE void find_each(std::int64_t item, int searches, std::int64_t targets, std::int64_t size,
                              const Values& value, const Found& found) {
  RisingSearch cursor;
  for (std::int64_t k = item * searches; k < Kokkos::min((item + 1) * searches, targets); ++k) {
    if (k > 0) cursor.move_to(static_cast<Position>(k - 1), static_cast<Position>(size), value);
    found(k, cursor.passed);
  }
}

struct FindStarts {
  Groups groups;
  const Position* order;
  const Position* keys;  ///< The sorted keys that go with `order`, or null to compute them.
  int searches;
  bool finds_longest = false;  ///< Whether a FindLongest follows.

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const bool permuted = groups.state->permuted != 0;
    if (item == 0 && permuted) {
      groups.state->order = order;
      groups.state->in_order = 0;
      if (finds_longest) groups.state->longest = 0;
    }
    find_each(
        item, searches, groups.sizes.all_starts(), groups.state->broken != 0 ? 0 : groups.state->ordered,
        [&](Position k) {
          if (!permuted) return groups.key_of(k);
          return keys != nullptr ? keys[k] : groups.key_of(order[k]);
        },
        [&](std::int64_t key, Position start) { groups.starts[key] = start; });
  }
};

/// Also clears the counters of merge_tree. It does not read the GroupState, so it can set that too, which saves a
/// launch.
struct FillDirectory {
  Groups groups;
  int searches;
  bool resets = false;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    if (item == 0 && resets) *groups.state = GroupState{groups.sizes};
    find_each(
        item, searches, groups.directory_size(), groups.sizes.all_groups(),
        [&](Position k) { return Groups::cost(groups.at(k)) >> groups.least_chunk_bits; },
        [&](std::int64_t chunk, Position group) {
          groups.directory[chunk] = group;
          groups.arrivals[chunk] = 0;
        });
  }
};

/// Fills group_of from the starts. For offsets this is put off until the first gather, since no reduction needs it.
struct ExpandStarts : InBlocks {
  Groups groups;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    if (!groups.current()) return;
    const auto starts = static_cast<Position>(groups.state->broken != 0 ? 0 : groups.sizes.all_starts());
    const auto end = static_cast<Position>(Kokkos::min((task + 1) * block, size));
    RisingSearch cursor;
    int group = -1;
    for (auto entry = static_cast<Position>(task * block + Lanes::thread()); entry < end; entry += Lanes::threads) {
      if (cursor.move_to(entry, starts, [&](Position k) VICINAL_HOT { return groups.starts[k]; })) {
        group = static_cast<int>(cursor.passed % (groups.sizes.groups + 1)) - 1;
      }
      groups.group_of[entry] = group;
    }
  }
};

struct FindLongest : InBlocks {
  Groups groups;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    std::int64_t longest = 0;
    each_item<Lanes>(
        task, [&](Position group) { return groups.at(group).size; },
        [&](Position /*group*/, std::int64_t members) { longest = Kokkos::max(longest, members); });
    longest = Lanes::greatest(longest);
    if (Lanes::thread() == 0) Kokkos::atomic_max(&groups.state->longest, static_cast<Position>(longest));
  }
};

}  // namespace vicinal::detail::scatter
