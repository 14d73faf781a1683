#pragma once

#include "locate_voxels.hpp"

// Turns raw voxel ids into compact ones, which number only the occupied voxels, in linear time. A grid with up to about
// 32 voxels a point marks them in a bitmap, and scans the bit counts of its words. A larger grid radix sorts the points
// by id, and scans the places where the id changes.
//
// Only the device may know the size of the grid, so the kernels of both methods are enqueued, each behind a gate.
namespace vicinal::detail {

/// Access to the bitmap, and the Sequence that counts the occupied voxels before each word.
struct VoxelBitmap : VoxelKernel {
  using Value = std::uint32_t;

  /// The sort does not run, so its memory is free.
  VICINAL_INLINE std::uint32_t& word(std::int64_t index) const { return memory.sort.input.keys[index]; }
  VICINAL_INLINE static std::uint32_t bit_of(std::int64_t id) { return 1U << (id & 31); }

  VICINAL_INLINE std::int64_t size() const { return bitmap_words(); }
  VICINAL_INLINE Value read(std::int64_t index) const { return Kokkos::Experimental::popcount_builtin(word(index)); }
  VICINAL_INLINE void write(std::int64_t index, Value sum) const { memory.ranks[index] = sum; }

  VICINAL_INLINE std::int64_t occupied_before(std::int64_t id) const {
    return memory.ranks[id >> 5] + Kokkos::Experimental::popcount_builtin(word(id >> 5) & (bit_of(id) - 1));
  }
};

struct ClearVoxelBitmap : VoxelBitmap {
  VICINAL_INLINE void operator()(std::int64_t index) const {
    if (index < size()) word(index) = 0;
  }
};

struct MarkVoxels : VoxelBitmap {
  VICINAL_INLINE void operator()(std::int64_t point) const {
    if (point >= memory.state->live) return;
    const std::int64_t id = memory.raw[point];
    if ((Kokkos::atomic_load(&word(id >> 5)) & bit_of(id)) == 0) Kokkos::atomic_or(&word(id >> 5), bit_of(id));
  }
};

/// Gives the sort one word of each raw id, the lower first. Points that are not live stay last.
struct KeyVoxels : VoxelKernel {
  int shift;

  VICINAL_INLINE void operator()(std::int64_t place) const {
    const KeyedItems& sorted = memory.sort.input;
    if (shift == 0) sorted.items[place] = static_cast<int>(place);
    const int point = sorted.items[place];
    sorted.keys[place] =
        point < memory.state->live ? static_cast<std::uint32_t>(memory.raw[point] >> shift) : UINT32_MAX;
  }
};

/// The Sequence that counts the voxels which end before each place in the sorted order.
struct SortedVoxels : VoxelKernel {
  using Value = std::uint32_t;

  VICINAL_INLINE std::int64_t size() const { return memory.state->live; }
  VICINAL_INLINE Value read(std::int64_t place) const {
    const KeyedItems& sorted = memory.sort.input;
    if (place + 1 == size() || sorted.keys[place] != sorted.keys[place + 1]) return 1;
    if (memory.state->by_upper_word == 0) return 0;
    return memory.raw[sorted.items[place]] != memory.raw[sorted.items[place + 1]] ? 1 : 0;
  }
  VICINAL_INLINE void write(std::int64_t place, Value sum) const { memory.ranks[place] = sum; }
};

template <class Exec>
void rank_voxels(const Exec& exec, const VoxelKernel& kernel) {
  const auto gated = [&](int* flag) { return Queue<Exec>{exec, Gate(Strided{flag, {}, sizeof(int)})}; };
  const VoxelMemory& memory = kernel.memory;
  const std::int64_t n = kernel.points.most_live;

  const Queue<Exec> by_bitmap = gated(&memory.state->by_bitmap);
  launch(by_bitmap, "vicinal::grid_clustering::clear", n, ClearVoxelBitmap{{kernel}});
  launch(by_bitmap, "vicinal::grid_clustering::mark", n, MarkVoxels{{kernel}});
  memory.scan(by_bitmap, n, VoxelBitmap{kernel});

  const Queue<Exec> by_sort = gated(&memory.state->by_sort), by_upper_word = gated(&memory.state->by_upper_word);
  launch(by_sort, "vicinal::grid_clustering::lower_keys", n, KeyVoxels{kernel, 0});
  sort_by_key(by_sort, memory.sort, n, UINT32_MAX);
  launch(by_upper_word, "vicinal::grid_clustering::upper_keys", n, KeyVoxels{kernel, 32});
  sort_by_key(by_upper_word, memory.sort, n, UINT32_MAX);
  memory.scan(by_sort, n, SortedVoxels{kernel});
}

struct WriteVoxelIds : VoxelBitmap {
  Strided ids;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const VoxelMemory::State& state = *memory.state;
    if (item >= state.live || state.failed != 0) {
      ids.set_integer(item, -1);
    } else if (!compact) {
      return;  // LocateVoxels has written it.
    } else if (state.by_bitmap != 0) {
      ids.set_integer(item, occupied_before(memory.raw[item]));
    } else {
      ids.set_integer(memory.sort.input.items[item], memory.ranks[item]);
    }
  }
};

/// Item 0 is the end of the last system, which is all that `groups` needs.
struct WriteVoxelOffsets : VoxelBitmap {
  Strided groups, offsets;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const int system = systems - static_cast<int>(item);
    const std::int64_t first = first_id(system);
    if (offsets.given()) offsets.set_integer(system, first);
    if (groups.given() && item == 0) groups.set_integer(0, first);
  }

 private:
  VICINAL_INLINE std::int64_t first_id(int system) const {
    const VoxelMemory::State& state = *memory.state;
    if (state.failed != 0) return 0;
    if (!compact) return system * state.voxels;
    if (state.by_bitmap != 0) return occupied_before(system * state.voxels);
    // The sort leaves each system's points in their range.
    return state.live == 0 ? 0 : memory.ranks[points.first_point(system, systems, state.live)];
  }
};

}  // namespace vicinal::detail
