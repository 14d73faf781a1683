#pragma once

#include <cstdint>

#include "tile.hpp"

// Writes a tile's results to the caller's array, which takes most of the time of an evaluation. A warp writes a dense
// array in whole cache lines, and any other with neighbouring threads along its fastest axis. A CPU transposes packs
// into rows in registers.
//
// Throughout, describe(slot) gives what all points share of a slot, and compute(point, that) gives its N components.
namespace vicinal::detail::harmonics {

/// A tile's part of a caller's array (points, N components, slots). Strides count elements.
template <class T, int N, class Index = std::int64_t>
struct TileView {
  T* data;
  Index point, slot;
  Index component[N];
  bool dense;  ///< Whether it is row-major without gaps.
};

/// N is 1 for values, 3 for gradients and 9 for Hessians, whose components come in the recursion's axes.
template <class T, int N>
VICINAL_INLINE TileView<T, N> tile_view_of(const Job& job, const Field& field, const Batch& batch, int first) {
  const int slots = job.slots();
  TileView<T, N> target{batch.in<T>(field, first), field.entry, field.inner[N == 9 ? 2 : N / 3], {}, false};
  target.dense = target.slot == 1 && target.point == std::int64_t{N} * slots;
  if constexpr (N > 1) {
    const std::int64_t last = field.inner[N / 9], outer = N == 9 ? field.inner[0] : 0;
    target.dense = target.dense && last == slots && (N == 3 || outer == 3 * last);
    VICINAL_UNROLL
    for (int c = 0; c < N; ++c) {
      const PolarAxis polar = job.options.polar_axis;
      target.component[c] = given_axis(c / 3, polar) * outer + given_axis(c % 3, polar) * last;
    }
  }
  return target;
}

/// Writes the points [first, end). Threads form a grid of points and slots, with neighbours along the axis of the
/// smaller stride. The slot is the outer loop, so that describe() runs once for all of a thread's points.
template <class Lanes, class T, int N, class Index, class Describe, class Compute>
VICINAL_INLINE void write_by_threads(int first, int end, const SlotRange& slots, const TileView<T, N, Index>& target,
                                     const Describe& describe, const Compute& compute) {
  int point_step = 1, point_lane = 0, slot_step = 1, slot_lane = 0;
  if constexpr (Lanes::threads > 1) {
    const bool points_first = target.point < target.slot;
    const int count = points_first ? end - first : slots.end - slots.first;
    const int bits = count > 16 ? warp_bits : count > 8 ? 4 : count > 4 ? 3 : 2;
    const int minor = Lanes::thread() & ((1 << bits) - 1), major = Lanes::thread() >> bits;
    point_step = points_first ? 1 << bits : Lanes::threads >> bits;
    slot_step = points_first ? Lanes::threads >> bits : 1 << bits;
    point_lane = points_first ? minor : major;
    slot_lane = points_first ? major : minor;
  }
  VICINAL_ROLLED
  for (int slot = slots.first + slot_lane; slot < slots.end; slot += slot_step) {
    const auto described = describe(slot);
    VICINAL_ROLLED
    for (int point = first + point_lane; point < end; point += point_step) {
      const auto found = compute(point, described);
      T* const to = target.data + (point - first) * target.point + slot * target.slot;
      VICINAL_UNROLL
      for (int c = 0; c < N; ++c) to[target.component[c]] = static_cast<T>(found.of[c]);
    }
  }
}

/// Sets to[k] = from(k) for k < count, with the warp's stores aligned to cache lines. A 32-byte sector that is written
/// in two parts costs a GPU several times as much as one that is written whole.
template <class Lanes, class T, class From>
VICINAL_INLINE void write_cache_lines(T* to, int count, const From& from) {
  constexpr int unroll = 4, step = Lanes::threads;
  int k = Lanes::thread() - static_cast<int>(reinterpret_cast<std::uintptr_t>(to) % 128 / sizeof(T));
  if (k >= 0 && k < count) to[k] = from(k);
  VICINAL_ROLLED
  for (k += step; k - Lanes::thread() + unroll * step <= count; k += unroll * step) {
    T values[unroll];
    VICINAL_UNROLL
    for (int u = 0; u < unroll; ++u) values[u] = from(k + u * step);
    VICINAL_UNROLL
    for (int u = 0; u < unroll; ++u) to[k + u * step] = values[u];
  }
  VICINAL_ROLLED
  for (; k < count; k += step) to[k] = from(k);
}

/// Maps element k of a dense array (points, slots) to its place in a warp's table, whose pitch is slots or slots + 1.
class TablePlaces {
 public:
  VICINAL_INLINE TablePlaces(int slots, int pitch) : factor_(pitch == slots ? 0 : (1 << 20) / slots + 1) {}
  VICINAL_INLINE int operator()(int k) const { return k + static_cast<int>(static_cast<unsigned>(k * factor_) >> 20); }

