// What a Verlet list stores: its room, its rows, and pairs that its staged coordinates cannot decide.

#include <gmock/gmock.h>

#include <cmath>

#include "follower.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {

/// Counts the stored entries of each row that lie within the cutoff, by their shifts.
template <class Exec>
struct CountThroughRows {
  VerletRows rows;
  View<Exec, double**> x;
  View<Exec, int*> counts;
  double side, cutoff;

  KOKKOS_FUNCTION void operator()(int i) const {
    counts(i) = rows.statistics().just_rebuilt ? -1000 : 0;
    for (int k = 0; k < rows.length(i); ++k) {
      const VerletRows::Entry entry = rows(i, k);
      double square = 0;
      for (int a = 0; a < 3; ++a) {
        const double part = x(entry.j, a) - x(i, a) + side * entry.shift[a];
        square += part == entry.vector[a] ? part * part : 1e9;
      }
      counts(i) += square < cutoff * cutoff ? 1 : 0;
    }
  }
};

/// Counts how often each number of an entry occurs in the rows, and takes off the pairs that a callback sees.
template <class Exec>
struct CountNumbers {
  VerletRows rows;
  View<Exec, int*> entries, pairs;

  KOKKOS_FUNCTION void operator()(int i) const {
    rows.each(i, [&](const VerletRows::Entry& entry) {
      Kokkos::atomic_add(&entries(entry.number), 1);
      if (rows.is_pair(i, entry)) Kokkos::atomic_add(&pairs(entry.number), 1 + entry.j);
    });
  }
  KOKKOS_FUNCTION void operator()(int /*i*/, int j, const Kokkos::Array<double, 3>& /*vector*/, double /*square*/,
                                  std::int64_t entry) const {
    Kokkos::atomic_sub(&pairs(entry), 1 + j);
  }
};

namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Pair;

VICINAL_ON_EACH_SPACE(VerletStorage);

/// Its rows have about 5 pairs, but for a few hundred that have 1,000 and take several tiles.
Problem gas_with_clump() {
  Problem problem = gas(3000, 12);
  const Problem clump = gas(1100, 0.9, 2);
  std::ranges::copy(clump.points.positions, problem.points.positions.begin() + 500);
  return problem;
}

TYPED_TEST(VerletStorage, TheWidthIsAMeanOverThePoints) {
  const Problem problem = gas_with_clump();
  const std::int64_t width = (brute_force(problem).size() + 2999) / 3000;
  Follower<TypeParam> narrow(problem, 0, width - 1), enough(problem, 0, width);
  narrow.update(problem);
  EXPECT_THAT(narrow.faults(), ElementsAre(Pair("row_overflow", width)));
  enough.follow(problem);
}

TYPED_TEST(VerletStorage, ALiquidTakesAtMost300BytesAPoint) {
  EXPECT_LE(VerletList<TypeParam>::bytes_needed({1 << 20, 96}), 300 << 20);
}

TYPED_TEST(VerletStorage, EntriesHaveTheSameNumbersInRowsAndCallbacks) {
  const Problem problem = gas_with_clump();
  Follower<TypeParam> follower(problem, 0.2, 480);
  follower.update(problem);
  const CountNumbers<TypeParam> count{follower.list.rows(), View<TypeParam, int*>("entries", 3000 * 480),
                                      View<TypeParam, int*>("pairs", 3000 * 480)};
  Kokkos::parallel_for(Kokkos::RangePolicy<TypeParam>(follower.exec, 0, 3000), count);
  for_each_neighbor(follower.exec, follower.list, count);

  Problem with_skin = problem;
  with_skin.cutoff = 1.2;
  EXPECT_EQ(std::ranges::count(values_of(count.entries), 1), brute_force(with_skin).size());
  EXPECT_EQ(std::ranges::count(values_of(count.pairs), 0), 3000 * 480);
}

TYPED_TEST(VerletStorage, CopiedRowsLastUntilTheRevisionChanges) {
  Problem problem = gas(200, 4), with_skin = problem;
  with_skin.cutoff = 1.3;
  Follower<TypeParam> follower(problem, 0.3, 40);
  const auto revision_after_update = [&] {
    follower.update(problem);
    return follower.list.statistics(follower.exec).revision;
  };
  EXPECT_EQ(revision_after_update(), 1);
  problem.points.positions[7][1] += 0.1;
  EXPECT_EQ(revision_after_update(), 1);
  problem.points.positions[7][1] += 4;
  EXPECT_EQ(revision_after_update(), 2);
  EXPECT_EQ(revision_after_update(), 2);

  const View<TypeParam, std::int64_t*> counts("counts", 200);
  follower.list.copy_rows(follower.exec, NeighborCounts{counts});
  EXPECT_THAT(values_of(counts), ::testing::ElementsAreArray(brute_force(with_skin).counts));
}

