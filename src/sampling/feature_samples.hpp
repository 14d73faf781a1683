#pragma once

#include "take_samples.hpp"

// Farthest-point sampling above three dimensions, where bounding boxes rule out too little. A team takes one system,
// and measures each new sample against every point. Its threads take the points in turn, and each keeps the squared
// distances of the same points to their nearest sample. A reduction over the team then gives the next sample.
namespace vicinal::detail::sampling {

struct ReadSystems {
  SystemRanges ranges;
  PointInput set;

  VICINAL_INLINE void operator()(std::int64_t system) const {
    ranges.read(set, ranges.first_points, static_cast<int>(system), true);
  }
};

/// Checks a point, and sets its distance to the largest there is.
struct BeginFeatureDistances {
  SystemRanges ranges;
  PointInput set;
  double* min_squares;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const int point = static_cast<int>(item);
    if (ranges.state->bad_systems != 0 || point >= set.live(ranges.systems)) return;
    ranges.check_batch(set, point);
    min_squares[point] = QueryImage::largest_square;
    const Strided& x = set.positions.array;
    bool finite = true;
    double largest = 0;
    for (int k = 0; k < set.positions.dimensions; ++k) {
      const double value = x.real(point, k);
      finite &= Kokkos::isfinite(value);
      largest = Kokkos::fmax(largest, Kokkos::fabs(value));
    }
    if (!finite) return ranges.reject(Fault::non_finite_coordinate, point);
    if (largest > largest_coordinate || set.is_too_small(largest, ranges.systems)) {
      ranges.reject(Fault::coordinate_out_of_range, point);
    }
  }
};

/// A task is a system.
template <class Scalar>
struct TakeFeatureSamples {
  static constexpr int most_members = most_sampling_warps;
  using Shown = Farthest;
  template <class Lanes>
  using Scratch = NoScratch;

  SystemRanges ranges;
  double* min_squares;
  Positions positions;
  Request request;
  SampleOutput output;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Team<Lanes, Farthest>& team, NoScratch& /*scratch*/) const {
    if (ranges.state->rows == 0) return;
    const int system = static_cast<int>(task);
    const std::int64_t begin = output.starts[system], end = output.end(system);
    if (begin >= end) return;
    const int first = ranges.first_points[system], last = ranges.first_points[system + 1];
    const int own = first + team.member * Lanes::threads + Lanes::thread(), step = team.members * Lanes::threads;
    Farthest next{HUGE_VAL, first + static_cast<int>(request.first(system, last - first)), 0};
    for (std::int64_t place = begin;;) {
      if (own == first) output.put(place, next);
      if (++place == end) return;
      const Farthest found = add_sample(next.point, own, last, step).template of_threads<Lanes>();
      next = team.exchange(found, Farthest::none()).template of_threads<Lanes>();
    }
  }

 private:
  static constexpr int together = 4;

  /// Updates the points own, own + step, ... below `end` for a new sample, and returns the farthest of them.
  VICINAL_INLINE Farthest add_sample(int sample, int own, int end, int step) const {
    const Strided& x = positions.array;
    const Scalar* const origin = x.at<Scalar>(sample);
    Farthest found = Farthest::none();
    for (int first = own; first < end; first += together * step) {
      const Scalar* rows[together];
      double squares[together] = {};
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) rows[u] = x.at<Scalar>(first + u * step < end ? first + u * step : sample);
      for (int k = 0; k < positions.dimensions; ++k) {
        const double from = origin[k * x.stride[1]];
        VICINAL_UNROLL
        for (int u = 0; u < together; ++u) {
          const double difference = rows[u][k * x.stride[1]] - from;
          squares[u] = Kokkos::fma(difference, difference, squares[u]);
        }
      }
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        const int point = first + u * step;
        if (point >= end) continue;
        const double min_square = min_squares[point] =
            point == sample ? Farthest::taken : Kokkos::min(min_squares[point], squares[u]);
        if (min_square > found.min_square) found = {min_square, point, 0};
      }
    }
    return found;
  }
};

}  // namespace vicinal::detail::sampling
