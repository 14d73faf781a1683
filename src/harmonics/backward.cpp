// The backward of the harmonics: from a gradient (entries, slots) with respect to the values to one (entries, 3) with
// respect to the vectors. The Jacobian is never stored.
//
// A task takes consecutive entries, a tile at a time, and each thread takes one pack of points through all slots. For
// unrolled degrees the harmonics stay in registers, and the tile's table holds the incoming gradient instead, which the
// threads copy in together. For higher degrees the table holds the harmonics, and the gradient is read where it lies.

#include <vicinal/core/hardware/spaces.hpp>

#include "arguments.hpp"
#include "enqueue.hpp"
#include "pullback.hpp"
#include "read.hpp"

namespace vicinal::detail {
namespace harmonics {
namespace {

/// For the unrolled degrees. The harmonics stay in registers, two degrees at a time. `row` holds the incoming gradient.
template <class Lanes, class T>
VICINAL_INLINE Pullback<Lanes, T> unrolled_pullback(const Direction<typename Packs<Lanes, T>::Pack>& direction,
                                                    int l_max, bool racah, const T* row) {
  using Ops = Packs<Lanes, T>;
  using Pack = typename Ops::Pack;
  const FixedConstants<T> constants{racah};
  Pullback<Lanes, T> pullback;
  Power<Pack> powers[unrolled_degrees + 1];
  Pack degrees[2][2 * unrolled_degrees + 1];
  each_degree<unrolled_degrees>(l_max, [&](auto l) VICINAL_HOT {
    Pack* const values = degrees[l % 2] + unrolled_degrees;
    const Pack* const below = degrees[(l + 1) % 2] + unrolled_degrees;
    one_degree(l, direction, constants, powers, [&](int m, Pack value) VICINAL_HOT { values[m] = value; });
    if (l == 0) return;

    Gradient<Pack> solid = {};
    Pack sum = {};
    each_order(l, [&](auto m) VICINAL_HOT {
      const Pack weight = Ops::load(row + std::ptrdiff_t{harmonic_slot(l, m)} * Ops::width);
      const auto lower = [&](int order) VICINAL_HOT { return below[order]; };
      const Gradient<Pack> gradient = solid_gradient<Pack, true>(fixed_gradient_terms<T>(l, m), lower);
      sum += weight * values[m];
      solid = {{solid.of[0] + weight * gradient.of[0], solid.of[1] + weight * gradient.of[1],
                solid.of[2] + weight * gradient.of[2]}};
    });
    const T ratio = constants.gradient_ratio(l);
    pullback.add(Pack{} + 1, l, sum, {{ratio * solid.of[0], ratio * solid.of[1], ratio * solid.of[2]}});
  });
  return pullback;
}

template <class T, bool Unrolled>
struct Backward {
  using Config = KernelConfig<T, Unrolled, Unrolled ? 0 : 1>;
  using Real = typename Config::Real;
  static constexpr TaskShape task_shape{false, false};
  static constexpr int resident = backward_resident(sizeof(Real) == 8);

  template <class Lanes>
  using Scratch = TileScratch<Lanes, Config>;

  Job job;
  Field values_gradient, vectors_gradient;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    job.each_batch(job.entries_of(task), [&](const Batch& batch) VICINAL_HOT {
      for (int first = 0; first < batch.size; first += job.tiling.tile) {
        Tile<Lanes, Config> tile(job, scratch, first, batch.size);
        const TileView<const T, 1> source = tile_view_of<const T, 1>(job, values_gradient, batch, first);
        if constexpr (Unrolled) start_reading(tile, job.slots(), source);
        if (first == 0) scratch.directions.template load<T>(job, batch);
        const Pullback<Lanes, Real> pullback = pullback_of(tile, source);
        tile.each_pack([&](int point) VICINAL_HOT {
          pullback.template write<T>(job, batch, first + point, first + tile.size, tile.direction(point),
                                     vectors_gradient);
        });
      }
    });
  }

  /// A thread has at most one pack of the tile, so one Pullback is enough.
  template <class Lanes>
  VICINAL_INLINE Pullback<Lanes, Real> pullback_of(Tile<Lanes, Config>& tile,
                                                   [[maybe_unused]] const TileView<const T, 1>& source) const {
    Pullback<Lanes, Real> pullback;
    if constexpr (Unrolled) {
      finish_copies<Lanes>();
      tile.each_pack([&](int point) VICINAL_HOT {
        pullback = unrolled_pullback<Lanes>(tile.direction(point), job.l_max, job.racah(), tile.row(point));
      });
    } else {
      tile.each_slot_range([&](const SlotRange& slots) VICINAL_HOT {
        tile.each_pack([&](int point) VICINAL_HOT {
          for (int slot = slots.first; slot < slots.end; ++slot) {
            const T* const from = source.data + point * source.point + slot * source.slot;
            const auto weight = pack_of<Lanes, Real>(tile.size - point, [&](int k) { return from[k * source.point]; });
            const auto of = tile.harmonic(slots, slot);
            pullback.add(weight, slots.degree, tile.value(point, of.place), tile.solid_gradient_of(point, of));
          }
        });
      });
    }
    return pullback;
  }
};

}  // namespace
}  // namespace harmonics

template <class Exec>
void CompiledHarmonics<Exec>::backward(const Exec& exec, const HarmonicsCall& call, const Array& values_gradient,
                                       const Array& vectors_gradient) {
  const harmonics::Arguments arguments(device_of(exec), call);
  const harmonics::Job& job = arguments.job();
  const auto from = arguments.required("values_gradient", values_gradient, {job.slots()}, ", M");
  const auto to = arguments.required("vectors_gradient", vectors_gradient, {3}, ", 3");
  arguments.check_apart({{"values_gradient", values_gradient}}, {{"vectors_gradient", vectors_gradient}});
  harmonics::enqueue_job<harmonics::Backward>(exec, "vicinal::harmonics::backward", job, from, to);
}

#define VICINAL_INSTANTIATE(Exec) \
  template void CompiledHarmonics<Exec>::backward(const Exec&, const HarmonicsCall&, const Array&, const Array&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
