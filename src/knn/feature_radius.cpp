#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>

#include "../neighbors/max_pairs.hpp"
#include "../neighbors/packed_list.hpp"
#include "all_pairs.hpp"
#include "arguments.hpp"

// The radius search among feature vectors. A task takes a group of queries, and AllPairs measures them against all
// points of their system, so the pairs of a row come in rising order of j. A padded list is counted and stored in one
// pass. A packed list is counted, scanned, and stored in a second pass. Rows that are truncated by distance are stored
// by the kNN kernel instead.
namespace vicinal::detail {
namespace knn {

/// Counts the pairs of each row. With `stores` it also writes them, up to max_neighbors. With `finishes` it writes the
/// rows' lengths and padding, and counts the pairs against max_pairs.
struct FeatureRadius {
  template <class Lanes>
  struct Scratch {
    int counts[AllPairs<Lanes>::group];
    typename Lanes::Bits lanes[AllPairs<Lanes>::group];
    double squares[AllPairs<Lanes>::group][Lanes::width];
  };

  Features features;
  Criteria criteria;
  RowWriter rows;
  bool stores, finishes;
  std::int64_t tasks;
  std::int64_t max_pairs = INT64_MAX;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    const int live = features.ranges.state->rows;
    if (finishes) rows.clear_unused_rows<Lanes>(features.ranges, live, task, tasks);
    const AllPairs<Lanes> pairs(features, criteria, live, task);
    if (pairs.begin >= pairs.end) return;
    each<Lanes>(pairs.group, [&](int place) { scratch.counts[place] = 0; });
    Lanes::sync();

    // `note` is inlined once for each query and pack of a tile, so it only saves the hits. `flush` writes them in a
    // loop.
    unsigned noted = 0;
    int first_point = 0;
    const auto note = [&](int place, int first, auto lanes, const auto& squares) VICINAL_HOT {
      noted |= 1U << place;
      first_point = first;
      if (Lanes::thread() == 0) scratch.lanes[place] = lanes;
      Lanes::store(scratch.squares[place] + Lanes::thread(), squares);
    };
    const auto flush = [&]() VICINAL_HOT {
      VICINAL_ROLLED
      for (; noted != 0; noted &= noted - 1) {
        const int place = lowest_bit(noted);
        add<Lanes>(pairs.first_row + place, place, first_point, scratch);
      }
    };
    auto* const counted = static_cast<volatile std::int64_t*>(&features.ranges.state->pairs);
    const bool gives_up = max_pairs < INT64_MAX && Lanes::any_thread(*counted > max_pairs);
    if (!gives_up) pairs.run([limit = just_above(criteria.square)](int /*place*/) { return limit; }, note, flush);
    if (!finishes) return;

    std::int64_t total = 0;
    VICINAL_ROLLED
    for (int place = pairs.begin; place < pairs.end; ++place) {
      const int row = pairs.first_row + place, found = scratch.counts[place];
      rows.finish<Lanes>(row, found, features.ranges.status);
      if (Lanes::thread() == 0) features.row_sizes[row] = Kokkos::min<std::int64_t>(found, rows.list.max_neighbors);
      total += found;
    }
    if (max_pairs == INT64_MAX || Lanes::thread() != 0) return;
    total += Kokkos::atomic_fetch_add(&features.ranges.state->pairs, total);
    if (total > max_pairs) features.ranges.status.record_need(Fault::too_many_pairs, total);
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void add(int row, int place, int first, Scratch<Lanes>& scratch) const {
    Lanes::sync();
    const int count = scratch.counts[place];
    const auto lanes = scratch.lanes[place];
    const auto put = [&](int lane, int before, double square) {
      if (count + before >= rows.list.max_neighbors) return;
      rows.put(row, count + before, {square, first + lane, {}}, criteria.measure, nullptr);
    };
    if (stores) each_set_lane<Lanes>(lanes, Lanes::load(scratch.squares[place] + Lanes::thread()), put);
    Lanes::sync();
    if (Lanes::thread() == 0) scratch.counts[place] = count + Kokkos::Experimental::popcount_builtin(lanes);
    Lanes::sync();
  }
};

/// Past max_pairs the counting pass skips work, so its row sizes are too small. This leaves the second pass no rows.
struct DropFeatureRows {
  SystemRanges::State* state;
  std::int64_t max_pairs;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    if (state->pairs > max_pairs) state->rows = 0;
  }
};

namespace {

struct FeatureRadiusMemory {
  Features features;
  Scan scan;

