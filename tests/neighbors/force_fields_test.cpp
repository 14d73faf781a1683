// Triplets, values by pair and special pairs. The examples compare them with LAMMPS.

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include <vicinal/neighbors.hpp>

#include "support/contract.hpp"
#include "support/device_values.hpp"
#include "support/random.hpp"
#include "support/spaces.hpp"

namespace vicinal::test::force_fields {

using Entry = VerletRows::Entry;
using Id = std::int64_t;

/// A whole number that stands for a pair, so that sums are exact.
KOKKOS_INLINE_FUNCTION Id code_of(int j, int a, int b, int c) { return 1 + (j * 37 + a * 11 + b * 5 + c + 500) % 97; }
KOKKOS_INLINE_FUNCTION Id code_of(const Entry& e) { return code_of(e.j, e.shift[0], e.shift[1], e.shift[2]); }

struct CountAndCode {
  KOKKOS_FUNCTION Kokkos::Array<Id, 2> operator()(int /*i*/, const Entry& j, const Entry& k) const {
    return {1, code_of(j) * code_of(k)};
  }
};

struct CodeShares {
  KOKKOS_FUNCTION TripletShares<Id> operator()(int i, const Entry& j, const Entry& k) const {
    return {code_of(j) + code_of(k), code_of(j) * (code_of(k) + i), code_of(k) * (code_of(j) + i)};
  }
};

/// Adds up to zero only if all three points see j and k in the same order.
struct LopsidedShares {
  KOKKOS_FUNCTION TripletShares<Id> operator()(int /*i*/, const Entry& j, const Entry& k) const {
    return {-code_of(j) - 3 * code_of(k), code_of(j), 3 * code_of(k)};
  }
};

struct RealShares {
  KOKKOS_FUNCTION TripletShares<double> operator()(int /*i*/, const Entry& j, const Entry& k) const {
    return {j.vector[0] * k.vector[1], j.square, k.square / 3};
  }
};

struct AddCode {
  Id* sums;
  KOKKOS_FUNCTION void operator()(int i, const Entry& j, const Entry& k) const { sums[i] += code_of(j) * code_of(k); }
};

struct Negate {
  KOKKOS_FUNCTION Id operator()(Id value) const { return -value; }
};

struct Stored {
  int i = -1, j = 0, shift[3] = {};
  double square = 0;
  Id value = 0;
};

/// Copies each entry and what a handle has for it to its number's place, and adds the latter up by row.
template <class Handle>
struct ReadEntries {
  VerletRows rows;
  Handle handle;
  Stored* stored;
  Id* sums;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    const int i = static_cast<int>(row);
    Id sum = 0;
    if (i < rows.size()) {
      rows.each(i, [&](const Entry& e) {
        if (stored != nullptr)
          stored[e.number] = {i, e.j, {e.shift[0], e.shift[1], e.shift[2]}, e.square, handle(e.number)};
        sum += handle(e.number) * code_of(e);
      });
    }
    if (sums != nullptr) sums[i] = sum;
  }
};

struct WriteValues {
  PairValuesHandle<Id> values;
  Id first;
  KOKKOS_FUNCTION void operator()(std::int64_t entry) const { values(entry) = first + entry; }
};

/// Gives each pair a value that does not depend on its number.
struct WriteCodes {
  VerletRows rows;
  PairValuesHandle<Id> values;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    rows.each(static_cast<int>(i), [&](const Entry& e) { values(e.number) = code_of(e) + i; });
  }
};

namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

template <class Exec, class Kernel>
void run(const Exec& exec, std::int64_t items, const Kernel& kernel) {
  detail::launch(detail::Queue<Exec>{exec}, "vicinal::test::force_fields", items, kernel);
}

template <class Exec, class Handle>
std::vector<Stored> entries_of(const Exec& exec, const VerletList<Exec>& list, const Handle& handle) {
  const View<Exec, Stored*> stored("stored", list.capacity().points * list.capacity().width);
  run(exec, list.capacity().points, ReadEntries<Handle>{list.rows(), handle, stored.data(), nullptr});
  return values_of(stored);
}

