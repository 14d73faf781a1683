#include "force_fields.hpp"

namespace vicinal::test::force_fields {

namespace {

VICINAL_ON_EACH_SPACE(ValuesByPair);

/// What the values of a swarm's pairs should be. It knows a pair by its ids and its shift without the wraps.
class ValueModel {
 public:
  /// Compares, and then gives every entry a new value. Returns how many values were carried.
  template <class Exec>
  int check_and_write(const Exec& exec, const Swarm<Exec>& swarm, const VerletList<Exec>& list,
                      const PairValues<Id, Exec>& values, ListKind kind) {
    const std::vector<Stored> entries = entries_of(exec, list, values.handle());
    std::map<std::array<Id, 5>, Id> written;
    int carried = 0, wrong = 0;
    for (Id number = 0; number < std::ssize(entries); ++number) {
      const Stored& e = entries[number];
      if (e.i < 0) continue;
      const auto &mine = swarm.points[e.i], &theirs = swarm.points[e.j];
      std::array<Id, 5> key = {mine.id, theirs.id}, reverse = {theirs.id, mine.id};
      for (int a = 0; a < 3; ++a) {
        key[2 + a] = e.shift[a] + mine.wraps[a] - theirs.wraps[a];
        reverse[2 + a] = -key[2 + a];
      }
      const auto found = values_.find(key);
      carried += found != values_.end();
      wrong += e.value != (found != values_.end() ? found->second : 0);
      written[key] = first_ + number;
      if (kind == ListKind::half) written[reverse] = -written[key];
    }
    EXPECT_EQ(wrong, 0);
    run(exec, std::ssize(entries), WriteValues{values.handle(), first_});
    first_ += std::ssize(entries);
    values_ = written;
    return carried;
  }

 private:
  std::map<std::array<Id, 5>, Id> values_;
  Id first_ = 1;
};

TYPED_TEST(ValuesByPair, FollowTheirPairsThroughEveryChange) {
  const TypeParam exec;
  for_seeds(0, 12, [&](int seed, Random& random) {
    // The cells range from thinner than the cutoff to wider than twice the list's reach.
    Swarm<TypeParam> swarm(random, std::array{3, 8, 14, 30}[seed % 4], std::array{0.7, 1.4, 2.1, 3.0}[seed % 4]);
    const ListKind kind = seed / 4 % 3 == 0 ? ListKind::full : ListKind::half;
    const bool flips = seed / 4 % 3 == 1;
    Points set = swarm.set();
    if (!flips) set.ids = swarm.ids;
    VerletList list(exec, swarm.capacity(100));
    PairValues<Id, TypeParam> values(exec, list.capacity());
    ValueModel model;
    int carried = 0;
    for (int step = 0; step < 16; ++step) {
      swarm.move(0.025);
      if (random.chance(0.2)) swarm.shuffle();
      if (random.chance(0.2)) {
        swarm.points.erase(swarm.points.begin() + random.below(swarm.size()));
        swarm.insert();
      }
      if (step == 7) swarm.insert();
      if (step == 11) swarm.points.pop_back();
      swarm.upload();
      list.update(exec, set, swarm.cell(), {.cutoff = 1, .skin = 0.15, .kind = kind});
      flips ? values.update(exec, list, swarm.ids, Negate{}) : values.update(exec, list, swarm.ids);
      carried += model.check_and_write(exec, swarm, list, values, kind);
    }
    EXPECT_GT(carried, 200);
    list.status().check(exec);
    values.status().check(exec);
  });
}

TYPED_TEST(ValuesByPair, SurviveOverflowGrowthAndMissedUpdates) {
  const TypeParam exec;
  Random random(3);
  Swarm<TypeParam> swarm(random, 40, 3);
  VerletList list(exec, swarm.capacity(14));
  PairValues<Id, TypeParam> values(exec, list.capacity());
  ValueModel model;
  const auto update_list = [&](double skin) {
    list.update(exec, swarm.set(), swarm.cell(), {.cutoff = 1, .skin = skin});
  };
  const auto expect_carried = [&] {
    values.update(exec, list);
    EXPECT_GT(model.check_and_write(exec, swarm, list, values, ListKind::full), 100);
  };
  update_list(0.05);
  values.update(exec, list);
  model.check_and_write(exec, swarm, list, values, ListKind::full);
  list.status().check(exec);

  // What is written while the list is incomplete does not count.
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (attempt != 1) update_list(1);
    values.update(exec, list);
    run(exec, 100, WriteValues{values.handle(), -1000});
  }
  ASSERT_TRUE(list.status().read(exec).has(Fault::row_overflow));
  list = VerletList(exec, swarm.capacity(80));
  update_list(1);
  EXPECT_THAT([&] { values.update(exec, list); }, ThrowsMessage<InvalidArgument>(HasSubstr("the list's capacity")));
  values.grow(exec, list.capacity());
  expect_carried();
  EXPECT_THROW(values.grow(exec, swarm.capacity(20)), InvalidArgument);

