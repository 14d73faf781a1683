// Accuracy, the edges of each type's range, and the backwards against finite differences.

#include <algorithm>
#include <cmath>

#include "scatter/generator.hpp"
#include "scatter/runner.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_BACKEND(Numerics, ScatterTest);

/// Each value, `times` times in a row.
Reals runs_of(const Reals& values, std::int64_t times) {
  Reals result;
  for (const Real value : values) result.insert(result.end(), times, value);
  return result;
}

TEST_P(Numerics, BackwardsMatchFiniteDifferences) {
  constexpr double step = 1e-5;
  for (int k = 0; k < forward_ops * 5; ++k) {
    Random random(k);
    const auto op = static_cast<Op>(k / 5);
    const Scene scene = random_scene(random, planned_kinds[k % 5], 40);
    const Options options{.axis = scene.axis, .fill = 2, .correction = k % 2};
    Call forward = random_call(random, scene, op, Type::f64, options);
    for (Real& value : forward.input.values) value = random.real(0.5, 1.5) * random.pick({-1, 1});
    if (op == Op::product) forward.input.values[random.below(std::ssize(forward.input.values))] = 0;
    SCOPED_TRACE("seed " + std::to_string(k) + "; " + describe(scene.groups) + "; " + describe(forward));

    const Runner runner = open(scene.groups);
    const Outcome outcome = runner(forward);
    Array gradient = forward.out, kept = forward.input;
    gradient.values = outcome.out;
    if (op == Op::softmax || op == Op::log_softmax) kept = gradient;
    if (is_extremum(op)) kept = Array{Type::i64, forward.out.shape, outcome.arg};
    for (Real& value : gradient.values) value = random.real(-1, 1);
    const Reals derivatives = runner(call_of(backward_of(op), scene.groups, kept, gradient, options)).out;
    ASSERT_EQ(derivatives.size(), forward.input.values.size());

    for (std::size_t e = 0; e < derivatives.size(); ++e) {
      Call moved = forward;
      moved.input.values[e] += step;
      const Reals above = runner(moved).out;
      moved.input.values[e] -= 2 * step;
      const Reals below = runner(moved).out;
      Real slope = 0;
      for (std::size_t i = 0; i < above.size(); ++i) slope += gradient.values[i] * (above[i] - below[i]) / (2 * step);
      ASSERT_LE(std::abs(derivatives[e] - slope), 1e-6 * (1 + std::abs(slope))) << "element " << e;
    }
  }
}

TEST_P(Numerics, SixteenBitFloatsAccumulateInFloat) {
  for (const Type type : {Type::f16, Type::bf16}) {
    for (const std::int64_t features : {1, 8}) {
      const Array ones{type, {12288, features}, Reals(12288 * features, 1)};
      EXPECT_TRUE(same(run(Op::sum, one_group(12288), ones).out, Reals(features, 12288)));
      EXPECT_TRUE(same(run(Op::mean, one_group(12288), ones).out, Reals(features, 1)));
    }
  }
  const Array large = vector_of(Type::f16, {60000, 60000, -60000});
  EXPECT_TRUE(same(run(Op::sum, one_group(3), large).out, {60000}));
  EXPECT_TRUE(same(run(Op::sum, indexed({0, 0, 1}, 2), large).out, {inf, -60000}));
  EXPECT_TRUE(same(run(Op::mean, indexed({0, 0, 1}, 2), large).out, {60000, -60000}));
}

TEST_P(Numerics, VarianceSurvivesALargeMean) {
  for (const std::int64_t times : {1, 5000}) {
    const Array source = vector_of(Type::f32, runs_of({9999, 10000, 10001}, times));
    const Outcome outcome = run(Op::variance, one_group(3 * times), source, {}, {.correction = 0});
    EXPECT_TRUE(same(outcome.out, {2.0L / 3}, 1e-3)) << times;
  }
}

TEST_P(Numerics, VarianceSurvivesAnOutlierThatComesFirst) {
  constexpr std::int64_t n = 30000;
  for (const std::int64_t features : {1, 8}) {
    Reals index(n + 1);
    index[1] = 1;  // Out of order, and with so many groups that a CPU reads them in one block.
    Array source{Type::f64, {n + 1, features}, Reals((n + 1) * features, 0.1)};
    std::fill_n(source.values.begin(), features, 1000.3);
    const Real gap = Real{1000.3} - Real{0.1};
    EXPECT_TRUE(same({run(Op::variance, indexed(index, n / 16), source).out[0]}, {gap * gap / n}, 1e-12));
  }
}