/// Points in a sheared cell, each of which remembers how often it was wrapped.
template <class Exec>
struct Swarm {
  struct Point {
    Id id;
    std::array<double, 3> fraction;
    std::array<int, 3> wraps;
  };

  Swarm(Random& source, int n, double length) : random(source), side(length), x("x", n + 8, 3), ids("ids", n + 8) {
    for (int k = 0; k < n; ++k) insert();
    upload();
  }

  void insert() {
    points.push_back({next_id, {random.real(), random.real(), random.real()}, {}});
    next_id += Id{1} << 33;
  }

  void shuffle() {
    for (int k = size() - 1; k > 0; --k) std::swap(points[k], points[random.integer(0, k)]);
  }

  void move(double distance) {
    for (Point& point : points) {
      for (int a = 0; a < 3; ++a) {
        point.fraction[a] += random.real(-distance, distance) / side;
        const int wraps = random.chance(0.1) ? random.integer(-1, 1) : 0;
        point.fraction[a] -= wraps;
        point.wraps[a] += wraps;
      }
    }
  }

  std::array<double, 3> position(int k, const std::array<int, 3>& shift = {}) const {
    const std::array<double, 3>& f = points[k].fraction;
    return {side * (f[0] + shift[0] + 0.25 * (f[1] + shift[1])), side * (f[1] + shift[1]),
            1.25 * side * (f[2] + shift[2])};
  }

  void upload() const {
    std::vector<double> coordinates(x.size());
    std::vector<Id> names(ids.size());
    for (int k = 0; k < size(); ++k) {
      for (int a = 0; a < 3; ++a) coordinates[3 * k + a] = position(k)[a];
      names[k] = points[k].id;
    }
    assign(x, coordinates);
    assign(ids, names);
    Kokkos::deep_copy(count, size());
  }

  /// Calls use(j, shift, square) for each image within the reach of point i, by brute force.
  template <class Use>
  void each_neighbor(int i, double reach, const Use& use) const {
    const std::array<double, 3> from = position(i);
    for (int j = 0; j < size(); ++j) {
      for (int k = 0; k < 125; ++k) {
        const std::array<int, 3> shift = {k % 5 - 2, k / 5 % 5 - 2, k / 25 - 2};
        const std::array<double, 3> to = position(j, shift);
        const double r = std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
        if (r > 0 && r < reach) use(j, shift, r * r);
      }
    }
  }

  int size() const { return static_cast<int>(points.size()); }
  Cell cell() const { return {{{side, 0, 0}, {side / 4, side, 0}, {0, 0, 1.25 * side}}}; }
  Points set() const { return {.positions = x, .count = count}; }
  VerletCapacity capacity(int width) const { return {.points = x.extent(0), .width = width}; }

  Random& random;
  double side;
  Id next_id = 5;
  std::vector<Point> points;
  View<Exec, double**> x;
  View<Exec, Id*> ids;
  View<Exec, int> count{"count"};
};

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

VICINAL_ON_EACH_SPACE(Triplets);
VICINAL_ON_EACH_SPACE(ValuesByPair);
VICINAL_ON_EACH_SPACE(Specials);

