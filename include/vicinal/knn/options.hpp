#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include <vicinal/core/array.hpp>
#include <vicinal/neighbors/options.hpp>

namespace vicinal {

enum class Metric {
  euclidean,  ///< The length of x[j] - x[i] + S H.
  cosine,     ///< 1 - cos(angle between x[i] and x[j]), from 0 to 2. Takes no cell and no zero vector.
};

/// The largest problem that a KnnSearch or a FeatureRadiusSearch takes.
struct KnnCapacity {
  Size points = 0;
  Size queries = 0;  ///< For searches between two sets.
  Size systems = 1;  ///< Also the number of systems of a batch vector, unless there is a cell for each.
  Size dimensions = 3;
};

struct KnnOptions {
  Size k = 0;  ///< Required.
  SelfPair self = SelfPair::exclude;

  /// Only pairs that are strictly closer count.
  double max_distance = std::numeric_limits<double>::infinity();

  Metric metric = Metric::euclidean;
};

/// As KnnOptions, for k = 1.
struct NearestOptions {
  double max_distance = std::numeric_limits<double>::infinity();
  Metric metric = Metric::euclidean;
};

/// The output of a search for the nearest point: a PaddedList of width 1, without that axis.
struct NearestList {
  IntegersOut neighbors = {};  ///< (rows). Required.
  IntegersOut shifts = {};     ///< (rows, d)
  RealsOut vectors = {};       ///< (rows, d)
  RealsOut distances = {};     ///< (rows)
};

/// As RadiusOptions. Rows come in rising order of j, or nearest first if they are truncated with Keep::nearest.
struct FeatureRadiusOptions {
  double cutoff = 0;  ///< Required.
  Metric metric = Metric::euclidean;
  ListKind kind = ListKind::full;
  SelfPair self = SelfPair::exclude;
  std::optional<std::int64_t> max_neighbors = std::nullopt;
  Keep keep = Keep::nearest;
  std::optional<std::int64_t> max_pairs = std::nullopt;  ///< As in RadiusOptions.
};

}  // namespace vicinal
