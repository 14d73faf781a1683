// Seeded cases against the oracle.

#include <algorithm>
#include <array>

#include "scatter/generator.hpp"
#include "scatter/runner.hpp"

namespace vicinal::test {
namespace {

Type type_for(Random& random, Op op, Kind kind) {
  if (kind == Kind::atomic) return random.pick({Type::f32, Type::f64, Type::i32, Type::i64});
  return all_types[random.below(takes_integers(op) ? 6 : 4)];
}

/// Runs the operations through one plan on each backend, so that the oracle runs once. Backends on the host must agree
/// to the bit.
void check_everywhere(Random& random, const Scene& scene, const std::vector<Op>& ops, bool ungrouped = false) {
  SCOPED_TRACE(describe(scene.groups));
  const bool planned = scene.groups.kind != Kind::atomic;
  const std::vector<Backend> all = backends();
  std::vector<Runner> runners;
  runners.reserve(all.size());
  const Holding holding{.roomy = random.chance(0.4), .ungrouped = ungrouped};
  for (const Backend& backend : all) runners.push_back(open_on(backend, scene.groups, holding));

  for (const Op op : ops) {
    const Call call = varied_call(random, scene, op, type_for(random, op, scene.groups.kind));
    SCOPED_TRACE(describe(call));
    const Expected expected = oracle(scene.groups, call);
    std::vector<char> host_bits;
    for (std::size_t k = 0; k < all.size(); ++k) {
      const Outcome outcome = runners[k](call);
      EXPECT_TRUE(agrees(call, outcome, expected)) << "on " << all[k].name;
      if (!planned) continue;
      if (all[k].on_host && host_bits.empty()) host_bits = outcome.bits;
      EXPECT_TRUE(outcome.bits == (all[k].on_host ? host_bits : runners[k](call).bits)) << "on " << all[k].name;
    }
  }
  if (!planned || ungrouped) return;
  const Array counts = oracle_counts(scene.groups);
  const Call call{.op = Op::counts,
                  .out = {random.pick({Type::i32, Type::i64}), counts.shape, {}, scene.groups.array.layout}};
  for (const Runner& runner : runners) EXPECT_TRUE(same(runner(call).out, counts.values)) << describe(call);
}

/// Successive seeds go through all operations in turn.
std::vector<Op> ops_for(int seed, int count) {
  const std::vector<Op> all = value_ops();
  std::vector<Op> ops(count);
  for (int k = 0; k < count; ++k) ops[k] = all[static_cast<std::size_t>(seed * count + k) * 7 % all.size()];
  return ops;
}

TEST(RandomCases, SmallSources) {
  for_seeds(0, 150, [](int seed, Random& random) {
    const Scene scene = random_scene(random, planned_kinds[seed % 5], random.pick({20, 300, 1500}));
    check_everywhere(random, scene, value_ops());
  });
}

TEST(RandomCases, MediumSources) {
  for_seeds(1000000, 70, [](int seed, Random& random) {
    const Scene scene = random_scene(random, planned_kinds[seed % 5], 25000);
    check_everywhere(random, scene, ops_for(seed, 3));
  });
}

TEST(RandomCases, LargeSources) {
  for_seeds(2000000, 11, [](int seed, Random& random) {
    const Scene scene = random_scene(random, planned_kinds[seed % 5], 200000);
    check_everywhere(random, scene, ops_for(seed, 2));
  });
}

TEST(RandomCases, GiantGroups) {
  for_seeds(3000000, 11, [](int seed, Random& random) {
    const std::int64_t features = random.pick({1, 1, 1, 2, 4, 8}), length = 30000 + random.below(60000 / features);
    const Profile profile = random.pick({Profile::giant, Profile::giant, Profile::skewed});
    const Groups groups = random_groups(random, planned_kinds[seed % 3], {length}, 0, random.pick({2, 500}), profile);
    check_everywhere(random, {groups, {length, features}}, ops_for(seed, 2));
  });
}

TEST(RandomCases, GroupSizesAroundPowersOfTwo) {
  for_seeds(4000000, 11, [](int seed, Random& random) {
    const std::int64_t features = random.pick({1, 1, 3, 4, 8, 12, 33, 64, 130, 300});
    Reals offsets = {0};
    std::int64_t length = 0;
    for (std::int64_t power = 1; power * features <= 16384; power *= 2) {
      for (const std::int64_t size : {power - 1, power, power + 1})
        offsets.push_back(static_cast<Real>(length += size));
    }
    check_everywhere(random, {segments(offsets, length), {length, features}}, ops_for(seed, 2));
  });
}

TEST(RandomCases, SourcesThatOutgrowTheCacheOfAGpu) {
  const Backend device = backends().front();
  if (device.on_host) GTEST_SKIP() << "only a GPU takes them in slabs";
  constexpr std::int64_t length = 1400000;
  Random random(6000000);
  for (const Profile profile : {Profile::even, Profile::giant}) {
    const Scene scene{random_groups(random, Kind::index, {length}, 0, 9001, profile), {length, 1}};
    const Runner runner = open_on(device, scene.groups);
    for (const Op op : profile == Profile::even ? value_ops() : std::vector{Op::max, Op::softmax}) {
      const Type type =
          takes_integers(op) ? random.pick({Type::f32, Type::i32, Type::i64}) : random.pick({Type::f32, Type::f64});
      Call call = varied_call(random, scene, op, type);
      call.input.layout = Layout::padded;  // Which spreads it over more than 48 MB.
      const Outcome outcome = runner(call);
      EXPECT_TRUE(agrees(call, outcome, oracle(scene.groups, call))) << describe(call);
      EXPECT_TRUE(outcome.bits == runner(call).bits) << describe(call);
    }
  }
}

TEST(RandomCases, AtomicScatter) {
  for_seeds(5000000, 100, [](int /*seed*/, Random& random) {
    const Scene scene = random_scene(random, Kind::atomic, random.pick({20, 300, 1500, 1500, 20000}));
    check_everywhere(random, scene, {Op::sum, Op::mean, Op::min, Op::max, Op::gather});
  });
}

TEST(RandomCases, AtomicScatterWithRoomForAFewResults) {
  for_seeds(6000000, 60, [](int seed, Random& random) {
    const Scene scene = random_scene(random, Kind::atomic, random.pick({20, 300, 1500}));
    const Op op = std::array{Op::sum, Op::mean, Op::min, Op::max}[seed % 4];
    const Call call = varied_call(random, scene, op, random.pick({Type::f32, Type::f64, Type::i32, Type::i64}));
    const Expected expected = oracle(scene.groups, call);
    for (const Backend& backend : backends()) {
      const Runner runner = open_on(backend, scene.groups, {.atomic_bytes = random.pick({512, 2000})});
      EXPECT_TRUE(agrees(call, runner(call), expected)) << backend.name << ": " << describe(call);
    }
  });
}

TEST(RandomCases, SegmentReduction) {
  const std::vector ops = {Op::sum, Op::mean, Op::min, Op::max, Op::gather};
  for_seeds(7000000, 100, [&](int /*seed*/, Random& random) {
    const Scene scene = random_scene(random, Kind::offsets, random.pick({20, 300, 1500, 20000}));
    if (scene.groups.array.shape.size() == 1) check_everywhere(random, scene, ops, true);
  });
  for_seeds(8000000, 30, [&](int seed, Random& random) {
    const std::int64_t features = random.pick({1, 1, 3, 4, 8, 33, 64, 300}), length = random.below(150000 / features);
    const Profile profile = random.pick({Profile::even, Profile::sparse, Profile::giant, Profile::skewed});
    const Groups groups = random_groups(random, Kind::offsets, {length}, 0, random.pick({1, 7, 300}), profile);
    check_everywhere(random, {groups, {length, features}}, {ops[seed % 2], ops[2 + seed / 2 % 2], Op::gather}, true);
  });
  // Groups and empty ones that begin just at, before and after the borders of chunks.
  for_seeds(9000000, 30, [&](int seed, Random& random) {
    const std::int64_t unit = random.pick({128, 1024}), features = random.pick({1, 4});
    Reals offsets(random.pick({3, 40, 2000}));
    for (Real& offset : offsets) offset = static_cast<Real>(unit * (1 + random.below(20)) + random.pick({-1, 0, 0, 1}));
    std::ranges::sort(offsets);
    check_everywhere(random, {segments(offsets, 21 * unit), {21 * unit, features}}, {ops[seed % 5]}, true);
  });
}

VICINAL_ON_EACH_BACKEND(Repeats, ScatterTest);

TEST_P(Repeats, ForAnyThreadCountAndCapacity) {
  Random random(1);
  for (const Shape& shape : {Shape{40000}, Shape{3000, 12}}) {
    const Scene scene{random_groups(random, Kind::index, {shape[0]}, 0, 60, Profile::skewed), shape};
    const Runner first = open(scene.groups);
    const std::vector<Runner> others = {first, open(scene.groups, {.roomy = true, .threads = 1}),
                                        open(scene.groups, {.threads = 3})};
    for (const Op op : {Op::sum, Op::product, Op::variance, Op::logsumexp, Op::softmax_backward}) {
      const Call call = random_call(random, scene, op, Type::f32);
      const std::vector<char> bits = first(call).bits;
      for (const Runner& other : others) EXPECT_TRUE(other(call).bits == bits) << describe(call);
    }
  }
}

VICINAL_ON_EACH_BACKEND(Contract, ScatterTest);

/// Long and short groups, or rows, of a narrow or a wide source.
Scene contract_scene(Random& random, Kind kind, std::int64_t features) {
  const Shape own = is_rows(kind) ? Shape{6, 2400 / features} : Shape{12000 / features};
  Scene scene{random_groups(random, kind, own, 0, 40, Profile::giant), own};
  scene.entries.push_back(features);
  return scene;
}

TEST_P(Contract, HoldsForGroupingAndEachOperation) {
  int turn = 0;
  for (const Op op : value_ops()) {
    Random random(++turn);
    const Kind kind = planned_kinds[turn % 5];
    const std::int64_t features = turn % 2 == 0 ? 1 : 8;
    const Scene scene = contract_scene(random, kind, features), next = contract_scene(random, kind, features);
    const Call call = random_call(random, scene, op, Type::f32);
    SCOPED_TRACE(describe(scene.groups) + "; " + describe(call));
    check_contract(scene.groups, call, next.groups, random_call(random, next, op, Type::f32));
  }
}

TEST_P(Contract, HoldsForCounts) {
  Random random(1);
  const Call call{.op = Op::counts, .out = {Type::i32, {40}}};
  const Scene scene = contract_scene(random, Kind::index, 8), next = contract_scene(random, Kind::index, 8);
  check_contract(scene.groups, call, next.groups, call);
}

TEST_P(Contract, HoldsForAtomicScatter) {
  Random random(1);
  for (const Op op : {Op::sum, Op::mean, Op::min, Op::max}) {
    for (const Options& options : {Options{}, Options{.fill = 5}}) {
      const Type type = options.fill ? Type::f32 : Type::f64;
      const Scene scene = contract_scene(random, Kind::atomic, 8), next = contract_scene(random, Kind::atomic, 8);
      const Call call = random_call(random, scene, op, type, options), next_call = random_call(random, next, op, type);
      SCOPED_TRACE(describe(call));
      check_contract(scene.groups, call, next.groups, next_call);
    }
  }
}

}  // namespace
}  // namespace vicinal::test
