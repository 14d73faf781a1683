// Lists as the types of Kokkos Kernels.

#include <vicinal/graph/checked.hpp>

#include "graph/support.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(Crs);

TYPED_TEST(Crs, SharesTheMemoryOfPairs) {
  const auto exec = new_instance<TypeParam>();
  const auto queries = view_of<TypeParam, double>(std::vector{0.0, 5.0});
  const auto points = view_of<TypeParam, double>(std::vector{0.25, 0.5, 5.5});
  const auto pairs = radius_neighbors(exec, queries, points, {}, {.cutoff = 1});

  const auto graph = crs_graph(exec, pairs);
  EXPECT_EQ(graph.row_map.data(), pairs.offsets.data());
  EXPECT_EQ(graph.entries.data(), pairs.j.data());

  const auto matrix = crs_matrix(exec, pairs, pairs.distances, points.extent(0));
  EXPECT_EQ(matrix.graph.row_map.data(), pairs.offsets.data());
  EXPECT_EQ(matrix.graph.entries.data(), pairs.j.data());
  EXPECT_EQ(matrix.values.data(), pairs.distances.data());
  EXPECT_EQ(matrix.numRows(), 2);
  EXPECT_EQ(matrix.numCols(), 3);
  EXPECT_EQ(crs_checked(exec, matrix).nnz(), 3);
  EXPECT_EQ(pairs.distances.use_count(), 2) << "the matrix must keep its Views alive";

  EXPECT_THAT([&] { crs_checked(exec, graph); }, faults(Fault::bad_edge, 2)) << "the graph is not square";
  EXPECT_EQ(crs_checked(exec, graph, 3).entries.extent(0), 3U);
}

TYPED_TEST(Crs, TakesConstantUnmanagedAndUnitStrideViews) {
  const TypeParam exec;
  using Memory = typename TypeParam::memory_space;
  const auto numbers = view_of<TypeParam, int>(std::vector{0, 1, 2, 1, 0});
  const auto reals = view_of<TypeParam, float>(std::vector{1.0F, 2.0F});
  const Kokkos::View<const int*, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>> offsets(numbers.data(), 3);
  const Kokkos::View<const int*, Kokkos::LayoutStride, Memory> neighbors(numbers.data() + 3,
                                                                         Kokkos::LayoutStride(2, 1));

  const auto matrix = crs_checked(exec, crs_matrix(exec, offsets, neighbors, View<TypeParam, const float*>(reals)));
  EXPECT_EQ(matrix.numCols(), 2);
  EXPECT_EQ(matrix.graph.entries.data(), neighbors.data());
  EXPECT_EQ(matrix.values.data(), reals.data());
}

TYPED_TEST(Crs, PaddingCountsAsNoEdge) {
  const auto exec = new_instance<TypeParam>();
  for (const int rows : {0, 1, 300}) {
    HostList list = random_list(rows, 40, 30, 1);
    list.pad_to(10000);
    const auto padded = matrix_of(exec, list), exact = crs_checked(exec, padded);
    EXPECT_EQ(padded.nnz(), list.offsets.back());
    EXPECT_EQ(exact.nnz(), list.offsets.back());
    EXPECT_EQ(exact.values.extent(0), exact.graph.entries.extent(0));
    EXPECT_EQ(exact.graph.entries.data(), padded.graph.entries.data());
    EXPECT_EQ(exact.values.data(), padded.values.data());
  }
  EXPECT_EQ(crs_checked(exec, decltype(matrix_of(exec, {}))()).nnz(), 0);
}

TYPED_TEST(Crs, CheckedNamesTheFirstOffender) {
  const TypeParam exec;
  const HostList good = random_list(5000, 40, 8, 2);
  for (const int index : {-1, 40, INT32_MIN}) {
    HostList list = good;
    list.neighbors[4100] = list.neighbors.back() = index;
    EXPECT_THAT([&] { crs_checked(exec, matrix_of(exec, list)); }, faults(Fault::bad_edge, 4100));
    EXPECT_THAT([&] { crs_checked(exec, matrix_of<float, std::int64_t, int>(exec, list)); },
                faults(Fault::bad_edge, 4100));
  }
  for (const auto& [place, offset] : {std::pair<int, std::int64_t>{0, -1}, {2049, 0}, {5000, INT64_MAX}, {5000, -5}}) {
    HostList list = good;
    list.offsets[place] = offset;
    EXPECT_THAT([&] { crs_checked(exec, matrix_of(exec, list)); },
                faults(Fault::bad_row_length, std::max(place - 1, 0)));
  }
}

TYPED_TEST(Crs, RefusesWhatKokkosKernelsWouldMisread) {
  const TypeParam exec;
  const View<TypeParam, int*> offsets("offsets", 3), neighbors("neighbors", 4), none;
  const View<TypeParam, double*> weights("weights", 4), too_few("weights", 3);
  const View<TypeParam, int**> edges("edges", 4, 2);
  EXPECT_THAT([&] { crs_graph(exec, offsets, Kokkos::subview(edges, Kokkos::ALL, 1)); },
              refused("neighbors has stride 2"));
  EXPECT_THAT([&] { crs_graph(exec, none, neighbors); }, refused("offsets has shape (0)"));
  EXPECT_THAT([&] { crs_matrix(exec, offsets, neighbors, too_few); }, refused("weights has shape (3)"));
  EXPECT_THAT([&] { crs_matrix(exec, offsets, neighbors, weights, -1); }, refused("-1 columns"));
  EXPECT_THAT([&] { crs_matrix(exec, offsets, neighbors, weights, 1LL << 32); }, refused("4294967296 columns"));
}

}  // namespace
}  // namespace vicinal::test
