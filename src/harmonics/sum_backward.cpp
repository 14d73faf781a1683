// The backward of the sums: from a gradient (rows, channels, slots) to those with respect to each entry's vector and
// weights.
//
// A task takes whole rows, a tile at a time. Each thread takes one pack of the tile's points through all slots and
// channels, so every result has a single writer. The row's incoming gradient is shared through scratch memory, a slice
// of slots and a block of channels at a time. For a packed list, two small kernels then write the entries that lie
// outside all rows or in broken ones.

#include <vicinal/core/hardware/spaces.hpp>

#include "arguments.hpp"
#include "enqueue.hpp"
#include "pullback.hpp"
#include "weights.hpp"

namespace vicinal::detail {
namespace harmonics {
namespace {

template <class T, bool Unrolled>
struct SumBackward {
  using Config = KernelConfig<T, Unrolled, Unrolled ? 0 : 1>;
  using Real = typename Config::Real;
  static constexpr TaskShape task_shape{true, false};
  static constexpr int resident = backward_resident(sizeof(Real) == 8);

  static constexpr int slice = gradient_slots;

  template <class Lanes>
  struct Scratch : TileScratch<Lanes, Config> {
    Weights<Lanes, Real> weights;
    alignas(32) Real sums_gradient[slice][channel_block];
  };

  Job job;
  SumFields fields;
  Field vectors_gradient, weights_gradient;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    job.each_row(task, [&](std::int64_t row, const Span& span) VICINAL_HOT {
      job.each_batch(span, [&](const Batch& batch) VICINAL_HOT {
        scratch.directions.template load<T>(job, batch);
        for (int first = 0; first < batch.size; first += job.tiling.tile) one_tile(row, batch, first, scratch);
      });
    });
  }

  template <class Lanes>
  VICINAL_INLINE void one_tile(std::int64_t row, const Batch& batch, int first, Scratch<Lanes>& scratch) const {
    Tile<Lanes, Config> tile(job, scratch, first, batch.size);
    Pullback<Lanes, Real> pullback;
    each_channel_block(fields.channels, [&](std::int64_t first_channel, int channels) VICINAL_HOT {
      if (first < batch.live) {
        scratch.weights.template load<T>(fields.weights, batch, first, tile.size, first_channel, channels);
        const T* const sums_gradient = fields.sums.at<const T>(row, first_channel);
        if (channels == 1) {
          one_block<1>(tile, sums_gradient, channels, scratch, pullback);
        } else {
          one_block<channel_block>(tile, sums_gradient, channels, scratch, pullback);
        }
      }
      if (!weights_gradient.given()) return;
      scratch.weights.template write<T>(weights_gradient, batch, first, tile.size, first_channel, channels);
    });
    if (!vectors_gradient.given()) return;
    tile.each_pack([&](int point) VICINAL_HOT {
      pullback.template write<T>(job, batch, first + point, first + tile.size, tile.direction(point), vectors_gradient);
    });
  }

  /// Adds a block of channels to `pullback`, and overwrites their weights in scratch with the weights' gradients.
  template <int Channels, class Lanes>
  VICINAL_INLINE void one_block(Tile<Lanes, Config>& tile, const T* sums_gradient, int channels,
                                Scratch<Lanes>& scratch, Pullback<Lanes, Real>& pullback) const {
    using Pack = typename Packs<Lanes, Real>::Pack;
    const auto each_channel = [](const auto& f)
                                  VICINAL_HOT { each_fixed<0, 1>(std::make_integer_sequence<int, Channels>{}, f); };
    Pack weights[Channels] = {}, gradients[Channels] = {};
    tile.each_pack([&](int point) VICINAL_HOT {
      each_channel([&](int c) VICINAL_HOT { weights[c] = scratch.weights.get(point, c); });
    });

    tile.each_slot_range([&](const SlotRange& slots) VICINAL_HOT {
      for (int start = slots.first; start < slots.end; start += slice) {
        const int count = Kokkos::min(int{slice}, slots.end - start);
        Lanes::sync();
        each<Lanes, slice>(count, [&](int k) VICINAL_HOT {
          const T* const from = sums_gradient + (start + k) * fields.sums.inner[0];
          each_channel(
              [&](int c) VICINAL_HOT { scratch.sums_gradient[k][c] = c < channels ? from[c * fields.sums.entry] : 0; });
        });
        Lanes::sync();
        tile.each_pack([&](int point) VICINAL_HOT {
          for (int k = 0; k < count; ++k) {
            const auto of = tile.harmonic(slots, start + k);
            const Pack value = tile.value(point, of.place);
            Pack weight = -Pack{};
            each_channel([&](int c) VICINAL_HOT {
              weight += scratch.sums_gradient[k][c] * weights[c];
              gradients[c] += scratch.sums_gradient[k][c] * value;
            });
            pullback.add(weight, of.terms.degree, value, tile.solid_gradient_of(point, of));
          }
        });
      }
    });

    tile.each_pack([&](int point) VICINAL_HOT {
      each_channel([&](int c) VICINAL_HOT { scratch.weights.set(point, c, gradients[c]); });
    });
  }
};

/// Sets all gradients of an entry to one value, for the entries of a packed list that belong to no valid row.
struct GradientFill {
  Job job;
  Field vectors_gradient, weights_gradient;
  std::int64_t channels;

