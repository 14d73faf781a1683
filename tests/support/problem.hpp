#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <ostream>
#include <tuple>
#include <vector>

#include <vicinal/geometry/cell.hpp>

// Searches and their answers as plain data, which both the oracle and the backends take.
namespace vicinal::test {

using Position = std::array<double, 3>;
using Image = std::array<std::int64_t, 3>;

struct Cloud {
  std::vector<Position> positions = {};
  std::vector<std::int64_t> offsets = {};  ///< Empty for one system.
  std::vector<Image> images = {};
  std::vector<std::int64_t> ids = {};
  std::optional<std::int64_t> count = {};
  std::optional<std::int64_t> owned = {};
  std::vector<std::int64_t> raw_batch = {};  ///< Passed as it is, for tests of bad input.
  std::vector<std::int64_t> types = {};
  std::vector<double> radii = {};
};

enum class Radii { sum, larger, row };

struct Problem {
  Cloud points = {};
  std::vector<Cell> cells = {Cell()};  ///< One, or one for each system.
  double cutoff = 0;
  int dimensions = 3;
  std::optional<Cloud> queries = {};
  bool half = false;
  bool balanced_half = false;  ///< By the phases of the ids.
  bool self = false;
  bool sorted = false;
  std::optional<std::int64_t> max_neighbors = {};
  bool keep_nearest = true;
  double lower_cutoff = 0;
  std::vector<std::vector<double>> type_cutoffs = {};
  Radii radius_rule = Radii::sum;
  std::vector<std::vector<std::int64_t>> exclusions = {};  ///< None, or a list for each row.

  const Cloud& row_cloud() const { return queries ? *queries : points; }
};

struct Neighbor {
  std::int64_t j = 0;
  Image shift = {};
  Position vector = {};
  double distance = 0;

  friend bool operator==(const Neighbor& a, const Neighbor& b) { return a.j == b.j && a.shift == b.shift; }
  friend bool operator<(const Neighbor& a, const Neighbor& b) {
    return std::tie(a.j, a.shift) < std::tie(b.j, b.shift);
  }
  friend std::ostream& operator<<(std::ostream& out, const Neighbor& n) {
    return out << n.j << "(" << n.shift[0] << "," << n.shift[1] << "," << n.shift[2] << ")";
  }
};

using Row = std::vector<Neighbor>;

struct Answer {
  std::vector<Row> rows;
  std::vector<std::int64_t> counts;

  std::int64_t size() const {
    std::int64_t total = 0;
    for (const Row& row : rows) total += std::ssize(row);
    return total;
  }
};

/// Without the volatile, the vectoriser of GCC 12 can drop the rounding.
inline double rounded_to_float(double value) {
  const volatile float rounded = static_cast<float>(value);
  return rounded;
}

/// Points on the x axis.
inline Cloud on_a_line(const std::vector<double>& xs) {
  Cloud cloud;
  for (const double x : xs) cloud.positions.push_back({x, 0, 0});
  return cloud;
}

}  // namespace vicinal::test
