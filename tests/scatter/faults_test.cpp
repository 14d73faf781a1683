// Faults that the device records, and arguments that the host refuses. Every run checks the guards around its outputs.

#include "scatter/generator.hpp"
#include "scatter/refusal.hpp"
#include "scatter/runner.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_BACKEND(DeviceFaults, ScatterTest);

TEST_P(DeviceFaults, AnIndexOutOfRangeIsReportedAndSkipped) {
  Random random(1);
  for (const Kind kind : {Kind::index, Kind::sorted_index, Kind::atomic}) {
    for (const Real bad : Reals{5, -2, INT32_MAX, INT32_MIN, 0x1p32L, 0x1p32L - 1, INT64_MAX, INT64_MIN}) {
      Scene scene{random_groups(random, kind, {700}, 0, 5, Profile::even), {700, random.pick({1, 4})}};
      Array& index = scene.groups.array;
      index.values[333] = index.values[334] = index.values[699] = bad;
      if (bad >= INT32_MIN && bad <= INT32_MAX) index.type = Type::i32;
      SCOPED_TRACE(describe(scene.groups) + ", bad index " + std::to_string(bad));
      for (const Op op : {Op::sum, Op::max, Op::softmax, Op::gather}) {
        if (kind == Kind::atomic && !is_reduction(op)) continue;
        const Call call = random_call(random, scene, op, Type::f32);
        Outcome outcome = run(scene.groups, call);
        EXPECT_EQ(outcome.faults, (Faults{{"index_out_of_range", 333}}));
        outcome.faults.clear();
        EXPECT_TRUE(agrees(call, outcome, oracle(scene.groups, call)));
      }
    }
  }
}

TEST_P(DeviceFaults, OffendersAreNumberedThroughAllLines) {
  const Array source{Type::f32, {2, 3}, Reals(6, 1)};
  for (const Kind kind : {Kind::index, Kind::sorted_index, Kind::atomic}) {
    const Groups groups{kind, {Type::i32, {2, 3}, {0, 0, 1, 0, 2, 1}}, 2, 1};
    EXPECT_EQ(run(Op::sum, groups, source).faults, (Faults{{"index_out_of_range", 4}})) << describe(groups);
  }
  const Groups falling{Kind::sorted_index, {Type::i32, {2, 3}, {0, 1, 1, 0, 1, 0}}, 2, 1};
  EXPECT_EQ(run(Op::sum, falling, source).faults, (Faults{{"unsorted_index", 5}}));
  EXPECT_EQ(run(Op::sum, indexed({-1, 0}, 0), vector_of(Type::f32, {1, 1})).faults,
            (Faults{{"index_out_of_range", 1}}));
}

TEST_P(DeviceFaults, AnUnsortedIndexIsReported) {
  Reals far(20000, -1);
  far[10] = 2;
  far[19000] = 1;
  Random random(1);
  Reals shuffled = random_groups(random, Kind::index, {3000}, 0, 3, Profile::even).array.values;
  shuffled[0] = 2;
  shuffled[1] = 0;
  for (const auto& [index, offender] : std::vector<std::pair<Reals, std::int64_t>>{
           {{0, 1, 0, 2, 1}, 2}, {{0, 2, -1, -1, 1}, 4}, {far, 19000}, {shuffled, 1}}) {
    const Groups groups = indexed(index, 3, Kind::sorted_index);
    const Runner runner = open(groups, {.roomy = true});
    const Array source = vector_of(Type::f32, Reals(index.size(), 1));
    EXPECT_EQ(runner(call_of(Op::max, groups, source)).faults, (Faults{{"unsorted_index", offender}}));
    const Array by_group = vector_of(Type::f32, {1, 2, 3});
    const Reals zeros(index.size(), 0);
    EXPECT_TRUE(same(runner(call_of(Op::softmax, groups, source)).out, zeros));
    for (const Op op : {Op::gather, Op::sum_backward, Op::mean_backward}) {
      EXPECT_TRUE(same(runner(call_of(op, groups, by_group)).out, zeros));
    }
    const Array arg = vector_of(Type::i64, {0, 1, 3});
    EXPECT_TRUE(same(runner(call_of(Op::max_backward, groups, arg, by_group)).out, zeros));
  }
}

