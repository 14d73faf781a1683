#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <tuple>

#include <vicinal/clustering/grid_clustering.hpp>
#include <vicinal/scatter/allocating.hpp>

#include "support/contract.hpp"
#include "support/device_array.hpp"
#include "support/device_values.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(VoxelGrid);

using Ids = std::vector<std::int64_t>;

std::vector<double> coordinates_within(double reach, std::size_t size, int seed) {
  std::mt19937_64 random(seed);
  std::vector<double> values(size);
  for (double& value : values) value = static_cast<float>(std::uniform_real_distribution(-reach, reach)(random));
  return values;
}

/// The ids and the offsets, for a grid around the points that `bounds` cover.
std::pair<Ids, Ids> expected_voxels(const std::vector<double>& x, const std::vector<double>& size,
                                    const std::vector<int>& bounds, VoxelIds kind) {
  const std::size_t d = size.size(), live = bounds.back();
  Ids ids(live), offsets;
  std::int64_t stride = live > 0 ? 1 : 0;
  for (std::size_t a = 0; a < d && live > 0; ++a) {
    std::vector<double> along(live);
    for (std::size_t k = 0; k < live; ++k) along[k] = x[k * d + a];
    const auto [low, high] = std::ranges::minmax(along);
    for (std::size_t k = 0; k < live; ++k) ids[k] += stride * std::llround(std::floor((along[k] - low) / size[a]));
    stride *= std::llround(std::floor((high - low) / size[a])) + 1;
  }
  for (std::int64_t s = 0; s < std::ssize(bounds); ++s) {
    offsets.push_back(s * stride);
    for (int k = s > 0 ? bounds[s - 1] : 0; k < bounds[s]; ++k) ids[k] += offsets[s - 1];
  }
  if (kind == VoxelIds::compact) {
    Ids used = ids;
    std::ranges::sort(used);
    used.erase(std::unique(used.begin(), used.end()), used.end());
    for (Ids* raw : {&ids, &offsets}) {
      for (std::int64_t& id : *raw) id = std::ranges::lower_bound(used, id) - used.begin();
    }
  }
  ids.resize(x.size() / d, -1);
  return {ids, offsets};
}

TYPED_TEST(VoxelGrid, DividesInTheTypeOfThePointsOnRequest) {
  const TypeParam exec;
  const auto floats = device_rows<TypeParam, float>({0, 0.5F, 1}, 1);
  GridOptions options{double{0.1F}};
  EXPECT_EQ(values_of(grid_cluster(exec, floats, options).ids), (Ids{0, 4, 9}));
  options.arithmetic = VoxelArithmetic::in_points_type;
  EXPECT_EQ(values_of(grid_cluster(exec, floats, options).ids), (Ids{0, 5, 10}));
  EXPECT_EQ(values_of(grid_cluster(exec, device_rows<TypeParam>({0, 0.5, 1}, 1), options).ids), (Ids{0, 4, 9}));
  options.end = 0.1;  // Which 0.1F lies past, unless it is rounded too.
  EXPECT_EQ(values_of(grid_cluster(exec, device_rows<TypeParam, float>({0, 0.1F}, 1), options).ids), (Ids{0, 1}));
  options.size = 1e-60;
  EXPECT_THROW(grid_cluster(exec, floats, options), DeviceFault);
}

