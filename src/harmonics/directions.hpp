#pragma once

#include <vicinal/harmonics/detail/direction.hpp>

#include "../core/hardware/packs.hpp"
#include "job.hpp"
#include "tiling.hpp"

namespace vicinal::detail::harmonics {

/// The Direction of each entry of a batch, as a struct of arrays in scratch memory. An entry that is not live is stored
/// as the origin with a prefactor of 0, so that all its harmonics are 0. So are the points that pad the last pack.
template <class Lanes, class R>
class Directions {
  using Pack = typename Packs<Lanes, R>::Pack;
  static constexpr int width = Packs<Lanes, R>::width;

 public:
  template <class T>
  VICINAL_INLINE void load(const Job& job, const Batch& batch) {
    Lanes::sync();
    const T* const vectors = batch.in<const T>(job.vectors);
    const std::int64_t stride = job.vectors.entry;
    const auto place = [&](int axis) { return given_axis(axis, job.options.polar_axis) * job.vectors.inner[0]; };
    const std::int64_t x = place(0), y = place(1), z = place(2);
    const R prefactor = batch.broken ? not_a_number<R> : common_factor<R>(job.options.normalization);
    const auto fetch = [&](int p) VICINAL_HOT {
      const T* const vector = vectors + p * stride;
      return Direction<R>{{vector[x], vector[y], vector[z]}, prefactor, 1, 1};
    };
    const auto keep = [&](int p, const Direction<R>& given, bool solid) VICINAL_HOT {
      put(p, direction_of(given.axis[0], given.axis[1], given.axis[2], given.prefactor, solid));
    };

    const int padded = (batch.size + width - 1) / width * width;
    if constexpr (width == 1) {
      each_fetched<Lanes, 2>(batch.live, fetch, [&](int p, const auto& given) { keep(p, given, job.options.solid); });
      each<Lanes>(padded - batch.live, [&](int p) { put(batch.live + p, {}); });
    } else {
      // The strided fetches have a loop of their own, so that the arithmetic vectorises.
      for (int p = 0; p < batch.live; ++p) put_vector(p, fetch(p));
      for (int p = batch.live; p < padded; ++p) put_vector(p, {});
      const auto keep_all = [&](bool solid) VICINAL_HOT {
        for (int p = 0; p < padded; ++p) {
          keep(p, {{axis_[0][p], axis_[1][p], axis_[2][p]}, p < batch.live ? prefactor : 0, 1, 1}, solid);
        }
      };
      job.options.solid ? keep_all(true) : keep_all(false);
    }
    Lanes::sync();
    if (job.status && !batch.broken) report_non_finite(job, batch);
  }

  /// The pack that begins with point p.
  VICINAL_INLINE Direction<Pack> operator[](int p) const {
    const auto load = [p](const R* values) VICINAL_HOT { return Packs<Lanes, R>::load(values + p); };
    return {{load(axis_[0]), load(axis_[1]), load(axis_[2])}, load(prefactor_), load(inverse_), load(scale_)};
  }

 private:
  VICINAL_INLINE void put_vector(int p, const Direction<R>& direction) {
    axis_[0][p] = direction.axis[0];
    axis_[1][p] = direction.axis[1];
    axis_[2][p] = direction.axis[2];
  }

  VICINAL_INLINE void put(int p, const Direction<R>& direction) {
    put_vector(p, direction);
    prefactor_[p] = direction.prefactor;
    inverse_[p] = direction.inverse;
    scale_[p] = direction.scale;
  }

  VICINAL_INLINE void report_non_finite(const Job& job, const Batch& batch) const {
    int found = 0;
    each<Lanes>(batch.live, [&](int p) VICINAL_HOT { found |= prefactor_[p] > 0 ? 0 : 1; });
    if (found == 0) return;
    each<Lanes>(batch.live, [&](int p) {
      if (!(prefactor_[p] > 0)) job.report(Fault::non_finite_vector, batch.line * job.length + batch.first + p);
    });
  }

  alignas(32) R axis_[3][batch_capacity];
  R prefactor_[batch_capacity], inverse_[batch_capacity], scale_[batch_capacity];
};

}  // namespace vicinal::detail::harmonics
