// Cases that broke other libraries, with answers worked out apart from the oracle.

#include "scatter/generator.hpp"
#include "scatter/runner.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_BACKEND(Cases, ScatterTest);

Array floats(const Reals& values) { return vector_of(Type::f32, values); }

TEST_P(Cases, SumsDoNotDependOnTheOrderOfThreads) {
  Reals values;
  for (int k = 0; k < 4096; ++k) values.insert(values.end(), {1e8, 1, -1e8, 1});
  const Groups groups = one_group(std::ssize(values));
  const Call call = call_of(Op::sum, groups, floats(values));
  const std::vector<char> first = run(groups, call).bits;
  for (int repeat = 1; repeat < 100; ++repeat) ASSERT_TRUE(run(groups, call).bits == first) << "run " << repeat;
}

TEST_P(Cases, TheLowestPositionWinsATie) {
  for (const Type type : all_types) {
    for (const Op op : {Op::min, Op::max}) {
      const Outcome outcome = run(op, one_group(10000), vector_of(type, Reals(10000, 7)));
      EXPECT_TRUE(same(outcome.out, {7}) && same(outcome.arg, {0})) << describe(type);
    }
  }
}

TEST_P(Cases, TheOldOutputDoesNotLeak) {
  const Groups groups = indexed({0, 0, 1}, 2);
  Call call = call_of(Op::max, groups, floats({-5, -2, -9}));
  call.out.values = Reals{0, 0};
  const Outcome outcome = run(groups, call);
  EXPECT_TRUE(same(outcome.out, {-2, -9}));
  EXPECT_TRUE(same(outcome.arg, {1, 2}));
}

TEST_P(Cases, TheArgOfAnEmptyGroupIsTheLength) {
  const Groups groups = indexed({0, 2}, 3);
  const Outcome outcome = run(Op::max, groups, floats({4, 6}));
  EXPECT_TRUE(same(outcome.out, {4, 0, 6}));
  ASSERT_TRUE(same(outcome.arg, {0, 2, 1}));
  const Outcome backward = run(Op::max_backward, groups, vector_of(Type::i64, outcome.arg), floats({1, 1, 1}));
  EXPECT_TRUE(same(backward.out, {1, 1}));
  EXPECT_EQ(backward.faults, Faults{});
}

TEST_P(Cases, MaxKeepsInfinityAndNan) {
  const Array source = floats({-inf, -inf, 3, not_a_number});
  const Outcome outcome = run(Op::max, indexed({0, 0, 1, 1}, 2), source);
  EXPECT_TRUE(same(outcome.out, {-inf, not_a_number}));
  EXPECT_TRUE(same(outcome.arg, {0, 3}));
  EXPECT_TRUE(same(run(Op::max, indexed({0, 0, 1, 1}, 2, Kind::atomic), source).out, {-inf, not_a_number}));
}

TEST_P(Cases, MaxOfNanReturns) {
  for (const Kind kind : {Kind::index, Kind::atomic}) {
    EXPECT_TRUE(same(run(Op::max, one_group(3, kind), floats({not_a_number, 2, 8})).out, {not_a_number}));
  }
}

TEST_P(Cases, LogsumexpIsNotPatchedAfterwards) {
  for (const Type type : float_types) {
    const Array source = vector_of(type, {-inf, -inf, 2, not_a_number, 5});
    EXPECT_TRUE(same(run(Op::logsumexp, indexed({0, 0, 1, 1, 2}, 4), source).out, {-inf, not_a_number, 5, -inf}));
  }
}

TEST_P(Cases, CombiningLogsumexpKeepsEmptyGroups) {
  EXPECT_TRUE(same(combine(Op::logsumexp, indexed({1}, 3), floats({1}), {-3, 1, -7}).out, {-3, 1.69314718, -7}, 2e-7));
}

TEST_P(Cases, SoftmaxShiftsEachGroup) {
  const Outcome outcome = run(Op::softmax, indexed({0, 0, 1, 1}, 2), floats({1000, 1001, -1000, -1000}));
  EXPECT_TRUE(same(outcome.out, {0.26894142, 0.73105858, 0.5, 0.5}, 5e-7));
}

TEST_P(Cases, MeanSkipsMinusOne) {
  const Groups groups = indexed({0, -1, 0, -1}, 2);
  const Outcome outcome = run(Op::mean, groups, floats({2, not_a_number, 4, not_a_number}));
  EXPECT_TRUE(same(outcome.out, {3, 0}));
  EXPECT_EQ(outcome.faults, Faults{});
  EXPECT_TRUE(same(run(Op::mean_backward, groups, floats({1, 1})).out, {0.5, 0, 0.5, 0}));
}

TEST_P(Cases, IndicesAndOffsetsAreValidated) {
  for (const Kind kind : {Kind::index, Kind::sorted_index, Kind::atomic}) {
    EXPECT_EQ(run(Op::sum, indexed({3}, 3, kind), floats({1})).faults, (Faults{{"index_out_of_range", 0}}));
  }
  EXPECT_EQ(run(Op::sum, segments({0, 5}, 4), floats({1, 2, 3, 4})).faults, (Faults{{"bad_segment", 0}}));
}