TYPED_TEST(VoxelGrid, FollowsEachConvention) {
  const TypeParam exec;
  const auto x = device_rows<TypeParam>({0.5, 1.5, 3.5, 3.5}, 2);
  const auto expect = [&](const GridOptions& options, const Ids& ids, int groups) {
    const auto voxels = grid_cluster(exec, x, options);
    EXPECT_EQ(values_of(voxels.ids), ids);
    EXPECT_EQ(voxels.groups, groups);
  };
  expect({1, 0, 4}, {5, 18}, 25);
  expect({1, 0, 4, GridEnd::half_open}, {4, 15}, 16);
  expect({1, 0, 4, GridEnd::closed, VoxelIds::compact}, {0, 1}, 2);
  expect({1, 0, 3.75, GridEnd::half_open}, {4, 15}, 16);
  expect({1, 0, {}, GridEnd::half_open}, {4, 15}, 16);
  expect({1, {}, 3.5}, {0, 11}, 12);
  expect({{1, 2}, std::array<float, 2>{-1, 0}, std::vector{4, 5}}, {1, 10}, 18);
  const auto size = device_values<TypeParam, float>({1, 2});
  const auto start = device_values<TypeParam, double>({-1, 0}), end = device_values<TypeParam, double>({9, 4});
  expect({size, start, Kokkos::subview(end, 1)}, {1, 10}, 18);

  // This point is below the end, but its distance from the start rounds up to the whole length.
  const auto last = device_values<TypeParam, double>({std::nextafter(1.0, 0.0)});
  EXPECT_EQ(values_of(grid_cluster(exec, last, {1, -3, 1, GridEnd::half_open}).ids), Ids{3});
}

TYPED_TEST(VoxelGrid, MatchesAPlainLoop) {
  const TypeParam exec;
  const GridClustering plan(exec, {30000, 5});
  int variant = 0;
  // Compact ids come from a bitmap, a sort of one word, or of two, as the grid grows.
  for (const auto& [n, d, size] : {std::tuple{0, 3, 1.0},
                                   {1, 3, 1.0},
                                   {2, 1, 0.01},
                                   {30000, 3, 0.1},
                                   {30000, 3, 0.03},
                                   {9001, 3, 0.01},
                                   {9001, 2, 1e-7},
                                   {5000, 1, 1e-17},
                                   {3000, 16, 1.5},
                                   {3000, 16, 0.3},
                                   {4000, 5, 9.0}}) {
    auto x = coordinates_within(1, std::size_t(n) * d, n);
    const std::int64_t repeated = std::int64_t{n} / 3 * d;
    std::copy_n(x.begin(), repeated, x.begin() + repeated);
    std::vector<double> sizes(d, size);
    sizes[0] *= 1.25;
    const int live = n - n / 10;
    std::fill(x.begin() + std::int64_t{live} * d, x.end(), NAN);
    for (const VoxelIds kind : {VoxelIds::raw, VoxelIds::compact}) {
      for (int batching = 0; batching < 3; ++batching, ++variant) {
        SCOPED_TRACE(::testing::Message() << n << " points in " << d << " dimensions, variant " << variant);
        const auto bounds = batching == 0 ? std::vector{0, live} : std::vector{0, 0, live / 2, live / 2, live, live};
        std::vector<int> systems(n, -7);
        for (int k = 0; k < live; ++k) systems[k] = k < live / 2 ? 1 : 3;
        const auto batch = device_values<TypeParam>(systems), firsts = device_values<TypeParam>(bounds);
        const auto count = device_values<TypeParam>({live});

        RealBuffer<TypeParam> positions(variant % 2 == 0, variant % 4 < 2, {n, d});
        positions.values = x;
        const auto in = positions.template upload<RealsIn>();
        const Points sets[] = {{in, live}, {in, {}, {}, firsts}, {in, count, {}, {}, batch}};
        if (batching == 2 && n == 0) continue;  // An empty batch vector is as good as none.

        const bool wide = kind == VoxelIds::raw || variant % 5 == 0;
        IntegerBuffer<TypeParam> ids(wide, false, {n}), groups(wide, false, {}),
            offsets(wide, false, {std::ssize(bounds)});
        plan(exec, sets[batching], {sizes, {}, {}, GridEnd::closed, kind},
             {ids.template upload<IntegersOut>(), groups.template upload<IntegersOut>(),
              offsets.template upload<IntegersOut>()});
        plan.status().check(exec);
        for (auto* buffer : {&ids, &groups, &offsets}) buffer->download();
        const auto [expected_ids, expected_offsets] = expected_voxels(x, sizes, bounds, kind);
        EXPECT_TRUE(ids.values == expected_ids);
        EXPECT_EQ(offsets.values, expected_offsets);
        EXPECT_EQ(groups(), expected_offsets.back());
      }
    }
  }
}

