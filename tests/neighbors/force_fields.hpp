#pragma once

// What the tests of triplets, values by pair and special pairs share. The examples compare those with LAMMPS.

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include <vicinal/neighbors.hpp>

#include "support/contract.hpp"
#include "support/device_values.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace vicinal::test::force_fields {

using Entry = VerletRows::Entry;
using Id = std::int64_t;

/// A whole number that stands for a pair, so that sums are exact.
KOKKOS_INLINE_FUNCTION Id code_of(int j, int a, int b, int c) { return 1 + (j * 37 + a * 11 + b * 5 + c + 500) % 97; }
KOKKOS_INLINE_FUNCTION Id code_of(const Entry& e) { return code_of(e.j, e.shift[0], e.shift[1], e.shift[2]); }

struct Negate {
  KOKKOS_FUNCTION Id operator()(Id value) const { return -value; }
};

struct Stored {
  int i = -1, j = 0, shift[3] = {};
  double square = 0;
  Id value = 0;
};

/// Copies each entry and what a handle has for it to its number's place, and adds the latter up by row.
template <class Handle>
struct ReadEntries {
  VerletRows rows;
  Handle handle;
  Stored* stored;
  Id* sums;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    const int i = static_cast<int>(row);
    Id sum = 0;
    if (i < rows.size()) {
      rows.each(i, [&](const Entry& e) {
        if (stored != nullptr)
          stored[e.number] = {i, e.j, {e.shift[0], e.shift[1], e.shift[2]}, e.square, handle(e.number)};
        sum += handle(e.number) * code_of(e);
      });
    }
    if (sums != nullptr) sums[i] = sum;
  }
};

struct WriteValues {
  PairValuesHandle<Id> values;
  Id first;
  KOKKOS_FUNCTION void operator()(std::int64_t entry) const { values(entry) = first + entry; }
};

/// Gives each pair a value that does not depend on its number.
struct WriteCodes {
  VerletRows rows;
  PairValuesHandle<Id> values;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    rows.each(static_cast<int>(i), [&](const Entry& e) { values(e.number) = code_of(e) + i; });
  }
};

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

template <class Exec, class Kernel>
void run(const Exec& exec, std::int64_t items, const Kernel& kernel) {
  detail::launch(detail::Queue<Exec>{exec}, "vicinal::test::force_fields", items, kernel);
}

template <class Exec, class Handle>
std::vector<Stored> entries_of(const Exec& exec, const VerletList<Exec>& list, const Handle& handle) {
  const View<Exec, Stored*> stored("stored", list.capacity().points * list.capacity().width);
  run(exec, list.capacity().points, ReadEntries<Handle>{list.rows(), handle, stored.data(), nullptr});
  return values_of(stored);
}

/// Points in a sheared cell, each of which remembers how often it was wrapped.
template <class Exec>
struct Swarm {
  struct Point {
    Id id;
    std::array<double, 3> fraction;
    std::array<int, 3> wraps;
  };

  Swarm(Random& source, int n, double length) : random(source), side(length), x("x", n + 8, 3), ids("ids", n + 8) {
    for (int k = 0; k < n; ++k) insert();
    upload();
  }

  void insert() {
    points.push_back({next_id, {random.real(), random.real(), random.real()}, {}});
    next_id += Id{1} << 33;
  }

  void shuffle() {
    for (int k = size() - 1; k > 0; --k) std::swap(points[k], points[random.integer(0, k)]);
  }

  void move(double distance) {
    for (Point& point : points) {
      for (int a = 0; a < 3; ++a) {
        point.fraction[a] += random.real(-distance, distance) / side;
        const int wraps = random.chance(0.1) ? random.integer(-1, 1) : 0;
        point.fraction[a] -= wraps;
        point.wraps[a] += wraps;
      }
    }
  }

  std::array<double, 3> position(int k, const std::array<int, 3>& shift = {}) const {
    const std::array<double, 3>& f = points[k].fraction;
    return {side * (f[0] + shift[0] + 0.25 * (f[1] + shift[1])), side * (f[1] + shift[1]),
            1.25 * side * (f[2] + shift[2])};
  }

  void upload() const {
    std::vector<double> coordinates(x.size());
    std::vector<Id> names(ids.size());
    for (int k = 0; k < size(); ++k) {
      for (int a = 0; a < 3; ++a) coordinates[3 * k + a] = position(k)[a];
      names[k] = points[k].id;
    }
    assign(x, coordinates);
    assign(ids, names);
    Kokkos::deep_copy(count, size());
  }

  /// Calls use(j, shift, square) for each image within the reach of point i, by brute force.
  template <class Use>
  void each_neighbor(int i, double reach, const Use& use) const {
    const std::array<double, 3> from = position(i);
    for (int j = 0; j < size(); ++j) {
      for (int k = 0; k < 125; ++k) {
        const std::array<int, 3> shift = {k % 5 - 2, k / 5 % 5 - 2, k / 25 - 2};
        const std::array<double, 3> to = position(j, shift);
        const double r = std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
        if (r > 0 && r < reach) use(j, shift, r * r);
      }
    }
  }

  int size() const { return static_cast<int>(points.size()); }
  Cell cell() const { return {{{side, 0, 0}, {side / 4, side, 0}, {0, 0, 1.25 * side}}}; }
  Points set() const { return {.positions = x, .count = count}; }
  VerletCapacity capacity(int width) const { return {.points = x.extent(0), .width = width}; }

  Random& random;
  double side;
  Id next_id = 5;
  std::vector<Point> points;
  View<Exec, double**> x;
  View<Exec, Id*> ids;
  View<Exec, int> count{"count"};
};

}  // namespace vicinal::test::force_fields
