#include "force_fields.hpp"

namespace vicinal::test::force_fields {

namespace {

VICINAL_ON_EACH_SPACE(Specials);

/// Random special pairs of a swarm. Rows have gaps, and are wider than one walk of the list's row covers.
template <class Exec>
struct Bonds {
  static constexpr int width = 20;

  explicit Bonds(const Swarm<Exec>& points) : swarm(points) {}

  void draw(bool by_id) {
    const int n = swarm.size();
    std::vector<Id> names(partners.size(), -1);
    std::vector<int> numbers(classes.size(), -5), used(n);
    class_of.clear();
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < i; ++j) {
        if (swarm.random.coin() || used[i] >= width || used[j] >= width) continue;
        const int given = swarm.random.pick({1, 2, 3, 255});
        for (const auto& [row, other] : {std::pair(i, j), std::pair(j, i)}) {
          const int place = row * width + used[row]++ * 7 % width;
          names[place] = by_id ? swarm.points[other].id : other;
          numbers[place] = class_of[{row, other}] = given;
        }
      }
    }
    assign(partners, names);
    assign(classes, numbers);
    table = {partners, classes, by_id ? IntegersIn(swarm.ids) : IntegersIn()};
  }

  const Swarm<Exec>& swarm;
  View<Exec, Id**> partners{"partners", swarm.x.extent(0), width};
  View<Exec, int**> classes{"classes", swarm.x.extent(0), width};
  std::map<std::pair<int, int>, int> class_of;
  SpecialTable table;
};

TYPED_TEST(Specials, MarkOnlyTheNearestImageOfEachPartner) {
  const TypeParam exec;
  for_seeds(0, 8, [&](int seed, Random& random) {
    Swarm<TypeParam> swarm(random, seed % 2 == 0 ? 6 : 24, seed % 2 == 0 ? 0.9 : 2.2);
    const VerletOptions options{.cutoff = 1, .skin = 0.2, .kind = seed / 2 % 2 == 0 ? ListKind::full : ListKind::half};
    VerletList list(exec, swarm.capacity(100));
    SpecialPairs special(exec, list.capacity());
    Bonds<TypeParam> bonds(swarm);
    for (int step = 0; step < 3; ++step) {
      if (step == 2) swarm.shuffle();  // At step 1 only the table changes.
      swarm.upload();
      bonds.draw(seed / 4 % 2 == 0);
      list.update(exec, swarm.set(), swarm.cell(), options);
      special.update(exec, list, bonds.table);

      const std::vector<Stored> entries = entries_of(exec, list, special.handle());
      std::map<std::pair<int, int>, double> nearest;
      for (int i = 0; i < swarm.size(); ++i) {
        swarm.each_neighbor(i, 1.3, [&](int j, const std::array<int, 3>& /*shift*/, double square) {
          double& least = nearest.try_emplace({i, j}, square).first->second;
          least = std::min(least, square);
        });
      }
      int wrong = 0, marked = 0;
      for (const Stored& e : entries) {
        if (e.i < 0) continue;
        wrong += e.value != (e.square < nearest.at({e.i, e.j}) + 1e-12 ? bonds.class_of[{e.i, e.j}] : 0);
        marked += e.value != 0;
      }
      EXPECT_EQ(wrong, 0);
      EXPECT_GT(marked, 0);
    }
    special.status().check(exec);
  });
}

TYPED_TEST(Specials, AgreeOnOneOfTwoEquallyNearImages) {
  const TypeParam exec;
  const auto list =
      make_verlet_list(exec, device_rows<TypeParam>({0, 0, 0, 0, 1, 0}, 3), Cell::cubic(2), {.cutoff = 1.5});
  SpecialPairs special(exec, list.capacity());
  special.update(exec, list, {device_rows<TypeParam, int>({1, 0}, 1), device_rows<TypeParam, int>({2, 2}, 1)});
  std::vector<Stored> marked = entries_of(exec, list, special.handle());
  std::erase_if(marked, [](const Stored& e) { return e.value == 0; });
  ASSERT_EQ(marked.size(), 2U);
  EXPECT_EQ(marked[0].i, marked[1].j);
  EXPECT_EQ(marked[0].shift[1], -marked[1].shift[1]);
}

TYPED_TEST(Specials, NoticeANewListInTheMemoryOfTheLast) {
  const TypeParam exec;
  const VerletCapacity capacity = {3, 2};
  const View<TypeParam, char*> memory("memory", VerletList<TypeParam>::bytes_needed(capacity));
  SpecialPairs special(exec, capacity);
  const auto partners = device_rows<TypeParam, int>({-1, 2, 1}, 1), classes = device_rows<TypeParam, int>({1, 1, 1}, 1);
  for (const double first : {-5.0, -0.5, 1.5}) {
    VerletList list(exec, capacity, memory);
    for (int k = 0; k < 2; ++k)
      list.update(exec, device_rows<TypeParam>({first, 0, 1}, 1), Cell{}, {.cutoff = 1.2, .skin = 0.1});
    special.update(exec, list, {partners, classes});
    for (const Stored& e : entries_of(exec, list, special.handle()))
      EXPECT_EQ(e.value, e.i * e.j == 2 ? 1 : 0) << first;
  }
}