TYPED_TEST(VoxelGrid, FeedsAScatterMean) {
  const TypeParam exec;
  const auto x = device_rows<TypeParam>({0, 0, 5, 5, 0.5, 0.25, 0, 0.5, 0.5, 0.5, 99, 99}, 2);
  const auto batch = device_values<TypeParam>({0, 0, 0, 1, 1, 1});
  const auto voxels = grid_cluster(exec, Points{x, 5, {}, {}, batch}, {1, {}, {}, GridEnd::closed, VoxelIds::compact});
  EXPECT_EQ(values_of(voxels.offsets), (Ids{0, 2, 3}));
  EXPECT_EQ(values_of(scatter_mean(exec, x, ByIndex{voxels.ids, voxels.groups})),
            (std::vector{0.25, 0.125, 5.0, 5.0, 0.25, 0.5}));
}

TYPED_TEST(VoxelGrid, ReportsFaultsAndGivesNoIds) {
  const TypeParam exec;
  const GridClustering plan(exec, {3, 2});
  const auto ints = [](const std::vector<int>& values) { return device_values<TypeParam>(values); };
  const auto reals = [](const std::vector<double>& values) { return device_values<TypeParam>(values); };
  const auto x = device_rows<TypeParam>({0, 0, 1, 2, 3, 4}, 2);
  const auto ids = ints({9, 9, 9}), groups = ints({9});
  const auto run = [&](const Points& points, const GridOptions& options, bool with_groups = true) {
    plan.status().clear(exec);
    plan(exec, points, options, {ids, with_groups ? IntegersOut(groups) : IntegersOut()});
    const StatusReport report = plan.status().read(exec);
    EXPECT_EQ(values_of(ids) == std::vector(3, -1), !report.ok());
    EXPECT_TRUE(!with_groups || (values_of(groups)[0] == 0) == !report.ok());
    EXPECT_EQ(report.message().find('\n'), std::string::npos) << report.message();
    return report;
  };
  for (const VoxelIds kind : {VoxelIds::raw, VoxelIds::compact}) {
    const auto offender = [&](Fault fault, const Points& points, GridOptions options = {1}) {
      options.ids = kind;
      return run(points, options).offender(fault);
    };
    EXPECT_EQ(offender(Fault::non_finite_coordinate, {reals({0, NAN, 1})}), 1);
    EXPECT_EQ(offender(Fault::non_finite_coordinate, {reals({0, 1, -HUGE_VAL})}), 2);
    EXPECT_EQ(offender(Fault::non_finite_coordinate, {reals({NAN, NAN, NAN})}), 0);
    EXPECT_EQ(offender(Fault::bad_count, {x, ints({4})}), 0);
    EXPECT_EQ(offender(Fault::bad_offsets, {x, {}, {}, ints({0, 3, 2})}), 1);
    EXPECT_EQ(offender(Fault::unsorted_batch, {x, {}, {}, {}, ints({0, 1, 0})}), 2);
    EXPECT_EQ(offender(Fault::batch_out_of_range, {x, {}, {}, {}, ints({0, 2, 2})}), 1);
    EXPECT_EQ(offender(Fault::outside_grid, {x}, {1, 0.5}), 0);
    EXPECT_EQ(offender(Fault::outside_grid, {x}, {1, 50}), 0);
    EXPECT_EQ(offender(Fault::outside_grid, {x}, {1, {}, -50}), 0);
    EXPECT_EQ(offender(Fault::outside_grid, {x}, {1, 0, 4}), -1);
    EXPECT_EQ(offender(Fault::outside_grid, {x}, {1, 0, 4, GridEnd::half_open}), 2);
    EXPECT_EQ(offender(Fault::outside_grid, {x}, {1, 0, 0, GridEnd::half_open}), 0);
    for (const double size : {0.0, -1.0, 1e-300, HUGE_VAL, double{NAN}}) {
      EXPECT_EQ(offender(Fault::bad_voxel_grid, {x}, {reals({1, size})}), 1);
    }
    EXPECT_EQ(offender(Fault::bad_voxel_grid, {x}, {1e-10}), 1);
    EXPECT_EQ(offender(Fault::bad_voxel_grid, {x}, {1, reals({NAN, 0})}), 0);
    EXPECT_EQ(offender(Fault::bad_voxel_grid, {x}, {1, {}, reals({NAN, 9})}), 0);
    EXPECT_EQ(offender(Fault::bad_voxel_grid, {x}, {1, 0, reals({9, -1})}), 1);
  }
  const auto far = reals({0, 1, 0x1p31});
  EXPECT_EQ(run({far}, {1}, false).needed(Fault::integer_overflow), std::int64_t{1} << 31);
  EXPECT_TRUE(run({far}, {1, {}, {}, GridEnd::closed, VoxelIds::compact}).ok());
  EXPECT_TRUE(run({reals({0, 1, 0x1p31 - 1})}, {1}, false).ok());
  EXPECT_EQ(run({reals({0, 1, 0x1p31 - 1})}, {1}).needed(Fault::integer_overflow), std::int64_t{1} << 31);
  EXPECT_THROW(grid_cluster(exec, x, {1, 1}), DeviceFault);
}

