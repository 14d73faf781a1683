// The backward of the backward, which a loss on forces needs. Given a direction u for each entry, it computes the
// derivative of the values along u (entries, slots), and that of the backward's result along u (entries, 3). The second
// is the sum of the Hessians, weighted by the gradient with respect to the values, times u. No Hessian is formed.
//
// A tangent is the derivative of one harmonic along u, for a spherical one times r, so that it cannot overflow. The
// gradient of a harmonic is a combination of the values of the degree below, so its derivative along u is the same
// combination of their tangents. A task keeps two tables for each tile, one of values and one of tangents, and each
// thread takes one pack of points through all slots. For unrolled degrees the threads first copy the weights into the
// second table together, and each tangent replaces its weight.

#include <vicinal/core/hardware/spaces.hpp>

#include "arguments.hpp"
#include "enqueue.hpp"
#include "pullback.hpp"
#include "read.hpp"

namespace vicinal::detail {
namespace harmonics {
namespace {

template <class V>
VICINAL_INLINE V dot_product(const V (&a)[3], const V (&b)[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// What a thread keeps for its pack of points. A spherical harmonic is the solid one at the unit vector, which only the
/// part of u across the vector moves.
template <class Lanes, class R>
struct Motion {
  using Pack = typename Packs<Lanes, R>::Pack;

  Direction<Pack> at = {};
  Pack across[3] = {}, along = {};  ///< The parts of u. For solid harmonics, all of it counts as across.
  Pack gradient[3] = {};            ///< The weighted sum of the solid gradients.
  Pack change[3] = {};              ///< Its derivative along u.

  VICINAL_INLINE void split_direction() {
    along = dot_product(across, at.axis);
    VICINAL_UNROLL
    for (int axis = 0; axis < 3; ++axis) across[axis] -= along * at.axis[axis];
  }

  VICINAL_INLINE void add(Pack weight, const Gradient<Pack>& solid, const Gradient<Pack>& its_change) {
    VICINAL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      gradient[axis] += weight * solid.of[axis];
      change[axis] += weight * its_change.of[axis];
    }
  }

  /// With the unit vector n, the backward gives (gradient - (gradient . n) n) / r. This is its derivative along u.
  VICINAL_INLINE Pullback<Lanes, R> pullback(bool solid) const {
    Gradient<Pack> total = {{change[0], change[1], change[2]}};
    if (!solid) {
      const Pack outward = dot_product(gradient, at.axis);
      const Pack radial = dot_product(change, at.axis) + dot_product(gradient, across) - along * outward;
      VICINAL_UNROLL
      for (int axis = 0; axis < 3; ++axis) total.of[axis] -= outward * across[axis] + along * gradient[axis];
      total = spherical_gradient(total, radial, at);
    }
    Pullback<Lanes, R> result;
    result.add(Pack{} + 1, 0, Pack{}, total);  // Its write() divides by the second r.
    return result;
  }
};

template <class T, bool Unrolled>
struct SecondBackward {
  using Config = KernelConfig<T, Unrolled, 1>;
  using Real = typename Config::Real;
  static constexpr TaskShape task_shape{false, false};

  template <class Lanes>
  struct Scratch {
    TileScratch<Lanes, Config> values, tangents;
  };

  Job job;
  Field direction, values_gradient, vectors_gradient, directional;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    job.each_batch(job.entries_of(task), [&](const Batch& batch) VICINAL_HOT {
      scratch.values.directions.template load<T>(job, batch);
      for (int first = 0; first < batch.size; first += job.tiling.tile) {
        run_tile(batch, first, scratch);
      }
    });
  }

  /// A thread has at most one pack of the tile, so one Motion is enough.
  template <class Lanes>
  VICINAL_INLINE void run_tile(const Batch& batch, int first, Scratch<Lanes>& scratch) const {
    Tile<Lanes, Config> values(job, scratch.values, first, batch.size);
    const Tile<Lanes, Config> tangents(job, scratch.tangents, first, batch.size);
    const TileView<const T, 1> weights = tile_view_of<const T, 1>(job, values_gradient, batch, first);
    if constexpr (Unrolled) {
      if (vectors_gradient.given()) start_reading(tangents, job.slots(), weights);
    }
    Motion<Lanes, Real> motion;
    values.each_pack([&](int point) VICINAL_HOT {
      motion.at = values.direction(point);
      VICINAL_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        const T* const from =
            batch.in<const T>(direction, first + point) + given_axis(axis, job.options.polar_axis) * direction.inner[0];
        motion.across[axis] =
            pack_of<Lanes, Real>(batch.live - first - point, [&](int k) { return from[k * direction.entry]; });
      }
      if (!job.options.solid) motion.split_direction();
    });

    values.each_slot_range([&](const SlotRange& slots) VICINAL_HOT {
      if constexpr (Unrolled) finish_copies<Lanes>();
      values.each_pack([&](int point) VICINAL_HOT { add_slots(values, tangents, slots, point, weights, motion); });
      if (!directional.given()) return;
      const TileView<T, 1> target = tile_view_of<T, 1>(job, directional, batch, first);
      const auto describe = [&](int slot) VICINAL_HOT { return tangents.place(slots, slot); };
      const auto compute = [&](int point, int place) VICINAL_HOT {
        return Components<typename Packs<Lanes, Real>::Pack, 1>{
            {values.direction(point).over_r(tangents.value(point, place))}};
      };
      if constexpr (Lanes::threads > 1 && Unrolled) {
        // The values are no longer needed, so their table serves for staging.
        if (target.dense)
          return write_staged<Lanes>(scratch.values.table, values.size, slots, target, describe, compute);
      }
      Lanes::sync();
      write_directly(tangents, slots, target, describe, compute);
    });
    if (!vectors_gradient.given()) return;
    values.each_pack([&](int point) VICINAL_HOT {
      motion.pullback(job.options.solid)
          .template write<T>(job, batch, first + point, first + values.size, motion.at, vectors_gradient);
    });
  }

