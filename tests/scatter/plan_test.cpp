// The plan as a user holds it: graphs, its memory and capacity, its status, and Views that overlap.

#include <cmath>

#include <vicinal/core/capture.hpp>
#include <vicinal/scatter.hpp>

#include "scatter/refusal.hpp"
#include "support/contract.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(ScatterPlan);

using Floats = std::vector<float>;

TYPED_TEST(ScatterPlan, OneGraphOfFourOperationsReplays) {
  const auto exec = new_instance<TypeParam>();
  using Matrix = View<TypeParam, float**>;
  const Matrix source("source", 2, 5), mean("mean", 2, 6), max("max", 2, 6), sum("sum", 2, 6), softmax("softmax", 2, 5);
  const View<TypeParam, int**> index("index", 2, 5), arg("arg", 2, 6);
  assign(source, {2, 0, 1, 4, 3, 0, 2, 1, 3, 4});
  assign(index, {4, 5, 4, 2, 3, 0, 0, 2, 2, 1});
  Scatter plan(exec, ScatterCapacity{.entries = 10, .groups = 12});
  const CapturedWork graph = capture(exec, [&] {
    plan.group(exec, ByIndex{.index = index, .groups = 6, .axis = -1});
    plan.mean(exec, source, mean);
    plan.max(exec, source, max, arg);
    plan.sum(exec, source, sum);
    plan.softmax(exec, source, softmax);
  });
  const int count = std::getenv("VICINAL_TEST_REPLAYS") != nullptr ? replays<TypeParam>() : 1000;
  for (int replay = 0; replay < count; ++replay) graph.replay();

  EXPECT_TRUE(plan.status().read(exec).ok());
  EXPECT_EQ(values_of(mean), (Floats{0, 0, 4, 3, 1.5, 0, 1, 4, 2, 0, 0, 0}));
  EXPECT_EQ(values_of(max), (Floats{0, 0, 4, 3, 2, 0, 2, 4, 3, 0, 0, 0}));
  EXPECT_EQ(values_of(arg), (std::vector{5, 5, 3, 4, 0, 1, 1, 4, 3, 5, 5, 5}));
  EXPECT_EQ(values_of(sum), (Floats{0, 0, 4, 3, 3, 0, 2, 4, 4, 0, 0, 0}));
  const double shares[] = {0.73105858, 1, 0.26894142, 1, 1, 0.11920292, 0.88079708, 0.11920292, 0.88079708, 1};
  for (int e = 0; e < 10; ++e) EXPECT_NEAR(values_of(softmax)[e], shares[e], 3e-7);
}

/// Four entries in three groups.
template <class Exec>
struct FourEntries {
  FourEntries() {
    assign(source, {1, 2, 4, 8});
    assign(index, {2, 0, 2, 1});
  }

  Floats sum(const Scatter<Exec>& plan) const {
    plan.sum(exec, source, out);
    return values_of(out);
  }

  Exec exec = new_instance<Exec>();
  View<Exec, float*> source{"source", 4}, out{"out", 3};
  View<Exec, int*> index{"index", 4};
  Floats sums = {2, 8, 5};
};

TYPED_TEST(ScatterPlan, ACapturedSoftmaxReadsItsSourceAnew) {
  const auto exec = new_instance<TypeParam>();
  const View<TypeParam, float*> source("source", 2), out("out", 2);
  const View<TypeParam, int*> index("index", 2);
  Kokkos::fence();
  const Scatter plan(exec, ByIndex{index, 1});
  const CapturedWork graph = capture(exec, [&] { plan.softmax(exec, source, out); });
  assign(source, {0, std::log(3.0F)});
  for (int replay = 0; replay < 2; ++replay) {
    graph.replay();
    EXPECT_NEAR(values_of(out)[0], 0.25, 2e-7);
    EXPECT_NEAR(values_of(out)[1], 0.75, 2e-7);
  }
}

