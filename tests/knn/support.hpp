#pragma once

#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include <vicinal/knn.hpp>

#include "support/device_problem.hpp"
#include "support/oracle.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// The rows of a kNN search. For each, brute force doubles its cutoff from problem.cutoff until it has found enough.
std::vector<Row> brute_force_knn(const Problem& problem, std::int64_t k, double max_distance = infinity);

/// The samples of all systems, each with its distance. starts[s] counts from the system's first point.
Row brute_force_samples(const Problem& problem, const std::vector<std::int64_t>& counts,
                        const std::vector<std::int64_t>& starts);

inline std::vector<std::int64_t> indices_of(const Row& row) {
  std::vector<std::int64_t> indices;
  indices.reserve(row.size());
  for (const Neighbor& pair : row) indices.push_back(pair.j);
  return indices;
}

template <class Draw>
Cloud drawn_cloud(int n, const Draw& draw) {
  Cloud cloud;
  for (int k = 0; k < n; ++k) cloud.positions.push_back(draw(k));
  return cloud;
}

inline Cloud normal_cloud(int n, unsigned seed, double width = 1) {
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal(0, width);
  return drawn_cloud(n, [&](int /*k*/) { return Position{normal(random), normal(random), normal(random)}; });
}

/// A simple cubic lattice, in a scrambled order.
inline Cloud cubic_lattice(int side, double spacing) {
  const int n = side * side * side;
  return drawn_cloud(n, [&](int k) {
    const int site = k * 7919 % n, line = site / side, plane = line / side;
    return Position{site % side * spacing, line % side * spacing, plane * spacing};
  });
}

template <class Exec, class T>
View<Exec, T**> table_of(const std::vector<T>& values, std::int64_t columns) {
  const View<Exec, T**> table("table", std::ssize(values) / columns, columns);
  assign(table, values);
  return table;
}

template <class Work>
void expect_refusal(const Work& work, const char* words) {
  EXPECT_THAT(work, ::testing::ThrowsMessage<InvalidArgument>(::testing::HasSubstr(words)));
}

struct KnnOutcome {
  std::vector<Row> rows;
  StatusReport report;
};

/// Also checks the lengths and the padding, and that nothing around the list was written.
template <class Exec>
KnnOutcome run_knn(const Problem& problem, std::int64_t k, const Form& form = {}, double max_distance = infinity,
                   const Exec& exec = {}) {
  const DeviceProblem<Exec> device(problem, form);
  const std::int64_t rows = form.rows.value_or(std::ssize(problem.row_cloud().positions) + 1);
  const std::int64_t width = form.capacity.value_or(k), d = problem.dimensions;
  IntegerBuffer<Exec> neighbors(form.wide_integers, form.column_major, {rows, width}), shifts;
  IntegerBuffer<Exec> lengths(form.wide_integers, false, {rows});
  RealBuffer<Exec> distances(!form.single_precision, form.column_major, {rows, width}), vectors;
  if (form.geometry) {
    shifts = {form.wide_integers, form.column_major, {rows, width, d}};
    vectors = {!form.single_precision, form.column_major, {rows, width, d}};
  }
  const PaddedList list{neighbors.template upload<IntegersOut>(),
                        lengths.template upload<IntegersOut>(),
                        {},
                        shifts.template upload<IntegersOut>(),
                        vectors.template upload<RealsOut>(),
                        distances.template upload<RealsOut>()};

  const auto& offsets = problem.points.offsets;
  const KnnSearch<Exec> search(
      exec, KnnCapacity{problem.points.positions.size(), problem.queries ? problem.queries->positions.size() : 0,
                        std::max<std::int64_t>(std::ssize(offsets) - 1, 1)});
  const KnnOptions options{k, problem.self ? SelfPair::include : SelfPair::exclude, max_distance};
  if (problem.queries) {
    search(exec, device.queries(), device.points(), device.cells(), options, list);
  } else {
    search(exec, device.points(), device.cells(), options, list);
  }
  KnnOutcome outcome{std::vector<Row>(rows), search.status().read(exec)};
  for (auto* buffer : {&neighbors, &lengths, &shifts}) buffer->download();
  for (auto* buffer : {&distances, &vectors}) buffer->download();

  bool padded = true;
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t place = 0; place < width; ++place) {
      Neighbor pair{neighbors(i, place), {}, {}, distances(i, place)};
      for (int a = 0; form.geometry && a < d; ++a) {
        pair.shift[a] = shifts(i, place, a);
        pair.vector[a] = vectors(i, place, a);
      }
      if (place < lengths(i)) {
        outcome.rows[i].push_back(pair);
      } else {
        padded =
            padded && pair.j == -1 && pair.distance == infinity && pair.shift == Image{} && pair.vector == Position{};
      }
    }
  }
  EXPECT_TRUE(padded);
  return outcome;
}

/// Expects the very bits of the oracle's distances and vectors.
void expect_rows(const KnnOutcome& outcome, std::vector<Row> expected, const Form& form);

template <class Exec>
std::vector<Row> check_knn(const Problem& problem, std::int64_t k, const Form& form = {},
                           double max_distance = infinity) {
  std::vector<Row> expected = brute_force_knn(problem, k, max_distance);
  expect_rows(run_knn<Exec>(problem, k, form, max_distance), expected, form);
  return expected;
}

}  // namespace vicinal::test
