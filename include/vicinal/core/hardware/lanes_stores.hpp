#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes.hpp>

// Stores of runs of numbers that follow each other in memory, by a set of lanes or a part of one. The threads of a warp
// write neighbouring numbers, and each of their stores stays within one cache line, which halves the requests that a
// long run makes of the cache.
namespace vicinal::detail {

/// How many numbers lie between `to` and the last address before it that is a multiple of `Count` numbers.
template <int Count, class T>
VICINAL_INLINE int misalignment(const T* to) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(to) / sizeof(T) % Count);
}

/// Calls store(k) for each k in [0, n) on a CPU, in blocks that its compiler turns into vector instructions. The last
/// block overlaps the one before, since scalar code for the rest would take as long as all the blocks of a typical row.
template <int Block, class Store>
VICINAL_INLINE void store_in_blocks(int n, const Store& store) {
  if (n < Block) {
    for (int k = 0; k < n; ++k) store(k);
    return;
  }
  for (std::int64_t next = 0; next < n; next += Block) {
    const std::int64_t first = Kokkos::min<std::int64_t>(next, n - Block);
    VICINAL_INDEPENDENT
    VICINAL_AS_LOOP
    for (int k = 0; k < Block; ++k) store(first + k);
  }
}

/// Sets to[k] = fill for k in [0, n).
template <class Lanes, class T>
VICINAL_INLINE void fill_run(T* to, int n, T fill) {
  if constexpr (Lanes::threads == 1) {
    store_in_blocks<8>(n, [&](std::int64_t k) VICINAL_HOT { to[k] = fill; });
  } else {
    if (n <= 0) return;
    constexpr int per_store = 16 / sizeof(T), per_sector = 2 * per_store;
    struct alignas(16) Wide {
      T part[per_store];
    } wide;
    VICINAL_UNROLL
    for (T& part : wide.part) part = fill;
    const int head = Kokkos::min(n, (per_sector - misalignment<per_sector>(to)) % per_sector);
    const int stores = static_cast<int>(unsigned(n - head) / per_store), body = stores * per_store;
    each<Lanes>(stores, [&](int k) { reinterpret_cast<Wide*>(to + head)[k] = wide; });
    each<Lanes, per_sector + per_store>(n - body, [&](int k) { to[k < head ? k : k + body] = fill; });
  }
}

/// Sets to[k] = value(k) for k in [0, n), and to[k] = `fill` from there to `end`. Each thread of a warp works out so
/// many values `Together`.
template <class Lanes, int Together = (Lanes::threads == warp_threads ? 4 : 6), class T, class Value>
VICINAL_INLINE void store_run(T* to, int n, const Value& value, int end, T fill) {
  int done = n;
  if constexpr (Lanes::threads == 1) {
    store_in_blocks<8>(n, [&](std::int64_t k) VICINAL_HOT { to[k] = static_cast<T>(value(k)); });
  } else {
    VICINAL_ROLLED
    for (done = n > 0 ? -misalignment<Lanes::threads>(to) : 0; done < n; done += Together * Lanes::threads) {
      const int first = done + Lanes::thread();
      const auto is_below = [&](int u, int limit) {
        return u == 0 ? unsigned(first) < unsigned(limit) : limit - first > u * Lanes::threads;
      };
      T values[Together];
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u) {
        values[u] = is_below(u, n) ? static_cast<T>(value(first + u * Lanes::threads)) : fill;
      }
      VICINAL_UNROLL
      for (int u = 0; u < Together; ++u) {
        if (is_below(u, end)) (to + first)[u * Lanes::threads] = values[u];
      }
    }
  }
  if (done < end) fill_run<Lanes>(to + done, end - done, fill);
}

/// Sets to[3 k + axis] = along(axis)(k) for k in [0, n), and zeros from there to the triple `end`, which is at most
/// 2^29.
template <class Lanes, class T, class Along>
VICINAL_INLINE void store_triple_run(T* to, int n, const Along& along, int end) {
  if constexpr (Lanes::threads == 1) {
    const auto x = along(0), y = along(1), z = along(2);
    store_in_blocks<8>(n, [&](std::int64_t k) VICINAL_HOT {
      const T triple[3] = {static_cast<T>(x(k)), static_cast<T>(y(k)), static_cast<T>(z(k))};
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) to[3 * k + a] = triple[a];
    });
  } else if (n > 0) {
    // A step takes three stores, so that each of them finds a thread on the same axis every time. The steps begin so
    // many triples before the run that each store fills whole sectors of 8 floats.
    constexpr int threads = Lanes::threads, steps = 2;
    const int lead = 3 * misalignment<8>(to) % 8;
    const auto number = [](int u) { return unsigned(Lanes::thread() + u * threads); };
    const decltype(along(0)) parts[3] = {along(number(0) % 3), along(number(1) % 3), along(number(2) % 3)};
    VICINAL_ROLLED
    for (int first = -lead; first < n; first += steps * threads) {
      const auto triple = [&](int u) { return number(u % 3) / 3 + first + u / 3 * threads; };
      T values[3 * steps];
      // Outside the run it takes the last value, since a branch would make each load wait for the one before.
      VICINAL_UNROLL
      for (int u = 0; u < 3 * steps; ++u)
        values[u] = static_cast<T>(parts[u % 3](Kokkos::min<unsigned>(triple(u), n - 1)));
      T* const own = to + (3 * first + Lanes::thread());
      VICINAL_UNROLL
      for (int u = 0; u < 3 * steps; ++u) store_if(triple(u) < unsigned(n), own + u * threads, values[u]);
    }
  }
  if (n < end) fill_run<Lanes>(to + 3 * n, 3 * (end - n), T{0});
}

}  // namespace vicinal::detail