TYPED_TEST(ScatterPlan, AFaultStaysUntilCleared) {
  const FourEntries<TypeParam> f;
  Scatter plan(f.exec, ScatterCapacity{4, 3});
  const CapturedWork graph = capture(f.exec, [&] {
    plan.group(f.exec, ByIndex{f.index, 3});
    plan.sum(f.exec, f.source, f.out);
  });
  assign(f.index, {2, 0, 3, 1});
  graph.replay();
  assign(f.index, {2, 0, 2, 1});
  graph.replay();
  EXPECT_EQ(values_of(f.out), f.sums);
  EXPECT_EQ(plan.status().read(f.exec).offender(Fault::index_out_of_range), 2);
  EXPECT_THROW(plan.status().check(f.exec), DeviceFault);
  plan.status().clear(f.exec);
  graph.replay();
  EXPECT_TRUE(plan.status().read(f.exec).ok());
}

TYPED_TEST(ScatterPlan, MovesWithItsGroupingAndRunsOnAnyInstance) {
  const FourEntries<TypeParam> f;
  Scatter first(TypeParam(), ByIndex{f.index, 3});
  const Status status = first.status();
  Scatter second = std::move(first);
  EXPECT_EQ(f.sum(second), f.sums);
  Scatter third(f.exec, ScatterCapacity{1, 1});
  third = std::move(second);
  EXPECT_EQ(f.sum(third), f.sums);
  EXPECT_TRUE(status.read(f.exec).ok());
  // NOLINTNEXTLINE(bugprone-use-after-move)
  EXPECT_THROW(f.sum(second), InvalidArgument);
}

TYPED_TEST(ScatterPlan, RunsOnTheCallersMemory) {
  const FourEntries<TypeParam> f;
  const ScatterCapacity capacity{4, 3};
  const std::size_t bytes = Scatter<TypeParam>::bytes_needed(capacity);
  const View<TypeParam, char*> memory("memory", bytes), too_small("too small", bytes - 1);
  Kokkos::deep_copy(memory, char{0x7b});
  Scatter plan(f.exec, capacity, memory);
  plan.group(f.exec, ByIndex{f.index, 3});
  EXPECT_EQ(f.sum(plan), f.sums);
  EXPECT_TRUE(refuses("memory", [&] { const Scatter other(f.exec, capacity, too_small); }));
}

TYPED_TEST(ScatterPlan, NeedsTheStatedBytesAnEntry) {
  constexpr std::int64_t entries = 100000000;
  const auto bytes = [](GroupedBy by) {
    return static_cast<double>(Scatter<TypeParam>::bytes_needed({entries, 1000, by})) / entries;
  };
  EXPECT_LT(bytes(GroupedBy::offsets), 5);
  EXPECT_LT(bytes(GroupedBy::sorted_index), 9);
  EXPECT_LT(bytes(GroupedBy::index), 21);
}

TYPED_TEST(ScatterPlan, RefusesMoreThanItsCapacity) {
  const FourEntries<TypeParam> f;
  const auto group = [&](const ScatterCapacity& capacity) {
    Scatter(f.exec, capacity).group(f.exec, ByIndex{f.index, 3});
  };
  EXPECT_TRUE(refuses("entries", [&] { group({3, 3}); }));
  EXPECT_TRUE(refuses("groups", [&] { group({4, 2}); }));
  EXPECT_TRUE(refuses("by", [&] { group({4, 3, GroupedBy::sorted_index}); }));
  EXPECT_TRUE(refuses("entries", [&] { group({-1, 3}); }));
  EXPECT_TRUE(refuses("groups", [&] { group({4, -1}); }));
  EXPECT_TRUE(refuses("entries", [&] { group({INT64_MAX, 3}); }));

  Scatter plan(f.exec, ScatterCapacity{4, 3});
  EXPECT_TRUE(refuses("group", [&] { f.sum(plan); }));
  plan.group(f.exec, ByIndex{f.index, 3});
  EXPECT_TRUE(refuses("groups", [&] { plan.group(f.exec, ByIndex{f.index, 4}); }));
  EXPECT_EQ(f.sum(plan), f.sums) << "a refused grouping must leave the last one in place";
}

