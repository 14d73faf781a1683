// Outputs that share memory with an input or with each other. The scatters, the harmonics and the aggregation have such
// tests among their own.

#include <gmock/gmock.h>

#include <vicinal/vicinal.hpp>

#include "support/device_values.hpp"

namespace vicinal::test {

struct SquaredDistance {
  KOKKOS_FUNCTION double operator()(int /*i*/, int /*j*/, const Kokkos::Array<double, 3>& /*r*/, double square) const {
    return square;
  }
};

namespace {

/// Four points on a line, and the edges of the outer two pairs.
template <class Exec>
struct Overlaps : ::testing::Test {
  static void expect_refused(const std::string& words, const std::function<void()>& call) {
    EXPECT_THAT(call, ::testing::ThrowsMessage<InvalidArgument>(::testing::HasSubstr(words)));
  }

  Exec exec;
  View<Exec, double*> x = device_values<Exec, double>({0, 1, 5, 6});
  View<Exec, int*> batch{"batch", 4}, spare{"spare", 4};
  View<Exec, int*> i = device_values<Exec>({0, 1, 2, 3}), j = device_values<Exec>({1, 0, 3, 2});
  Points points{.positions = x, .batch = batch};
};
TYPED_TEST_SUITE(Overlaps, Spaces, );

TYPED_TEST(Overlaps, AreRefusedByTheSearches) {
  auto& t = *this;
  const RadiusSearch radius(t.exec, {4, 4});
  const auto search = [&](const auto& list) { radius(t.exec, t.points, {}, {.cutoff = 2}, list); };
  t.expect_refused("list.distances overlaps points.positions",
                   [&] { search(EdgeList{.i = t.i, .j = t.j, .distances = t.x}); });
  t.expect_refused("list.i overlaps list.j", [&] { search(EdgeList{.i = t.i, .j = t.i}); });
  t.expect_refused("list.counts overlaps points.batch", [&] { search(NeighborCounts{t.batch}); });
  t.expect_refused("list.total overlaps list.counts",
                   [&] { search(NeighborCounts{t.spare, Kokkos::subview(t.spare, 3)}); });
  t.expect_refused("overlaps filter.exclusions.neighbors", [&] {
    const PairFilter filter = {.exclusions = {View<TypeParam, int**>(t.j.data(), 4, 1)}};
    radius(t.exec, t.x, {}, {.cutoff = 2, .filter = filter}, NeighborCounts{t.j});
  });
  t.expect_refused("result overlaps points.positions",
                   [&] { reduce_neighbors(t.exec, t.x, {}, {2}, SquaredDistance{}, t.x); });
  t.expect_refused("list.neighbors overlaps points.batch", [&] {
    KnnSearch(t.exec, {4})(t.exec, t.points, {}, KnnOptions{1},
                           PaddedList{View<TypeParam, int**>(t.batch.data(), 4, 1)});
  });

  const auto list = make_verlet_list(t.exec, t.x, {}, {.cutoff = 2});
  t.expect_refused("list.i overlaps list.j", [&] { list.trim(t.exec, EdgeList{.i = t.i, .j = t.i}); });
}

TYPED_TEST(Overlaps, AreNotSeenInTheColumnsOfOneArray) {
  auto& t = *this;
  const View<TypeParam, int**> edges("edges", 4, 2);
  const EdgeList list{.i = Kokkos::subview(edges, Kokkos::ALL, 0), .j = Kokkos::subview(edges, Kokkos::ALL, 1)};
  RadiusSearch(t.exec, {4})(t.exec, t.x, {}, {.cutoff = 2}, list);
  EXPECT_THAT(values_of(edges), ::testing::ElementsAre(0, 1, 1, 0, 2, 3, 3, 2));
}

TYPED_TEST(Overlaps, AreRefusedBySortingAndSampling) {
  auto& t = *this;
  const SpatialSort sort(t.exec, {4});
  t.expect_refused("order.permutation overlaps order.inverse", [&] { sort(t.exec, t.x, {}, {1}, {t.i, t.i}); });
  t.expect_refused("order.permutation overlaps points.batch", [&] { sort(t.exec, t.points, {}, {1}, {t.batch}); });
  t.expect_refused("overlaps points.batch",
                   [&] { FarthestPointSampling(t.exec, {4})(t.exec, t.points, {}, {.count = 4}, {t.batch}); });
  t.expect_refused("overlaps points.batch",
                   [&] { GridClustering(t.exec, {4})(t.exec, t.points, {.size = 1.0}, {t.batch}); });
}

TYPED_TEST(Overlaps, AreRefusedByTheOperationsOnEdges) {
  auto& t = *this;
  const PackedEdges edges{.i = t.i, .j = t.j};
  const View<TypeParam, double**> gradients("gradients", 4, 1);
  const View<TypeParam, int**> walks(t.spare.data(), 4, 1);
  t.expect_refused("reverse overlaps list.j", [&] { ReverseEdges(t.exec, {4, 4})(t.exec, edges, t.j); });
  t.expect_refused("output.forces overlaps gradients",
                   [&] { EdgeForces(t.exec, {4, 4})(t.exec, edges, gradients, {gradients}); });
  t.expect_refused("overlaps list.i", [&] { GreedyMatching(t.exec, {4, 4})(t.exec, edges, t.i); });
  t.expect_refused("overlaps starts",
                   [&] { RandomWalks(t.exec, {4})(t.exec, edges, t.spare, {walks}, {.points = 4}); });
}

}  // namespace
}  // namespace vicinal::test
