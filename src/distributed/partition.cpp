#include "partition.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <utility>

#include <vicinal/core/detail/fingerprint.hpp>

namespace vicinal::detail {
namespace {

using Corner = std::array<int, 3>;

void assign_boxes(Partition& partition, int node, const Subdomain& box) {
  if (node < 0) {
    partition.boxes[~node] = box;
    return;
  }
  const Cut& cut = partition.cuts[node];
  const auto [below, above] = halves(box, cut);
  assign_boxes(partition, cut.below, below);
  assign_boxes(partition, cut.above, above);
}

/// Adds the cuts between the boxes [first, end) of a grid, and returns their root.
int add_cuts(std::vector<Cut>& cuts, const CutPlanes& planes, const Corner& first, const Corner& end) {
  int rank = 0;
  for (int a = 0; a < 3; ++a) {
    rank = rank * static_cast<int>(planes[a].size() + 1) + first[a];
    if (end[a] - first[a] == 1) continue;
    Corner middle_end = end, middle_first = first;
    middle_end[a] = middle_first[a] = (first[a] + end[a]) / 2;
    const int node = static_cast<int>(cuts.size());
    cuts.push_back({.axis = a});
    cuts[node].keys[0] = key_of(planes[a][middle_first[a] - 1]);
    const int below = add_cuts(cuts, planes, first, middle_end), above = add_cuts(cuts, planes, middle_first, end);
    cuts[node].below = below;
    cuts[node].above = above;
    return node;
  }
  return ~rank;
}

}  // namespace

Partition::Partition(const Basis& its_basis, std::vector<Cut> its_cuts)
    : basis(its_basis), cuts(std::move(its_cuts)), boxes(cuts.size() + 1) {
  assign_boxes(*this, cuts.empty() ? ~0 : 0, whole_space(basis));
  Fingerprint all;
  all.add(basis.dimensions);
  for (int a = 0; a < 3; ++a) {
    all.add(basis.periodic[a], basis.vectors[a][0], basis.vectors[a][1], basis.vectors[a][2]);
  }
  for (const Cut& cut : cuts) all.add(cut.axis, cut.keys[0], cut.keys[1], cut.keys[2], cut.takes_equal, cut.below);
  fingerprint = all.value();
}

Subdomain whole_space(const Basis& basis) {
  Subdomain box = {};
  for (int a = 0; a < 3; ++a) {
    box.lower[a] = basis.periodic[a] ? 0 : -HUGE_VAL;
    box.upper[a] = basis.periodic[a] ? 1 : HUGE_VAL;
  }
  return box;
}

std::array<Subdomain, 2> halves(const Subdomain& box, const Cut& cut) {
  const std::int64_t least = key_of(std::max(box.lower[cut.axis], -DBL_MAX));
  const std::int64_t greatest = key_of(std::min(box.upper[cut.axis], DBL_MAX));
  std::array<Subdomain, 2> parts = {box, box};
  parts[0].upper[cut.axis] = parts[1].lower[cut.axis] = value_of(std::clamp(cut.keys[0], least, greatest));
  return parts;
}

std::vector<Cut> cuts_of(const CutPlanes& planes) {
  std::vector<Cut> cuts;
  const auto boxes = [&](int a) { return static_cast<int>(planes[a].size() + 1); };
  add_cuts(cuts, planes, {}, {boxes(0), boxes(1), boxes(2)});
  return cuts;
}

std::array<int, 3> choose_grid(int ranks, const std::array<int, 3>& wanted, const Vector& lengths,
                               const Triple<bool>& periodic) {
  Corner best = {};
  double least_area = 0;
  // The first axes are tried with the most ranks first, so they win ties.
  for (int x = ranks; x >= 1; --x) {
    for (int y = ranks % x == 0 ? ranks / x : 0; y >= 1; --y) {
      if (ranks / x % y != 0) continue;
      const Corner grid = {x, y, ranks / x / y};
      bool fits = true;
      double area = 0;  // Over the volume.
      for (int a = 0; a < 3; ++a) {
        fits = fits && (wanted[a] != 0 ? grid[a] == wanted[a] : grid[a] == 1 || lengths[a] > 0);
        if (lengths[a] > 0) area += (grid[a] - (periodic[a] ? 0 : 1)) / lengths[a];
      }
      if (!fits || (best[0] != 0 && area >= least_area * (1 - 1e-9))) continue;
      best = grid;
      least_area = area;
    }
  }
  return best;
}

}  // namespace vicinal::detail
