// Pair history, triplets, special pairs and bond partners across ranks.

#include <map>

#include "follower.hpp"

namespace vicinal::test {
namespace {

/// Its size is no multiple of a word.
struct Contact {
  int age, label, spare;
};

KOKKOS_INLINE_FUNCTION int label_of(std::int64_t i, std::int64_t j) {
  return static_cast<int>(i % 4096 * 4096 + j % 4096);
}

/// Ages each stored pair, and returns its age, or a huge number for the value of another pair.
struct AgeContacts {
  VerletRows rows;
  PairValuesHandle<Contact> contacts;
  DeviceView<std::int64_t*> ids;
  DeviceView<std::int64_t*> ages;

  KOKKOS_FUNCTION void operator()(int i) const {
    std::int64_t sum = 0;
    rows.each(i, [&](const VerletRows::Entry& entry) {
      Contact& contact = contacts(entry.number);
      if (!rows.is_pair(i, entry)) contact.age = -1;
      if (contact.age <= 0) contact.label = label_of(ids(i), ids(entry.j));
      sum += contact.label == label_of(ids(i), ids(entry.j)) ? ++contact.age : 1 << 30;
    });
    ages(i) = sum;
  }
};

void expect_history_follows(bool half) {
  const Exec exec = new_instance<Exec>();
  Generator random(half ? 1 : 2);
  Problem problem = crystal(3, 1.2, 1.1);
  problem.half = problem.balanced_half = half;
  for (std::int64_t k = 0; k < 108; ++k) problem.points.ids.push_back(id_of(k));
  Share share(problem);
  DeviceView<std::int64_t*> ages("ages", 0);
  Decomposition domains = regular_decomposition(world(), problem.cells[0]);
  DistributedVerletList list(exec, world(), {});
  PairValues<Contact, Exec> contacts(exec, {});
  std::map<std::pair<std::int64_t, std::int64_t>, int> expected;
  problem.points.radii.assign(108, 0.55);
  share.has_radii = true;
  share.load(problem);
  const auto update = [&] {
    make_room(exec, list, std::tie(share.x, share.ids, share.radii, ages, contacts), [&] {
      list.update(exec, domains, share.points(), share.owned,
                  {.cutoff = 1.1, .skin = 0.15, .kind = half ? ListKind::half : ListKind::full}, {.sort_every = 3},
                  contacts);
    });
  };
  for (int step = 0; step < 14; ++step) {
    if (step == 3) {  // A rebuild that fails loses nothing, neither before it nor after.
      Kokkos::deep_copy(share.radii, 9);
      expect_on_all_ranks<DeviceFault>("radius", update);
      share.load(problem);
    }
    update();
    Kokkos::parallel_for("age", Kokkos::RangePolicy<Exec>(exec, 0, share.owned),
                         AgeContacts{list.local().rows(), contacts.handle(), share.ids, ages});
    exec.fence();

    const auto before = std::exchange(expected, {});
    const Answer answer = brute_force(problem);
    std::vector<std::int64_t> sums(108);
    for (std::int64_t i = 0; i < 108; ++i) {
      for (const Neighbor& pair : answer.rows[i]) {
        const auto old = before.find({i, pair.j});
        sums[i] += expected[{i, pair.j}] = old == before.end() ? 1 : old->second + 1;
      }
    }
    const auto found = on_host(ages);
    int wrong = 0;
    for (int row = 0; const std::int64_t i : share.indices(share.owned)) wrong += found(row++) != sums[i] ? 1 : 0;
    EXPECT_EQ(wrong, 0) << "step " << step;

    // The points flow through the ranks, and crowd together so that the list has to grow.
    for (Position& x : problem.points.positions) {
      x[1] -= step > 6 ? 0.06 * (x[1] - 1.8) : 0;
      x[0] += 0.4;
      for (double& part : x) part += random.real(-0.03, 0.03);
    }
    share.load(problem);
    if (step == 9) domains.set_origin({1.7, 1.9, 0.9});
  }
  EXPECT_THROW(contacts.update(exec, list.local(), share.ids), InvalidArgument) << "the values would stay behind";
  PairValues<Contact, Exec> others(exec, contacts.capacity());
  const auto update_with = [&](auto&... histories) {
    list.update(exec, domains, share.points(), share.owned, {.cutoff = 1.1}, histories...);
  };
  expect_on_all_ranks<InvalidArgument>("would not migrate", [&] { update_with(others); });
  expect_on_all_ranks<InvalidArgument>("stands twice", [&] { update_with(contacts, contacts); });
}

TEST(PairHistory, FollowsPointsToOtherRanks) {
  expect_history_follows(false);
  expect_history_follows(true);
}

// The pair lies across a periodic face, and its vector changes by more than its new length, which is the only one that
// its new rank has seen.
TEST(PairHistory, ReachesARankThatWasEmpty) {
  const Exec exec = new_instance<Exec>();
  Problem problem{{{{1, 0.2, 1}, {1, 39.3, 1}}}, {Cell::cubic(40)}, 1};
  const Decomposition domains = regular_decomposition(world(), problem.cells[0], {.grid = {rank_count(), 1, 1}});
  Share share(problem, 50);
  const DeviceView<std::int64_t*> ages("ages", share.x.extent(0));
  DistributedVerletList list(exec, world(), {.points = 50, .width = 8});
  PairValues<Contact, Exec> contacts(exec, list.local().capacity());
  for (int step = 1; step <= 3; ++step) {
    list.update(exec, domains, share.points(), share.owned, {.cutoff = 1, .skin = 0.5, .rebuild = Rebuild::force},
                contacts);
    Kokkos::parallel_for("age", Kokkos::RangePolicy<Exec>(exec, 0, share.owned),
                         AgeContacts{list.local().rows(), contacts.handle(), share.ids, ages});
    exec.fence();
    for (int row = 0; row < share.owned; ++row) EXPECT_EQ(on_host(ages)(row), step);
    problem.points.positions = {{38, 0.1, 1}, {38, 39.9, 1}};
    share.load(problem);
  }
}

/// Is not symmetric in its centre, and has a different share for each point.
struct BendTerm {
  KOKKOS_FUNCTION TripletShares<double> operator()(int /*i*/, const VerletRows::Entry& j,
                                                   const VerletRows::Entry& k) const {
    const double cosine = j.vector[0] * k.vector[0] + j.vector[1] * k.vector[1] + j.vector[2] * k.vector[2];
    return {cosine, cosine * j.square + k.vector[0], cosine * k.square + j.vector[0]};
  }
};

TEST(RankTriplets, GiveEachPointItsShares) {
  for (int seed = 0; seed < seed_count(4); ++seed) {
    Generator random(seed);
    Problem problem{.cells = {random.cell(3, seed == 0 ? 0.8 : 2, seed == 0 ? 1.5 : 4)}, .cutoff = 1};
    random.add_system(problem.points, problem.cells[0], 3, seed == 0 ? 4 : 60, false);
    Follower run(problem, 0.3);
    const Decomposition domains = random_decomposition(random, run.exec, problem, {run.share.x});
    for (int step = 0; step < 4; ++step) {
      run.update(domains);
      const DeviceView<double*> shares("shares", run.list.ghosts().count()), again("again", shares.size());
      reduce_triplets(run.exec, run.list, BendTerm{}, shares);
      reduce_triplets(run.exec, run.list, BendTerm{}, again);

      const std::vector<Position>& x = run.problem.points.positions;
      const Answer answer = brute_force(run.problem);
      std::vector<double> expected(x.size());
      for (std::size_t i = 0; i < x.size(); ++i) {
        std::vector<VerletRows::Entry> legs;
        for (const Neighbor& pair : answer.rows[i]) {
          VerletRows::Entry leg = {static_cast<int>(pair.j), {}, {}, pair.distance * pair.distance, 0};
          for (int a = 0; a < 3; ++a) {
            leg.vector[a] = x[pair.j][a] - x[i][a];
            for (int b = 0; b < 3; ++b)
              leg.vector[a] += static_cast<double>(pair.shift[b]) * problem.cells[0].vectors[b][a];
          }
          for (const VerletRows::Entry& other : legs) {
            const TripletShares<double> term = BendTerm{}(0, other, leg);
            expected[i] += term.i;
            expected[other.j] += term.j;
            expected[leg.j] += term.k;
          }
          legs.push_back(leg);
        }
      }
      const auto found = on_host(shares), repeated = on_host(again);
      for (int row = 0; const std::int64_t i : run.share.indices(run.share.owned)) {
        EXPECT_NEAR(found(row), expected[i], 1e-9) << "seed " << seed << ", step " << step;
        EXPECT_EQ(found(row), repeated(row));
        ++row;
      }
      for (Position& point : run.problem.points.positions) point[step % 3] += random.real(-0.12, 0.12);
    }
  }
}

/// A table with one partner for each owned point.
template <class Partner>
DeviceView<std::int64_t**> table_of(const Share<>& share, const Partner& partner) {
  const DeviceView<std::int64_t**> table("table", share.x.extent(0), 1);
  edit(table, [&](const auto& to) { std::ranges::transform(share.indices(share.owned), to.data(), partner); });
  return table;
}

TEST(RankSpecialPairs, MustBeListedOnBothRanks) {
  Follower run(crystal(4, 1, 0.8), 0.1);
  run.update(regular_decomposition(world(), run.problem.cells[0]));
  SpecialPairs special(run.exec, run.list.local().capacity());
  const auto classify = [&](const auto& partner, const auto& its_class) {
    run.list.update_special_pairs(run.exec, special, table_of(run.share, partner), table_of(run.share, its_class));
  };
  const auto opposite = [](std::int64_t k) { return id_of(255 - k); };
  const auto one = [](std::int64_t /*k*/) { return 1; };
  classify(opposite, one);
  expect_on_all_ranks<DeviceFault>("both of its rows",
                                   [&] { classify([&](auto k) { return k == 0 ? -1 : opposite(k); }, one); });
  expect_on_all_ranks<DeviceFault>("both of its rows",
                                   [&] { classify(opposite, [](auto k) { return k == 0 ? 2 : 1; }); });
}

TEST(Ghosts, FindTheNearestImageOfAPartner) {
  Follower run(Problem{on_a_line({0.1, 0.9, 1.4, 2.8}), {Cell::cubic(3)}, 0.5}, 0.1);
  Decomposition domains = regular_decomposition(world(), run.problem.cells[0], {.ghost_width = 4});
  run.update(domains);
  const auto find = [&](const auto& partner) {
    const DeviceView<int**> rows("rows", run.share.x.extent(0), 1);
    run.list.ghosts().find_rows(run.exec, table_of(run.share, partner), rows);
    return on_host(rows);
  };
  const auto next = [](std::int64_t k) { return k == 2 ? -1 : id_of((k + 1) % 4); };
  const auto rows = find(next);
  const auto images = on_host(run.list.ghosts().images());
  const std::vector<std::int64_t> all = run.share.indices(run.list.ghosts().count());
  for (int i = 0; i < run.share.owned; ++i) {
    const int j = rows(i, 0);
    EXPECT_EQ(j < 0 ? -1 : id_of(all[j]), next(all[i]));
    if (j < 0) continue;
    for (int a = 0; a < 3; ++a) EXPECT_EQ(images(j, a) - images(i, a), all[i] == 3 && a == 0 ? 1 : 0);
  }
  expect_on_all_ranks<DeviceFault>("has the id " + std::to_string(id_of(1)),
                                   [&] { find([](auto k) { return k == 1 ? 77 : -1; }); });

  // One rank has the partner at a distance of 1.9, and lacks its image at 1.1.
  domains.set_ghost_width(0.6);
  run.update(domains);
  expect_on_all_ranks<DeviceFault>("ghost_width", [&] { find([](auto k) { return k == 3 ? id_of(1) : -1; }); });
}

}  // namespace
}  // namespace vicinal::test