  FeatureRadiusMemory(Arena& memory, const KnnCapacity& capacity, bool warp)
      : features(memory, check_knn_capacity(capacity), capacity.dimensions),
        scan(memory, std::max<std::int64_t>(capacity.points, capacity.queries), warp) {}
};

Criteria check_criteria(const FeatureRadiusOptions& options, bool two_sets) {
  check_cutoff(options.cutoff);
  const bool is_half = options.kind == ListKind::half;
  if (is_half && two_sets) refuse("kind is half, but there are two sets of points; use a full list");
  const std::int64_t most = options.max_neighbors.value_or(0);
  if (most < 0) refuse("max_neighbors is ", most, ", but must not be negative");
  const Measure measure{options.metric == Metric::cosine};
  return {static_cast<int>(std::min<std::int64_t>(most, 1 << 30)), largest_square_below(options.cutoff, measure),
          !two_sets && options.self == SelfPair::exclude, is_half, measure};
}

}  // namespace
}  // namespace knn

template <class Exec>
void CompiledFeatureRadius<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  const knn::FeatureRadiusMemory scratch(memory, capacity, has_warps<Exec>);
}

template <class Exec>
void CompiledFeatureRadius<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
  warm_up_packed_lists(exec);
  knn::warm_up_features(exec);
}

template <class Exec>
void CompiledFeatureRadius<Exec>::run(const Exec& exec, const Plan<Exec, CompiledFeatureRadius>& plan,
                                      const KnnSets& sets, const FeatureRadiusOptions& options, const AnyOutput& output,
                                      bool already_counted) {
  using knn::FeatureRadius;
  Arena arena = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  const GeometryInput input = knn::check_knn_sets(device, plan.capacity(), sets, true);
  const knn::Criteria criteria = knn::check_criteria(options, input.two_sets);
  if (sets.points.radii.array.given() || sets.rows().radii.array.given()) {
    refuse("the points have radii, but a feature search has one cutoff for all; leave them out");
  }
  check_within_ghosts("cutoff", options.cutoff, sets.points);
  const std::int64_t max_pairs = check_max_pairs(options.max_pairs, options.max_neighbors);
  knn::RowWriter rows = knn::check_rows(device, sets, input, output, 0);
  ListOutput& list = rows.list;
  list.max_neighbors = options.max_neighbors.value_or(INT64_MAX);

  const knn::FeatureRadiusMemory memory(arena, plan.capacity(), has_warps<Exec>);
  const knn::Features features = memory.features.shaped(input, plan.status());
  const Queue<Exec> queue{exec};
  const int bits = knn::group_bits(has_warps<Exec>);
  const std::int64_t tasks = std::max<std::int64_t>(features.ranges.tasks(input.queries, bits), 1);
  const bool padded = list.shape == ListShape::padded;
  const bool by_distance = options.max_neighbors && options.keep == Keep::nearest;

  if (!already_counted) {
    knn::RowWriter counted = rows;
    if (!padded) counted.list.capacity = INT64_MAX;
    knn::read_features(exec, features, input, list.rows, criteria.measure.cosine);
    launch_lanes(queue, "vicinal::feature_radius::count", tasks,
                 FeatureRadius{features, criteria, counted, padded && !by_distance, true, tasks, max_pairs});
    if (list.shape == ListShape::packed && max_pairs < INT64_MAX) {
      launch(queue, "vicinal::feature_radius::drop_rows", 1, knn::DropFeatureRows{features.ranges.state, max_pairs});
    }
  }
  if (!padded) {
    finish_packed_list(queue, list, RowStarts{&features.ranges.state->rows, features.row_sizes}, memory.scan,
                       input.queries.most_live, already_counted, plan.status());
    rows.starts = features.row_sizes;
  }
  if (list.shape == ListShape::counts || list.max_neighbors == 0) return;
  if (by_distance) {
    knn::search_features(exec, features, input, criteria, rows, false);
  } else if (!padded) {
    launch_lanes(queue, "vicinal::feature_radius::write", tasks,
                 FeatureRadius{features, criteria, rows, true, false, tasks});
  }
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledFeatureRadius<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