TYPED_TEST(ScatterPlan, GroupsAgainInAnotherWay) {
  const FourEntries<TypeParam> f;
  Scatter plan(f.exec, ScatterCapacity{50000, 7});
  const View<TypeParam, int*> zeros("zeros", 50000), sorted("sorted", 4);
  assign(sorted, {1, 1, 2, 2});
  for (int round = 0; round < 2; ++round) {
    plan.group(f.exec, ByIndex{zeros, 7});
    plan.group(f.exec, ByOffsets{sorted, 4});
    EXPECT_EQ(f.sum(plan), (Floats{0, 2, 0}));
    plan.group(f.exec, ByIndex{f.index, 3});
    EXPECT_EQ(f.sum(plan), f.sums);
    plan.group(f.exec, BySortedIndex{sorted, 3});
    EXPECT_EQ(f.sum(plan), (Floats{0, 3, 12}));
  }
  EXPECT_TRUE(plan.status().read(f.exec).ok());
}

// A graph that is replayed after its plan was grouped anew meets the same fault, but only a GPU has graphs.
TYPED_TEST(ScatterPlan, ReportsAGroupingOfAnotherShape) {
  const FourEntries<TypeParam> f;
  const ScatterCapacity capacity{1000, 100};
  const View<TypeParam, char*> memory("memory", Scatter<TypeParam>::bytes_needed(capacity));
  const View<TypeParam, int*> longer("longer", 1000);
  const View<TypeParam, float*> buffer("buffer", 1000);
  assign(longer, std::vector(1000, 99));
  Scatter plan(f.exec, capacity, memory), other(f.exec, capacity, memory);
  plan.group(f.exec, ByIndex{f.index, 3});
  other.group(f.exec, ByIndex{longer, 100});
  plan.sum(f.exec, f.source, View<TypeParam, float*>(buffer.data(), 3), {.fill = 1});
  plan.softmax(f.exec, f.source, View<TypeParam, float*>(buffer.data(), 4), {.fill = 1});
  plan.gather(f.exec, f.out, View<TypeParam, float*>(buffer.data(), 4), {.fill = 1});
  EXPECT_TRUE(plan.status().read(f.exec).has(Fault::stale_grouping));
  const Floats written = values_of(buffer);
  EXPECT_EQ(Floats(written.begin() + 4, written.end()), Floats(996));
}

TYPED_TEST(ScatterPlan, RefusesOutputsThatOverlapInputs) {
  const FourEntries<TypeParam> f;
  const Scatter plan(f.exec, ByIndex{f.index, 3});
  const AtomicScatter atomic(f.exec);
  const View<TypeParam, float*> buffer("buffer", 8);
  Kokkos::fence();
  const auto part = [&](int first, int size) { return View<TypeParam, float*>(buffer.data() + first, size); };
  const View<TypeParam, int*> arg(reinterpret_cast<int*>(buffer.data()), 3);
  EXPECT_TRUE(refuses("out", [&] { plan.sum(f.exec, part(0, 4), part(3, 3)); }));
  EXPECT_TRUE(refuses("out", [&] { plan.gather(f.exec, part(0, 3), part(0, 4)); }));
  EXPECT_TRUE(refuses("out", [&] { plan.softmax(f.exec, part(0, 4), part(1, 4)); }));
  EXPECT_TRUE(refuses("out", [&] { atomic.sum(f.exec, part(0, 4), f.index, part(0, 3)); }));
  EXPECT_TRUE(refuses("arg", [&] { plan.max(f.exec, part(0, 4), f.out, arg); }));
  EXPECT_TRUE(refuses("arg", [&] { plan.max(f.exec, f.source, part(0, 3), arg); }));
  EXPECT_TRUE(refuses("source_gradient", [&] { plan.variance_backward(f.exec, f.source, part(0, 3), part(0, 4)); }));
  EXPECT_TRUE(refuses("source_gradient", [&] { plan.max_backward(f.exec, arg, f.out, part(0, 4)); }));
  EXPECT_NO_THROW(plan.sum(f.exec, part(0, 4), part(4, 3)));
  f.exec.fence();
}

}  // namespace
}  // namespace vicinal::test
