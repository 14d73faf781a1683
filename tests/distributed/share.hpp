#pragma once

#include <vector>

#include "support/generator.hpp"
#include "support/spaces.hpp"
#include "world.hpp"

namespace vicinal::test {

/// Ids lie past 2^32, and do not rise with the index.
inline std::int64_t id_of(std::int64_t index) { return (std::int64_t{1} << 40) + (index ^ 0x155); }
inline std::int64_t index_of(std::int64_t id) { return (id - (std::int64_t{1} << 40)) ^ 0x155; }

enum class Spread { dealt, all_on_last };

/// A rank's points out of a Problem, which all ranks know whole.
template <class Scalar = double>
struct Share {
  DeviceView<Scalar**> x;
  DeviceView<std::int64_t*> ids;
  DeviceView<int*> types;
  DeviceView<Scalar*> radii;
  std::int64_t owned = 0;
  bool has_types, has_radii;

  explicit Share(const Problem& problem, std::int64_t spare_rows = 0, Spread spread = Spread::dealt)
      : has_types(!problem.type_cutoffs.empty()), has_radii(!problem.points.radii.empty()) {
    const Cloud& cloud = problem.points;
    std::vector<std::int64_t> mine;
    for (std::int64_t k = 0; k < std::ssize(cloud.positions); ++k) {
      if (spread == Spread::dealt ? k % rank_count() == my_rank() : is_last_rank()) mine.push_back(k);
    }
    owned = std::ssize(mine);
    x = decltype(x)("x", owned + spare_rows, problem.dimensions);
    ids = decltype(ids)("ids", x.extent(0));
    types = decltype(types)("types", x.extent(0));
    radii = decltype(radii)("radii", x.extent(0));
    edit(ids, [&](const auto& to) { std::ranges::transform(mine, to.data(), id_of); });
    load(problem);
  }

  /// Gives the owned points the problem's positions, types and radii.
  void load(const Problem& problem) {
    const Cloud& cloud = problem.points;
    const std::vector<std::int64_t> mine = indices(owned);
    const auto fill = [&](const auto& view, const auto& set) {
      edit(view, [&](const auto& to) {
        for (std::size_t k = 0; k < mine.size(); ++k) set(to, k, mine[k]);
      });
    };
    fill(x, [&](const auto& to, std::size_t k, std::int64_t index) {
      for (int a = 0; a < problem.dimensions; ++a) to(k, a) = static_cast<Scalar>(cloud.positions[index][a]);
    });
    if (has_types) fill(types, [&](const auto& to, auto k, auto index) { to(k) = int(cloud.types[index]); });
    if (has_radii) fill(radii, [&](const auto& to, auto k, auto index) { to(k) = Scalar(cloud.radii[index]); });
  }

  /// The problem's indices of the first rows.
  std::vector<std::int64_t> indices(std::int64_t rows) const {
    const auto all = on_host(ids);
    std::vector<std::int64_t> result(rows);
    std::transform(all.data(), all.data() + rows, result.begin(), index_of);
    return result;
  }

  RankPoints points() const { return {x, ids, has_types ? types : IntegersOut{}, has_radii ? radii : RealsOut{}}; }
  auto views() { return std::tie(x, ids, types, radii); }

  void migrate_to(const Exec& exec, const Decomposition& decomposition) {
    Migration migration(exec, world(), {});
    make_room(exec, migration, views(), [&] { migration(exec, decomposition, points(), owned); });
  }
};

/// An fcc crystal of 4 n^3 atoms in a periodic cube, with a lattice constant of `side`.
Problem crystal(int n, double side, double cutoff);

/// A random system in a random cell, with all its points for the oracle.
Problem random_problem(Generator& random, int most_points, double shortest, double longest, bool single_precision);

/// Regular, planar or balanced, at random.
Decomposition random_decomposition(Generator& random, const Exec& exec, const Problem& problem, const Points& points,
                                   double ghost_width = 0);

/// Expects each of `points` indices to be on exactly one rank.
void expect_each_once(const std::vector<std::int64_t>& mine, std::size_t points);

/// Expects the rows of the first `owned` of `indices` to be the oracle's, bit for bit. Returns the pairs of all ranks.
std::int64_t expect_rows(const Problem& problem, const std::vector<std::int64_t>& indices, std::int64_t owned,
                         const Pairs<double, Exec::memory_space>& pairs, HalfRule rule = HalfRule::balanced);

/// A problem's filter, without exclusions.
struct DeviceFilter {
  DeviceView<double**> table;
  PairFilter filter;

  explicit DeviceFilter(const Problem& problem);
};

}  // namespace vicinal::test
