#pragma once

#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>

#include "groups.hpp"

namespace vicinal::detail::scatter {

/// A base for kernels that split the items [0, size) into equal blocks, one for each task. The number of tasks is
/// bounded, so a launch whose gate is closed costs little.
struct InBlocks {
  static constexpr int resident = light_resident;

  std::int64_t size;
  int block;

  InBlocks(std::int64_t items, bool warp)
      : size(items), block(static_cast<int>(256 * blocks_of(items + 1, std::int64_t{512} * most_even_tasks(warp)))) {}

  std::int64_t tasks() const { return blocks_of(size, block); }

  /// Calls use(item, fetch(item)) for each item of a task.
  template <class Lanes, class Fetch, class Use>
  VICINAL_INLINE void each_item(std::int64_t task, const Fetch& fetch, const Use& use) const {
    const auto first = static_cast<Position>(task * block);
    each_fetched<Lanes, 4>(
        static_cast<int>(Kokkos::min<std::int64_t>(block, size - first)),
        [&](int k) VICINAL_HOT { return fetch(first + k); },
        [&](int k, const auto& value) VICINAL_HOT { use(first + k, value); });
  }
};

}  // namespace vicinal::detail::scatter