TEST_P(Cases, EachBatchHasItsOwnGroups) {
  const Array source{Type::f32, {2, 5, 2}, {0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 10, 10, 11, 11, 12, 12, 13, 13, 14, 14}};
  const Array index{Type::i64, {2, 5}, {0, 0, 0, 1, 1, 0, 0, 0, 1, 1}}, offsets{Type::i32, {2, 3}, {0, 3, 5, 0, 3, 5}};
  for (const Groups& groups : {Groups{Kind::index, index, 2, 1}, Groups{Kind::sorted_index, index, 2, 1},
                               Groups{Kind::offsets, offsets, 5, 1}}) {
    EXPECT_TRUE(same(run(Op::mean, groups, source).out, {1, 1, 3.5, 3.5, 11, 11, 13.5, 13.5})) << describe(groups);
  }
}

TEST_P(Cases, StddevNeverDividesZeroByZero) {
  const Groups groups = indexed({0, 0, 1}, 2);
  EXPECT_TRUE(same(run(Op::stddev, groups, floats({4, 4, 9})).out, {0, 0}));
  EXPECT_TRUE(same(run(Op::stddev_backward, groups, floats({4, 4, 9}), floats({1, 1})).out, {0, 0, 0}));
  EXPECT_TRUE(same(run(Op::stddev, indexed({}, 2), floats({})).out, {0, 0}));
}

TEST_P(Cases, TheOldValueIsTheLastMember) {
  const Groups groups = indexed({0, 0, 1, 2}, 4);
  const Array source = floats({1, 2, 5, 3});
  const Reals old = {6, 5, 1, 9};
  EXPECT_TRUE(same(combine(Op::sum, groups, source, old).out, {9, 10, 4, 9}));
  EXPECT_TRUE(same(combine(Op::product, groups, source, old).out, {12, 25, 3, 9}));
  EXPECT_TRUE(same(combine(Op::mean, groups, source, old).out, {3, 5, 2, 9}));
  EXPECT_TRUE(same(combine(Op::variance, groups, source, old).out, {7, 0, 2, 9}, 1e-6));
  const Outcome max = combine(Op::max, groups, source, old);
  EXPECT_TRUE(same(max.out, {6, 5, 3, 9}));
  EXPECT_TRUE(same(max.arg, {4, 2, 3, 4}));
}

TEST_P(Cases, EmptyInputsWork) {
  const auto empty = [](const Shape& shape, Real value = 0) {
    return Array{Type::i32, shape, Reals(size_of(shape), value)};
  };
  const std::vector<std::pair<Groups, Shape>> cases = {
      {indexed({}, 2), {0}},
      {indexed({}, 0), {0, 3}},
      {indexed({}, 2, Kind::sorted_index), {0, 4}},
      {indexed({-1, -1}, 0), {2, 3}},
      {indexed({-1, -1}, 0, Kind::sorted_index), {2}},
      {indexed({-1, -1}, 2, Kind::sorted_index), {2}},
      {indexed({1, 0}, 2), {2, 0}},
      {indexed({1, 0}, 2), {2, 3, 0}},
      {{Kind::index, empty({2}), 2, 1}, {0, 2}},
      {{Kind::index, empty({0, 3}), 2, 1}, {0, 3}},
      {{Kind::sorted_index, empty({3, 0}), 2, 1}, {3, 0, 2}},
      {segments({0}, 0), {0}},
      {segments({1}, 3), {3, 2}},
      {segments({0, 0, 0}, 0), {0, 2}},
      {segments({3, 3}, 3), {3}},
      {{Kind::offsets, empty({0, 3}), 4, 1}, {0, 4}},
      {{Kind::row_marks, empty({0, 3})}, {0, 3}},
      {{Kind::row_marks, empty({3, 0})}, {3, 0, 2}},
      {{Kind::row_marks, empty({3, 2}, -1)}, {3, 2}},
      {{Kind::row_lengths, empty({0, 3}), {}, 0, empty({0})}, {0, 3, 2}},
      {{Kind::row_lengths, empty({3, 0}), {}, 0, empty({3})}, {3, 0}}};
  Random random(1);
  for (const auto& [groups, shape] : cases) {
    SCOPED_TRACE(describe(groups));
    const Runner runner = open(groups);
    for (const Op op : value_ops()) {
      const Call call = random_call(random, {groups, shape}, op, Type::f32);
      EXPECT_TRUE(agrees(call, runner(call), oracle(groups, call)));
    }
    const Array counts = oracle_counts(groups);
    EXPECT_TRUE(same(runner({.op = Op::counts, .out = {Type::i32, counts.shape}}).out, counts.values));
    if (groups.kind != Kind::index) continue;
    const Scene atomic{{Kind::atomic, groups.array, groups.size, groups.axis}, shape};
    for (const Op op : {Op::sum, Op::max}) check(atomic.groups, random_call(random, atomic, op, Type::f32));
  }
}

}  // namespace
}  // namespace vicinal::test