 private:
  int factor_;  ///< 2^20 / slots, rounded up, to divide by multiplying. 0 if the rows have no padding.
};

/// For a dense target on a warp: computes a few points at a time into `staging`, and copies that out in cache lines.
template <class Lanes, class T, int N, int Capacity, class Describe, class Compute>
VICINAL_INLINE void write_staged(T (&staging)[Capacity], int size, const SlotRange& slots, const TileView<T, N>& target,
                                 const Describe& describe, const Compute& compute) {
  constexpr int sector = 32 / sizeof(T);
  TileView<T, N, int> staged{staging, N * slots.end, 1, {}, true};
  VICINAL_UNROLL
  for (int c = 0; c < N; ++c) staged.component[c] = static_cast<int>(target.component[c]);
  int points = Capacity / staged.point;
  if (points > sector) points -= points % sector;
  for (int first = 0; first < size; first += points) {
    const int end = Kokkos::min(size, first + points);
    Lanes::sync();
    write_by_threads<Lanes>(first, end, slots, staged, describe, compute);
    Lanes::sync();
    write_cache_lines<Lanes>(target.data + first * target.point, (end - first) * staged.point,
                             [&](int k) { return staging[k]; });
  }
}

template <class T, int N, int Width>
VICINAL_OUT_OF_LINE void copy_rows(const T (&buffer)[N][Width][4], int count, T* rows, const TileView<T, N> target) {
  for (int c = 0; c < N; ++c) {
    for (int k = 0; k < 4 * count; ++k)
      rows[target.component[c] + k / 4 * target.point + k % 4] = buffer[c][k / 4][k % 4];
  }
}

/// For SIMD: transposes four slots of a pack at a time into the points' rows. A partial pack runs the same instructions
/// and stores through a buffer. A second inlined copy of `compute` might fuse its products differently, and equal
/// vectors would then give different bits.
template <class Lanes, class R, class T, int N, class Describe, class Compute>
VICINAL_INLINE void write_by_packs(int size, const SlotRange& slots, const TileView<T, N>& target,
                                   const Describe& describe, const Compute& compute) {
  using Ops = Packs<Lanes, R>;
  const std::int64_t stride = target.point;
  for (int point = 0; point < size; point += Ops::width) {
    T* const rows = target.data + point * stride;
    const bool full = point + Ops::width <= size;
    int slot = slots.first;
    if (target.slot == 1) {
      T buffer[N][Ops::width][4];
      T* to[N];
      VICINAL_UNROLL
      for (int c = 0; c < N; ++c) to[c] = full ? rows + target.component[c] + slot : buffer[c][0];
      const std::int64_t pitch = full ? stride : 4, step = full ? 4 : 0;
      // A pack's rows are more streams than a CPU's own prefetcher follows, so prefetch those of the next pack.
      constexpr std::int64_t bytes = std::int64_t{sizeof(T)} * Ops::width * N * 4;
      const std::int64_t next_step = target.dense ? bytes : 0;
      std::int64_t next = target.dense ? std::int64_t{sizeof(T)} * Ops::width * (stride + std::int64_t{slot} * N) : 0;
      for (; slot + 4 <= slots.end; slot += 4, next += next_step) {
        VICINAL_UNROLL
        for (std::int64_t byte = 0; byte < bytes; byte += cache_line) prefetch(rows, next + byte);
        typename Ops::Pack packs[N][4];
        VICINAL_UNROLL
        for (int k = 0; k < 4; ++k) {
          const auto found = compute(point, describe(slot + k));
          VICINAL_UNROLL
          for (int c = 0; c < N; ++c) packs[c][k] = found.of[c];
        }
        VICINAL_UNROLL
        for (int c = 0; c < N; ++c) {
          Ops::store_rows([&](int lane) VICINAL_HOT { return to[c] + lane * pitch; }, packs[c]);
          to[c] += step;
        }
        if (!full) [[unlikely]] {
          copy_rows(buffer, size - point, rows + slot, target);
        }
      }
    }
    for (; slot < slots.end; ++slot) {
      const auto found = compute(point, describe(slot));
      for (int c = 0; c < N; ++c) {
        T* const to = rows + target.component[c] + slot * target.slot;
        if (full && stride == 1) {
          Ops::store(to, found.of[c]);
        } else {
          each_in_pack<Lanes, R>(found.of[c], size - point,
                                 [&](int k, R value) VICINAL_HOT { to[k * stride] = static_cast<T>(value); });
        }
      }
    }
  }
}

/// Writes straight to any target.
template <class Lanes, class P, class T, int N, class Describe, class Compute>
VICINAL_INLINE void write_directly(const Tile<Lanes, P>& tile, const SlotRange& slots, const TileView<T, N>& target,
                                   const Describe& describe, const Compute& compute) {
  if constexpr (Tile<Lanes, P>::width > 1) {
    write_by_packs<Lanes, typename P::Real>(tile.size, slots, target, describe, compute);
  } else {
    write_by_threads<Lanes>(0, tile.size, slots, target, describe, compute);
  }
}

}  // namespace vicinal::detail::harmonics
