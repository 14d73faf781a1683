#include "share.hpp"

#include <algorithm>

namespace vicinal::test {

Problem crystal(int n, double side, double cutoff) {
  Problem problem{.cells = {Cell::cubic(n * side)}, .cutoff = cutoff};
  for (int site = 0; site < 4 * n * n * n; ++site) {
    const int c = site / 4, a = site % 2, b = site / 2 % 2;
    const int x = 2 * (c % n) + a, y = 2 * (c / n % n) + b, z = 2 * (c / n / n) + (a ^ b);
    problem.points.positions.push_back({x * side / 2, y * side / 2, z * side / 2});
  }
  return problem;
}

Problem random_problem(Generator& random, int most_points, double shortest, double longest, bool single_precision) {
  Problem problem{.cutoff = random.real(0.9, 1.1), .dimensions = random.chance(0.7) ? 3 : random.integer(1, 2)};
  const Cell plain = problem.cells[0] = random.cell(problem.dimensions, shortest, longest);
  if (random.chance(0.3)) random.shear(problem.cells[0], problem.dimensions);
  const int n = random.chance(0.05) ? 0 : random.integer(1, random.chance(0.2) ? 5 : most_points);
  random.add_system(problem.points, plain, problem.dimensions, n, single_precision);
  problem.half = random.chance(0.4);
  problem.self = random.chance(0.25);
  Form form{.single_precision = single_precision};
  if (random.chance(0.4)) random.add_filters(problem, form);
  problem.exclusions.clear();
  return problem;
}

Decomposition random_decomposition(Generator& random, const Exec& exec, const Problem& problem, const Points& points,
                                   double ghost_width) {
  const Cell& cell = problem.cells[0];
  DecompositionOptions options{.ghost_width = ghost_width, .dimensions = problem.dimensions};
  if (random.chance(0.3)) options.origin = {random.real(-9, 9), random.real(-9, 9), random.real(-9, 9)};
  const int kind = random.integer(0, 2);
  if (kind == 0) return regular_decomposition(exec, world(), points, cell, options);
  if (kind == 1) return balanced_decomposition(exec, world(), points, cell, options);

  std::array<int, 3> boxes = {1, 1, 1};
  for (int left = rank_count(), factor = 2; left > 1; ++factor) {
    for (; left % factor == 0; left /= factor) boxes[random.integer(0, problem.dimensions - 1)] *= factor;
  }
  CutPlanes planes;
  for (int a = 0; a < 3; ++a) {
    for (int k = 1; k < boxes[a]; ++k) planes[a].push_back(cell.periodic[a] ? random.real(0, 1) : random.real(-3, 3));
    std::ranges::sort(planes[a]);
  }
  return planar_decomposition(world(), cell, planes, options);
}

void expect_each_once(const std::vector<std::int64_t>& mine, std::size_t points) {
  std::vector<int> owners(points + 1);
  for (const std::int64_t index : mine) ++owners[std::min<std::size_t>(index, points)];
  PMPI_Allreduce(MPI_IN_PLACE, owners.data(), static_cast<int>(owners.size()), MPI_INT, MPI_SUM, world());
  EXPECT_EQ(owners.back(), 0) << "ids that were never given";
  EXPECT_EQ(std::ranges::count(owners, 1), points);
}

std::int64_t expect_rows(const Problem& problem, const std::vector<std::int64_t>& indices, std::int64_t owned,
                         const Pairs<double, Exec::memory_space>& pairs, HalfRule rule) {
  const Cloud& all = problem.points;
  std::vector<std::int64_t> order(indices.begin(), indices.begin() + owned);
  expect_each_once(order, all.positions.size());

  // The whole system, with this rank's points in front.
  std::vector<std::int64_t> place(all.positions.size(), -1);
  for (std::int64_t k = 0; k < owned; ++k) place.at(order[k]) = k;
  for (std::int64_t index = 0; index < std::ssize(place); ++index) {
    if (place[index] >= 0) continue;
    place[index] = std::ssize(order);
    order.push_back(index);
  }
  Problem mine = problem;
  mine.balanced_half = rule == HalfRule::balanced;
  mine.points = {.owned = owned};
  mine.exclusions.clear();
  for (const std::int64_t index : order) {
    mine.points.positions.push_back(all.positions[index]);
    mine.points.ids.push_back(id_of(index));
    if (!all.types.empty()) mine.points.types.push_back(all.types[index]);
    if (!all.radii.empty()) mine.points.radii.push_back(all.radii[index]);
    if (!problem.exclusions.empty()) mine.exclusions.push_back(problem.exclusions[index]);
  }
  const Answer answer = brute_force(mine);

  const auto offsets = on_host(pairs.offsets);
  const auto j = on_host(pairs.j);
  const auto shifts = on_host(pairs.shifts);
  const auto distances = on_host(pairs.distances);
  for (std::int64_t i = 0; i < owned; ++i) {
    Row row;
    for (std::int64_t k = offsets(i); k < offsets(i + 1); ++k) {
      row.push_back({.j = place.at(indices.at(j(k))), .distance = distances(k)});
      for (int a = 0; a < problem.dimensions; ++a) row.back().shift[a] = shifts(k, a);
    }
    std::sort(row.begin(), row.end());
    if (row == answer.rows[i] && std::ranges::equal(row, answer.rows[i], {}, &Neighbor::distance, &Neighbor::distance))
      continue;
    EXPECT_EQ(row, answer.rows[i]);
    ADD_FAILURE() << "the row of point " << order[i] << " differs on rank " << my_rank();
    break;
  }
  EXPECT_EQ(offsets(offsets.size() - 1), answer.size());
  return over_ranks(answer.size());
}

DeviceFilter::DeviceFilter(const Problem& problem)
    : filter{.lower_cutoff = problem.lower_cutoff, .radius_rule = static_cast<RadiusRule>(problem.radius_rule)} {
  const std::size_t types = problem.type_cutoffs.size();
  if (types == 0) return;
  table = DeviceView<double**>("table", types, types);
  edit(table, [&](const auto& to) {
    for (std::size_t row = 0; row < types; ++row) std::ranges::copy(problem.type_cutoffs[row], &to(row, 0));
  });
  filter.type_cutoffs = table;
}

}  // namespace vicinal::test