TYPED_TEST(Specials, RefuseIdsThatAHalfListWithGhostsLacks) {
  const TypeParam exec;
  const auto x = device_rows<TypeParam>({0, 1, 3, -2}, 1);
  const auto list =
      make_verlet_list(exec, Points{.positions = x, .owned = 2}, Cell{}, {.cutoff = 2.5, .kind = ListKind::half});
  const auto table = device_rows<TypeParam, int>({1, 0}, 1);
  const auto ids = device_values<TypeParam>({0, 1, 0, 1});
  EXPECT_THAT([&] { SpecialPairs(exec, list.capacity()).update(exec, list, {table, table, ids}); },
              ThrowsMessage<InvalidArgument>(HasSubstr("Points::ids")));
}

TYPED_TEST(Specials, MarkGhostsByIdAndReportBadTables) {
  const TypeParam exec;
  const auto x = device_rows<TypeParam>({0, 1, 2, -1, 3}, 1);
  const auto ids = device_values<TypeParam>({10, 11, 12, 12, 10});
  const auto list = make_verlet_list(exec, Points{.positions = x, .owned = 3}, Cell{}, {.cutoff = 2.5});
  SpecialPairs special(exec, list.capacity());
  const View<TypeParam, int**> partners("partners", 3, 2), classes("classes", 3, 2);
  const auto report = [&](const std::vector<int>& names, const std::vector<int>& numbers, const IntegersIn& its_ids) {
    assign(partners, names);
    assign(classes, numbers);
    special.update(exec, list, {partners, classes, its_ids});
    special.status().clear(exec);  // A fault that remains is found again.
    special.update(exec, list, {partners, classes, its_ids});
    return special.status().read(exec);
  };
  EXPECT_TRUE(report({12, 99, -1, -1, 10, 10}, {3, 1, 0, 0, 3, 3}, ids).ok());
  std::vector<std::array<Id, 3>> marked;
  for (const Stored& e : entries_of(exec, list, special.handle())) {
    if (e.value != 0) marked.push_back({e.i, e.j, e.value});
  }
  EXPECT_THAT(marked, ::testing::UnorderedElementsAre(std::array<Id, 3>{0, 3, 3}, std::array<Id, 3>{2, 4, 3}));

  const std::vector<int> ones(6, 1), mutual = {-1, -1, 2, -1, 1, -1};
  EXPECT_EQ(report({-1, -1, 12, -1, -1, -1}, ones, ids).offender(Fault::one_sided_special), 1);
  EXPECT_EQ(report(mutual, {1, 1, 1, 1, 2, 1}, {}).offender(Fault::one_sided_special), 1);
  for (const int bad : {0, 256, -1})
    EXPECT_EQ(report(mutual, {1, 1, bad, 1, bad, 1}, {}).offender(Fault::bad_special), 1);
  for (const int bad : {2, 5, -2}) EXPECT_EQ(report({-1, -1, 2, -1, 1, bad}, ones, {}).offender(Fault::bad_special), 2);
  EXPECT_EQ(report({-1, -1, 2, 2, 1, -1}, {1, 1, 1, 2, 1, 1}, {}).offender(Fault::bad_special), 1);
  EXPECT_EQ(report(mutual, ones, device_values<TypeParam>({0, 1, 1, 3, 4})).offender(Fault::duplicate_id), 1);
  EXPECT_EQ(report(mutual, ones, device_values<TypeParam>({0, 1, 2})).needed(Fault::too_few_ids), 5);
  EXPECT_TRUE(report(mutual, ones, {}).ok());

  const View<TypeParam, int**> short_table("short", 2, 2);
  EXPECT_THROW(special.update(exec, list, {short_table, short_table}), InvalidArgument);
  EXPECT_THROW(special.update(exec, list, {partners, short_table}), InvalidArgument);
  EXPECT_THROW(special.update(exec, list, {partners}), InvalidArgument);
}

TYPED_TEST(Specials, KeepTheContract) {
  const auto exec = new_instance<TypeParam>();
  Random random(6);
  Swarm<TypeParam> swarm(random, 40, 2.5);
  Bonds<TypeParam> bonds(swarm);
  bonds.draw(true);
  const View<TypeParam, Id*> sums("sums", 48);
  const auto step = [&](VerletList<TypeParam>& its_list, SpecialPairs<TypeParam>& its_pairs) {
    its_list.update(exec, swarm.set(), swarm.cell(), {.cutoff = 1, .skin = 0.2});
    its_pairs.update(exec, its_list, bonds.table);
    run(exec, 48, ReadEntries<SpecialPairsHandle>{its_list.rows(), its_pairs.handle(), nullptr, sums.data()});
  };
  VerletList list(exec, swarm.capacity(40));
  SpecialPairs special(exec, list.capacity());
  expect_contract(exec,
                  {.run = [&] { step(list, special); },
                   .change_inputs = [&] { bonds.draw(true); },
                   .run_fresh =
                       [&] {
                         VerletList larger(exec, swarm.capacity(50));
                         SpecialPairs fresh(exec, larger.capacity());
                         step(larger, fresh);
                         fresh.status().check(exec);
                       }},
                  Outputs(sums));
}

}  // namespace
}  // namespace vicinal::test::force_fields