TEST_P(Numerics, ANaNFactorIsLeftOutOfItsOwnGradient) {
  const Array source = vector_of(Type::f32, {2, not_a_number, 3});
  EXPECT_TRUE(same(run(Op::product_backward, one_group(3), source, vector_of(Type::f32, {1})).out,
                   {not_a_number, 6, not_a_number}));
}

TEST_P(Numerics, EqualValuesHaveNoSpread) {
  for (const Type type : float_types) {
    for (const std::int64_t n : {3, 7, 100, 5001}) {
      SCOPED_TRACE(describe(type) + " x " + std::to_string(n));
      const Array source = vector_of(type, Reals(n, rounded(type, 0.1)));
      EXPECT_TRUE(same(run(Op::stddev, one_group(n), source).out, {0}));
      EXPECT_TRUE(same(run(Op::stddev_backward, one_group(n), source, vector_of(type, {1})).out, Reals(n)));
    }
  }
}

TEST_P(Numerics, PartialProductsMayLeaveTheRange) {
  for (const Type type : float_types) {
    const Real large = type == Type::f16 ? 0x1p14L : type == Type::f64 ? 0x1p1000L : 0x1p120L;
    for (const std::int64_t times : {2, 12, 3000}) {
      for (const Real first : {large, 1 / large}) {
        SCOPED_TRACE(describe(type) + " x " + std::to_string(times) + (first > 1 ? ", large first" : ", small first"));
        Reals factors = runs_of({first, 1 / first}, times);
        factors.push_back(-3);
        const Groups groups = one_group(std::ssize(factors));
        EXPECT_TRUE(same(run(Op::product, groups, vector_of(type, factors)).out, {-3}));

        Reals others = factors;
        for (Real& value : others) value = -3 / value;
        const Outcome backward = run(Op::product_backward, groups, vector_of(type, factors), vector_of(type, {1}));
        EXPECT_TRUE(same(backward.out, others, 2 * epsilon_of(type)));
      }
    }
    const Array beyond = vector_of(type, {large, -large, 1 / large, 1 / large, large, large, 0});
    const Groups groups = segments({0, 2, 4, 7}, 7);
    EXPECT_TRUE(same(run(Op::product, groups, beyond).out, {-inf, 0, 0})) << describe(type);
    EXPECT_TRUE(same(run(Op::product_backward, groups, beyond, vector_of(type, {1, 1, 1})).out,
                     {-large, large, 1 / large, 1 / large, 0, 0, inf}))
        << describe(type);
    const Array subnormal = vector_of(type, {smallest_of(type), large});
    EXPECT_TRUE(same(run(Op::product, one_group(2), subnormal).out, {smallest_of(type) * large})) << describe(type);
  }
}

TEST_P(Numerics, ProductBackwardIsTheProductOfTheOthers) {
  const std::vector<std::pair<Reals, Reals>> cases = {{{0}, {2}},
                                                      {{inf}, {2}},
                                                      {{2, 0, 3}, {0, 12, 0}},
                                                      {{0, 5, 0}, {0, 0, 0}},
                                                      {{2, inf, -3}, {-inf, -12, inf}},
                                                      {{inf, -inf, 3}, {-inf, inf, -inf}},
                                                      {{0, inf, 3}, {inf, 0, not_a_number}}};
  for (const Type type : float_types) {
    for (const auto& [factors, expected] : cases) {
      const Outcome outcome =
          run(Op::product_backward, one_group(std::ssize(factors)), vector_of(type, factors), vector_of(type, {2}));
      EXPECT_TRUE(same(outcome.out, expected, 2 * epsilon_of(type)))
          << describe(type) << ' ' << ::testing::PrintToString(factors);
    }
  }
}

TEST_P(Numerics, SoftmaxOfSpecialValues) {
  const Groups groups = segments({0, 2, 4, 6, 8, 9, 11}, 12);
  const Real bad = not_a_number;
  for (const Type type : float_types) {
    const Real top = largest_of(type);
    const Array source = vector_of(type, {-inf, 3, -inf, -inf, inf, 1, 1, bad, -50, top, -top, bad});
    for (const InPlace in_place : {InPlace::no, InPlace::input}) {
      Call call = call_of(Op::softmax, groups, source);
      call.in_place = in_place;
      SCOPED_TRACE(describe(call));
      EXPECT_TRUE(same(run(groups, call).out, {0, 1, bad, bad, bad, bad, bad, bad, 1, 1, 0, 0}));
      call.op = Op::log_softmax;
      EXPECT_TRUE(same(run(groups, call).out, {-inf, 0, bad, bad, bad, bad, bad, bad, 0, 0, -inf, -inf}));
    }
    EXPECT_TRUE(same(run(Op::logsumexp, groups, source).out, {3, -inf, inf, bad, -50, top})) << describe(type);
  }
}