  // The values miss a rebuild, and then a failure that the list recovers from.
  update_list(0.5);
  update_list(0.5);
  expect_carried();
  update_list(3);
  update_list(0.3);
  expect_carried();
  update_list(0.3);
  expect_carried();

  // They miss the first build of another list.
  list = VerletList(exec, swarm.capacity(60));
  update_list(0.6);
  update_list(0.6);
  expect_carried();
  values.status().check(exec);
}

TYPED_TEST(ValuesByPair, ReportBadIdsAndReversedPairsAndLoseNothing) {
  const TypeParam exec;
  Random random(4);
  Swarm<TypeParam> swarm(random, 30, 3);
  VerletList list(exec, swarm.capacity(30));
  PairValues<Id, TypeParam> values(exec, list.capacity());
  ValueModel model;
  const auto update = [&](const IntegersIn& ids) {
    swarm.upload();
    list.update(exec, swarm.set(), swarm.cell(), {.cutoff = 1, .skin = 0.2, .kind = ListKind::half});
    values.status().clear(exec);
    values.update(exec, list, ids);
    return values.status().read(exec);
  };
  EXPECT_TRUE(update(swarm.ids).ok());
  model.check_and_write(exec, swarm, list, values, ListKind::half);

  // A new id makes new pairs, although the list sees no change.
  swarm.points[0].id = 1;
  EXPECT_TRUE(update(swarm.ids).ok());
  model.check_and_write(exec, swarm, list, values, ListKind::half);
  EXPECT_EQ(list.statistics(exec).rebuilds, 1);

  const Id own = std::exchange(swarm.points[9].id, swarm.points[4].id);
  for (int again = 0; again < 2; ++again) EXPECT_EQ(update(swarm.ids).offender(Fault::duplicate_id), 4);
  swarm.points[9].id = own;
  EXPECT_EQ(update(Kokkos::subview(swarm.ids, Kokkos::pair(0, 20))).needed(Fault::too_few_ids), 30);
  swarm.shuffle();
  EXPECT_THAT(update(swarm.ids).message(), HasSubstr("flips a value"));
  values.update(exec, list, swarm.ids, Negate{});
  EXPECT_GT(model.check_and_write(exec, swarm, list, values, ListKind::half), 30);
}

TYPED_TEST(ValuesByPair, KeepTheContract) {
  const auto exec = new_instance<TypeParam>();
  Random random(5);
  Swarm<TypeParam> swarm(random, 60, 3);
  const View<TypeParam, Id*> sums("sums", 68);
  const VerletOptions options{.cutoff = 1, .skin = 0.2};
  VerletList list(exec, swarm.capacity(40));
  using Values = PairValues<Id, TypeParam>;
  const View<TypeParam, char*> memory("memory", Values::bytes_needed(list.capacity()));
  Kokkos::deep_copy(memory, 0x7b);
  Values values(exec, list.capacity(), memory);
  const auto step = [&](VerletList<TypeParam>& its_list, Values& its_values) {
    its_list.update(exec, swarm.set(), swarm.cell(), options);
    its_values.update(exec, its_list, swarm.ids);
    run(exec, 68, ReadEntries<PairValuesHandle<Id>>{its_list.rows(), its_values.handle(), nullptr, sums.data()});
  };
  step(list, values);
  run(exec, 60, WriteCodes{list.rows(), values.handle()});
  expect_contract(exec,
                  {.run = [&] { step(list, values); },
                   .change_inputs =
                       [&] {
                         swarm.move(0.2);
                         swarm.shuffle();
                         swarm.upload();
                       },
                   .run_fresh =
                       [&] {
                         VerletList larger(exec, swarm.capacity(50));
                         Values copy(exec, larger.capacity());
                         copy.copy_from(exec, values);
                         step(larger, copy);
                         copy.status().check(exec);
                       }},
                  Outputs(sums));
}

}  // namespace
}  // namespace vicinal::test::force_fields
