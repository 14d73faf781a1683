#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/scan.hpp>
#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/core/hardware/launch.hpp>

namespace vicinal::detail {

struct KeyedItems {
  std::uint32_t* keys = nullptr;
  int* items = nullptr;
};

/// A stable sort of up to 4 * 10^9 items by key. Unlike a BucketSort, it takes linear time however the keys are
/// spread.
struct RadixSort {
  static constexpr int digit_bits = 8;
  static constexpr int radix = 1 << digit_bits;

  KeyedItems input;  ///< The caller fills it.
  KeyedItems spare;
  int most_tasks = 1;
  std::uint32_t* table = nullptr;  ///< By digit and then task.
  Scan scan;

  RadixSort(Arena& memory, std::int64_t capacity, bool warp)
      : input{memory.take<std::uint32_t>(capacity), memory.take<int>(capacity)},
        spare{memory.take<std::uint32_t>(capacity), memory.take<int>(capacity)},
        most_tasks(tasks_for(capacity, 2 * most_even_tasks(warp))),
        table(memory.take<std::uint32_t>(std::int64_t{radix} * most_tasks + 1)),
        scan(memory, std::int64_t{radix} * most_tasks, warp) {}

  /// With fewer items, a task would spend more on its column of the table than on them.
  static int tasks_for(std::int64_t items, int most) {
    return static_cast<int>(std::clamp<std::int64_t>(items / (std::int64_t{4} * radix), 1, most));
  }
};

/// Enqueues a sort of the first `size` items of sort.input, whose keys are at most `largest`, and returns where they
/// end up. For keys of 32 bits that is sort.input again, so such a sort can be gated.
template <class Exec>
KeyedItems sort_by_key(const Queue<Exec>& queue, const RadixSort& sort, std::int64_t size, std::uint32_t largest);

/// Lets the first sort_by_key, and the first permute, be captured.
template <class Exec>
void warm_up_reordering(const Exec& exec);

}  // namespace vicinal::detail
