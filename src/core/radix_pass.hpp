#pragma once

#include <vicinal/core/detail/radix_sort.hpp>

namespace vicinal::detail {

/// One digit of a RadixSort. Each task takes a block of items in order, and first counts and then moves them.
template <bool Moves>
struct RadixPass {
  static constexpr int radix = RadixSort::radix;

  template <class Lanes>
  struct Scratch {
    std::uint32_t next[radix + 1];  ///< The last is for threads past the end.
  };

  KeyedItems from, to;
  std::uint32_t* table;
  std::int64_t size;
  int tasks;
  int shift;
  std::uint32_t mask;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    constexpr int together = Lanes::threads > 1 ? 8 : 1;
    const std::int64_t block = blocks_of(size, std::int64_t{tasks} * Lanes::threads) * Lanes::threads;
    const std::int64_t end = Kokkos::min((task + 1) * block, size);
    const auto entry = [&](std::int64_t digit) -> std::uint32_t& { return table[digit * tasks + task]; };

    each<Lanes>(radix + 1, [&](int digit) { scratch.next[digit] = Moves && digit < radix ? entry(digit) : 0; });
    Lanes::sync();
    for (std::int64_t base = task * block; base < end; base += together * Lanes::threads) {
      const auto at = [&](int u) { return base + (u * Lanes::threads + Lanes::thread()); };
      std::uint32_t keys[together];
      int items[together] = {};
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        keys[u] = from.keys[Kokkos::min(at(u), end - 1)];
        if (Moves) items[u] = from.items[Kokkos::min(at(u), end - 1)];
      }
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        const int digit = at(u) < end ? static_cast<int>(keys[u] >> shift & mask) : radix;
        const std::uint32_t place = take_place<Lanes>(scratch.next, digit);
        if (!Moves || digit == radix) continue;
        to.keys[place] = keys[u];
        to.items[place] = items[u];
      }
    }
    if (!Moves) each<Lanes>(radix, [&](int digit) { entry(digit) = scratch.next[digit]; });
  }

 private:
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
