#include <vicinal/core/hardware/spaces.hpp>

#include "feature_search.hpp"

// The kernels that prepare a search among feature vectors: one thread for each system finds its range of points, and
// one for each vector checks it and copies it into FeatureBlocks. Also launches the kernels of feature_search.hpp.
namespace vicinal::detail::knn {

struct ReadFeatureRanges {
  SystemRanges ranges;
  PointInput points, queries;
  bool two_sets;

  VICINAL_INLINE void operator()(std::int64_t system) const {
    ranges.read(points, ranges.first_points, static_cast<int>(system), true);
    if (two_sets) ranges.read(queries, ranges.first_queries, static_cast<int>(system), true);
  }
};

/// Copies one vector. Places past the live vectors are zeroed, since tiles read them.
struct CopyFeatures {
  SystemRanges ranges;
  PointInput set;
  FeatureBlocks blocks;
  bool cosine;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    if (ranges.state->bad_systems != 0) return;
    const int point = static_cast<int>(item), end = blocks.dimensions * FeatureBlocks::block;
    double* const to = blocks.of(point);
    if (point >= set.live(ranges.systems)) {
      for (int at = 0; at < end; at += FeatureBlocks::block) to[at] = 0;
      return;
    }
    ranges.check_batch(set, point);
    to[end - FeatureBlocks::block] = 0;
    const double largest = set.positions.array.wide() ? copy<double>(point, to) : copy<float>(point, to);
    if (!Kokkos::isfinite(largest)) return ranges.reject(Fault::non_finite_coordinate, point);
    if (!cosine) {
      if (largest > largest_coordinate || set.is_too_small(largest, ranges.systems))
        ranges.reject(Fault::coordinate_out_of_range, point);
      return;
    }
    if (largest == 0) return ranges.reject(Fault::zero_vector, point);

    // Dividing first keeps the squares in range, and gives exact multiples of a vector the same bits.
    double square = 0;
    for (int at = 0; at < end; at += FeatureBlocks::block) {
      to[at] /= largest;
      square = Kokkos::fma(to[at], to[at], square);
    }
    const double inverse = 1 / Kokkos::sqrt(square);
    for (int at = 0; at < end; at += FeatureBlocks::block) to[at] *= inverse;
  }

 private:
  /// Returns the largest magnitude, or NaN.
  template <class Scalar>
  VICINAL_INLINE double copy(int point, double* to) const {
    constexpr int together = 8;
    const Strided& from = set.positions.array;
    const int last = set.positions.dimensions - 1;
    double largest = 0;
    for (int first = 0; first <= last; first += together) {
      Scalar values[together];
      VICINAL_UNROLL
      for (int k = 0; k < together; ++k) values[k] = *from.at<Scalar>(point, Kokkos::min(first + k, last));
      VICINAL_UNROLL
      for (int k = 0; k < together; ++k) {
        const double size = Kokkos::fabs(values[k]);
        largest = size > largest || Kokkos::isnan(size) ? size : largest;
        to[std::int64_t{Kokkos::min(first + k, last)} * FeatureBlocks::block] = values[k];
      }
    }
    return largest;
  }
};

template <class Exec>
void read_features(const Exec& exec, const Features& features, const GeometryInput& input, std::int64_t most_rows,
                   bool cosine) {
  const Queue<Exec> queue{exec};
  const SystemRanges& ranges = features.ranges;
  launch(queue, "vicinal::features::begin", 1, BeginRanges<Features>{ranges, input.points, input.queries, most_rows});
  launch(queue, "vicinal::features::systems", input.systems,
         ReadFeatureRanges{ranges, input.points, input.queries, input.two_sets});
  const auto copy = [&](const PointInput& set, const FeatureBlocks& blocks) {
    launch(queue, "vicinal::features::copy", FeatureBlocks::places_for(set.most_live),
           CopyFeatures{ranges, set, blocks, cosine});
  };
  copy(input.points, features.points);
  if (input.two_sets) copy(input.queries, features.queries);
}

template <class Exec>
void search_features(const Exec& exec, const Features& features, const GeometryInput& input, const Criteria& criteria,
                     const RowWriter& rows, bool finishes) {
  const std::int64_t tasks =
      std::max<std::int64_t>(features.ranges.tasks(input.queries, group_bits(has_warps<Exec>)), 1);
  const auto search = [&]<class Kernel>(std::type_identity<Kernel> /*kernel*/) {
    launch_lanes(Queue<Exec>{exec}, "vicinal::features::nearest", tasks,
                 Kernel{features, criteria, rows, finishes, tasks});
  };
  if (criteria.k <= ShortFeatureRows::chunk) return search(std::type_identity<ShortFeatureRows>{});
  search(std::type_identity<LongFeatureRows>{});
}

template <class Exec>
void warm_up_features(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec)                                                                                      \
  template void read_features(const Exec&, const Features&, const GeometryInput&, std::int64_t, bool);                 \
  template void search_features(const Exec&, const Features&, const GeometryInput&, const Criteria&, const RowWriter&, \
                                bool);                                                                                 \
  template void warm_up_features(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail::knn
