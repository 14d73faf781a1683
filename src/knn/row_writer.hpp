#pragma once

#include <vicinal/geometry/detail/pair_test.hpp>

#include "../geometry/system_ranges.hpp"
#include "../neighbors/list_output.hpp"
#include "candidate_list.hpp"

namespace vicinal::detail::knn {

/// Which pairs belong in a row.
struct Criteria {
  int k;
  double square;  ///< The largest squared distance of a pair.
  bool skips_self;
  bool half = false;
  Measure measure = {};
};

/// The largest square whose distance is strictly below `distance`, which is positive.
double largest_square_below(double distance, const Measure& measure);

/// Writes pairs to a padded or a packed list.
struct RowWriter {
  ListOutput list;
  Positions queries, points;
  double unused_distance;
  const std::int64_t* starts = nullptr;  ///< Of the rows of a packed list.

  /// Stores only the neighbour's index.
  VICINAL_INLINE void put_index(std::int64_t row, std::int64_t place, int point) const {
    list.j.set<std::int32_t, std::int64_t>(point, row, place);
  }

  /// `cell` is null in open space.
  VICINAL_INLINE void put(int row, std::int64_t place, const Candidate& pair, const Measure& measure,
                          const Matrix* cell) const {
    if (starts != nullptr) place += starts[row];
    if (place >= list.capacity) return;
    put_index(row, place, pair.point);
    if (list.i.given()) list.i.set<std::int32_t, std::int64_t>(row, row, place);
    if (list.distances.given()) list.distances.set<float, double>(measure(pair.square), row, place);
    if (!list.shifts.given() && !list.vectors.given()) return;

    const Vector offset = cell != nullptr ? combine(pair.shift, *cell) : Vector{};
    VICINAL_ROLLED
    for (int a = 0; a < list.dimensions; ++a) {
      if (list.shifts.given()) list.shifts.set<std::int32_t, std::int64_t>(part(pair.shift, a), row, place, a);
      if (!list.vectors.given()) continue;
      const double apart = points.array.real(pair.point, a) - queries.array.real(row, a);
      list.vectors.set<float, double>(apart + part(offset, a), row, place, a);
    }
  }

  VICINAL_INLINE void put_unused(std::int64_t row, std::int64_t place) const {
    put_index(row, place, -1);
    if (list.distances.given()) list.distances.set<float, double>(unused_distance, row, place);
    VICINAL_ROLLED
    for (int a = 0; a < list.dimensions && (list.shifts.given() || list.vectors.given()); ++a) {
      if (list.shifts.given()) list.shifts.set<std::int32_t, std::int64_t>(0, row, place, a);
      if (list.vectors.given()) list.vectors.set<float, double>(0, row, place, a);
    }
  }

  /// Marks a padded row as unused from `length` on.
  template <class Lanes>
  VICINAL_INLINE void pad(std::int64_t row, std::int64_t length) const {
    if (list.shape != ListShape::padded || length >= list.capacity) return;
    each<Lanes>(static_cast<int>(list.capacity - length), [&](int k) { put_unused(row, length + k); });
  }

  /// Pads a row and stores its length. `found` counts its pairs before any truncation.
  template <class Lanes>
  VICINAL_INLINE void finish(std::int64_t row, std::int64_t found, const Status& status) const {
    pad<Lanes>(row, Kokkos::min(found, list.max_neighbors));
    if (Lanes::thread() == 0) list.put_length(row, found, status);
  }

  /// Empties this task's share of the output's rows past the `live` ones.
  template <class Lanes>
  VICINAL_INLINE void clear_unused_rows(const SystemRanges& ranges, int live, std::int64_t task,
                                        std::int64_t tasks) const {
    VICINAL_ROLLED
    for (std::int64_t row = live + task; row < list.rows; row += tasks) finish<Lanes>(row, 0, ranges.status);
  }

 private:
  template <class T>
  VICINAL_INLINE static T part(const Triple<T>& triple, int a) {
    return a == 0 ? triple[0] : a == 1 ? triple[1] : a == 2 ? triple[2] : T{0};
  }
};

}  // namespace vicinal::detail::knn
