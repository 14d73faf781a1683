#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes.hpp>

// Sorting of a few hundred values in fast memory, by one set of lanes.
namespace vicinal::detail {

#ifdef VICINAL_HAS_WARP_LANES
/// A bitonic network over PerThread keys in the registers of each thread. Thread t ends with the keys from t *
/// PerThread on.
template <int PerThread>
VICINAL_WARP void sort_in_registers(std::uint32_t* keys, int n) {
  const int thread = WarpLanes::thread();
  std::uint32_t mine[PerThread];
  VICINAL_UNROLL
  for (int r = 0; r < PerThread; ++r) mine[r] = r * warp_threads + thread < n ? keys[r * warp_threads + thread] : ~0U;

  const auto exchange_within = [&](int flip) {
    VICINAL_UNROLL
    for (int r = 0; r < PerThread; ++r) {
      if (r > (r ^ flip)) continue;
      const std::uint32_t low = Warp::min(mine[r], mine[r ^ flip]);
      mine[r ^ flip] = Warp::max(mine[r], mine[r ^ flip]);
      mine[r] = low;
    }
  };
  const auto exchange_across = [&](int thread_flip, int flip) {
    const bool takes_low = thread < (thread ^ thread_flip);
    std::uint32_t theirs[PerThread];
    VICINAL_UNROLL
    for (int r = 0; r < PerThread; ++r) theirs[r] = Warp::shuffle_xor(mine[r ^ flip], thread_flip);
    VICINAL_UNROLL
    for (int r = 0; r < PerThread; ++r)
      mine[r] = takes_low ? Warp::min(mine[r], theirs[r]) : Warp::max(mine[r], theirs[r]);
  };
  const auto merge_within = [&](int from) {
    VICINAL_UNROLL
    for (int distance = PerThread / 2; distance > 0; distance /= 2) {
      if (distance <= from) exchange_within(distance);
    }
  };

  VICINAL_UNROLL
  for (int run = 2; run <= PerThread; run *= 2) {
    exchange_within(run - 1);
    merge_within(run / 4);
  }
  VICINAL_ROLLED
  for (int run = 2; run <= warp_threads; run *= 2) {
    exchange_across(run - 1, PerThread - 1);
    for (int distance = run / 4; distance > 0; distance /= 2) exchange_across(distance, 0);
    merge_within(PerThread);
  }

  WarpLanes::sync();
  VICINAL_UNROLL
  for (int r = 0; r < PerThread; ++r) {
    if (thread * PerThread + r < n) keys[thread * PerThread + r] = mine[r];
  }
  WarpLanes::sync();
}

/// Sorts up to 512 keys. It stays a call, since the networks are long.
VICINAL_WARP_CALL void sort_keys(WarpLanes /*lanes*/, std::uint32_t* keys, int n, int /*low_bits*/,
                                 std::uint32_t* /*spare*/) {
  if (n <= 128) {
    sort_in_registers<128 / warp_threads>(keys, n);
  } else {
    sort_in_registers<512 / warp_threads>(keys, n);
  }
}
#endif

/// Sorts keys whose `low_bits` are in rising order already: a radix sort, or insertion for a few.
inline VICINAL_OUT_OF_LINE void sort_keys(OneThread /*lanes*/, std::uint32_t* keys, int n, int low_bits,
                                          std::uint32_t* spare) {
  if (n <= 24) {
    for (int k = 1; k < n; ++k) {
      for (int at = k; at > 0 && keys[at] < keys[at - 1]; --at) Kokkos::kokkos_swap(keys[at], keys[at - 1]);
    }
    return;
  }
  std::uint32_t varying = 0;
  for (int k = 0; k < n; ++k) varying |= keys[k] ^ keys[0];
  for (int shift = low_bits; shift < 32 && varying >> shift != 0; shift += 8) {
    int next[257] = {};
    for (int k = 0; k < n; ++k) ++next[((spare[k] = keys[k]) >> shift & 255) + 1];
    for (int digit = 1; digit < 256; ++digit) next[digit] += next[digit - 1];
    for (int k = 0; k < n; ++k) keys[next[spare[k] >> shift & 255]++] = spare[k];
  }
}

/// Sorts values that are each near their place, by swapping neighbours.
template <class Lanes, class T, class Less>
VICINAL_INLINE void finish_sorting(T* values, int n, const Less& less) {
  for (int round = 0, calm_rounds = 0; calm_rounds < 2; ++round) {
    bool swapped = false;
    each<Lanes>((n - round % 2) / 2, [&](int k) {
      T* const low = values + 2 * k + round % 2;
      if (!less(low[1], low[0])) return;
      Kokkos::kokkos_swap(low[0], low[1]);
      swapped = true;
    });
    Lanes::sync();
    calm_rounds = Lanes::any_thread(swapped) ? 0 : calm_rounds + 1;
  }
}

/// Finds the order of up to `Capacity` items.
template <class Lanes, int Capacity>
struct SmallSort {
  static_assert(Capacity <= (Lanes::threads > 1 ? 512 : 1024));
  static constexpr int item_bits = Capacity <= 512 ? 9 : 10;
  static constexpr int rough_bits = 32 - item_bits;

  std::uint32_t keys[Capacity];
  std::uint32_t spare[Lanes::threads > 1 ? 1 : Capacity];

  /// Sorts the items [0, n) by `less`. rough(item) is below 2^rough_bits and never falls along that order. It does the
  /// work: `less` is asked only where it ties.
  template <class Rough, class Less>
  VICINAL_INLINE void sort(int n, const Rough& rough, const Less& less) {
    each<Lanes>(n, [&](int item) { keys[item] = static_cast<std::uint32_t>(rough(item)) << item_bits | item; });
    Lanes::sync();
    sort_keys(Lanes{}, keys, n, item_bits, spare);

    const auto key_less = [&](std::uint32_t a, std::uint32_t b) {
      return (a ^ b) >> item_bits != 0 ? a < b : less(item_of(a), item_of(b));
    };
    bool tie = false;
    each<Lanes>(n - 1, [&](int k) { tie |= (keys[k] ^ keys[k + 1]) >> item_bits == 0; });
    if (Lanes::any_thread(tie)) {
      Lanes::sync();
      finish_sorting<Lanes>(keys, n, key_less);
    }
  }

  /// After sort(), moves values[0, n) into that order.
  template <class T>
  VICINAL_INLINE void apply(T* values, int n) const {
    constexpr int per_thread = (Capacity + Lanes::threads - 1) / Lanes::threads;
    T held[per_thread];
    const auto for_mine = [&](const auto& f) {
      VICINAL_UNROLL
      for (int r = 0; r < (Lanes::threads > 1 ? per_thread : n); ++r) {
        if (const int k = r * Lanes::threads + Lanes::thread(); k < n) f(held[r], k);
      }
      Lanes::sync();
    };
    for_mine([&](T& value, int k) { value = values[(*this)[k]]; });
    for_mine([&](T& value, int k) { values[k] = value; });
  }

  /// After sort(), the item that comes k-th.
  VICINAL_INLINE int operator[](int k) const { return item_of(keys[k]); }

 private:
  VICINAL_INLINE static int item_of(std::uint32_t key) { return static_cast<int>(key & ((1U << item_bits) - 1)); }
};

}  // namespace vicinal::detail
