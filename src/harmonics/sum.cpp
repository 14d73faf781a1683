// Sums the weighted harmonics of each row's entries into an array (rows, channels, slots), without storing the
// harmonics of any entry.
//
// A task takes whole rows, a tile at a time, so the order of the additions is fixed and no atomics are needed. Its
// threads fill the tile's table by point. Then each takes a slot, sums it over the tile's points, and adds that to the
// running sum, which is kept in the output.

#include <vicinal/core/hardware/spaces.hpp>

#include "arguments.hpp"
#include "enqueue.hpp"
#include "weights.hpp"

namespace vicinal::detail {
namespace harmonics {
namespace {

/// Rounds the running sum of a long row to float without a bias. If the terms are alike, rounding to nearest errs in
/// the same direction at each step, and in the end drops them entirely. A dither that is spread evenly over one unit in
/// the last place makes those errors cancel, without keeping a double for each slot and channel.
VICINAL_INLINE float round_with_dither(double sum, std::uint32_t step) {
  using Kokkos::Experimental::bit_cast_builtin;
  const auto nearest = static_cast<float>(sum);
  const double unit = 0x1p-23 * bit_cast_builtin<float>(bit_cast_builtin<std::uint32_t>(nearest) & 0x7f800000U);
  const double dither = 0x1p-32 * (0x9e3779b9U * step) - 0.5;
  return nearest == sum || !Kokkos::isfinite(nearest) ? nearest : static_cast<float>(sum + dither * unit);
}

template <class T, bool Unrolled>
struct Sum {
  using Config = KernelConfig<T, Unrolled, 0>;
  using Real = typename Config::Real;
  static constexpr TaskShape task_shape{true, true};
  static constexpr std::uint32_t plain_steps = 32;  ///< A row's first tiles are too few to need round_with_dither.

  template <class Lanes>
  struct Scratch : TileScratch<Lanes, Config> {
    Weights<Lanes, Real> weights;
  };

  Job job;
  SumFields fields;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    job.each_row(task, [&](std::int64_t row, Span span) VICINAL_HOT {
      span.end = span.live;
      if (span.broken || span.first == span.end) return fill<Lanes>(row, span.broken ? not_a_number<T> : T{0});
      std::uint32_t step = 0;
      job.each_batch(span, [&](const Batch& batch) VICINAL_HOT {
        scratch.directions.template load<T>(job, batch);
        for (int first = 0; first < batch.size; first += job.tiling.tile) {
          add_tile(row, batch, first, step++, scratch);
        }
      });
    });
  }

  template <class Lanes>
  VICINAL_INLINE void fill(std::int64_t row, T value) const {
    for (std::int64_t channel = 0; channel < fields.channels; ++channel) {
      T* const sums = fields.sums.at<T>(row, channel);
      each<Lanes>(job.slots(), [&](int slot) { sums[slot * fields.sums.inner[0]] = value; });
    }
  }

  template <class Lanes>
  VICINAL_INLINE void add_tile(std::int64_t row, const Batch& batch, int first, std::uint32_t step,
                               Scratch<Lanes>& scratch) const {
    Tile<Lanes, Config> tile(job, scratch, first, batch.size);
    each_channel_block(fields.channels, [&](std::int64_t first_channel, int channels) VICINAL_HOT {
      scratch.weights.template load<T>(fields.weights, batch, first, tile.size, first_channel, channels);
      T* const sums = fields.sums.at<T>(row, first_channel);
      tile.each_slot_range([&](const SlotRange& slots) VICINAL_HOT {
        if (channels == 1) {
          add_slots<1>(tile, slots, scratch.weights, channels, step, sums);
        } else {
          add_slots<4>(tile, slots, scratch.weights, channels, step, sums);
        }
      });
    });
  }

  /// Each thread takes one slot of `Channels` channels at a time. It takes the same ones in every tile, so it reads
  /// back only sums that it wrote itself. `step` is the number of the tile within its row.
  template <int Channels, class Lanes>
  VICINAL_INLINE void add_slots(const Tile<Lanes, Config>& tile, const SlotRange& slots,
                                const Weights<Lanes, Real>& weights, int channels, std::uint32_t step, T* sums) const {
    using Ops = Packs<Lanes, Real>;
    static_assert(Channels == 1 || 2 * Channels == channel_block);
    const int count = slots.end - slots.first;
    each<Lanes>(channels > Channels ? 2 * count : count, [&](int item) VICINAL_HOT {
      const int channel = item < count ? 0 : Channels, slot = slots.first + (item < count ? item : item - count);
      const int place = tile.place(slots, slot);
      T* const to = sums + channel * fields.sums.entry + slot * fields.sums.inner[0];
      T before[Channels];
      VICINAL_UNROLL
      for (int c = 0; c < Channels; ++c)
        before[c] = step == 0 || channel + c >= channels ? 0 : to[c * fields.sums.entry];

      typename Ops::Pack totals[Channels] = {};
      for (int point = 0; point < tile.size; point += Ops::width) {
        const auto value = tile.value(point, place);
        VICINAL_UNROLL
        for (int c = 0; c < Channels; ++c) totals[c] += weights.get(point, channel + c) * value;
      }
      const auto store = [&](const auto& add) VICINAL_HOT {
        VICINAL_UNROLL
        for (int c = 0; c < Channels; ++c) {
          if (channel + c < channels) to[c * fields.sums.entry] = add(before[c], Ops::total(totals[c]));
        }
      };
      if (!std::is_same_v<T, float> || step < plain_steps) [[likely]] {
        store([](T sum, Real added) { return static_cast<T>(sum + added); });
      } else {
        store([&](T sum, Real added) { return round_with_dither(double{sum} + added, step); });
      }
    });
  }
};

}  // namespace
}  // namespace harmonics

template <class Exec>
void CompiledHarmonics<Exec>::sum(const Exec& exec, const HarmonicsCall& call, const Array& weights,
                                  const Array& sums) {
  const harmonics::Arguments arguments(device_of(exec), call);
  const harmonics::SumFields fields = arguments.of_sum(weights, "sums", sums);
  arguments.check_apart({{"weights", weights}}, {{"sums", sums}});
  harmonics::enqueue_job<harmonics::Sum>(exec, "vicinal::harmonics::sum", arguments.job(), fields);
}

#define VICINAL_INSTANTIATE(Exec) \
  template void CompiledHarmonics<Exec>::sum(const Exec&, const HarmonicsCall&, const Array&, const Array&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
