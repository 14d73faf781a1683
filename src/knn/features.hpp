#pragma once

#include <vicinal/core/hardware/launch.hpp>

#include "../geometry/system_ranges.hpp"

namespace vicinal::detail::knn {

/// A copy of one set's vectors in double, normalised for cosine distances. Each block of vectors is stored dimension
/// by dimension, so that the lanes load one dimension of consecutive vectors from consecutive addresses.
struct FeatureBlocks {
  static constexpr int block = warp_threads;

  double* values;
  int dimensions = 0;  ///< Padded with a zero to an even number.

  /// How many vectors to make room for, since a tile may read past the last.
  static std::int64_t places_for(std::int64_t vectors) { return (blocks_of(vectors, block) + 4) * block; }
  static int even(std::int64_t dimensions) { return static_cast<int>(dimensions + dimensions % 2); }

  /// The first dimension of a vector. The others follow with the stride `block`.
  VICINAL_INLINE double* of(int vector) const {
    return values + std::int64_t{vector & -block} * dimensions + (vector & (block - 1));
  }
};

struct Features {
  SystemRanges ranges;
  FeatureBlocks points, queries;
  std::int64_t* row_sizes;

  Features(Arena& memory, const BinCapacity& capacity, std::int64_t dimensions)
      : ranges(memory, capacity.systems),
        points{memory.take<double>(FeatureBlocks::places_for(capacity.points) * FeatureBlocks::even(dimensions))},
        queries{memory.take<double>(FeatureBlocks::places_for(capacity.queries) * FeatureBlocks::even(dimensions))},
        row_sizes(memory.take<std::int64_t>(std::max(capacity.points, capacity.queries) + 1)) {}

  /// The same memory, for one run. If there is one set, the queries are the points.
  Features shaped(const GeometryInput& input, const Status& status) const {
    Features features = *this;
    features.ranges.systems = input.systems;
    features.ranges.status = status;
    features.points.dimensions = features.queries.dimensions = FeatureBlocks::even(input.points.positions.dimensions);
    if (input.two_sets) return features;
    features.queries = features.points;
    features.ranges.first_queries = ranges.first_points;
    return features;
  }
};

/// Enqueues the checks and the copies of all vectors.
template <class Exec>
void read_features(const Exec& exec, const Features& features, const GeometryInput& input, std::int64_t most_rows,
                   bool cosine);

struct Criteria;
struct RowWriter;

/// Enqueues the search of the k nearest. Without `finishes`, the caller writes the rows' lengths and padding.
template <class Exec>
void search_features(const Exec& exec, const Features& features, const GeometryInput& input, const Criteria& criteria,
                     const RowWriter& rows, bool finishes);

template <class Exec>
void warm_up_features(const Exec& exec);

}  // namespace vicinal::detail::knn
