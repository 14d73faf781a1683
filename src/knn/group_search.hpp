#pragma once

#include "group_sweep.hpp"
#include "tree_job.hpp"

// The main kNN kernel, for k up to 32. A task takes consecutive queries in curve order, which lie close together, and
// searches for a group of them at once with one query a lane. GroupSweep finds each query's nearest candidates in
// float. The threads then share out the (query, neighbour) entries of the group, and write them.
//
// Where float cannot tell the order of two neighbours, their distances are computed again in double. Where it cannot
// tell which points are the k nearest, the row is deferred to DeferredRows.
namespace vicinal::detail::knn {

/// K is the number of keys that each lane keeps, and at least k.
template <int K>
struct GroupSearch : TreeJob {
  static constexpr int resident = group_resident(K);
  static constexpr bool gains_from_wide_lanes = true;

  template <class Lanes>
  struct Scratch {
    typename GroupSweep<Lanes, K>::Scratch sweep;
    int keys[K + 1][Lanes::width + 1];  ///< The last is the runner-up.
    float bounds[Lanes::width];
    int rows[Lanes::width], lengths[Lanes::width];  ///< A row that is not written here has the length -1.
    Shift images[Lanes::width];
  };

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    each_run<Lanes>(task, [&](const SystemTask& own, int begin, int end) VICINAL_HOT {
      for (int first = begin; first < end; first += Lanes::width) {
        search<Lanes>(own, first, Kokkos::min(end - first, +Lanes::width), scratch);
      }
    });
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void search(const SystemTask& own, int first, int size, Scratch<Lanes>& scratch) const {
    const BoxForest::System& system = forest.systems[own.system];
    const BoxTree<Lanes> tree = forest.tree<Lanes>(own.system);
    Vector half_sides;
    const QueryImage centre = load<Lanes>(own, first, size, half_sides, scratch);
    const double slack = centre.slack + frame_rounding * system.periodicity.length_of({{4, 4, 4}});
    GroupSweep<Lanes, K> sweep(forest, tree, criteria, half_sides, slack, scratch.sweep);
    const bool finished =
        tree.size == 0 || sweep.run(system.periodicity, centre, leaf_near<Lanes>(own, tree, first + size / 2));

    VICINAL_UNROLL_ALL
    for (int i = 0; i < K; ++i) Lanes::store(scratch.keys[i] + Lanes::thread(), sweep.keys[i]);
    Lanes::store(scratch.keys[K] + Lanes::thread(), sweep.runner_up);
    Lanes::store(scratch.bounds + Lanes::thread(), sweep.bounds);
    const bool repeats = system.periodicity.lattice.periodic_axes > 0 && tree.size > 0;
    const int candidates = repeats ? INT32_MAX : tree.size - (criteria.skips_self ? 1 : 0);
    each<Lanes, Lanes::width>(size, [&](int lane) VICINAL_HOT {
      const int row = scratch.rows[lane], length = finished ? certain_length(sweep, lane, candidates, scratch) : -1;
      const bool live = row < forest.ranges.state->rows;
      scratch.lengths[lane] = live ? length : -1;
      if (live && length >= 0) rows.list.put_length(row, length, forest.ranges.status);
      if (live && length < 0) defer(row, scratch.bounds[lane] < sweep.no_bound ? scratch.bounds[lane] : -1);
    });
    Lanes::sync();

    const int k = criteria.k, over_k = (1 << 16) / k + 1;
    each<Lanes>(size * k, [&](int entry) VICINAL_HOT {
      const int lane = entry * over_k >> 16;
      write(sweep, system.periodicity, lane, entry - lane * k, scratch);
    });
    for (int lane = 0; rows.list.capacity > k && lane < size; ++lane) {
      if (scratch.lengths[lane] >= 0) rows.pad<Lanes>(scratch.rows[lane], k);
    }
  }

