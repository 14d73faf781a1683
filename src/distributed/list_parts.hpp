#pragma once

#include <cstdint>

#include <vicinal/neighbors/verlet_list.hpp>

#include "../core/device_memory.hpp"

// Splits a Verlet list into the groups of rows that name no ghost, and the others. Each part is the same list with a
// shorter array of groups, so every walk serves it as it is.
namespace vicinal::detail {

struct PartArrays {
  static constexpr int interior = 0, boundary = 1;

  std::uint32_t* groups[2];
  int* counts;
};

/// Each task takes an equal run of the groups, and looks through the slots of their tiles.
struct SplitGroups {
  VerletStorage list;
  PartArrays parts;
  std::int64_t tasks;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const int rows = list.state->rows;
    const std::int64_t groups = rows > 0 ? *list.group_count : 0;
    for (std::int64_t group = groups * task / tasks; group < groups * (task + 1) / tasks; ++group) {
      bool has_ghosts = false;
      std::uint32_t address = list.pool.groups[group];
      do {
        const StoredTile tile = list.pool[address];
        for (int first = 0; first < tile.slots && !has_ghosts; first += Lanes::threads) {
          const int slot = first + Lanes::thread();
          has_ghosts =
              Lanes::any_thread(slot < tile.slots && list.points[tile.position_of(tile.tags()[slot])].index >= rows);
        }
        address = tile.next;
      } while (address != TileHeader::no_next && !has_ghosts);
      if (Lanes::thread() != 0) continue;
      const int part = has_ghosts ? +PartArrays::boundary : +PartArrays::interior;
      parts.groups[part][Kokkos::atomic_fetch_add(parts.counts + part, 1)] = list.pool.groups[group];
    }
  }
};

class ListParts {
 public:
  ListParts(Arena& memory, std::int64_t points)
      : arrays_{{memory.take<std::uint32_t>(points), memory.take<std::uint32_t>(points)}, memory.take<int>(2)} {}

  /// Enqueues the split of a list that has just been rebuilt, or never been split.
  template <class Exec>
  void split(const Exec& exec, const VerletStorage& list, std::int64_t owned) const {
    constexpr int rows_a_task = 64;
    const std::int64_t tasks = blocks_of(owned, rows_a_task);
    launch(Queue<Exec>{exec}, "vicinal::verlet::clear_parts", 2, SetAll<int>{arrays_.counts, 0});
    launch_lanes(Queue<Exec>{exec}, "vicinal::verlet::split", tasks, SplitGroups{list, arrays_, tasks});
  }

  VerletStorage part_of(VerletStorage list, int part) const {
    list.pool.groups = arrays_.groups[part];
    list.group_count = arrays_.counts + part;
    list.is_part = true;
    return list;
  }

 private:
  PartArrays arrays_;
};

}  // namespace vicinal::detail
