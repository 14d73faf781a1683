#pragma once

#include <cstdint>

#include <vicinal/core/detail/bisect.hpp>

namespace vicinal::detail {

/// One pass of a merge sort: `from` holds `size` distinct items in sorted runs of 2^bits, and `to` gets runs twice as
/// long. This writes only to[first, end), so any number of threads can share a pass.
template <class Item, class Less>
VICINAL_INLINE void merge_runs(const Item* from, Item* to, int size, int bits, int first, int end, const Less& less) {
  end = Kokkos::min(end, size);
  while (first < end) {
    const int begin = first >> (bits + 1) << (bits + 1);
    const int middle = begin + Kokkos::min(size - begin, 1 << bits);
    const int last = middle + Kokkos::min(size - middle, 1 << bits), stop = Kokkos::min(end, last);

    // How many of the items before `first` come from the left run.
    const int before = first - begin, fewest = Kokkos::max(0, before - (last - middle));
    const auto is_before = [&](std::int64_t k) VICINAL_HOT {
      const int place = fewest + static_cast<int>(k);
      return less(from[begin + place], from[middle + before - place - 1]);
    };
    const int taken = fewest + static_cast<int>(bisect(Kokkos::min(before, middle - begin) - fewest, is_before));

    int left = begin + taken, right = middle + before - taken;
    for (; first < stop && left < middle && right < last; ++first) {
      const Item a = from[left], b = from[right];
      const int from_right = less(b, a) ? 1 : 0;  // Arithmetic, since a branch here is a coin toss.
      to[first] = a ^ ((a ^ b) & (Item{0} - static_cast<Item>(from_right)));
      left += 1 - from_right;
      right += from_right;
    }
    for (int rest = left < middle ? left : right; first < stop; ++first) to[first] = from[rest++];
  }
}

}  // namespace vicinal::detail
