#pragma once

#include <cstdint>

#include <vicinal/core/detail/bisect.hpp>
#include <vicinal/core/detail/radix_sort.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/geometry/detail/inputs.hpp>

#include "partition.hpp"

// The kernels of a migration, which sends each point to the rank whose subdomain holds it. A thread for each point
// finds its new owner, and a scan lists the points that leave. Their rows become holes. Arrivals fill the holes, and if
// any are left, so do the last rows. The points that stay are otherwise not moved.
namespace vicinal::detail {

struct FindOwners {
  Positions positions;
  Axes axes;
  Vector lower, upper;  ///< Of this rank's subdomain.
  const Cut* cuts;      ///< Null on one rank.
  int rank;
  int* owners;
  Status status;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    const Vector x = positions[point], u = axes.wrapped(x);
    bool inside = true;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) inside &= lower[a] < u[a] && u[a] < upper[a];
    if (!inside && !is_finite(u)) {
      status.record_offender(is_finite(x) ? Fault::coordinate_out_of_range : Fault::non_finite_coordinate, point);
    }
    owners[point] = inside || cuts == nullptr ? rank : descend(cuts, u);
  }
};

/// The Sequence that lists the points which leave. It writes them to `holes`, and also as input for a sort by rank.
struct ListOutgoing {
  using Value = int;

  const int* owners;
  std::int64_t owned;
  int rank;
  int* count;
  int* holes;
  KeyedItems by_rank;

  VICINAL_INLINE std::int64_t size() const { return owned; }
  VICINAL_INLINE int read(std::int64_t point) const { return owners[point] != rank ? 1 : 0; }

  VICINAL_INLINE void write(std::int64_t point, int before) const {
    if (point == owned) {
      *count = before;
    } else if (owners[point] != rank) {
      holes[before] = by_rank.items[before] = static_cast<int>(point);
      by_rank.keys[before] = owners[point];
    }
  }
};

/// A thread for each rank counts the points that go there, by bisection in the sorted ranks.
struct CountByRank {
  const std::uint32_t* sorted_ranks;
  int leaving;
  int* rows;

  VICINAL_INLINE void operator()(std::int64_t rank) const {
    const auto before = [&](std::int64_t r) {
      return bisect(leaving, [&](std::int64_t k) { return sorted_ranks[k] < r; });
    };
    rows[rank] = static_cast<int>(before(rank + 1) - before(rank));
  }
};

/// Chooses the target row of each point that moves. Item k < `arriving` is an arrival, which takes the next hole or
/// else a new row. The other items are the rows past the new end. They take the remaining holes, or get -1 if they are
/// holes themselves.
struct FillHoles {
  const int* holes;
  int leaving, arriving, owned;
  int* targets;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const int k = static_cast<int>(item), end = owned - leaving + arriving;
    if (k < arriving) {
      targets[k] = k < leaving ? holes[k] : owned + (k - leaving);
      return;
    }
    const auto holes_before = [&](int row) { return bisect(leaving, [&](std::int64_t g) { return holes[g] < row; }); };
    const int row = end + (k - arriving);
    const std::int64_t before = holes_before(row);
    targets[k] = before < leaving && holes[before] == row ? -1 : holes[k - (before - holes_before(end))];
  }
};

}  // namespace vicinal::detail
