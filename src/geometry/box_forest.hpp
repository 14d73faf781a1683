#pragma once

#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>

#include "../core/hardware/tree_tuning.hpp"
#include "curve_order.hpp"
#include "images.hpp"

// The spatial index of the searches without a cutoff: a bounding volume hierarchy for each system. The system's points
// are wrapped into the cell and sorted along a space-filling curve, and a point's place in that order is its "slot".
// Each run of 2^leaf_bits slots is a leaf, and each run of 2^fan_bits boxes has a parent. So children are found by
// arithmetic, and no pointer is stored.
//
// Coordinates and box corners have an array for each axis, so that the lanes load consecutive slots or sibling boxes
// together. The boxes are stored level by level, with all trees side by side in each level.
namespace vicinal::detail {

/// Where one tree lies in a BoxForest.
template <class Lanes>
struct BoxTree {
  static constexpr int leaf_bits = TreeShape::of(Lanes::threads > 1).leaf_bits, leaf = 1 << leaf_bits;
  static constexpr int fan_bits = TreeShape::of(Lanes::threads > 1).fan_bits, fan = 1 << fan_bits;
  static constexpr int most_levels = TreeShape::of(Lanes::threads > 1).height(1 << 30);

  int number;
  int first, size;  ///< Its slots.
  int height;

  VICINAL_INLINE static int bits(int level) { return leaf_bits + level * fan_bits; }
  VICINAL_INLINE int boxes(int level) const { return ((size - 1) >> bits(level)) + 1; }

  /// A bit for each box that exists among the siblings that begin with `box`.
  VICINAL_INLINE auto siblings(int level, int box) const {
    using Bits = typename Lanes::Bits;
    return ~Bits{0} >> (8 * int{sizeof(Bits)} - Kokkos::min(boxes(level) - box, +fan));
  }
};

/// The squared lengths of a pack of vectors, rounded as dot() rounds them.
template <class Lanes, class Pack>
VICINAL_INLINE Pack square_of(const Pack& x, const Pack& y, const Pack& z) {
  return Lanes::multiply_add(z, z, Lanes::multiply_add(y, y, x * x));
}

template <class Lanes>
struct BoxPack {
  typename Lanes::Double low[3], high[3];

  /// The squared distances of these boxes from the box [from, to]. The roundings are those of the pair test in open
  /// space, and all are monotonic, so there no pair has a smaller square than its boxes.
  VICINAL_INLINE auto squares_from(const Vector& from, const Vector& to) const {
    const auto gap = [&](int a) VICINAL_HOT {
      // max(below, above, 0), given that at most one is positive. A GPU has no instruction for the larger of two
      // doubles.
      const auto below = low[a] - Lanes::splat(to[a]), above = Lanes::splat(from[a]) - high[a];
      return ((below + Lanes::abs(below)) + (above + Lanes::abs(above))) * Lanes::splat(0.5);
    };
    return square_of<Lanes>(gap(0), gap(1), gap(2));
  }
};

/// A set of points in curve order, as the items that CurveOrder describes, and the merge sort's second buffer.
struct SortedItems {
  std::uint64_t *items, *spare;
};

struct BoxForest {
  struct System {
    Periodicity periodicity;
    HilbertCurve curve;
    double shift_length;  ///< The largest Wrapped::shift_length of the system's points.

    /// The wrapped query itself, which is the image that a search begins with.
    VICINAL_INLINE QueryImage home_of(const Vector& x, const Wrapped& query) const {
      const double lengths =
          periodicity.open_space ? 0 : shift_length + query.shift_length + magnitude(x) + 1e-100 * periodicity.unit;
      return {query.position, as_shift(query.image), frame_rounding * lengths};
    }
  };

  static constexpr int padding = warp_threads;  ///< A pack may be loaded past the end.

  SystemRanges ranges;
  System* systems;
  SortedItems sorted_points, sorted_queries;

  // By slot.
  Triple<double*> position;
  int* points;
  Shift* images;

