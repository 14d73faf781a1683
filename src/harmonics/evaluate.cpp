// Computes the harmonics of each entry's vector: values (entries, slots), gradients (entries, 3, slots) and Hessians
// (entries, 3, 3, slots), into arrays with any strides.
//
// A task takes consecutive entries, a tile at a time. Its threads first fill the tile's table, each with the values of
// its own points. They then share out the results so that the stores are contiguous (write.hpp), and compute each
// derivative from the table as it is written. Hessians take a launch of their own.

#include <vicinal/core/hardware/spaces.hpp>

#include "arguments.hpp"
#include "enqueue.hpp"
#include "write.hpp"

namespace vicinal::detail {
namespace harmonics {
namespace {

/// Order 0 writes the values, order 1 the gradients and any values that are asked for, and order 2 the Hessians.
template <class T, bool Unrolled, int Order, ScratchSize Size = ScratchSize::usual>
struct Evaluate {
  using Config = KernelConfig<T, Unrolled, Order, Size>;
  static constexpr TaskShape task_shape{false, Unrolled};
  static constexpr int components = Order == 2 ? 9 : 3;

  template <class Lanes>
  static constexpr bool staged = Lanes::threads > 1 && Unrolled;

  template <class Lanes>
  struct Scratch : TileScratch<Lanes, Config> {
    T staging[staged<Lanes> && Order > 0 ? staging_capacity(components, sizeof(T) == 8, Size) : 1];
  };

  Job job;
  Field values, derivatives;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    job.each_batch(job.entries_of(task), [&](const Batch& batch) VICINAL_HOT {
      scratch.directions.template load<T>(job, batch);
      for (int first = 0; first < batch.size; first += job.tiling.tile) {
        Tile<Lanes, Config> tile(job, scratch, first, batch.size);
        tile.each_slot_range([&](const SlotRange& slots) VICINAL_HOT {
          if constexpr (Order < 2) {
            if (values.given()) write_values(tile, slots, tile_view_of<T, 1>(job, values, batch, first));
          }
          if constexpr (Order > 0) {
            write_derivatives(tile, slots, tile_view_of<T, components>(job, derivatives, batch, first), scratch);
          }
        });
      }
    });
  }

  template <class Lanes>
  VICINAL_INLINE static void write_values(const Tile<Lanes, Config>& tile, const SlotRange& slots,
                                          const TileView<T, 1>& target) {
    if constexpr (staged<Lanes>) {
      if (target.dense) {
        const TablePlaces places(slots.end, tile.pitch());
        return write_cache_lines<Lanes>(target.data, tile.size * slots.end,
                                        [&](int k) { return tile.row(0)[places(k)]; });
      }
    }
    using Value = Components<typename Tile<Lanes, Config>::Pack, 1>;
    write_directly(
        tile, slots, target, [&](int slot) VICINAL_HOT { return tile.place(slots, slot); },
        [&](int point, int place) VICINAL_HOT { return Value{{tile.value(point, place)}}; });
  }

  template <class Lanes>
  VICINAL_INLINE static void write_derivatives(const Tile<Lanes, Config>& tile, const SlotRange& slots,
                                               const TileView<T, components>& target,
                                               [[maybe_unused]] Scratch<Lanes>& scratch) {
    const auto describe = [&](int slot) VICINAL_HOT { return tile.harmonic(slots, slot); };
    const auto compute = [&](int point, const auto& harmonic) VICINAL_HOT {
      if constexpr (Order == 1) {
        return tile.gradient(point, harmonic);
      } else {
        return tile.hessian(point, harmonic);
      }
    };
    if constexpr (staged<Lanes>) {
      if (target.dense) return write_staged<Lanes>(scratch.staging, tile.size, slots, target, describe, compute);
    }
    write_directly(tile, slots, target, describe, compute);
  }
};

template <class T, bool Unrolled>
using Values = Evaluate<T, Unrolled, 0>;

template <class T, bool Unrolled>
using Gradients = Evaluate<T, Unrolled, 1>;

template <class T, bool Unrolled>
using Hessians = Evaluate<T, Unrolled, 2>;

template <class Exec>
void enqueue_values(const Exec& exec, const Job& job, const Field& values) {
  const char* const label = "vicinal::harmonics::values";
  if constexpr (has_warps<Exec>) {
    if (job.l_max <= last_small_degree) {
      if (job.wide)
        return enqueue_kernel<Evaluate<double, true, 0, ScratchSize::small>>(exec, label, job, values, Field{});
      return enqueue_kernel<Evaluate<float, true, 0, ScratchSize::small>>(exec, label, job, values, Field{});
    }
  }
  enqueue_job<Values>(exec, label, job, values, Field{});
}

template <class Exec>
void enqueue_gradients(const Exec& exec, const Job& job, const Field& values, const Field& gradients) {
  const char* const label = "vicinal::harmonics::gradients";
  if constexpr (has_warps<Exec>) {
    if (!job.wide && job.l_max >= first_large_degree && job.l_max <= unrolled_degrees) {
      return enqueue_kernel<Evaluate<float, true, 1, ScratchSize::large>>(exec, label, job, values, gradients);
    }
  }
  enqueue_job<Gradients>(exec, label, job, values, gradients);
}

}  // namespace
}  // namespace harmonics

template <class Exec>
void CompiledHarmonics<Exec>::evaluate(const Exec& exec, const HarmonicsCall& call, const HarmonicsOutput& output) {
  using harmonics::enqueue_job;
  const harmonics::Arguments arguments(device_of(exec), call);
  const harmonics::Job& job = arguments.job();
  const int m = job.slots();
  const auto values = arguments.optional("output.values", output.values.array, {m}, ", M");
  const auto gradients = arguments.optional("output.gradients", output.gradients.array, {3, m}, ", 3, M");
  const auto hessians = arguments.optional("output.hessians", output.hessians.array, {3, 3, m}, ", 3, 3, M");
  if (!values.given() && !gradients.given() && !hessians.given() && !arguments.no_entries()) {
    refuse("output is empty; pass at least one of output.values, output.gradients and output.hessians");
  }
  arguments.check_apart({}, {{"output.values", output.values.array},
                             {"output.gradients", output.gradients.array},
                             {"output.hessians", output.hessians.array}});

  if (gradients.given()) {
    harmonics::enqueue_gradients(exec, job, values, gradients);
  } else if (values.given()) {
    harmonics::enqueue_values(exec, job, values);
  }
  if (hessians.given()) enqueue_job<harmonics::Hessians>(exec, "vicinal::harmonics::hessians", job, values, hessians);
}

#define VICINAL_INSTANTIATE(Exec) \
  template void CompiledHarmonics<Exec>::evaluate(const Exec&, const HarmonicsCall&, const HarmonicsOutput&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
