#pragma once

#include <cstdint>

#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/geometry/detail/inputs.hpp>

#include "../core/hardware/edge_tuning.hpp"
#include "partition.hpp"

// The kernels that measure the points for a decomposition. Each point is in one node of the level of the tree that is
// being cut. The kernels find each node's bounds and a histogram of its weights, with a thread for a few consecutive
// points. Weights are rounded to integers, so no result depends on the threads or on which rank holds a point.
namespace vicinal::detail {

/// A rank's points, each in a node of the level of the tree that is being cut.
struct Loads {
  static constexpr int span = edge_tuning::load_span;

  Vector* u = nullptr;  ///< Wrapped coordinates.
  int* node = nullptr;  ///< Negative once a point has reached its rank, and for one that is not live.
  Strided weights;
  std::int64_t size = 0;

  Loads() = default;
  Loads(Arena& memory, std::int64_t points, const Strided& its_weights)
      : u(memory.take<Vector>(points)), node(memory.take<int>(points)), weights(its_weights), size(points) {}

  VICINAL_INLINE double weight(std::int64_t point) const { return weights.given() ? weights.real(point) : 1; }

  /// Calls f(point) for the points of a thread that are in a node.
  template <class F>
  VICINAL_INLINE void each_point(std::int64_t thread, const F& f) const {
    for (std::int64_t point = thread * span; point < Kokkos::min((thread + 1) * span, size); ++point) {
      if (node[point] >= 0) f(point);
    }
  }
};

struct PlaceLoads {
  Loads loads;
  PointInput set;
  Axes axes;
  Status status;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    if (point == 0 && !set.counts_are_valid()) status.record_offender(Fault::bad_count, 0);
    loads.node[point] = point < set.rows(1) ? 0 : -1;
    if (loads.node[point] < 0) return;
    const Vector x = set.positions[point], u = loads.u[point] = axes.wrapped(x);
    if (!is_finite(u)) {
      status.record_offender(is_finite(x) ? Fault::coordinate_out_of_range : Fault::non_finite_coordinate, point);
    }
    if (!(loads.weight(point) >= 0 && loads.weight(point) < HUGE_VAL)) status.record_offender(Fault::bad_weight, point);
  }
};

/// The greatest keys among a node's points: of each coordinate, of its negative, and of the weight.
struct Extremes {
  static constexpr int size = 7;

  std::int64_t keys[size] = {INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN};

  bool is_empty() const { return keys[0] == INT64_MIN; }
  double upper(int axis) const { return is_empty() ? 0 : value_of(keys[axis]); }
  double lower(int axis) const { return is_empty() ? 0 : -value_of(keys[3 + axis]); }
  double heaviest() const { return is_empty() ? 0 : value_of(keys[6]); }
};

struct FindExtremes {
  Loads loads;
  Extremes* extremes;

  VICINAL_INLINE void operator()(std::int64_t thread) const {
    Extremes run;
    int node = -1;
    const auto flush = [&] {
      for (int k = 0; k < Extremes::size && node >= 0; ++k) {
        if (run.keys[k] > extremes[node].keys[k]) Kokkos::atomic_max(&extremes[node].keys[k], run.keys[k]);
      }
      run = {};
    };
    loads.each_point(thread, [&](std::int64_t point) {
      if (loads.node[point] != node) flush();
      node = loads.node[point];
      const Vector u = loads.u[point];
      const double values[Extremes::size] = {u[0], u[1], u[2], -u[0], -u[1], -u[2], loads.weight(point)};
      for (int k = 0; k < Extremes::size; ++k) run.keys[k] = Kokkos::max(run.keys[k], key_of(values[k]));
    });
    flush();
  }
};

/// One byte of a Cut's three keys, counted from the most significant.
struct Digit {
  static constexpr int values = 256, places = 24;

  int place;

  VICINAL_INLINE int word() const { return place / 8; }
  VICINAL_INLINE int shift() const { return 56 - 8 * (place % 8); }

  /// A key's bits down to this digit, as a number that sorts as the key does.
  VICINAL_INLINE std::uint64_t prefix(std::int64_t key) const {
    return static_cast<std::uint64_t>(key ^ INT64_MIN) >> shift();
  }
};

/// One step of a radix selection. For each node, takes the points whose keys match its cut in all earlier digits, and
/// adds their weights to a histogram of this digit.
struct WeighDigits {
  Loads loads;
  const Cut* cuts;
  Digit digit;
  double heaviest;
  std::int64_t* histograms;

  VICINAL_INLINE void operator()(std::int64_t thread) const {
    std::int64_t bin = 0, sum = 0;
    const auto flush = [&] {
      if (sum != 0) Kokkos::atomic_add(&histograms[bin], sum);
      sum = 0;
    };
    loads.each_point(thread, [&](std::int64_t point) {
      const Cut& cut = cuts[loads.node[point]];
      const Triple<std::int64_t> keys = cut.keys_of(loads.u[point]);
      for (int word = 0; word < digit.word(); ++word) {
        if (keys[word] != cut.keys[word]) return;
      }
      const std::uint64_t prefix = digit.prefix(keys[digit.word()]);
      if (prefix / Digit::values != digit.prefix(cut.keys[digit.word()]) / Digit::values) return;
      const auto own = loads.node[point] * std::int64_t{Digit::values} + static_cast<int>(prefix % Digit::values);
      if (own != bin) flush();
      bin = own;
      sum += heaviest > 0 ? static_cast<std::int64_t>(Kokkos::ceil(loads.weight(point) / heaviest * 0x1p24)) : 1;
    });
    flush();
  }
};

/// Moves each point down a level. The cuts name their children among the nodes of the next.
struct DescendLoads {
  Loads loads;
  const Cut* cuts;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    if (loads.node[point] < 0) return;
    const Cut& cut = cuts[loads.node[point]];
    loads.node[point] = cut.is_below(loads.u[point]) ? cut.below : cut.above;
  }
};

}  // namespace vicinal::detail
