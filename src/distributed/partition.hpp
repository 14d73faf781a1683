#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <vicinal/distributed/decomposition.hpp>

#include "axes.hpp"

namespace vicinal::detail {

/// A plane across one axis. A crystal has whole layers of points on one, so the next two coordinates break ties.
struct Cut {
  int axis = 0;
  Triple<std::int64_t> keys = {{0, INT64_MIN, INT64_MIN}};  ///< See key_of. They begin with that of `axis`.
  bool takes_equal = false;                                 ///< Whether a point with these very keys lies below.
  int below = 0, above = 0;                                 ///< The next cut, or the complement of a rank.

  /// A point's keys in the order in which this cut compares them.
  VICINAL_INLINE Triple<std::int64_t> keys_of(const Vector& u) const {
    const auto from = [&](int a, int b, int c) {
      return Triple<std::int64_t>{{key_of(u[a]), key_of(u[b]), key_of(u[c])}};
    };
    return axis == 0 ? from(0, 1, 2) : axis == 1 ? from(1, 2, 0) : from(2, 0, 1);
  }

  VICINAL_INLINE bool is_below(const Vector& u) const {
    const Triple<std::int64_t> own = keys_of(u);
    VICINAL_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (own[k] != keys[k]) return own[k] < keys[k];
    }
    return takes_equal;
  }
};

/// The rank for wrapped coordinates `u`, where there are two ranks or more.
VICINAL_INLINE int descend(const Cut* cuts, const Vector& u) {
  int node = 0;
  do {
    node = cuts[node].is_below(u) ? cuts[node].below : cuts[node].above;
  } while (node >= 0);
  return ~node;
}

/// The subdomains of all ranks, as a binary tree of cuts.
struct Partition {
  Basis basis;
  std::vector<Cut> cuts;         ///< One fewer than the ranks. The first is the root.
  std::vector<Subdomain> boxes;  ///< By rank. A box holds its faces too.
  std::uint64_t fingerprint = 0;

  Partition(const Basis& its_basis, std::vector<Cut> its_cuts);

  int ranks() const { return static_cast<int>(boxes.size()); }
};

/// All of space.
Subdomain whole_space(const Basis& basis);

/// The parts of a box below a cut, and above it.
std::array<Subdomain, 2> halves(const Subdomain& box, const Cut& cut);

/// The cuts of a grid, whose ranks are numbered with the last axis fastest.
std::vector<Cut> cuts_of(const CutPlanes& planes);

/// The ranks along each axis that give the least area of cuts, or zeros if no grid fits. `wanted` fixes those that are
/// not 0. An axis whose length is 0 is cut only on request.
std::array<int, 3> choose_grid(int ranks, const std::array<int, 3>& wanted, const Vector& lengths,
                               const Triple<bool>& periodic);

}  // namespace vicinal::detail
