#include <algorithm>
#include <cmath>

#include <vicinal/core/hardware/spaces.hpp>

#include "arguments.hpp"
#include "features.hpp"
#include "tree_job.hpp"

// The host side of a kNN search. Euclidean searches in up to three dimensions build trees of bounding boxes
// (geometry/box_forest.hpp) and search them (tree_search.cpp). Cosine distances and higher dimensions test all pairs
// (features.cpp).
//
// Throughout this folder, a "row" is the neighbours of one query, a "square" is a squared distance, and a "reach" is
// the largest square that is still of interest.
namespace vicinal::detail {

/// Runs after a search that was limited to the ghost width, with a thread for each row. A row with fewer than k
/// neighbours is a fault, since the missing ones may lie beyond the ghosts.
struct FindShortRows {
  Strided neighbors;
  std::int64_t last;
  const int* rows;
  Status status;

  VICINAL_INLINE void operator()(std::int64_t row) const {
    if (row < *rows && neighbors.integer(row, last) < 0) status.record_offender(Fault::beyond_ghosts, row);
  }
};

template <class Exec>
void CompiledKnn<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  // A run uses either the trees or the feature copies, so the two share their memory.
  const BinCapacity sizes = knn::check_knn_capacity(capacity);
  Arena other = memory;
  const BoxForest forest(memory, sizes, has_warps<Exec>);
  const knn::Features features(other, sizes, capacity.dimensions);
  if (other.bytes() > memory.bytes()) memory = other;
}

template <class Exec>
void CompiledKnn<Exec>::prepare(const Exec& exec, Arena memory, const Capacity& capacity) {
  warm_up_this_file(exec);
  knn::warm_up_tree_search(exec);
  knn::warm_up_features(exec);
  prepare_forest(exec, BoxForest(memory, knn::check_knn_capacity(capacity), has_warps<Exec>));
}

template <class Exec>
void CompiledKnn<Exec>::run(const Exec& exec, const Plan<Exec, CompiledKnn>& plan, const KnnSets& sets,
                            const KnnOptions& options, const PaddedList& list) {
  Arena memory = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  const std::int64_t k = options.k;
  check_k(k);
  if (!(options.max_distance > 0)) refuse("max_distance is ", options.max_distance, ", but must be positive");
  const knn::Measure measure{options.metric == Metric::cosine};
  const bool all_pairs = measure.cosine || sets.points.positions.array.extent[1] > 3;
  const GeometryInput input = knn::check_knn_sets(device, plan.capacity(), sets, all_pairs);
  const knn::RowWriter rows = knn::check_rows(device, sets, input, list, HUGE_VAL);
  if (rows.list.capacity < k) {
    refuse("list.neighbors has shape ", shape_of(list.neighbors.array), ", but k is ", k, "; make it that wide");
  }

  const double reach = std::min(options.max_distance, sets.points.ghost_width);
  if (!(reach > 0) || (measure.cosine && reach < options.max_distance)) {
    refuse("points.ghost_width is ", sets.points.ghost_width,
           ", but must be positive, and is not for cosine distances");
  }
  const knn::Criteria criteria{static_cast<int>(k), knn::largest_square_below(reach, measure),
                               !input.two_sets && options.self == SelfPair::exclude, false, measure};
  const auto check_reach = [&](const SystemRanges& ranges) {
    if (reach == options.max_distance) return;
    launch(Queue<Exec>{exec}, "vicinal::knn::find_short_rows", rows.list.rows,
           FindShortRows{rows.list.j, k - 1, &ranges.state->rows, plan.status()});
  };
  const BinCapacity sizes = knn::check_knn_capacity(plan.capacity());
  if (all_pairs) {
    const auto features = knn::Features(memory, sizes, plan.capacity().dimensions).shaped(input, plan.status());
    knn::read_features(exec, features, input, rows.list.rows, measure.cosine);
    knn::search_features(exec, features, input, criteria, rows, true);
    return check_reach(features.ranges);
  }

  BoxForest forest(memory, sizes, has_warps<Exec>);
  forest.ranges.systems = input.systems;
  forest.ranges.status = plan.status();
  build_forest(exec, forest, input, rows.list.rows, criteria.k + 1);
  const int* const first = input.two_sets ? forest.ranges.first_queries : forest.ranges.first_points;
  const SortedItems& sorted = input.two_sets ? forest.sorted_queries : forest.sorted_points;
  knn::search_trees(exec, {forest, input.queries, first, sorted, criteria, rows, 0, 0});
  check_reach(forest.ranges);
}

template <class Exec>
void CompiledKnn<Exec>::run(const Exec& exec, const Plan<Exec, CompiledKnn>& plan, const KnnSets& sets,
                            const NearestOptions& options, const NearestList& list) {
  run(exec, plan, sets, KnnOptions{1, SelfPair::exclude, options.max_distance, options.metric},
      knn::as_padded(device_of(exec), list));
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledKnn<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