TYPED_TEST(VerletStorage, PairsOnTheCutoffAreThoseOfASearch) {
  // Whole shells of a lattice lie within rounding of the cutoff, wherever it stands and however it is wrapped.
  for (const double unit : {0.1, 3e-20, 7e30}) {
    for (const int wraps : {0, 3, 2000}) {
      Problem problem{.cells = {Cell::cubic(6 * unit)}, .cutoff = 2 * unit};
      for (int k = 0; k < 216; ++k) {
        const int x = k % 6 + 6 * wraps * (k % 5 - 2), y = k / 6 % 6 + 600000, z = k / 36;
        problem.points.positions.push_back({x * unit, y * unit, z * unit});
      }
      Follower<TypeParam> follower(problem, 0.3 * unit, 60);
      follower.follow(problem);

      const View<TypeParam, int*> entries("entries", 216 * 60), pairs("pairs", 216 * 60);
      const CountNumbers<TypeParam> count{follower.list.rows(), entries, pairs};
      Kokkos::parallel_for(Kokkos::RangePolicy<TypeParam>(follower.exec, 0, 216), count);
      for_each_neighbor(follower.exec, follower.list, count);
      EXPECT_THAT(values_of(pairs), Each(0)) << unit << ' ' << wraps;
    }
  }
}

TYPED_TEST(VerletStorage, AnOverflowStaysReportedUntilTheRowsFit) {
  Problem problem{on_a_line({0, 2, 4, 6}), {Cell{}}, 1};
  Follower<TypeParam> follower(problem, 0.2, 2);
  follower.follow(problem);
  problem.points = on_a_line({0, 0.1, 0.2, 0.3});
  for (int k = 0; k < 2; ++k) {
    follower.update(problem, k == 0 ? Rebuild::when_needed : Rebuild::skip);
    EXPECT_THAT(follower.faults(), ElementsAre(Pair("row_overflow", 3)));
    follower.list.status().clear(follower.exec);
  }
  problem.points.positions[3][0] = 9;
  EXPECT_TRUE(follower.follow(problem));
  EXPECT_EQ(follower.list.statistics(follower.exec).failed_rebuilds, 2);
}

TYPED_TEST(VerletStorage, ASystemWhoseTagsDoNotFitIsReported) {
  // 2^17 points, and 16 bits of wraps along two thin axes.
  Problem problem{on_a_line(std::vector<double>(1 << 17)), {Cell::orthogonal(1e6, 0.015, 0.015)}, 1};
  for (int k = 0; k < 1 << 17; ++k) problem.points.positions[k][0] = 3 * k;
  Follower<TypeParam> follower(problem, 0, 0);
  follower.update(problem);
  EXPECT_THAT(follower.faults(), ElementsAre(Pair("system_too_large", 0)));
}

TYPED_TEST(VerletStorage, AUsersKernelReadsTheRows) {
  const TypeParam exec;
  Problem problem = gas(200, 4);
  const View<TypeParam, double**> x("x", 200, 3);
  const auto upload = [&] { assign(x, {&problem.points.positions[0][0], &problem.points.positions[0][0] + 600}); };
  upload();
  const VerletOptions options{.cutoff = 1, .skin = 0.3};
  auto list = make_verlet_list(exec, x, problem.cells[0], options);
  for (std::size_t k = 0; k < 200; ++k) problem.points.positions[k][k % 3] += k % 2 == 0 ? 4.1 : -8.05;
  upload();
  list.update(exec, x, problem.cells[0], options);

  const View<TypeParam, int*> counts("counts", 200);
  Kokkos::parallel_for(Kokkos::RangePolicy<TypeParam>(exec, 0, 200),
                       CountThroughRows<TypeParam>{list.rows(), x, counts, 4, 1});
  EXPECT_THAT(values_of(counts), ::testing::ElementsAreArray(brute_force(problem).counts));
}

}  // namespace
}  // namespace vicinal::test
