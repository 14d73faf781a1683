#pragma once

#include <vicinal/geometry/detail/bins.hpp>

namespace vicinal::detail {

/// An image of point j, as one row sees it.
struct Candidate {
  int j;
  int code;  ///< Twice the wrap code, plus 1 if binning may have moved j.
};

/// The query point of one row. `image` is the shift that the binning wrapped it by, which is zero unless it `moved`.
struct Anchor {
  int i;
  Vector position;
  Shift image;
  bool moved;
};

/// Filled bins, and the rules that say which of the points within the cutoff make a pair.
struct SearchSpace {
  Bins bins;
  Positions points;
  Positions queries;
  int systems = 1;
  double cutoff = 0;
  bool two_sets = false;
  bool half = false;  ///< By index.
  bool half_by_id = false;
  bool self = false;
  std::int64_t max_pairs = INT64_MAX;
  Status status = {};

  VICINAL_INLINE bool has_too_many_pairs() const { return bins.state->crowded_pairs > max_pairs; }

  /// Whether this is a full list whose rows meet their own points, and must leave them out.
  VICINAL_INLINE bool drops_own_point() const { return !two_sets && !half && !half_by_id && !self; }

  /// See BinnedSet::records for a row's `entry`.
  VICINAL_INLINE Anchor anchor(int entry, bool with_position = true) const {
    const int i = entry >> 1;
    const bool moved = (entry & 1) != 0;
    return {i, with_position ? queries[i] : Vector{}, moved ? bins.queries.images[i] : Shift{}, moved};
  }

  VICINAL_INLINE Shift shift(const Grid& grid, const Anchor& row, const Candidate& other) const {
    const Shift wrap = other.code > 1 ? grid.decode(other.code >> 1) : Shift{};
    const Shift image = (other.code & 1) != 0 ? bins.points.images[other.j] : Shift{};
    return wrap + row.image - image;
  }

  VICINAL_INLINE Vector vector(const Grid& grid, const Anchor& row, const Candidate& other) const {
    return pair_vector(row.position, points[other.j], combine(shift(grid, row, other), grid.lattice.cell));
  }
};

}  // namespace vicinal::detail
