#pragma once

#include <cstdint>

#include <vicinal/core/detail/bisect.hpp>

#include "groups.hpp"
#include "in_blocks.hpp"

// The kernels that derive the rest of a Groups once the order is known. The starts and the directory are found by a
// binary search for each of their elements, so the work does not depend on how the entries are spread over the groups.
namespace vicinal::detail::scatter {

/// The first k in [from, size) for which before(k) is false, or `size`. With `near`, it first gallops ahead in steps
/// that double.
template <class Before>
VICINAL_INLINE std::int64_t search_from(std::int64_t from, std::int64_t size, bool near, const Before& before) {
  std::int64_t step = near ? 1 : size + 1;
  for (; from + step <= size && before(from + step - 1); step *= 2) from += step;
  return from + bisect(Kokkos::min(step - 1, size - from), [&](std::int64_t ahead) { return before(from + ahead); });
}

/// Item i makes the searches k in [i * searches, (i + 1) * searches), below `targets`. For each it calls found(k,
/// place), with the first place in [0, size) whose value is at least k. The values must not decrease.
template <class Values, class Found>
VICINAL_INLINE void find_each(std::int64_t item, int searches, std::int64_t targets, std::int64_t size,
                              const Values& value, const Found& found) {
  std::int64_t place = 0;
  for (std::int64_t k = item * searches; k < Kokkos::min((item + 1) * searches, targets); ++k) {
    place = search_from(place, size, k > item * searches, [&](std::int64_t at) { return value(at) < k; });
    found(k, static_cast<Position>(place));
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
        item, searches, groups.sizes.all_groups() + groups.sizes.lines,
        groups.state->broken != 0 ? 0 : groups.state->ordered,
        [&](std::int64_t k) -> std::int64_t {
          if (!permuted) return groups.key_of(static_cast<Position>(k));
          return keys != nullptr ? keys[k] : groups.key_of(order[k]);
        },
        [&](std::int64_t key, Position start) { groups.starts[key] = start; });
  }
};

struct FillDirectory {
  Groups groups;
  int searches;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    find_each(
        item, searches, groups.directory_size(), groups.sizes.all_groups(),
        [&](std::int64_t k) { return Groups::cost(groups.at(static_cast<Position>(k))) >> groups.least_chunk_bits; },
        [&](std::int64_t chunk, Position group) { groups.directory[chunk] = group; });
  }
};

/// Fills group_of from the starts. For offsets this is put off until the first gather, since no reduction needs it.
struct ExpandStarts : InBlocks {
  Groups groups;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
    if (!groups.current()) return;
    const std::int64_t slots = groups.state->broken != 0 ? 0 : groups.sizes.all_groups() + groups.sizes.lines;
    const std::int64_t end = Kokkos::min((task + 1) * block, size);
    std::int64_t passed = 0, next_start = 0;  // How many starts are at or before the entry, and the one after.
    int group = -1;
    for (std::int64_t entry = task * block + Lanes::thread(); entry < end; entry += Lanes::threads) {
      if (entry >= next_start) {
        passed = search_from(passed, slots, passed > 0, [&](std::int64_t k) { return groups.starts[k] <= entry; });
        next_start = passed < slots ? groups.starts[passed] : size;
        group = static_cast<int>(static_cast<Position>(passed) % (groups.sizes.groups + 1)) - 1;
      }
      groups.group_of[entry] = group;
    }
  }
};

struct FindLongest : InBlocks {
  Groups groups;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
    std::int64_t longest = 0;
    each_item<Lanes>(
        task, [&](Position group) { return groups.at(group).size; },
        [&](Position /*group*/, std::int64_t members) { longest = Kokkos::max(longest, members); });
    longest = Lanes::greatest(longest);
    if (Lanes::thread() == 0) Kokkos::atomic_max(&groups.state->longest, static_cast<Position>(longest));
  }
};

}  // namespace vicinal::detail::scatter