TYPED_TEST(VoxelGrid, RefusesWhatTheHostCanSee) {
  const TypeParam exec;
  const GridClustering plan(exec, {3});
  const auto x = device_rows<TypeParam>({0, 0, 1, 2, 3, 4}, 2);
  const auto ids = device_values<TypeParam>({9, 9, 9});
  const auto three = device_values<TypeParam, double>({1, 1, 1});
  for (const GridOptions& options : std::vector<GridOptions>{{},
                                                             {0},
                                                             {{1, -1}},
                                                             {NAN},
                                                             {{1, 1, 1}},
                                                             {std::vector(40, 1)},
                                                             {three},
                                                             {x},
                                                             {1, HUGE_VAL},
                                                             {1, 2, 1},
                                                             {1e-10, 0, 4}}) {
    EXPECT_THROW(plan(exec, x, options, {ids}), InvalidArgument);
  }
  EXPECT_THROW(plan(exec, x, {1}, {}), InvalidArgument);
  EXPECT_THROW(plan(exec, x, {1}, {ids, Kokkos::subview(ids, 1)}), InvalidArgument);
  EXPECT_THROW(plan(exec, Points{x, {}, {}, {}, ids}, {1}, {ids}), InvalidArgument);
  EXPECT_THROW(plan(exec, View<TypeParam, double**>("x", 3, 17), {1}, {ids}), InvalidArgument);
  EXPECT_THROW(GridClustering(exec, {2})(exec, x, {1}, {ids}), InvalidArgument);
  EXPECT_EQ(values_of(ids), std::vector(3, 9));
}

TYPED_TEST(VoxelGrid, KeepsTheContract) {
  const auto exec = new_instance<TypeParam>();
  const int n = 3000;
  const View<TypeParam, double**> x("x", n, 3);
  const View<TypeParam, double*> size("size", 1);
  const View<TypeParam, int*> bounds("bounds", 3);
  const View<TypeParam, std::int64_t*> ids("ids", n), groups("groups", 1), offsets("offsets", 3);
  // A replay must be able to go from each way of ranking to another.
  for (const auto& [kind, before, after] :
       {std::tuple{VoxelIds::raw, 1.0, 0.5}, {VoxelIds::compact, 1.0, 1e-4}, {VoxelIds::compact, 0.1, 2.0}}) {
    const auto fill = [&](int variant, double width) {
      assign(x, coordinates_within(9, x.size(), variant));
      assign(size, {width});
      assign(bounds, {0, 1000 + variant, n - 50 * variant});
    };
    const GridOptions options{size, {}, {}, GridEnd::closed, kind};
    const auto run = [&](const GridClustering<TypeParam>& plan) {
      plan(exec, Points{x, {}, {}, bounds}, options, {ids, groups, offsets});
    };
    fill(0, before);
    const GridClustering plan(exec, {n, 2});
    const double changed = after;
    expect_contract(exec,
                    {[&] { run(plan); }, [&] { fill(1, changed); }, [&] { run(GridClustering(exec, {100000, 9})); }},
                    Outputs(ids, groups, offsets));
    plan.status().check(exec);
  }
}

}  // namespace
}  // namespace vicinal::test
