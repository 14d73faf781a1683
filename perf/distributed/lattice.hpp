#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include <vicinal/geometry/cell.hpp>

namespace vicinal::perf {

/// The finaliser of SplitMix64.
KOKKOS_INLINE_FUNCTION std::uint64_t scrambled(std::int64_t value) {
  std::uint64_t bits = (static_cast<std::uint64_t>(value) + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// The liquid of workloads.hpp, but with each position a function of the global id, so that any rank can make any part.
struct Lattice {
  static constexpr double spacing = 1.6795961913825073;  // Of the fcc cells at density 0.8442.
  static constexpr double jitter = 0.25;
  static constexpr double cutoff = 2.8;

  Kokkos::Array<std::int64_t, 3> cells;

  std::int64_t points() const { return 4 * cells[0] * cells[1] * cells[2]; }
  double side(int axis) const { return static_cast<double>(cells[axis]) * spacing; }
  Cell cell() const { return Cell::orthogonal(side(0), side(1), side(2)); }

  /// The first of the four ids in an fcc cell.
  std::int64_t first_id(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return 4 * (x + cells[0] * (y + cells[1] * z));
  }

  KOKKOS_FUNCTION std::int64_t cell_of(std::int64_t id, int axis) const {
    std::int64_t rest = id / 4;
    for (int a = 0; a < axis; ++a) rest /= cells[a];
    return rest % cells[axis];
  }

  KOKKOS_FUNCTION double coordinate(std::int64_t id, int axis) const {
    const double site = id % 4 == 0 || id % 4 == 3 - axis ? 0 : 0.5;
    const double unit = static_cast<double>(scrambled(3 * id + axis) >> 11U) / 9007199254740992.0;
    return (static_cast<double>(cell_of(id, axis)) + site) * spacing + (2 * unit - 1) * jitter;
  }

  /// The ids in one box of a grid that is numbered as regular_decomposition's, to the nearest whole fcc cell.
  std::vector<std::int64_t> ids_in(const std::array<int, 3>& grid, int box) const {
    const std::array<int, 3> place = {box / grid[2] / grid[1], box / grid[2] % grid[1], box % grid[2]};
    const auto edge = [&](int a, int side_of_box) { return cells[a] * (place[a] + side_of_box) / grid[a]; };
    std::vector<std::int64_t> ids;
    for (std::int64_t z = edge(2, 0); z < edge(2, 1); ++z) {
      for (std::int64_t y = edge(1, 0); y < edge(1, 1); ++y) {
        for (std::int64_t id = first_id(edge(0, 0), y, z); id < first_id(edge(0, 1), y, z); ++id) ids.push_back(id);
      }
    }
    return ids;
  }

  /// The sorted ids of all images within `radius` of a point, by trying all that lie within three fcc cells.
  std::vector<std::int64_t> neighbors_of(std::int64_t id, double radius) const {
    std::vector<std::int64_t> found;
    for (int k = 0; k < 7 * 7 * 7; ++k) {
      const std::array<int, 3> step = {k % 7 - 3, k / 7 % 7 - 3, k / 49 - 3};
      std::array<std::int64_t, 3> wrapped = {};
      std::array<double, 3> offset = {};
      for (int a = 0; a < 3; ++a) {
        const std::int64_t reached = cell_of(id, a) + step[a];
        wrapped[a] = (reached + 3 * cells[a]) % cells[a];
        offset[a] = static_cast<double>(reached - wrapped[a]) * spacing - coordinate(id, a);
      }
      const std::int64_t first = first_id(wrapped[0], wrapped[1], wrapped[2]);
      for (std::int64_t other = first; other < first + 4; ++other) {
        const auto along = [&](int a) { return coordinate(other, a) + offset[a]; };
        if (other != id && std::hypot(along(0), along(1), along(2)) < radius) found.push_back(other);
      }
    }
    std::ranges::sort(found);
    return found;
  }
};

}  // namespace vicinal::perf
