#include <algorithm>
#include <cmath>

#include <vicinal/core/detail/spaces.hpp>

#include "arguments.hpp"
#include "features.hpp"
#include "tree_search.hpp"

namespace vicinal::detail {
namespace knn {
namespace {

/// Queries a task. A GPU needs many tasks, but the first query of each has no guess.
int query_task_bits(bool warp, std::int64_t queries) { return !warp ? 8 : queries <= 20000 ? 2 : queries <= 300000 ? 4 : 5; }

/// Enough to hold k neighbours nearly always, if their number within a reach is Poisson's.
double allowance_for(int k) { return std::pow(1 + 2 / std::sqrt(k) + 2.0 / k, 2.0 / 3); }

template <class Kernel, class Exec>
void search_trees(const Exec& exec, const BoxForest& forest, const GeometryInput& input, const Wanted& wanted,
                  const Rows& rows) {
  const int bits = query_task_bits(is_cuda<Exec>, input.queries.most_live);
  const std::int64_t tasks = std::max(forest.ranges.tasks(input.queries, bits), (rows.list.rows >> 8) + 1);
  const double allowance = allowance_for(std::min(wanted.k, Kernel::chunk));
  launch_lanes(Queue<Exec>{exec}, "vicinal::knn::search", tasks,
               Kernel{forest, input.queries, input.two_sets, wanted, rows, allowance, bits, tasks});
}

}  // namespace
}  // namespace knn

template <class Exec>
void CompiledKnn<Exec>::lay_out(Carver& memory, const Capacity& capacity) {
  // A run needs either the trees or the features.
  const BinCapacity sizes = knn::check_knn_capacity(capacity);
  Carver other = memory;
  const BoxForest forest(memory, sizes, is_cuda<Exec>);
  const knn::Features features(other, sizes, capacity.dimensions);
  if (other.bytes() > memory.bytes()) memory = other;
}

template <class Exec>
void CompiledKnn<Exec>::prepare(const Exec& exec, Carver memory, const Capacity& capacity) {
  warm_up_this_file(exec);
  knn::warm_up_features(exec);
  prepare_forest(exec, BoxForest(memory, knn::check_knn_capacity(capacity), is_cuda<Exec>));
}

template <class Exec>
void CompiledKnn<Exec>::run(const Exec& exec, const Plan<Exec, CompiledKnn>& plan, const KnnSets& sets,
                            const KnnOptions& options, const PaddedList& list) {
  Carver memory = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  const std::int64_t k = options.k;
  check_k(k);
  if (!(options.max_distance > 0)) refuse("max_distance is ", options.max_distance, ", but must be positive");
  const knn::Measure measure{options.metric == Metric::cosine};
  const bool all_pairs = measure.cosine || sets.points.positions.array.extent[1] > 3;
  const GeometryInput input = knn::check_knn_sets(device, plan.capacity(), sets, all_pairs);
  const knn::Rows rows = knn::check_rows(device, sets, input, list, HUGE_VAL);
  if (rows.list.capacity < k) {
    refuse("list.neighbors has shape ", shape_of(list.neighbors.array), ", but k is ", k, "; make it that wide");
  }

  const knn::Wanted wanted{static_cast<int>(k), knn::largest_square_below(options.max_distance, measure),
                           !input.two_sets && options.self == SelfPair::exclude, false, measure};
  const BinCapacity sizes = knn::check_knn_capacity(plan.capacity());
  if (all_pairs) {
    const auto features = knn::Features(memory, sizes, plan.capacity().dimensions).shaped(input, plan.status());
    knn::read_features(exec, features, input, rows.list.rows, measure.cosine);
    return knn::search_features(exec, features, input, wanted, rows, true);
  }

  BoxForest forest(memory, sizes, is_cuda<Exec>);
  forest.ranges.systems = input.systems;
  forest.ranges.status = plan.status();
  grow_forest(exec, forest, input, rows.list.rows, wanted.k + 1);
  if (k <= knn::ShortRows::chunk) return knn::search_trees<knn::ShortRows>(exec, forest, input, wanted, rows);
  knn::search_trees<knn::LongRows>(exec, forest, input, wanted, rows);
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