  VICINAL_INLINE void set(std::int64_t entry, float value) const {
    const auto fill = [&](const Field& field, std::int64_t count) {
      for (std::int64_t k = 0; field.given() && k < count; ++k) {
        if (job.wide) {
          field.at<double>(0, entry)[k * field.inner[0]] = value;
        } else {
          field.at<float>(0, entry)[k * field.inner[0]] = value;
        }
      }
    };
    fill(vectors_gradient, 3);
    fill(weights_gradient, channels);
  }
};

struct ClearOutsideRows : GradientFill {
  VICINAL_INLINE void operator()(std::int64_t entry) const {
    if (entry < job.offsets.integer(0) || entry >= job.offsets.integer(job.rows)) set(entry, 0);
  }
};

/// Writes NaN to the entries of rows with bad offsets. Those may overlap valid rows, so this kernel runs last.
struct FillBrokenRows : GradientFill {
  VICINAL_INLINE void operator()(std::int64_t row) const {
    const Span span = job.row(row);
    for (std::int64_t entry = span.first; span.broken && entry < span.end; ++entry) set(entry, not_a_number<float>);
  }
};

}  // namespace
}  // namespace harmonics

template <class Exec>
void CompiledHarmonics<Exec>::sum_backward(const Exec& exec, const HarmonicsCall& call, const Array& weights,
                                           const Array& sums_gradient, const HarmonicsSumGradients& gradients) {
  const harmonics::Arguments arguments(device_of(exec), call);
  const harmonics::Job& job = arguments.job();
  const harmonics::SumFields fields = arguments.of_sum(weights, "sums_gradient", sums_gradient);
  const auto vectors_gradient = arguments.optional("gradients.vectors", gradients.vectors.array, {3}, ", 3");
  const auto weights_gradient = arguments.like_weights("gradients.weights", gradients.weights.array, fields);
  if (!vectors_gradient.given() && !weights_gradient.given() && !arguments.no_entries()) {
    refuse("gradients is empty; pass gradients.vectors, gradients.weights or both");
  }
  arguments.check_apart(
      {{"weights", weights}, {"sums_gradient", sums_gradient}},
      {{"gradients.vectors", gradients.vectors.array}, {"gradients.weights", gradients.weights.array}});

  harmonics::enqueue_job<harmonics::SumBackward>(exec, "vicinal::harmonics::sum_backward", job, fields,
                                                 vectors_gradient, weights_gradient);
  if (!job.offsets.given()) return;
  const harmonics::GradientFill rest{job, vectors_gradient, weights_gradient, fields.channels};
  launch(Queue<Exec>{exec}, "vicinal::harmonics::clear_outside_rows", job.length, harmonics::ClearOutsideRows{rest});
  launch(Queue<Exec>{exec}, "vicinal::harmonics::fill_broken_rows", job.rows, harmonics::FillBrokenRows{rest});
}

#define VICINAL_INSTANTIATE(Exec)                                                                                    \
  template void CompiledHarmonics<Exec>::sum_backward(const Exec&, const HarmonicsCall&, const Array&, const Array&, \
                                                      const HarmonicsSumGradients&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