  template <class Lanes>
  VICINAL_INLINE void add_slots(const Tile<Lanes, Config>& values, const Tile<Lanes, Config>& tangents,
                                const SlotRange& slots, int point, [[maybe_unused]] const TileView<const T, 1>& weights,
                                Motion<Lanes, Real>& kept) const {
    using Ops = Packs<Lanes, Real>;
    Motion<Lanes, Real> motion = kept;  // A copy cannot be aliased by the tables, so it can stay in registers.
    const bool weighted = vectors_gradient.given();
    const auto weight_of = [&](int slot) VICINAL_HOT {
      if constexpr (Unrolled) {
        return tangents.value(point, slot);
      } else {
        const T* const from = weights.data + point * weights.point + slot * weights.slot;
        return pack_of<Lanes, Real>(values.size - point, [&](int k) { return from[k * weights.point]; });
      }
    };
    Real* const row = tangents.row(point);
    // The harmonic of degree 0 is a constant, or NaN if the vector is not finite.
    if (slots.first == 0) {
      Ops::store(row + std::ptrdiff_t{values.place(slots, 0)} * Ops::width, Real{0} * motion.at.prefactor);
    }
    for (int slot = Kokkos::max(slots.first, 1); slot < slots.end; ++slot) {
      const auto of = values.harmonic(slots, slot);
      const auto solid = values.solid_gradient_of(point, of);
      if (weighted) motion.add(weight_of(slot), solid, tangents.solid_gradient_of(point, of));
      Ops::store(row + std::ptrdiff_t{of.place} * Ops::width, dot_product(solid.of, motion.across));
    }
    kept = motion;
  }
};

}  // namespace
}  // namespace harmonics

template <class Exec>
void CompiledHarmonics<Exec>::second_backward(const Exec& exec, const HarmonicsCall& call, const Array& direction,
                                              const Array& values_gradient, const HarmonicsSecondGradients& gradients) {
  const harmonics::Arguments arguments(device_of(exec), call);
  const harmonics::Job& job = arguments.job();
  const auto along = arguments.required("direction", direction, {3}, ", 3");
  const auto vectors = arguments.optional("gradients.vectors", gradients.vectors.array, {3}, ", 3");
  const auto directional =
      arguments.optional("gradients.directional", gradients.directional.array, {job.slots()}, ", M");
  const auto weights = vectors.given() ? arguments.required("values_gradient", values_gradient, {job.slots()}, ", M")
                                       : arguments.optional("values_gradient", values_gradient, {job.slots()}, ", M");
  if (!vectors.given() && !directional.given() && !arguments.no_entries()) {
    refuse("gradients is empty; pass at least one of gradients.vectors and gradients.directional");
  }
  arguments.check_apart(
      {{"direction", direction}, {"values_gradient", values_gradient}},
      {{"gradients.vectors", gradients.vectors.array}, {"gradients.directional", gradients.directional.array}});
  harmonics::enqueue_job<harmonics::SecondBackward>(exec, "vicinal::harmonics::second_backward", job, along, weights,
                                                    vectors, directional);
}

#define VICINAL_INSTANTIATE(Exec)                                                                         \
  template void CompiledHarmonics<Exec>::second_backward(const Exec&, const HarmonicsCall&, const Array&, \
                                                         const Array&, const HarmonicsSecondGradients&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