  /// Copies `size` queries into scratch, as floats relative to the centre of their bounding box, and returns that
  /// centre. Lanes past the end repeat the last query.
  template <class Lanes>
  VICINAL_INLINE QueryImage load(const SystemTask& own, int first, int size, Vector& half_sides,
                                 Scratch<Lanes>& scratch) const {
    const BoxForest::System& system = forest.systems[own.system];
    const CurveOrder order(queries, own.first, own.size());
    Vector position[Lanes::width / Lanes::threads];
    BoundingBox box;
    double slack = 0;
    Lanes::sync();
    each<Lanes, Lanes::width>(Lanes::width, [&](int lane) VICINAL_HOT {
      const int place = first + Kokkos::min(lane, size - 1), row = order.point_of(sorted.items[place]);
      const Query query = query_of(system, row);
      position[lane / Lanes::threads] = query.home.position;
      box.add({query.home.position, query.home.position});
      slack = query.home.slack > slack ? query.home.slack : slack;
      scratch.rows[lane] = row;
      scratch.images[lane] = query.home.shift;
      scratch.sweep.own_slots[lane] = criteria.skips_self ? place : -1;
    });
    box = box_of_threads<Lanes>(box);
    const Vector centre = (box.low + box.high) * 0.5;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) half_sides[a] = Kokkos::max(box.high[a] - centre[a], centre[a] - box.low[a]);
    each<Lanes, Lanes::width>(Lanes::width, [&](int lane) VICINAL_HOT {
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        scratch.sweep.queries[a][lane] = static_cast<float>(position[lane / Lanes::threads][a] - centre[a]);
      }
    });
    return {centre, {}, Lanes::largest(Lanes::splat(slack))};
  }

  /// The leaf that lies at the same place on the curve as the sorted query `place`.
  template <class Lanes>
  VICINAL_INLINE int leaf_near(const SystemTask& own, const BoxTree<Lanes>& tree, int place) const {
    if (sorted.items == forest.sorted_points.items) return (place - tree.first) >> tree.leaf_bits;
    const std::uint64_t on_curve = sorted.items[place] >> CurveOrder::bits_to_number(own.size());
    const std::uint64_t* const points = forest.sorted_points.items + tree.first;
    const int index_bits = CurveOrder::bits_to_number(tree.size);
    return bisect_on_threads<Lanes>(tree.boxes(0) - 1, [&](int leaf) VICINAL_HOT {
      return points[(leaf + 1) << tree.leaf_bits] >> index_bits <= on_curve;
    });
  }

  /// The number of neighbours of a lane's query, or -1 if the float keys cannot decide which points they are.
  template <class Sweep, class Memory>
  VICINAL_INLINE int certain_length(const Sweep& sweep, int lane, int candidates, const Memory& scratch) const {
    int end = K;
    while (end > K - criteria.k && scratch.keys[end - 1][lane] == Sweep::no_key) --end;
    const int length = end - (K - criteria.k);
    // Neighbours may be missing only because their squares overflow a float.
    if (end < K && length < candidates && !(scratch.bounds[lane] < Sweep::no_bound)) return -1;
    if (length == 0) return 0;
    const float beyond_last = sweep.beyond(scratch.keys[end - 1][lane]);
    const bool clear = beyond_last < Sweep::no_bound && beyond_last <= criteria.square;
    return clear && !within(scratch.keys[K][lane], beyond_last) ? length : -1;
  }

  /// Whether the square in a key is below `bound`. Masking 10 bits removes the longest tag.
  VICINAL_INLINE static bool within(int key, float bound) {
    return Kokkos::Experimental::bit_cast_builtin<float>(key & -1024) < bound;
  }

  /// Writes the neighbour with the key number `place` of a lane. If nearby keys are too close to order in float, it
  /// counts in double how many of them come first, and writes to that rank.
  template <class Sweep, class Memory>
  VICINAL_INLINE void write(const Sweep& sweep, const Periodicity& periodicity, int lane, int place,
                            const Memory& scratch) const {
    const int length = scratch.lengths[lane], row = scratch.rows[lane];
    if (length < 0) return;
    if (place >= length) return rows.put_unused(row, place);
    const auto key_at = [&](int at) VICINAL_HOT { return scratch.keys[K - criteria.k + at][lane]; };
    const auto in_doubt = [&](int low, int high) VICINAL_HOT {
      return low >= 0 && high < length && within(key_at(high), sweep.beyond(key_at(low)));
    };
    const auto pair_at = [&](int at) VICINAL_HOT {
      const int tag = key_at(at) & (Sweep::most_tags - 1);
      const Shift shift = scratch.sweep.shifts[scratch.sweep.images[tag]] + scratch.images[lane];
      return pair_with(forest, periodicity, rows.points, queries.positions[row], scratch.sweep.slots[tag], shift);
    };

    int low = place, high = place;
    while (in_doubt(low - 1, place)) --low;
    while (in_doubt(place, high + 1)) ++high;
    if (low == high && !rows.list.has_geometry()) {
      return rows.put_index(row, place, forest.points[scratch.sweep.slots[key_at(place) & (Sweep::most_tags - 1)]]);
    }
    const Candidate pair = pair_at(place);
    int rank = low;
    VICINAL_ROLLED
    for (int other = low; other <= high; ++other) {
      if (other != place && Measure{}.precedes(pair_at(other), pair)) ++rank;
    }
    rows.put(row, rank, pair, Measure{}, &periodicity.lattice.cell);
  }
};

}  // namespace vicinal::detail::knn
