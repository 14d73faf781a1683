#pragma once

#include <cstdint>

#include <vicinal/core/detail/random.hpp>

#include "walk_rows.hpp"

// Random walks, uniform or with the bias of node2vec. One thread takes whole walks, over the rows that walk_rows.hpp
// found: one on a GPU, and on a CPU several in turn. The random numbers are a function of the seed, the walk and the
// step, so no result depends on the threads.
namespace vicinal::detail {

/// A value for each kind of step in node2vec: `back` to the previous point, to a point `near` it (one of its
/// neighbours), or `far` from it.
template <class T>
struct ByStepKind {
  T back, near, far;
};

/// One step of a walk, by rejection sampling. After about as many rejections as the row has edges, it counts the edges
/// of each kind and draws directly. Both methods give the exact distribution, so their mixture does too.
struct RandomStep {
  const WalkableRows& rows;
  const ByStepKind<double>& cost;    ///< The inverse weights: p, 1 and q.
  const ByStepKind<double>& chance;  ///< The probabilities of acceptance: each weight over the greatest.
  std::int64_t previous;             ///< -1 if the step is uniform.
  std::uint64_t key;

  /// An edge of the point, or -1 if it has none.
  VICINAL_INLINE std::int64_t from(std::int64_t point) const {
    const RowBounds row = rows.row_of(point);
    const std::int64_t first = row.first, degree = row.end - first;
    if (degree == 0) return -1;
    const std::int64_t trials = degree + 2;
    for (std::int64_t trial = 0; trial < trials; ++trial) {
      const std::int64_t edge = first + below(degree, trial), to = rows.target_of(edge);
      if (to >= 0 && (previous < 0 || accepts(to, fraction(trial)))) return edge;
    }
    return weigh_row(first, first + degree, trials);
  }

 private:
  enum class Kind { back, near, far, padding };

  /// In [0, n), for n below 2^32.
  VICINAL_INLINE std::int64_t below(std::uint64_t n, std::int64_t trial) const {
    return scale_below(random_bits(key, 2 * trial), n);
  }

  /// In [0, 1).
  VICINAL_INLINE double fraction(std::int64_t trial) const {
    return static_cast<double>(static_cast<std::int64_t>(random_bits(key, 2 * trial + 1) >> 11)) * 0x1p-53;
  }

  /// Looks for the edge from the previous point only if the answer depends on it.
  VICINAL_INLINE bool accepts(std::int64_t to, double draw) const {
    if (to == previous) return draw < chance.back;
    const bool if_near = draw < chance.near, if_far = draw < chance.far;
    return if_near == if_far || rows.has_edge(previous, to) ? if_near : if_far;
  }

  VICINAL_INLINE Kind kind_of(std::int64_t edge) const {
    const std::int64_t to = rows.target_of(edge);
    if (to < 0) return Kind::padding;
    if (to == previous) return Kind::back;
    return previous < 0 || cost.near == cost.far || rows.has_edge(previous, to) ? Kind::near : Kind::far;
  }

  VICINAL_INLINE std::int64_t weigh_row(std::int64_t first, std::int64_t end, std::int64_t trial) const {
    ByStepKind<int> count = {};
    for (std::int64_t edge = first; edge < end; ++edge) {
      const Kind kind = kind_of(edge);
      count.back += kind == Kind::back ? 1 : 0;
      count.near += kind == Kind::near ? 1 : 0;
      count.far += kind == Kind::far ? 1 : 0;
    }
    if (count.back + count.near + count.far == 0) return -1;

    // Weights are relative to the greatest that occurs, so their sum neither overflows nor vanishes. Each rounding is
    // spelled out, so that all backends agree.
    const double back = count.back > 0 ? cost.back : HUGE_VAL, near = count.near > 0 ? cost.near : HUGE_VAL,
                 far = count.far > 0 ? cost.far : HUGE_VAL, least = Kokkos::min(back, Kokkos::min(near, far));
    const double to_back = count.back * (least / back);
    const double to_near = Kokkos::fma(static_cast<double>(count.near), least / near, to_back);
    const double draw = fraction(trial) * Kokkos::fma(static_cast<double>(count.far), least / far, to_near);
    const Kind chosen = draw < to_back ? Kind::back : draw < to_near ? Kind::near : Kind::far;

    std::int64_t skip = below(chosen == Kind::back ? count.back : chosen == Kind::near ? count.near : count.far, trial);
    for (std::int64_t edge = first; edge < end; ++edge) {
      const bool fits = chosen == Kind::back ? rows.graph.j.integer(edge) == previous : kind_of(edge) == chosen;
      if (fits && skip-- == 0) return edge;
    }
    return -1;
  }
};

template <int Together>
struct TakeRandomWalks : WalkableRows {
  Strided starts, nodes, edges;
  std::int64_t walks, length;
  ByStepKind<double> cost, chance;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const std::int64_t first = item * Together;
    const int count = Together == 1 || walks - first >= Together ? Together : static_cast<int>(walks - first);
    Walker walkers[Together];
    for (int k = 0; k < count; ++k) walkers[k] = begin(first + k);
    for (std::int64_t step = 0; step < length; ++step) {
      for (int k = 0; k < count; ++k) advance(walkers[k], first + k, step);
    }
  }

 private:
  struct Walker {
    std::int64_t point, previous;
    std::uint64_t key;
    bool moving;
  };

  VICINAL_INLINE Walker begin(std::int64_t walk) const {
    std::int64_t point = starts.integer(walk);
    if (!graph.is_point(point)) graph.status.record_offender(Fault::bad_start, walk);
    if (!graph.is_point(point) || (is_checked && graph.state->failed != 0)) point = -1;
    nodes.set<std::int32_t, std::int64_t>(point, walk, 0);
    return {point, -1, random_bits(graph.seed(), walk), point >= 0};
  }

  VICINAL_INLINE void advance(Walker& walker, std::int64_t walk, std::int64_t step) const {
    const RandomStep draw{*this, cost, chance, walker.previous, random_bits(walker.key, step)};
    const std::int64_t edge = walker.moving ? draw.from(walker.point) : -1;
    walker.moving = edge >= 0;
    if (cost.back != 1 || cost.far != 1) walker.previous = walker.point;
    if (walker.moving) walker.point = graph.j.integer(edge);
    nodes.set<std::int32_t, std::int64_t>(walker.point, walk, step + 1);
    if (edges.given()) edges.set<std::int32_t, std::int64_t>(edge, walk, step);
  }
};

}  // namespace vicinal::detail
