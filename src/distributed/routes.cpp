#include "routes.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include <vicinal/geometry/detail/pair_test.hpp>

namespace vicinal::detail {
namespace {

// For rounding, as a fraction of the ghost width, like Routes::margin. Up to longest_length, coordinates and the pair
// test round by less than 2^-11 of it.
constexpr double allowance = 0x1p-10;

constexpr double most_targets = 0x1p24;

/// The translations along each axis that bring `mine` within `distance` of `theirs`. The two ranks get exactly opposite
/// ranges, since a negation does not round.
struct Steps {
  Vector least = {}, greatest = {};

  Steps(const Basis& basis, const Subdomain& mine, const Subdomain& theirs, const Vector& distance) {
    for (int a = 0; a < 3; ++a) {
      const double from = (theirs.lower[a] - mine.upper[a]) - distance[a];
      const double to = (theirs.upper[a] - mine.lower[a]) + distance[a];
      least[a] = basis.periodic[a] ? std::ceil(from) : from <= 0 ? 0 : 1;
      greatest[a] = basis.periodic[a] ? std::floor(to) : to >= 0 ? 0 : -1;
    }
  }

  double count() const {
    const auto along = [&](int a) { return std::max(greatest[a] - least[a] + 1, 0.0); };
    return along(0) * along(1) * along(2);
  }

