#pragma once

#include <cstdint>

#include "../core/hardware/packs.hpp"
#include "job.hpp"
#include "tiling.hpp"

namespace vicinal::detail::harmonics {

/// A number for each point of a tile and each channel of a block, in scratch memory.
template <class Lanes, class R>
class Weights {
  using Ops = Packs<Lanes, R>;

 public:
  /// Fetches the channels [first_channel, first_channel + channels) of the points [first, first + size) of a batch. Any
  /// other channel, and any point that is not live, gets 0.
  template <class T>
  VICINAL_INLINE void load(const Field& weights, const Batch& batch, int first, int size, std::int64_t first_channel,
                           int channels) {
    Lanes::sync();
    const int live = Kokkos::min(size, batch.live - first), padded = (size + Ops::width - 1) / Ops::width * Ops::width;
    const T* const from =
        weights.given() ? batch.in<const T>(weights, first) + first_channel * weights.inner[0] : nullptr;
    const auto fetch = [&](int point, int channel) VICINAL_HOT -> R {
      if (point >= live || channel >= channels) return 0;
      return from == nullptr ? R{1} : from[point * weights.entry + channel * weights.inner[0]];
    };
    if (channels == 1) {
      each<Lanes>(padded, [&](int point) VICINAL_HOT { values_[place(point, 0)] = fetch(point, 0); });
    } else {
      each_fetched<Lanes, channel_block>(
          padded * channel_block, [&](int k) VICINAL_HOT { return fetch(k / channel_block, k % channel_block); },
          [&](int k, R value) VICINAL_HOT { values_[place(k / channel_block, k % channel_block)] = value; });
    }
    Lanes::sync();
  }

  /// Stores what load() would fetch, with 0 for the points that are not live.
  template <class T>
  VICINAL_INLINE void write(const Field& field, const Batch& batch, int first, int size, std::int64_t first_channel,
                            int channels) const {
    Lanes::sync();
    T* const to = batch.in<T>(field, first) + first_channel * field.inner[0];
    const int bits = channels == 1 ? 0 : 3;
    static_assert(channel_block == 1 << 3);
    each<Lanes>(size << bits, [&](int k) VICINAL_HOT {
      const int point = k >> bits, channel = k - (point << bits);
      if (channel >= channels) return;
      const R value = first + point < batch.live ? values_[place(point, channel)] : 0;
      to[point * field.entry + channel * field.inner[0]] = static_cast<T>(value);
    });
  }

  VICINAL_INLINE auto get(int point, int channel) const { return Ops::load(values_ + pack_place(point, channel)); }

  VICINAL_INLINE void set(int point, int channel, typename Ops::Pack pack) {
    Ops::store(values_ + pack_place(point, channel), pack);
  }

 private:
  VICINAL_INLINE static int pack_place(int point, int channel) { return point * channel_block + channel * Ops::width; }

  VICINAL_INLINE static int place(unsigned point, unsigned channel) {
    const auto lane = static_cast<int>(point % Ops::width);
    return pack_place(static_cast<int>(point) - lane, static_cast<int>(channel)) + lane;
  }

  alignas(32) R values_[(Lanes::threads > 1 ? Lanes::threads : batch_capacity) * channel_block];
};

/// Calls f(first_channel, channels) for each block.
template <class F>
VICINAL_INLINE void each_channel_block(std::int64_t channels, const F& f) {
  for (std::int64_t first = 0; first < channels; first += channel_block) {
    f(first, static_cast<int>(Kokkos::min(channels - first, std::int64_t{channel_block})));
  }
}

}  // namespace vicinal::detail::harmonics
