#pragma once

#include <cstdint>

#include <vicinal/core/detail/radix_sort.hpp>

namespace vicinal::detail {

/// One digit of a RadixSort. Each task takes a block of items in order, and first counts and then moves them.
struct RadixPass {
  static constexpr int radix = RadixSort::radix;

  KeyedItems from, to;
  std::uint32_t* table;
  std::int64_t size;
  int tasks;
  int shift;
  std::uint32_t mask;

  VICINAL_INLINE std::int64_t block_start(std::int64_t task) const {
    return Kokkos::min(task * blocks_of(size, std::int64_t{tasks} * warp_threads) * warp_threads, size);
  }
  VICINAL_INLINE int digit_of(std::uint32_t key) const { return static_cast<int>(key >> shift & mask); }
  VICINAL_INLINE std::uint32_t& entry(std::int64_t digit, std::int64_t task) const {
    return table[digit * tasks + task];
  }

  /// The counts of the digits of n items.
  template <class Lanes>
  VICINAL_INLINE void count(std::int64_t first, int n, std::uint32_t* counts) const {
    each<Lanes>(radix, [&](int digit) { counts[digit] = 0; });
    Lanes::sync();
    each_fetched<Lanes, 16>(
        n, [&](int k) { return from.keys[first + k]; },
        [&](int /*k*/, std::uint32_t key) { increment_in_scratch(counts + digit_of(key)); });
    Lanes::sync();
  }
};

struct CountDigits : RadixPass {
  static constexpr int resident = radix_count_resident;

  template <class Lanes>
  struct Scratch {
    std::uint32_t counts[radix];
  };

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    count<Lanes>(block_start(task), static_cast<int>(block_start(task + 1) - block_start(task)), scratch.counts);
    each<Lanes>(radix, [&](int digit) { entry(digit, task) = scratch.counts[digit]; });
  }
};

/// A warp orders a tile of items in fast memory first, so that it writes runs. Item by item, the places that all warps
/// have open would not fit the cache, and each would go to memory several times.
struct MoveByDigit : RadixPass {
  static constexpr int tile = radix_tile;

  template <class Lanes>
  struct Scratch {
    static constexpr int staged = Lanes::threads > 1 ? tile : 1;
    std::uint32_t next[radix];         ///< In `to`.
    std::uint32_t in_tile[radix + 1];  ///< The last is for threads past the end.
    std::uint32_t keys[staged];
    int items[staged];
  };

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    const std::int64_t end = block_start(task + 1);
    each<Lanes>(radix, [&](int digit) { scratch.next[digit] = entry(digit, task); });
    if constexpr (Lanes::threads == 1) {
      for (std::int64_t k = block_start(task); k < end; ++k) {
        const std::uint32_t place = scratch.next[digit_of(from.keys[k])]++;
        to.keys[place] = from.keys[k];
        to.items[place] = from.items[k];
      }
    } else {
      for (std::int64_t first = block_start(task); first < end; first += tile) {
        move_tile<Lanes>(first, static_cast<int>(Kokkos::min<std::int64_t>(end - first, tile)), scratch);
      }
    }
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void move_tile(std::int64_t first, int n, Scratch<Lanes>& scratch) const {
    // From here until the tile is written, `next` is how far a digit's places in `to` are from those in the tile.
    count<Lanes>(first, n, scratch.in_tile);
    std::uint32_t before = 0;
    for (int digit = Lanes::thread(); digit < radix; digit += Lanes::threads) {
      const std::uint32_t own = scratch.in_tile[digit], start = before + Lanes::running_sum(own) - own;
      scratch.in_tile[digit] = start;
      scratch.next[digit] -= start;
      before += Lanes::sum(static_cast<int>(own));
    }
    Lanes::sync();

    constexpr int together = 16;
    for (int base = Lanes::thread(); base < n + Lanes::thread(); base += together * Lanes::threads) {
      std::uint32_t keys[together];
      int items[together];
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        keys[u] = from.keys[first + Kokkos::min(base + u * Lanes::threads, n - 1)];
        items[u] = from.items[first + Kokkos::min(base + u * Lanes::threads, n - 1)];
      }
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        const int digit = base + u * Lanes::threads < n ? digit_of(keys[u]) : radix;
        const std::uint32_t place = take_place<Lanes>(scratch.in_tile, digit);
        if (digit == radix) continue;
        scratch.keys[place] = keys[u];
        scratch.items[place] = items[u];
      }
    }
    Lanes::sync();

    each_fetched<Lanes, 8>(
        n, [&](int k) { return scratch.next[digit_of(scratch.keys[k])] + k; },
        [&](int k, std::uint32_t place) {
          to.keys[place] = scratch.keys[k];
          to.items[place] = scratch.items[k];
        });
    Lanes::sync();
    each<Lanes>(radix, [&](int digit) { scratch.next[digit] += scratch.in_tile[digit]; });
  }

  /// next[digit]++, as if the threads took turns.
  template <class Lanes>
  VICINAL_INLINE static std::uint32_t take_place(std::uint32_t* next, int digit) {
    const Tally equal = Lanes::template tally_equal<RadixSort::digit_bits + 1>(digit);
    const std::uint32_t first = next[digit];
    Lanes::sync();
    if (equal.before == 0) next[digit] = first + equal.total;
    Lanes::sync();
    return first + equal.before;
  }
};

struct DigitStarts {
  using Value = std::uint32_t;
  std::uint32_t* table;
  std::int64_t entries;

  VICINAL_INLINE std::int64_t size() const { return entries; }
  VICINAL_INLINE Value read(std::int64_t entry) const { return table[entry]; }
  VICINAL_INLINE void write(std::int64_t entry, Value sum) const { table[entry] = sum; }
};

}  // namespace vicinal::detail
