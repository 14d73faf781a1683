#pragma once

#include <cstdint>
#include <cstdlib>

#include <vicinal/neighbors.hpp>

#include "device_workload.hpp"

namespace vicinal::perf {

/// Filters that drop few pairs, so that a filtered search writes nearly as much as a plain one. Types and radii are
/// pseudo-random, and a point excludes those nearest to it in index, as in a chain molecule.
struct Filters {
  int types = 0;
  int exclusions = 0;
  bool radii = false;
  double lower_cutoff = 0;

  static std::int64_t scramble(std::int64_t point) { return point * 2654435761 >> 13 & 0xffff; }
  std::int64_t type(std::int64_t point) const { return scramble(point) % types; }

  // In cutoffs.
  static double type_cutoff(std::int64_t a, std::int64_t b) { return 1 - 0.005 * static_cast<double>((a + b) % 4); }
  static double radius(std::int64_t point) { return 0.5 - 1e-7 * static_cast<double>(scramble(point)); }

  bool keep(std::int64_t i, std::int64_t j, double distance, double cutoff) const {
    return distance >= lower_cutoff && std::abs(i - j) > exclusions / 2 &&
           (types == 0 || distance < cutoff * type_cutoff(type(i), type(j))) &&
           (!radii || distance < cutoff * (radius(i) + radius(j)));
  }
};

/// Holds the Views of some Filters, and enters them in the arguments of a search.
template <class Exec>
class DeviceFilters {
 public:
  DeviceFilters(const Filters& filters, std::int64_t n, double cutoff, Points& points, PairFilter& filter) {
    filter.lower_cutoff = filters.lower_cutoff;
    if (filters.types > 0) {
      types_ = tabulate<Exec, int>(n, 1, [&](auto i, auto /*column*/) { return filters.type(i); });
      points.types = Kokkos::subview(types_, Kokkos::ALL, 0);
      filter.type_cutoffs = table_ = tabulate<Exec, double>(
          filters.types, filters.types, [&](auto a, auto b) { return cutoff * Filters::type_cutoff(a, b); });
    }
    if (filters.radii) {
      radii_ = tabulate<Exec, double>(n, 1, [&](auto i, auto /*column*/) { return cutoff * Filters::radius(i); });
      points.radii = Kokkos::subview(radii_, Kokkos::ALL, 0);
    }
    if (filters.exclusions > 0) {
      filter.exclusions.neighbors = excluded_ = tabulate<Exec, int>(n, filters.exclusions, [&](auto i, auto k) {
        const std::int64_t j = k % 2 == 0 ? i + 1 + k / 2 : i - 1 - k / 2;
        return j >= 0 && j < n ? j : -1;
      });
    }
  }

 private:
  View<Exec, int**> types_, excluded_;
  View<Exec, double**> table_, radii_;
};

}  // namespace vicinal::perf
