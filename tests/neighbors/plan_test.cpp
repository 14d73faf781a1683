// The plan as a user holds it: the contract, its memory, the gate, the status, and the errors that the host can see.

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include <vicinal/vicinal.hpp>

#include "support/contract.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {

template <class Flag>
struct CopyOverflow {
  Status status;
  Flag needed;
  KOKKOS_FUNCTION void operator()(int /*item*/) const { needed() = status.report().needed(Fault::row_overflow); }
};

namespace {

VICINAL_ON_EACH_SPACE(Plan);

/// A batch with everything that may change between replays in device memory, and Views for every kind of output.
template <class Exec>
struct Scene {
  static constexpr int n = 900, width = 80, capacity = 30000;

  View<Exec, double**> x{"x", n, 3};
  View<Exec, Cell*> cells{"cells", 3};
  View<Exec, int*> systems{"systems", 4}, lengths{"lengths", n}, i{"i", capacity}, j{"j", capacity};
  View<Exec, int> count{"count"};
  View<Exec, int**> neighbors{"neighbors", n, width}, shifts{"shifts", capacity, 3};
  View<Exec, std::int64_t*> offsets{"offsets", n + 1};
  View<Exec, std::int64_t> total{"total"};
  View<Exec, float**> vectors{"vectors", capacity, 3};
  View<Exec, double*> distances{"distances", capacity};

  Points points() const { return {.positions = x, .count = count, .offsets = systems}; }

  void fill(int variant) const {
    std::mt19937_64 random(variant);
    std::vector<double> values(x.size());
    for (double& value : values) value = std::uniform_real_distribution(-1.0, 4.0)(random);
    assign(x, values);
    assign(cells, {Cell::cubic(4 + variant), Cell{}, Cell::orthogonal(2, 7 - variant, 5)});
    assign(systems, {0, 300 + 50 * variant, 700, n});
    assign(count, {n - 20 * variant});
  }
};

template <class Exec>
void expect_search_contract(
    const std::function<void(const Exec&, const RadiusSearch<Exec>&, const Scene<Exec>&)>& search,
    const std::function<Outputs(const Scene<Exec>&)>& outputs) {
  const Exec exec = new_instance<Exec>();
  const Scene<Exec> scene;
  scene.fill(0);
  const RadiusSearch plan(exec, {scene.n, scene.n, 3});
  expect_contract(exec,
                  {.run = [&] { search(exec, plan, scene); },
                   .change_inputs = [&] { scene.fill(1); },
                   .run_fresh = [&] { search(exec, RadiusSearch(exec, {100000, 100000, 50}), scene); }},
                  outputs(scene));
  EXPECT_NO_THROW(plan.status().check(exec));
}

TYPED_TEST(Plan, PaddedListsKeepTheContract) {
  for (const RadiusOptions& options : {RadiusOptions{.cutoff = 1},
                                       {.cutoff = 1, .kind = ListKind::half},
                                       {.cutoff = 1, .order = RowOrder::sorted},
                                       {.cutoff = 2.5, .max_neighbors = 9}}) {
    expect_search_contract<TypeParam>(
        [&](auto& exec, auto& plan, auto& s) {
          plan(exec, s.points(), s.cells, options, PaddedList{s.neighbors, s.lengths});
        },
        [](auto& s) { return Outputs(s.neighbors, s.lengths); });
  }
}

TYPED_TEST(Plan, PackedListsKeepTheContract) {
  expect_search_contract<TypeParam>(
      [](auto& exec, auto& plan, auto& s) {
        plan(exec, s.points(), s.cells, {.cutoff = 1},
             EdgeList{s.i, s.j, s.total, s.offsets, s.lengths, s.shifts, s.vectors, s.distances});
      },
      [](auto& s) { return Outputs(s.i, s.j, s.total, s.offsets, s.lengths, s.shifts, s.vectors, s.distances); });
  expect_search_contract<TypeParam>(
      [](auto& exec, auto& plan, auto& s) {
        plan(exec, s.points(), s.points(), s.cells, {.cutoff = 1}, CsrList{s.offsets, s.j});
      },
      [](auto& s) { return Outputs(s.offsets, s.j); });
}

TYPED_TEST(Plan, CountsKeepTheContract) {
  expect_search_contract<TypeParam>(
      [](auto& exec, auto& plan, auto& s) {
        plan(exec, s.points(), s.cells, {.cutoff = 1}, NeighborCounts{s.lengths, s.total});
      },
      [](auto& s) { return Outputs(s.lengths, s.total); });
}

/// Two points on a line, and room for one neighbour each.
template <class Exec>
struct TwoPoints {
  Exec exec;
  View<Exec, float*> x{"x", 2};
  View<Exec, int**> neighbors{"neighbors", 2, 1};

  TwoPoints() { assign(x, {0, 1}); }

