#pragma once

#include <cstdint>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/neighbors/detail/triplet_walk.hpp>

#include "../core/device_memory.hpp"

// A ghost has no row, so it cannot find the triplets that it ends by walking one. These kernels turn the entries that
// name ghosts around: see GhostCentres.
namespace vicinal::detail {

/// A thread for each row counts its entries that are ghosts or, once there are links, pushes them on their lists.
struct LinkGhostCentres {
  VerletRows rows;
  std::int64_t* taken;
  GhostCentres centres;

  VICINAL_INLINE void operator()(std::int64_t row) const {
    const int i = static_cast<int>(row), owned = rows.size();
    std::int64_t ghosts = 0;
    rows.each(i, [&](const VerletRows::Entry& entry) { ghosts += entry.j >= owned ? 1 : 0; });
    if (ghosts == 0) return;
    auto link = static_cast<int>(Kokkos::atomic_fetch_add(taken, ghosts));
    if (centres.links == nullptr) return;
    rows.each(i, [&](const VerletRows::Entry& entry) {
      if (entry.j < owned) return;
      centres.links[link] = {i, Kokkos::atomic_exchange(centres.first + (entry.j - owned), link)};
      ++link;
    });
  }
};

/// A thread for each ghost sorts its list by insertion, so that its sum has the same bits in every run.
struct SortGhostCentres {
  GhostCentres centres;

  VICINAL_INLINE void operator()(std::int64_t ghost) const {
    GhostCentres::Link* const links = centres.links;
    int sorted = -1;
    for (int link = centres.first[ghost]; link >= 0;) {
      int* place = &sorted;
      while (*place >= 0 && links[*place].centre < links[link].centre) place = &links[*place].next;
      const int next = links[link].next;
      links[link].next = *place;
      *place = link;
      link = next;
    }
    centres.first[ghost] = sorted;
  }
};

/// Enlarges `block` to hold them. Synchronises `exec`.
template <class Exec>
GhostCentres find_ghost_centres(const Exec& exec, const VerletRows& rows, std::int64_t owned, std::int64_t ghosts,
                                GrowingBlock<typename Exec::memory_space>& block) {
  const Queue<Exec> queue{exec};
  const auto link = [&](const GhostCentres& centres) {
    auto* const taken = reinterpret_cast<std::int64_t*>(block.data());
    launch(queue, "vicinal::triplets::clear_count", 1, SetAll<std::int64_t>{taken, 0});
    launch(queue, "vicinal::triplets::link_ghosts", owned, LinkGhostCentres{rows, taken, centres});
    return taken;
  };
  block.reserve(exec, "vicinal::triplets::ghosts", sizeof(std::int64_t));
  const std::int64_t links = read_value(exec, link({}));
  if (links > INT32_MAX) refuse("a rank's rows name ghosts ", links, " times, but the limit is 2^31; use more ranks");

  block.reserve(exec, "vicinal::triplets::ghosts", (1 + links) * sizeof(GhostCentres::Link) + ghosts * sizeof(int));
  auto* const first_link = reinterpret_cast<GhostCentres::Link*>(block.data() + sizeof(std::int64_t));
  const GhostCentres centres = {reinterpret_cast<int*>(first_link + links), first_link};
  launch(queue, "vicinal::triplets::clear_ghosts", ghosts, SetAll<int>{centres.first, -1});
  link(centres);
  launch(queue, "vicinal::triplets::sort_ghosts", ghosts, SortGhostCentres{centres});
  return centres;
}

}  // namespace vicinal::detail