TEST_P(DeviceFaults, BadOffsetsLeaveAllGroupsEmpty) {
  const Array neighbors{Type::i32, {3, 4}, Reals(12)};
  const auto rows = [&](const Reals& lengths) {
    return Groups{Kind::row_lengths, neighbors, {}, 0, vector_of(Type::i64, lengths)};
  };
  const std::vector<std::pair<Groups, std::int64_t>> cases = {{segments({-1, 2, 3, 4}, 4), 0},
                                                              {segments({0, 3, 2, 4}, 4), 1},
                                                              {segments({0, 1, 2, 5}, 4), 2},
                                                              {segments({0, 1, INT64_MAX, INT64_MIN}, 4), 1},
                                                              {segments({0, 1, 2, 0x1p32L + 3}, 4), 2},
                                                              {rows({4, 5, 0}), 1},
                                                              {rows({4, 0, -1}), 2},
                                                              {rows({INT64_MAX, 1, INT64_MIN}), 0}};
  for (const auto& [groups, offender] : cases) {
    SCOPED_TRACE(describe(groups) + ", offender " + std::to_string(offender));
    const Shape shape = is_rows(groups.kind) ? Shape{3, 4} : Shape{4};
    const Array source{Type::f32, shape, Reals(size_of(shape), 1)};
    const Runner runner = open(groups, {.roomy = true});
    const Outcome max = runner(call_of(Op::max, groups, source, {}, {.fill = 9}));
    EXPECT_EQ(max.faults, (Faults{{"bad_segment", offender}}));
    EXPECT_TRUE(same(max.out, {9, 9, 9}));
    EXPECT_TRUE(same(max.arg, {4, 4, 4}));
    EXPECT_TRUE(same(runner(call_of(Op::softmax, groups, source)).out, Reals(size_of(shape))));
    EXPECT_TRUE(same(runner(call_of(Op::gather, groups, vector_of(Type::f32, {1, 2, 3}))).out, Reals(size_of(shape))));
  }
}

TEST_P(DeviceFaults, AnArgOutsideItsGroupIsReported) {
  for (const Groups& groups : {indexed({0, 0, 1, 2, -1}, 3), segments({0, 2, 3, 4}, 5)}) {
    for (const Real bad : Reals{0, 3, 4, 6, -1, 0x1p32L + 2, INT64_MIN}) {
      SCOPED_TRACE(describe(groups) + ", bad arg " + std::to_string(bad));
      const Outcome outcome =
          run(Op::min_backward, groups, vector_of(Type::i64, {1, bad, 3}), vector_of(Type::f32, {7, 8, 9}));
      EXPECT_EQ(outcome.faults, (Faults{{"bad_arg", 1}}));
      EXPECT_TRUE(same(outcome.out, {0, 7, 0, 9, 0}));
    }
  }
}

TEST_P(DeviceFaults, IntegersThatOverflowWrapAroundAndAreReported) {
  const Groups groups = indexed({0, 1, 1, 2, 2}, 3);
  const Faults second = {{"result_overflow", 1}};
  for (const Type type : {Type::i32, Type::i64}) {
    SCOPED_TRACE(describe(type));
    const Real high = largest_of(type), low = -high - 1;
    const Outcome sums = run(Op::sum, groups, vector_of(type, {high, high, 1, low, -1}));
    EXPECT_TRUE(same(sums.out, {high, low, high}));
    EXPECT_EQ(sums.faults, second);
    const Outcome products = run(Op::product, groups, vector_of(type, {low, low, -1, high, high}));
    EXPECT_TRUE(same(products.out, {low, low, 1}));
    EXPECT_EQ(products.faults, second);
    EXPECT_EQ(combine(Op::sum, groups, vector_of(type, {0, 1, 0, 0, 0}), {high, high, high}).faults, second);
    EXPECT_EQ(combine(Op::product, groups, vector_of(type, {1, 1, 2, 1, 1}), {high, high, high}).faults, second);

    // These wrap around to exactly 0, and only when the pieces of the group meet.
    for (const Op op : {Op::sum, Op::product}) {
      Reals values(40000, op == Op::sum ? 0 : 1);
      values[0] = values[39999] = low;
      const Outcome outcome = run(op, segments({0, 0, 40000}, 40000), vector_of(type, values));
      EXPECT_EQ(outcome.out[1], 0);
      EXPECT_EQ(outcome.faults, second);
    }
  }
}

VICINAL_ON_EACH_BACKEND(Refusals, ScatterTest);

/// A right call on 4 entries of 2 features in 3 groups.
Call right_call(Op op, Type type = Type::f32, Kind kind = Kind::index) {
  Random random(1);
  Call call = random_call(random, {indexed({0, 1, 1, 2}, 3, kind), {4, 2}}, op, type);
  call.input.values = call.gradient.values = call.arg.values = Reals{};  // So that shapes can be changed.
  return call;
}

