#pragma once

#include "../core/hardware/tree_tuning.hpp"
#include "features.hpp"
#include "row_writer.hpp"

// Brute-force squared distances, tiled like a matrix product. A task takes a group of consecutive queries, and goes
// through all points of their system with one point a lane. The sums of a tile, which is all queries of the group by a
// few packs of points, stay in registers while the dimensions are added.
//
// Each square adds its dimensions in order, with one rounding each, so it has the same bits on every backend.
namespace vicinal::detail::knn {

/// Calls f(lane, before, value) for each set lane of a pack, where `before` counts the set lanes below it.
template <class Lanes, class F>
VICINAL_INLINE void each_set_lane(typename Lanes::Bits lanes, const typename Lanes::Double& pack, const F& f) {
  using Kokkos::Experimental::popcount_builtin;
  if constexpr (Lanes::threads == Lanes::width) {
    const int lane = Lanes::thread();
    if ((lanes >> lane & 1) != 0) f(lane, popcount_builtin(lanes & ((decltype(lanes){1} << lane) - 1)), pack);
  } else {
    double values[Lanes::width];
    Lanes::store(values, pack);
    for (int before = 0; lanes != 0; lanes &= lanes - 1) {
      const int lane = lowest_bit(lanes);
      f(lane, before++, values[lane]);
    }
  }
}

/// A "place" is the number of a query within the group.
template <class Lanes>
class AllPairs {
 public:
  static constexpr int bits = group_bits(Lanes::threads > 1), group = 1 << bits;
  static constexpr int packs = group_packs(Lanes::threads > 1);

  int first_row = 0;       ///< A multiple of `group`.
  int begin = 0, end = 0;  ///< The rows that count, as places in the group.

  VICINAL_INLINE AllPairs(const Features& features, const Criteria& criteria, int live_rows, std::int64_t task)
      : features_(features), wanted_(criteria) {
    if (live_rows == 0) return;
    const SystemRanges& ranges = features.ranges;
    const SystemTask own = ranges.task<Lanes>(ranges.first_queries, bits, task);
    first_row = ((own.first >> bits) + own.number) << bits;
    begin = Kokkos::max(own.first - first_row, 0);
    end = Kokkos::min(Kokkos::min(own.end, live_rows) - first_row, +group);
    first_point_ = ranges.first_points[own.system];
    end_point_ = ranges.first_points[own.system + 1];
  }

  /// Goes through the points in rising order, a pack at a time. For each query with squares below limit(place), calls
  /// take(place, first point, lanes, squares), where `lanes` has a bit for each such point. Calls flush() after each
  /// pack.
  template <class Limit, class Take, class Digest>
  VICINAL_INLINE void run(const Limit& limit, const Take& take, const Digest& flush) const {
    const int lowest = wanted_.half ? Kokkos::max(first_point_, first_row) : first_point_;
    VICINAL_ROLLED
    for (int first = lowest & -Lanes::width; first < end_point_; first += packs * Lanes::width) {
      typename Lanes::Double sums[packs][group];
      add_up(first, sums);
      VICINAL_UNROLL
      for (int pack = 0; pack < packs; ++pack) {
        const int point = first + pack * Lanes::width;
        const Bits in_system = below(end_point_ - point) & ~below(first_point_ - point);
        VICINAL_UNROLL
        for (int place = 0; place < group; ++place) {
          Bits lanes = Lanes::set_lanes(sums[pack][place] < Lanes::splat(limit(place))) & in_system;
          if (lanes == 0 || place < begin || place >= end) continue;
          const int self = first_row + place - point;
          if (wanted_.half) lanes &= ~below(self);
          if (wanted_.skips_self) lanes &= below(self) | ~below(self + 1);
          take(place, point, lanes, sums[pack][place]);
        }
        flush();
      }
    }
  }

 private:
  using Bits = typename Lanes::Bits;

  VICINAL_INLINE static Bits below(int lane) { return bits_below<Bits>(lane); }

  template <class Sums>
  VICINAL_INLINE void add_up(int first, Sums& sums) const {
    struct alignas(16) Two {
      double first, second;
    };
    using Column = typename Lanes::Double[packs];
    const double* points[packs];
    VICINAL_UNROLL
    for (int pack = 0; pack < packs; ++pack) {
      points[pack] = features_.points.of(first + pack * Lanes::width + Lanes::thread());
      VICINAL_UNROLL
      for (auto& sum : sums[pack]) sum = Lanes::splat(0.0);
    }
    const double* const queries = features_.queries.of(first_row);
    // Double buffering: one dimension is loaded while the one before it is added.
    Column even, odd;
    const auto load = [&](Column& column, int at) VICINAL_HOT {
      VICINAL_UNROLL
      for (int pack = 0; pack < packs; ++pack) column[pack] = Lanes::load(points[pack] + at);
    };
    const auto add = [&](const Column& column, int at) VICINAL_HOT {
      VICINAL_UNROLL
      for (int place = 0; place < group; place += 2) {
        const Two two = *reinterpret_cast<const Two*>(queries + at + place);
        VICINAL_UNROLL
        for (int pack = 0; pack < packs; ++pack) {
          const auto first_apart = column[pack] - Lanes::splat(two.first);
          const auto second_apart = column[pack] - Lanes::splat(two.second);
          sums[pack][place] = Lanes::multiply_add(first_apart, first_apart, sums[pack][place]);
          sums[pack][place + 1] = Lanes::multiply_add(second_apart, second_apart, sums[pack][place + 1]);
        }
      }
    };
    constexpr int step = FeatureBlocks::block;
    load(even, 0);
    VICINAL_ROLLED
    for (int at = 0, end_at = features_.points.dimensions * step; at < end_at; at += 2 * step) {
      load(odd, at + step);
      add(even, at);
      load(even, at + 2 * step);
      add(odd, at + step);
    }
  }

  const Features& features_;
  const Criteria& wanted_;
  int first_point_ = 0, end_point_ = 0;
};

/// Turns "at most `square`" into a strict limit.
VICINAL_INLINE double just_above(double square) { return Kokkos::nextafter(square, HUGE_VAL); }

}  // namespace vicinal::detail::knn
