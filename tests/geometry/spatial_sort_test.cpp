// The spatial sort, and permute.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <tuple>

#include <vicinal/vicinal.hpp>

#include "support/contract.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {

struct Atom {
  double charge;
  int id, type;
};

struct Color {
  unsigned char part[3];
};

namespace {

VICINAL_ON_EACH_SPACE(Sort);
VICINAL_ON_EACH_SPACE(Permuting);

std::vector<double> uniform(std::size_t size, double low, double high, int seed = 1) {
  std::mt19937_64 random(seed);
  std::vector<double> values(size);
  for (double& value : values) value = std::uniform_real_distribution(low, high)(random);
  return values;
}

std::vector<int> identity(int n) {
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// Sorts each range between two `bounds` along the curve, for a cutoff of 2 and a periodic cube or, with side 0, no
/// cell.
std::vector<int> morton_order(const std::vector<double>& x, int d, double side, const std::vector<int>& bounds) {
  std::vector<std::uint64_t> codes(x.size() / d);
  for (std::size_t k = 0; k < x.size(); ++k) {
    const double wrapped = side > 0 ? x[k] - side * std::floor(x[k] / side) : x[k];
    const auto bin = static_cast<std::uint64_t>(static_cast<std::int64_t>(std::floor(wrapped)) + (1 << 20) + 512);
    for (std::size_t bit = 0; bit < 21; ++bit) codes[k / d] |= (bin >> bit & 1) << (3 * bit + k % d);
  }
  std::vector<int> order = identity(static_cast<int>(codes.size()));
  for (std::size_t s = 1; s < bounds.size(); ++s) {
    std::stable_sort(order.begin() + bounds[s - 1], order.begin() + bounds[s],
                     [&](int a, int b) { return codes[a] < codes[b]; });
  }
  return order;
}

template <class Exec, class T>
View<Exec, T*> upload(const std::vector<T>& values) {
  View<Exec, T*> view("values", values.size());
  assign(view, values);
  return view;
}

template <class Exec>
View<Exec, double**> upload(const std::vector<double>& values, int d) {
  View<Exec, double**> view("x", values.size() / d, d);
  assign(view, values);
  return view;
}

TYPED_TEST(Sort, FollowsTheMortonCurve) {
  const TypeParam exec;
  for (const auto& [n, d, reach, side] : {std::tuple{0, 3, 1.0, 0.0},
                                          {1, 3, 1.0, 0.0},
                                          {20011, 3, 15.0, 0.0},
                                          {5000, 3, 60.0, 16.0},
                                          {5000, 3, 8.0, 0x1p24},  // A droplet on the corner of a huge box.
                                          {5000, 3, 1e12, 0.0},
                                          {3000, 2, 900.0, 0.0},
                                          {3000, 1, 3000.0, 1024.0},
                                          {100000, 3, 1e-3, 0.0}}) {
    const auto x = uniform(std::size_t(n) * d, -reach, reach);
    const auto order = spatial_order(exec, upload<TypeParam>(x, d), side > 0 ? Cell::cubic(side) : Cell{}, {2});
    EXPECT_TRUE(values_of(order) == morton_order(x, d, side, {0, n})) << n << " points within " << reach;
  }
}

TYPED_TEST(Sort, KeepsSystemsGhostsAndDeadPointsApart) {
  const TypeParam exec;
  auto values = uniform(9000, -20, 20);
  std::vector<int> offsets = {0}, batch;
  for (int s = 0; s < 400; ++s) {
    batch.resize(batch.size() + (s == 7 ? 500 : s % 13), s);
    offsets.push_back(static_cast<int>(batch.size()));
  }
  batch.resize(3000, -5);
  std::vector<int> bounds = {1234, 2800};
  std::copy_if(offsets.begin(), offsets.end(), std::back_inserter(bounds), [](int first) { return first < 2800; });
  std::sort(bounds.begin(), bounds.end());
  const auto expected = morton_order(values, 3, 8, bounds);
  const auto unbatched = morton_order(values, 3, 8, {0, 1234, 2800});

  values.back() = NAN;
  const auto x = upload<TypeParam>(values, 3);
  const auto order = [&](const Points& points) { return values_of(spatial_order(exec, points, Cell::cubic(8), {2})); };
  EXPECT_EQ(order({x, 2800, 1234, upload<TypeParam>(offsets)}), expected);
  EXPECT_EQ(order({x, upload<TypeParam, int>({2800}), upload<TypeParam, int>({1234}), {}, upload<TypeParam>(batch)}),
            expected);
  EXPECT_EQ(order({x, 2800, 1234}), unbatched);
}

TYPED_TEST(Sort, BringsNeighborsTogetherInAnyCell) {
  const TypeParam exec;
  const int n = 8000;
  auto values = uniform(std::size_t{3} * n, 0, 20);
  const Cell skewed = {{{20, 0, 0}, {207, 20, 0}, {-95, 63, 20}}, {true, true, true}};
  const Cell slab = {{{16, 12, 0}, {-12, 16, 0}, {}}, {true, true, false}};
  for (const Cell& cell : {skewed, slab, Cell{}}) {
    if (!cell.periodic[0]) values[2] = 1e300;
    const auto x = upload<TypeParam>(values, 3);
    const auto order = spatial_order(exec, x, cell, {1.5});
    EXPECT_EQ(values_of(order), values_of(spatial_order(exec, x, upload<TypeParam, Cell>({cell}), {1.5})));

    const auto pairs = radius_neighbors(exec, permute(exec, order, x), cell, {.cutoff = 1.5}, {});
    const auto i = values_of(pairs.i), j = values_of(pairs.j);
    std::size_t near = 0;
    for (std::size_t e = 0; e < i.size(); ++e) near += std::abs(i[e] - j[e]) < 64 ? 1 : 0;
    EXPECT_GT(near, i.size() / 2);
  }
}

TYPED_TEST(Sort, PlacesListedImagesWhereTheyStand) {
  const TypeParam exec;
  const View<TypeParam, int**> images("images", 3, 1);
  assign(images, {1, 0, -1});
  const auto x = upload<TypeParam>({1, 2, 3}, 1);
  EXPECT_EQ(values_of(spatial_order(exec, Points{.positions = x, .images = images}, Cell::cubic(9), {1})),
            (std::vector{2, 1, 0}));
}

TYPED_TEST(Sort, ReportsBadInputAndGivesTheIdentity) {
  const TypeParam exec;
  const auto x = upload<TypeParam>({4, 3, 2, 1}, 1);
  const auto ints = [](const std::vector<int>& values) { return upload<TypeParam>(values); };
  const auto order = ints({9, 9, 9, 9});
  const SpatialSort sort(exec, {4, 2});
  const auto offender = [&](Fault fault, const Points& points, const Cells& cells = {}) {
    sort.status().clear(exec);
    sort(exec, points, cells, {1}, {order});
    const StatusReport report = sort.status().read(exec);
    EXPECT_EQ(values_of(order) == identity(4), !report.ok());
    return report.offender(fault);
  };
  const auto cells = upload<TypeParam, Cell>({Cell::cubic(9), Cell::cubic(0)});
  EXPECT_EQ(offender(Fault::non_finite_coordinate, {upload<TypeParam>({4, 3, NAN, 1}, 1)}), 2);
  EXPECT_EQ(offender(Fault::bad_count, {x, ints({5})}), 0);
  EXPECT_EQ(offender(Fault::bad_offsets, {.positions = x, .offsets = ints({0, 3, 2})}), 1);
  EXPECT_EQ(offender(Fault::unsorted_batch, {.positions = x, .batch = ints({0, 1, 0, 1})}), 2);
  EXPECT_EQ(offender(Fault::batch_out_of_range, {.positions = x, .batch = ints({0, 0, 1, 2})}), 3);
  EXPECT_EQ(offender(Fault::singular_cell, {.positions = x, .offsets = ints({0, 2, 4})}, cells), 1);
  EXPECT_EQ(offender(Fault::singular_cell, {.positions = x, .offsets = ints({0, 4, 4})}, cells), -1);

  EXPECT_THROW(sort(exec, x, {}, {}, {order}), InvalidArgument);
  EXPECT_THROW(sort(exec, x, {}, {1}, {ints({0, 0})}), InvalidArgument);
  EXPECT_THROW(SpatialSort(exec, {3})(exec, x, {}, {1}, {order}), InvalidArgument);
}

TYPED_TEST(Sort, KeepsTheContract) {
  const auto exec = new_instance<TypeParam>();
  const int n = 3000;
  const View<TypeParam, double**> x("x", n, 3), moved("moved", n, 3);
  const View<TypeParam, int*> order("order", n), offsets("offsets", 3);
  const View<TypeParam, std::int64_t*> inverse("inverse", n);
  const View<TypeParam, Cell*> cells("cells", 2);
  const auto fill = [&](int variant) {
    assign(x, uniform(x.size(), -9, variant == 0 ? 9 : 900, variant));
    assign(offsets, {0, 1000 + variant, n - 50 * variant});
    assign(cells, {Cell::cubic(7 + variant), Cell{}});
  };
  const auto run = [&](const SpatialSort<TypeParam>& sort) {
    sort(exec, Points{.positions = x, .offsets = offsets}, cells, {1}, {order, inverse});
    permute(exec, order, x, moved, sort.status());
  };
  fill(0);
  const SpatialSort sort(exec, {n, 2});
  expect_contract(exec, {[&] { run(sort); }, [&] { fill(1); }, [&] { run(SpatialSort(exec, {100000, 9})); }},
                  Outputs(order, inverse, moved));
  sort.status().check(exec);
  EXPECT_EQ(values_of(permute(exec, inverse, order)), identity(n));
}

TYPED_TEST(Permuting, TakesAnyValuesRankAndLayout) {
  using Space = typename TypeParam::memory_space;
  const TypeParam exec;
  const int n = 301;
  std::vector<int> order = identity(n);
  std::shuffle(order.begin(), order.end(), std::mt19937_64(n));
  const auto permutation = upload<TypeParam>(order);

  std::vector<Atom> atoms(n);
  std::vector<Color> colors(n);
  for (int k = 0; k < n; ++k) {
    atoms[k] = {0.5 * k, k, -k};
    colors[k] = {{1, 2, static_cast<unsigned char>(k)}};
  }
  const auto new_atoms = values_of(permute(exec, permutation, upload<TypeParam>(atoms)));
  const auto new_colors = values_of(permute(exec, permutation, upload<TypeParam>(colors)));
  for (int k = 0; k < n; ++k) {
    ASSERT_TRUE(new_atoms[k].charge == 0.5 * order[k] && new_atoms[k].id == order[k] && new_atoms[k].type == -order[k]);
    ASSERT_TRUE(new_colors[k].part[0] == 1 && new_colors[k].part[2] == order[k] % 256);
  }

  // Each element of the block holds its own offset.
  const View<TypeParam, int** [3][4]> block("block", n, 5);
  assign(block, identity(60 * n));
  const Kokkos::View<int****, Kokkos::LayoutLeft, Space> turned("turned", n, 5, 3, 4);
  const Permute plan(exec);
  plan(exec, permutation, block, turned);
  plan.status().check(exec);
  const auto left = values_of(turned), right = values_of(permute(exec, permutation, block));
  const auto slice =
      values_of(permute(exec, permutation, Kokkos::subview(block, Kokkos::ALL, Kokkos::ALL, 1, Kokkos::ALL)));
  for (int k = 0; k < n; ++k) {
    for (int at = 0; at < 60; ++at) {
      const int a = at / 12, b = at / 4 % 3, c = at % 4, expected = 60 * order[k] + at;
      ASSERT_EQ(right[60 * k + at], expected);
      ASSERT_EQ(left[k + n * (a + 5 * (b + 3 * c))], expected);
      ASSERT_TRUE(b != 1 || slice[20 * k + 4 * a + c] == expected);
    }
  }
}

TYPED_TEST(Permuting, RefusesOverlapAndReportsEntriesOutOfRange) {
  const TypeParam exec;
  const Permute plan(exec);
  const auto permutation = upload<TypeParam, std::int64_t>({2, -1, 0, (std::int64_t{1} << 32) + 1});
  const auto all = upload<TypeParam, std::int64_t>({5, 6, 7, 8, 9, 9, 9, 9});
  const auto part = [&](int first, int end) { return Kokkos::subview(all, std::pair{first, end}); };
  EXPECT_THROW(plan(exec, permutation, part(0, 4), part(3, 7)), InvalidArgument);
  EXPECT_THROW(plan(exec, permutation, part(0, 4), permutation), InvalidArgument);
  EXPECT_THROW(plan(exec, permutation, part(0, 4), part(4, 7)), InvalidArgument);
  EXPECT_THROW(plan(exec, permutation, part(0, 3), part(4, 7)), InvalidArgument);
  EXPECT_THROW(permute(exec, permutation, part(0, 4)), DeviceFault);

  plan(exec, permutation, part(0, 4), part(4, 8));
  EXPECT_EQ(plan.status().read(exec).offender(Fault::bad_permutation), 1);
  EXPECT_EQ(values_of(all), (std::vector<std::int64_t>{5, 6, 7, 8, 7, 0, 5, 0}));
}

}  // namespace
}  // namespace vicinal::test