  // By box.
  std::int64_t level_stride, all_boxes;
  Triple<double*> low, high;
  int* lowest_point;

  /// A system has 2^team_bits trees, one for each member of the team that samples it. The leaves go to the trees in
  /// turn, so that an update in one region is shared by all members. A kNN search has one tree a system.
  int team_bits = 0;

  BoxForest(Arena& memory, const BinCapacity& capacity, bool warp, int more_trees = 0)
      : ranges(memory, capacity.systems),
        systems(memory.take<System>(capacity.systems)),
        sorted_points{memory.take<std::uint64_t>(capacity.points), memory.take<std::uint64_t>(capacity.points)},
        sorted_queries{memory.take<std::uint64_t>(capacity.queries), memory.take<std::uint64_t>(capacity.queries)},
        position(take_axes(memory, capacity.points + padding)),
        points(memory.take<int>(capacity.points)),
        images(memory.take<Shift>(capacity.points)),
        level_stride((capacity.points >> TreeShape::of(warp).leaf_bits) + capacity.systems + more_trees + padding),
        all_boxes(level_stride * TreeShape::of(warp).height(capacity.points)),
        low(take_axes(memory, all_boxes)),
        high(take_axes(memory, all_boxes)),
        lowest_point(memory.take<int>(all_boxes)) {}

  template <class Lanes>
  VICINAL_INLINE BoxTree<Lanes> tree(int system, int member = 0) const {
    constexpr int leaf = BoxTree<Lanes>::leaf;
    const int first = ranges.first_points[system], size = ranges.first_points[system + 1] - first;
    const int rounds = size / leaf >> team_bits, rest = size - (rounds * leaf << team_bits);
    const auto before = [&](int members) { return members * rounds * leaf + Kokkos::min(rest, members * leaf); };
    const int own = before(member + 1) - before(member);
    return {(system << team_bits) + member, first + before(member), own, TreeShape::of(Lanes::threads > 1).height(own)};
  }

  /// Where a tree's box is in the arrays.
  template <class Lanes>
  VICINAL_INLINE std::int64_t place(const BoxTree<Lanes>& tree, int level, int box) const {
    return level * level_stride + ((tree.first >> tree.bits(level)) + tree.number + box);
  }

  template <class Lanes>
  VICINAL_INLINE BoxPack<Lanes> boxes_at(std::int64_t at) const {
    return {{Lanes::load(low[0] + at), Lanes::load(low[1] + at), Lanes::load(low[2] + at)},
            {Lanes::load(high[0] + at), Lanes::load(high[1] + at), Lanes::load(high[2] + at)}};
  }

  template <class Lanes>
  VICINAL_INLINE auto slot_squares(int at, const Vector& from) const {
    const auto part = [&](int a) VICINAL_HOT { return Lanes::load(position[a] + at) - Lanes::splat(from[a]); };
    return square_of<Lanes>(part(0), part(1), part(2));
  }

  VICINAL_INLINE Vector position_of(int slot) const {
    return {{position[0][slot], position[1][slot], position[2][slot]}};
  }

 private:
  static Triple<double*> take_axes(Arena& memory, std::int64_t size) {
    return {{memory.take<double>(size), memory.take<double>(size), memory.take<double>(size)}};
  }
};

/// The Periodicity of a cell that was given on the host. Throws InvalidArgument if the cell is not valid.
Periodicity check_periodicity(const GeometryInput& input);

/// Enqueues the checks and the sorts of all points and queries, and builds the trees. Where points coincide, only the
/// `copies` with the lowest indices can be found. The others keep their slots, with infinite coordinates.
///
/// With `one_merge`, one task does all merge passes of a system, which saves launches but is slow for a large system.
/// It sorts only the points, so there must be no separate queries.
template <class Exec>
void build_forest(const Exec& exec, const BoxForest& forest, const GeometryInput& input, std::int64_t most_rows,
                  int copies, bool one_merge = false);

/// For a plan's constructor.
template <class Exec>
void prepare_forest(const Exec& exec, const BoxForest& forest);

}  // namespace vicinal::detail