  std::vector<int> run(const RadiusSearch<Exec>& plan, const Cells& cells = {},
                       const RadiusOptions& options = {2}) const {
    plan(exec, x, cells, options, PaddedList{neighbors});
    return values_of(neighbors);
  }
};

TYPED_TEST(Plan, ReplaySeesAMovedPointAndTheGate) {
  const TwoPoints<TypeParam> two;
  const RadiusSearch plan(two.exec, {.points = two.x.extent(0)});
  const View<TypeParam, int> gate("gate");
  const CapturedWork step =
      capture(two.exec, [&] { plan(two.exec, two.x, {}, {.cutoff = 2, .gate = gate}, PaddedList{two.neighbors}); });
  const auto replay = [&](int open, float second) {
    assign(gate, {open});
    assign(two.x, {0, second});
    step.replay();
    return values_of(two.neighbors);
  };
  EXPECT_EQ(replay(0, 1), (std::vector{0, 0}));
  EXPECT_EQ(replay(1, 1), (std::vector{1, 0}));
  EXPECT_EQ(replay(0, NAN), (std::vector{1, 0}));
  EXPECT_EQ(replay(7, 5), (std::vector{-1, -1}));
  EXPECT_TRUE(plan.status().read(two.exec).ok());
}

TYPED_TEST(Plan, StatusStaysSetUntilClearedAndKernelsCanReadIt) {
  const TwoPoints<TypeParam> two;
  const RadiusSearch plan(two.exec, {.points = 2});
  two.run(plan, Cell::cubic(1.25));
  EXPECT_EQ(two.run(plan), (std::vector{1, 0}));
  EXPECT_THAT([&] { plan.status().check(two.exec); },
              ::testing::ThrowsMessage<DeviceFault>(::testing::HasSubstr("a width of at least 5")));

  const View<TypeParam, std::int64_t> needed("needed");
  Kokkos::parallel_for(Kokkos::RangePolicy<TypeParam>(two.exec, 0, 1),
                       CopyOverflow<View<TypeParam, std::int64_t>>{plan.status(), needed});
  EXPECT_EQ(values_of(needed)[0], 5);
  plan.status().clear(two.exec);
  EXPECT_NO_THROW(plan.status().check(two.exec));
}

TYPED_TEST(Plan, RunsOnTheCallersMemoryAndMoves) {
  const TwoPoints<TypeParam> two;
  const std::size_t bytes = RadiusSearch<TypeParam>::bytes_needed({.points = 2});
  const View<TypeParam, char*> block("block", bytes + 2);
  Kokkos::deep_copy(block, '\xff');
  EXPECT_THROW(
      RadiusSearch(two.exec, {.points = 2}, Kokkos::subview(block, std::pair<std::size_t, std::size_t>{1, bytes})),
      InvalidArgument);

  RadiusSearch first(two.exec, {.points = 2},
                     Kokkos::subview(block, std::pair<std::size_t, std::size_t>{1, bytes + 1}));
  const RadiusSearch second = std::move(first);
  EXPECT_EQ(two.run(second), (std::vector{1, 0}));
  EXPECT_TRUE(second.status().read(two.exec).ok());
  EXPECT_EQ(values_of(block).front(), '\xff');
  EXPECT_EQ(values_of(block).back(), '\xff');
  EXPECT_THROW(two.run(first), InvalidArgument);  // NOLINT(bugprone-use-after-move)
}

TYPED_TEST(Plan, TakesAtMost64BytesAPoint) {
  for (const SearchCapacity& capacity : {SearchCapacity{4000}, {1 << 20}, {65536, 0, 1024}, {1 << 30}}) {
    EXPECT_LE(RadiusSearch<TypeParam>::bytes_needed(capacity), 64 * static_cast<std::size_t>(capacity.points));
  }
}

TYPED_TEST(Plan, OrderIsTheSameOnAnotherInstanceWithFewerThreads) {
  const Scene<TypeParam> scene;
  scene.fill(0);
  const RadiusSearch plan(TypeParam(), {scene.n, 0, 3});
  const auto run_on = [&](const TypeParam& exec) {
    plan(exec, scene.points(), scene.cells, {.cutoff = 1}, PaddedList{scene.neighbors});
    return values_of(scene.neighbors);
  };
  const int parts = TypeParam().concurrency() > 1 ? 2 : 1;
  EXPECT_EQ(run_on(TypeParam()),
            run_on(Kokkos::Experimental::partition_space(TypeParam(), std::vector(parts, 1)).back()));
}

TYPED_TEST(Plan, OneLineFormTakesABareView) {
  const TwoPoints<TypeParam> two;
  const auto pairs = radius_neighbors(two.exec, two.x, Cell::cubic(10), {.cutoff = 2});
  EXPECT_EQ(values_of(pairs.vectors), (std::vector{1.0F, -1.0F}));
  EXPECT_FALSE(radius_neighbors(two.exec, two.x, two.x, {}, {.cutoff = 2}, {.distances = true}).shifts.is_allocated());
  assign(two.x, {0, NAN});
  EXPECT_THROW(radius_neighbors(two.exec, two.x, {}, {.cutoff = 2}), DeviceFault);
}

TYPED_TEST(Plan, GivesUpPastMaxPairsAndNotBefore) {
  constexpr std::int64_t n = 3000, all = n * (n - 1);
  const TypeParam exec;
  const View<TypeParam, float**> x("x", n, 3);
  const View<TypeParam, std::int64_t> total("total");
  const RadiusSearch search(exec, {n});
  search(exec, x, {}, {.cutoff = 1, .max_pairs = all}, NeighborCounts{.total = total});
  search.status().check(exec);
  EXPECT_EQ(values_of(total)[0], all);

  const auto gave_up = ::testing::ThrowsMessage<DeviceFault>(::testing::HasSubstr("same unit"));
  EXPECT_THAT([&] { radius_neighbors(exec, x, {}, {.cutoff = 1, .max_pairs = 5000}); }, gave_up);
  EXPECT_THAT([&] { make_verlet_list(exec, x, {}, {.cutoff = 1, .max_pairs = 5000}); }, gave_up);
  const View<TypeParam, int*> i("i", 5000), j("j", 5000);
  search(exec, x, {}, {.cutoff = 1, .max_pairs = 5000}, EdgeList{.i = i, .j = j});
  EXPECT_THAT([&] { search.status().check(exec); }, gave_up);
  EXPECT_LT(search.status().read(exec).needed(Fault::too_many_pairs), all / 2);
}

TYPED_TEST(Plan, RefusesWhatTheHostCanSee) {
  const TypeParam exec;
  const Scene<TypeParam> s;
  const RadiusSearch plan(exec, {s.n, s.n, 3});
  const PaddedList list{s.neighbors};
  const auto refused = [&](const char* words, const auto&... arguments) {
    try {
      plan(exec, arguments...);
      ADD_FAILURE() << "accepted, instead of saying: " << words;
    } catch (const InvalidArgument& error) {
      EXPECT_THAT(error.what(), ::testing::HasSubstr(words));
    }
  };
  const Cells open;
  const RadiusOptions one{1};
  const Points x{s.x};
  const auto with_shape = [](int rows, int columns) { return Points{View<TypeParam, double**>("x", rows, columns)}; };

  refused("cutoff is 0", x, open, RadiusOptions{}, list);
  refused("cutoff is nan", x, open, RadiusOptions{NAN}, list);
  refused("cutoff is inf", x, open, RadiusOptions{INFINITY}, list);
  refused("max_neighbors is -1", x, open, RadiusOptions{.cutoff = 1, .max_neighbors = -1}, list);
  refused("options.gate has shape (900)", x, open, RadiusOptions{.cutoff = 1, .gate = s.lengths}, list);
  refused("kind is half", x, x, open, RadiusOptions{1, ListKind::half}, list);
  refused("positions is missing", Points{}, open, one, list);
  refused("points.positions has shape (900, 80)", Points{View<TypeParam, float**>(s.vectors.data(), 900, 80)}, open,
          one, list);
  refused("capacity.points = 900", Points{s.distances}, open, one, list);
  refused("same number of dimensions", with_shape(0, 2), x, open, one, list);
  refused("points.count is 901", Points{.positions = s.x, .count = 901}, open, one, list);
  refused("both offsets and batch", Points{.positions = s.x, .offsets = s.systems, .batch = s.lengths}, open, one,
          list);
  refused("capacity.systems = 3", Points{.positions = s.x, .offsets = s.offsets}, open, one, list);
  refused("points.batch has shape (4)", Points{.positions = s.x, .batch = s.systems}, open, one, list);
  refused("neither offsets nor batch", x, Cells(s.cells), one, list);
  refused("is singular", x, Cells(Cell::orthogonal(1, 0, 1)), one, list);
  refused("2^21 periodic images", x, Cells(Cell::cubic(0.001)), one, list);
  refused("cells.vectors has shape (900, 3)", x, Cells(s.x, {true, true, true}), one, list);
  refused("list.neighbors is missing", x, open, one, PaddedList{});
  refused("list.lengths has shape (4), but must have shape (rows) = (900)", x, open, one,
          PaddedList{s.neighbors, s.systems});
  refused("room for 3 rows", x, open, one, CsrList{s.systems, s.j});
  refused("list.i has shape (900)", x, open, one, EdgeList{s.lengths, s.j});
  refused("both missing", x, open, one, NeighborCounts{});
  if constexpr (!detail::runs_on_host<TypeParam>) {
    const Kokkos::View<double**, Kokkos::HostSpace> on_host("x", 5, 3);
    refused("Host memory, which Cuda cannot access", Points{on_host}, open, one, list);
    refused("pointer that CUDA does not know", Points{View<TypeParam, double**>(on_host.data(), 5, 3)}, open, one,
            list);
  }
  EXPECT_THROW(RadiusSearch(exec, {.points = -1}), InvalidArgument);
  EXPECT_THROW(RadiusSearch(exec, {.points = std::int64_t{1} << 31}), InvalidArgument);
}

}  // namespace
}  // namespace vicinal::test