TYPED_TEST(Triplets, MatchBruteForceInShortAndLongRows) {
  const TypeParam exec;
  for_seeds(0, 6, [&](int seed, Random& random) {
    const double side = std::array{0.9, 1.5, 3.0}[seed % 3];
    const Swarm<TypeParam> swarm(random, seed % 3 == 0 ? 4 + seed % 6 * 2 : 16, side);
    VerletList list(exec, swarm.capacity(200));
    list.update(exec, swarm.set(), swarm.cell(), {.cutoff = 1, .skin = 0.2});

    const std::size_t rows = swarm.x.extent(0);
    std::vector<Id> by_centre(2 * rows), codes(rows), shares(rows);
    for (int i = 0; i < swarm.size(); ++i) {
      std::vector<std::pair<int, Id>> row;
      swarm.each_neighbor(i, 1, [&](int j, const std::array<int, 3>& s, double /*square*/) {
        const Id code = code_of(j, s[0], s[1], s[2]);
        for (const auto& [k, other] : row) {
          by_centre[2 * std::size_t(i)] += 1;
          by_centre[2 * std::size_t(i) + 1] = codes[i] += code * other;
          shares[i] += code + other;
          shares[j] += code * (other + i);
          shares[k] += other * (code + i);
        }
        row.emplace_back(j, code);
      });
    }

    const View<TypeParam, Id**> table("table", rows, 2);
    const View<TypeParam, Id*> sums("sums", rows);
    Kokkos::deep_copy(table, 7);
    reduce_triplets(exec, list, CountAndCode{}, table);
    EXPECT_EQ(values_of(table), by_centre);
    for_each_triplet(exec, list, AddCode{sums.data()});
    EXPECT_EQ(values_of(sums), codes);
    reduce_triplets(exec, list, CodeShares{}, sums);
    EXPECT_EQ(values_of(sums), shares);
    reduce_triplets(exec, list, LopsidedShares{}, sums);
    const std::vector<Id> lopsided = values_of(sums);
    EXPECT_EQ(std::accumulate(lopsided.begin(), lopsided.end(), Id{0}), 0);
    list.status().check(exec);
  });
}

TYPED_TEST(Triplets, KeepTheContractForAnyThreadCount) {
  const auto exec = new_instance<TypeParam>();
  Random random(1);
  Swarm<TypeParam> swarm(random, 60, 3);
  const View<TypeParam, double*> sums("sums", 68);
  const auto step = [&](const TypeParam& on, VerletList<TypeParam>& list) {
    list.update(on, swarm.set(), swarm.cell(), {.cutoff = 1, .skin = 0.1, .rebuild = Rebuild::force});
    reduce_triplets(on, list, RealShares{}, sums);
  };
  VerletList list(exec, swarm.capacity(40));
  expect_contract(exec,
                  {.run = [&] { step(exec, list); },
                   .change_inputs =
                       [&] {
                         swarm.move(0.3);
                         swarm.upload();
                       },
                   .run_fresh =
                       [&] {
                         const auto one_thread = with_threads<TypeParam>(1);
                         VerletList larger(one_thread, swarm.capacity(50));
                         step(one_thread, larger);
                         larger.status().check(one_thread);
                       }},
                  Outputs(sums));
}

TYPED_TEST(Triplets, RefuseWhatTheyCannotSum) {
  const TypeParam exec;
  Random random(2);
  const Swarm<TypeParam> swarm(random, 20, 2);
  const View<TypeParam, Id*> sums("sums", 28), few("few", 5);
  VerletList list(exec, swarm.capacity(40));
  list.update(exec, swarm.set(), swarm.cell(), {.cutoff = 1, .kind = ListKind::half});
  EXPECT_THAT([&] { reduce_triplets(exec, list, CodeShares{}, sums); },
              ThrowsMessage<InvalidArgument>(HasSubstr("half list")));

  list.update(exec, swarm.set(), swarm.cell(), {.cutoff = 1});
  reduce_triplets(exec, list, CodeShares{}, few);
  EXPECT_EQ(list.status().read(exec).needed(Fault::too_few_rows), 20);

  list.update(exec, Points{.positions = swarm.x, .count = 20, .owned = 10}, swarm.cell(), {.cutoff = 1});
  EXPECT_THROW(reduce_triplets(exec, list, CodeShares{}, few), InvalidArgument);
  reduce_triplets(exec, list, CodeShares{}, sums);
  EXPECT_TRUE(list.status().read(exec).has(Fault::one_sided_pair));
}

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
