#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include <vicinal/core/array.hpp>
#include <vicinal/neighbors/options.hpp>

namespace vicinal {

/// How the distance between two points is measured.
enum class Metric {
  euclidean,  ///< The length of x[j] - x[i] + S H.
  cosine,     ///< 1 - cos(angle between x[i] and x[j]), from 0 to 2. Takes no cell and no zero vector.
};

/// The largest problem that a KnnSearch or a FeatureRadiusSearch takes.
struct KnnCapacity {
  Size points = 0;      ///< The number of points, over all systems.
  Size queries = 0;     ///< The number of queries, for searches between two sets.
  Size systems = 1;     ///< The number of systems. A batch vector has this many, unless there is a cell for each.
  Size dimensions = 3;  ///< The number of coordinates of a point.
};

/// The options of a search for the k nearest neighbours.
struct KnnOptions {
  Size k = 0;                         ///< The number of neighbours. Required.
  SelfPair self = SelfPair::exclude;  ///< Whether a point is its own neighbour.

  /// Only pairs that are strictly closer count.
  double max_distance = std::numeric_limits<double>::infinity();

  Metric metric = Metric::euclidean;  ///< How distances are measured.
};

/// As KnnOptions, for k = 1.
struct NearestOptions {
  /// Only pairs that are strictly closer count.
  double max_distance = std::numeric_limits<double>::infinity();
  Metric metric = Metric::euclidean;  ///< How distances are measured.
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
  double cutoff = 0;                  ///< A pair is kept if its distance is strictly below this. Required.
  Metric metric = Metric::euclidean;  ///< How distances are measured.
  ListKind kind = ListKind::full;     ///< Whether the list is full or half.
  SelfPair self = SelfPair::exclude;  ///< Whether a point is its own neighbour.
  std::optional<std::int64_t> max_neighbors = std::nullopt;  ///< Truncates longer rows, which is then no fault.
  Keep keep = Keep::nearest;                                 ///< Which pairs a truncated row keeps.
  std::optional<std::int64_t> max_pairs = std::nullopt;      ///< As in RadiusOptions.
};

}  // namespace vicinal
