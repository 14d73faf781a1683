#pragma once

#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <vector>

#include <vicinal/neighbors.hpp>

#include "brute_force.hpp"
#include "workloads.hpp"

namespace vicinal::perf {

/// Filters that drop few pairs, so that a filtered search writes nearly as much as a plain one. Types and radii are
/// pseudo-random, and a point excludes those nearest to it in index, as in a chain molecule.
struct Filters {
  int types = 0;
  int exclusions = 0;
  bool radii = false;
  double lower_cutoff = 0;
  bool ids = false;  ///< Whether ids stand for indices in exclusions, and in the rule for half lists.

  static std::int64_t scramble(std::int64_t point) { return point * 2654435761 >> 13 & 0xffff; }
  std::int64_t type(std::int64_t point) const { return scramble(point) % types; }

  /// A permutation of the n indices, since the factor is a prime above n.
  std::int64_t id(std::int64_t point, std::int64_t n) const { return ids ? point * 2654435761 % n : point; }

  // In cutoffs.
  static double type_cutoff(std::int64_t a, std::int64_t b) { return 1 - 0.005 * static_cast<double>((a + b) % 4); }
  static double radius(std::int64_t point) { return 0.5 - 1e-7 * static_cast<double>(scramble(point)); }

  bool keep(std::int64_t i, std::int64_t j, double distance, double cutoff) const {
    return distance >= lower_cutoff && (i == j || std::abs(i - j) > exclusions / 2) &&
           (types == 0 || distance < cutoff * type_cutoff(type(i), type(j))) &&
           (!radii || distance < cutoff * (radius(i) + radius(j)));
  }
};

enum class Output { padded, csr, edges, counts };

/// One benchmark of the radius search.
struct SearchCase {
  std::string name;
  std::function<Workload()> make;
  Output output = Output::padded;
  PairQuantities quantities = {};
  RadiusOptions options = {};  ///< The cutoff is the workload's.
  Filters filters = {};
};

std::vector<SearchCase> search_cases();

/// One case for each form of output, named file/FORM as perf/search_forms.py expects. The workload must outlive them.
std::vector<SearchCase> form_cases(const Workload& workload);

/// What row i must hold, by brute force, in rising order of (j, shift).
std::vector<Neighbor> expected_row(const SearchCase& spec, const Workload& workload, std::int64_t i);

}  // namespace vicinal::perf