TEST_P(Numerics, SoftmaxOfALongGroupThatIsMostlyMasked) {
  Reals masked(40000, -inf);
  masked[25000] = masked[39999] = -1000;
  for (const Op op : {Op::softmax, Op::log_softmax, Op::logsumexp}) {
    check(one_group(40000), call_of(op, one_group(40000), vector_of(Type::f32, masked)));
  }
}

TEST_P(Numerics, IntegerMeansFloorAndNeverOverflow) {
  for (const Type type : {Type::i32, Type::i64}) {
    const Real high = largest_of(type), low = -high - 1;
    const Array source = vector_of(type, {-3, -4, 3, 4, high, high, high, high - 1, low, low, low, low + 1, low, high});
    const Outcome outcome = run(Op::mean, segments({0, 2, 4, 6, 8, 10, 12, 14}, 14), source);
    EXPECT_TRUE(same(outcome.out, {-4, 3, high, high - 1, low, low, -1})) << describe(type);
    EXPECT_EQ(outcome.faults, Faults{});
    for (const Reals& values : {Reals{high, high - 1, high}, Reals{low, low + 5, low + 1}, Reals{high, low, low}}) {
      check(one_group(30003), call_of(Op::mean, one_group(30003), vector_of(type, runs_of(values, 10001))));
    }
  }
}

TEST_P(Numerics, IntegersThatFitAreNoFault) {
  for (const Type type : {Type::i32, Type::i64}) {
    const Real high = largest_of(type), low = -high - 1;
    const Groups groups = segments({0, 3, 6, 9}, 9);
    const Outcome sums = run(Op::sum, groups, vector_of(type, {high, high, -high, low, -1, 1, high, low, 0}));
    EXPECT_TRUE(same(sums.out, {high, low, -1})) << describe(type);
    EXPECT_EQ(sums.faults, Faults{});
    const Outcome products = run(Op::product, groups, vector_of(type, {high, high, 0, low, -1, -1, -low / 2, 2, -1}));
    EXPECT_TRUE(same(products.out, {0, low, low})) << describe(type);
    EXPECT_EQ(products.faults, Faults{});
    for (const Kind kind : {Kind::index, Kind::atomic}) {
      const Array extremes = vector_of(type, {low, high});
      EXPECT_TRUE(same(run(Op::max, indexed({0, 2}, 3, kind), extremes).out, {low, 0, high}));
      EXPECT_TRUE(same(run(Op::min, indexed({0, 2}, 3, kind), extremes).out, {low, 0, high}));
    }
  }
}

TEST_P(Numerics, AtomicsTakeTheFirstZeroAndReportOnlyAFinalOverflow) {
  const Groups groups = indexed({0, 0, 1, 1}, 2, Kind::atomic);
  for (const Type type : {Type::f32, Type::f64}) {
    for (const Op op : {Op::min, Op::max}) {
      const Outcome zeros = run(op, groups, vector_of(type, {0.0, -0.0, -0.0, 0.0}));
      EXPECT_TRUE(!std::signbit(zeros.out[0]) && std::signbit(zeros.out[1])) << describe(type);
      EXPECT_TRUE(same(zeros.arg, {0, 2}));
      EXPECT_TRUE(same(run(op, groups, vector_of(type, {-not_a_number, 1, -1, not_a_number})).out,
                       {not_a_number, not_a_number}));
    }
  }
  const Outcome outcome =
      run(Op::sum, indexed({0, 0, 0, 1, 1}, 2, Kind::atomic), vector_of(Type::i32, {INT32_MAX, 1, -3, INT32_MAX, 1}));
  EXPECT_TRUE(same(outcome.out, {INT32_MAX - 2, INT32_MIN}));
  EXPECT_EQ(outcome.faults, (Faults{{"result_overflow", 1}}));
}

TEST_P(Numerics, AtomicSumsCoverTheWholeRangeOfTheirType) {
  const Groups groups = indexed({0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7}, 8, Kind::atomic);
  for (const auto& [type, tiny, huge, ulp] :
       {std::tuple(Type::f32, 0x1p-149, 0x1p127, 0x1p-23), std::tuple(Type::f64, 0x1p-1074, 0x1p1023, 0x1p-52)}) {
    const Reals values = {tiny,  2 * tiny, huge, -huge / 2, huge, huge,         1, -ulp, inf,
                          -huge, 1,        -inf, inf,       -inf, not_a_number, 1};
    EXPECT_TRUE(same(run(Op::sum, groups, vector_of(type, values)).out,
                     {3 * tiny, huge / 2, inf, 1 - ulp, inf, -inf, not_a_number, not_a_number}))
        << describe(type);
  }
}

}  // namespace
}  // namespace vicinal::test