  template <class Use>
  void each(const Use& use) const {
    const Shift first = as_shift(least), last = as_shift(greatest);
    for (int x = first[0]; x <= last[0]; ++x) {
      for (int y = first[1]; y <= last[1]; ++y) {
        for (int z = first[2]; z <= last[2]; ++z) use(Shift{{x, y, z}});
      }
    }
  }
};

/// The coordinates [begin, end) that lie near a target along one axis.
struct Interval {
  double begin, end;
};

/// Sets an axis's edges and masks.
void cut_into_zones(Routes& routes, int axis, const std::vector<Interval>& intervals) {
  std::vector<double>& boundaries = routes.boundaries[axis];
  for (const Interval& interval : intervals) {
    for (const double boundary : {interval.begin, interval.end}) {
      if (boundary > routes.region.lower[axis] && boundary <= routes.region.upper[axis] && std::isfinite(boundary))
        boundaries.push_back(boundary);
    }
  }
  std::ranges::sort(boundaries);
  boundaries.erase(std::unique(boundaries.begin(), boundaries.end()), boundaries.end());

  const std::size_t chunks = routes.chunks();
  routes.masks[axis].assign((boundaries.size() + 1) * chunks, 0);
  for (std::size_t zone = 0; zone <= boundaries.size(); ++zone) {
    const double start = zone == 0 ? routes.region.lower[axis] : boundaries[zone - 1];
    for (std::size_t target = 0; target < intervals.size(); ++target) {
      if (start < intervals[target].begin || start >= intervals[target].end) continue;
      routes.masks[axis][zone * chunks + target / Routes::chunk] |= 1U << target % Routes::chunk;
    }
  }
}

/// Finds the widest zone of an axis within the subdomain.
void find_core(Routes& routes, int axis, const Subdomain& mine) {
  double start = mine.lower[axis];
  const auto consider = [&](double end) {
    if (end - start > routes.region.core_upper[axis] - routes.region.core_lower[axis]) {
      routes.region.core_lower[axis] = start;
      routes.region.core_upper[axis] = end;
      routes.region.core_zone[axis] =
          static_cast<int>(std::ranges::upper_bound(routes.boundaries[axis], start) - routes.boundaries[axis].begin());
    }
    start = std::max(start, end);
  };
  for (const double boundary : routes.boundaries[axis]) consider(std::min(boundary, mine.upper[axis]));
  consider(mine.upper[axis]);
}

/// Refuses what a search on one rank would, before any time or memory is spent on it.
void check_images(const Domain& domain, double width) {
  Grid grid = {};
  CheckResult check = grid.lattice.set(domain.cell, domain.axes.basis.dimensions, width, false);
  if (check.ok) check = grid.set(BoundingBox{}, width);
  if (!check.ok) refuse("the cell with a cutoff or ghost width of ", width, ' ', cell_fault_text(check.fault));
}

std::optional<BoundingBox> bounds_of(const Domain& domain, const Subdomain& box, const Vector& distance) {
  const Basis& basis = domain.axes.basis;
  const Matrix cell = periodic_vectors(domain.cell, basis.dimensions);
  BoundingBox bounds = {{}, {}};
  for (int a = 0; a < basis.dimensions; ++a) {
    if (!basis.periodic[a]) return std::nullopt;
    const Vector v = combine(basis.vectors[a], cell);
    for (int c = 0; c < 3; ++c) {
      const double first = (domain.axes.offset[a] + box.lower[a] - distance[a]) * v[c];
      const double last = (domain.axes.offset[a] + box.upper[a] + distance[a]) * v[c];
      bounds.low[c] += std::min(first, last);
      bounds.high[c] += std::max(first, last);
    }
  }
  return bounds;
}

[[noreturn]] void refuse_width(double width) {
  refuse("ghosts of width ", width, " span more than 2^24 periodic images of subdomains, or lie more than 2^29 cells ",
         "away; check that the cell and the cutoff are in the same unit");
}

}  // namespace

Routes::Routes(const Domain& domain, int rank, double width) {
  check_images(domain, width);
  const Basis& basis = domain.axes.basis;
  const std::vector<Subdomain>& subdomains = domain.partition->boxes;
  const Subdomain& mine = subdomains[rank];
  Vector reach = {}, distance = {};
  for (int a = 0; a < 3; ++a) {
    const double whole = width / domain.axes.unit(a);
    reach[a] = whole * (1 + margin);
    distance[a] = whole * (1 + 2 * margin);
    region.lower[a] = mine.lower[a] - whole * allowance;
    region.upper[a] = mine.upper[a] + whole * allowance;
    region.centre[a] = basis.periodic[a] ? (mine.lower[a] + mine.upper[a]) / 2 : 0;
  }
  region.longest = basis.any_periodic() ? longest_length * width * std::min(1.0, 8 / domain.axes.skew) : DBL_MAX;

  bounds = bounds_of(domain, mine, distance);

  std::array<std::vector<Interval>, 3> intervals;
  const auto add_neighbor = [&](int other) {
    const Subdomain& theirs = subdomains[other];
    const Steps steps(basis, mine, theirs, distance);
    if (!(steps.count() + static_cast<double>(shifts.size()) <= most_targets)) refuse_width(width);
    if (steps.count() == 0) return;
    neighbors.push_back(other);
    first_target.push_back(static_cast<int>(shifts.size()));
    steps.each([&](const Shift& step) {
      if (other == rank && step.is_zero()) return;
      const Vector shift = combine(step, basis.vectors);
      if (magnitude(shift) > largest_shift) refuse_width(width);
      shifts.push_back(as_shift(shift));
      Subdomain box = theirs;
      for (int a = 0; a < 3; ++a) {
        box.lower[a] -= step[a];
        box.upper[a] -= step[a];
        // Far out on an open axis, the reach is lost in rounding.
        intervals[a].push_back(
            {std::nextafter(box.lower[a] - reach[a], -HUGE_VAL), std::nextafter(box.upper[a] + reach[a], HUGE_VAL)});
      }
      if (boxes.size() < most_boxes) boxes.push_back(box);
    });
  };
  for (int other = 0; other < std::ssize(subdomains); ++other) {
    if (other != rank) add_neighbor(other);
  }
  add_neighbor(rank);
  first_target.push_back(static_cast<int>(shifts.size()));
  for (int a = 0; a < 3; ++a) {
    cut_into_zones(*this, a, intervals[a]);
    find_core(*this, a, mine);
  }
}

}  // namespace vicinal::detail