TEST_P(Refusals, WrongShapesAndTypes) {
  const Runner runner = open(indexed({0, 1, 1, 2}, 3));
  for (const Op op : value_ops()) {
    const bool backward = op >= Op::sum_backward,
               of_softmax = op == Op::softmax_backward || op == Op::log_softmax_backward;
    const std::pair<Array Call::*, const char*> arguments[] = {{&Call::input, of_softmax ? "out" : "source"},
                                                               {&Call::gradient, "out_gradient"},
                                                               {&Call::out, backward ? "source_gradient" : "out"},
                                                               {&Call::arg, "arg"}};
    const Call right = right_call(op);
    for (const auto& [member, name] : arguments) {
      if (!(right.*member).given()) continue;
      std::vector<Call> wrong(member == &Call::arg ? 3 : 4, right);
      ++(wrong[0].*member).shape[0];
      --(wrong[1].*member).shape[1];
      (wrong[2].*member).shape.push_back(2);
      if (member != &Call::arg) (wrong[3].*member).type = Type::f64;
      for (std::size_t k = 0; k < wrong.size(); ++k) {
        // Where two arrays merely disagree, either may be named.
        EXPECT_TRUE(refuses(k == 0 ? name : "", [&] { runner(wrong[k]); })) << describe(wrong[k]);
      }
    }
    if (takes_integers(op)) continue;
    const char* const name = !backward ? "source" : "";
    EXPECT_TRUE(refuses(name, [&] { runner(right_call(op, Type::i32)); })) << signature_of(op).name;
  }
  EXPECT_TRUE(refuses("out", [&] { runner({.op = Op::counts, .out = {Type::i32, {4}}}); }));
}

TEST_P(Refusals, WrongOptions) {
  const Runner runner = open(indexed({0, 1, 1, 2}, 3));
  const auto refuses_options = [&](const char* name, Op op, Type type, const Options& options) {
    Call call = right_call(op, type);
    call.options = options;
    EXPECT_TRUE(refuses(name, [&] { runner(call); })) << describe(call);
  };
  for (const Op op : value_ops()) {
    for (const int axis : {2, -3, INT32_MIN}) refuses_options("axis", op, Type::f32, {.axis = axis});
    if (!accepts_combine(op)) refuses_options("mode", op, Type::f32, {.combine = true});
  }
  for (const Op op : {Op::sum, Op::max, Op::gather}) {
    for (const Real fill : Reals{0.5, inf, not_a_number, 0x1p31L})
      refuses_options("fill", op, Type::i32, {.fill = fill});
    refuses_options("fill", op, Type::i64, {.fill = 0x1p63L});
  }
}

TEST_P(Refusals, WrongGroupings) {
  const Array line{Type::i32, {4}, Reals(4)}, square{Type::i32, {4, 4}, Reals(16)};
  const std::vector<std::pair<const char*, Groups>> cases = {
      {"index", {Kind::index, {}, 3}},
      {"offsets", {Kind::offsets, {}, 3}},
      {"neighbors", {Kind::row_marks}},
      {"groups", {Kind::index, line}},
      {"groups", {Kind::sorted_index, line, -1}},
      {"length", {Kind::offsets, line}},
      {"length", {Kind::offsets, line, -1}},
      {"offsets", segments({}, 3)},
      {"axis", {Kind::index, square, 3, 2}},
      {"axis", {Kind::offsets, square, 3, -3}},
      {"neighbors", {Kind::row_marks, line}},
      {"lengths", {Kind::row_lengths, square, {}, 0, vector_of(Type::i32, {1, 1, 1})}},
      {"lengths", {Kind::row_lengths, square, {}, 0, square}},
      {"", {Kind::index, square, INT64_MAX}}};
  for (const auto& wrong : cases)
    EXPECT_TRUE(refuses(wrong.first, [&] { open(wrong.second); })) << describe(wrong.second);

  const Groups lines{Kind::index, square, 3, 1};
  for (const Shape& shape : {Shape{3, 4}, Shape{4, 5}, Shape{1, 4, 2}}) {
    EXPECT_TRUE(refuses("source", [&] { run(Op::sum, lines, {Type::f32, shape}); }));
  }
  EXPECT_TRUE(refuses("source", [&] { run(lines, {Op::sum, {Type::f32, {4}}, {}, {Type::f32, {3}}}); }));
  EXPECT_TRUE(refuses("axis", [&] { run(Op::sum, lines, {Type::f32, {4, 4}}, {}, {.axis = 0}); }));
}

TEST_P(Refusals, WrongAtomicCalls) {
  const Runner runner = open(indexed({0, 1, 1, 2}, 3, Kind::atomic));
  for (const Op op : {Op::sum, Op::min, Op::max}) {
    EXPECT_TRUE(refuses("source", [&] { runner(right_call(op, Type::f16, Kind::atomic)); }));
    std::vector<Call> wrong(5, right_call(op, Type::i32, Kind::atomic));
    wrong[0].input.shape[0] = 5;
    wrong[1].out.shape[1] = 3;
    wrong[2].out.type = Type::i64;
    wrong[3].options.axis = 2;
    wrong[4].options.fill = 0.5;
    const char* const names[] = {"source", "out", "out", "axis", "fill"};
    for (int k = 0; k < 5; ++k) EXPECT_TRUE(refuses(names[k], [&] { runner(wrong[k]); })) << describe(wrong[k]);
  }
}

}  // namespace
}  // namespace vicinal::test
