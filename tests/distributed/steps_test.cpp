// What travels in an update and when: roles, the overlap, skips, and the sort and the balance of a rebuild.

#include "follower.hpp"

namespace vicinal::test {
namespace {

/// How many of the first rows hold their point's id plus `more`.
std::int64_t rows_with(const DeviceView<std::int64_t*>& view, const Share<>& share, std::int64_t rows, int more = 0) {
  const auto ids = on_host(share.ids), values = on_host(view);
  std::int64_t count = 0;
  for (std::int64_t k = 0; k < rows; ++k) count += values(k) == ids(k) + more ? 1 : 0;
  return count;
}

TEST(Roles, SayWhatGhostsGetAndWhen) {
  const Exec exec = new_instance<Exec>();
  const Problem problem = crystal(4, 1, 0.8);
  const Decomposition domains = regular_decomposition(world(), problem.cells[0]);
  Share share(problem, 2000);
  const std::size_t room = share.x.extent(0);
  const DeviceView<std::int64_t*> own("own", room), charge("charge", room), spin("spin", room);
  const DeviceView<double**> wide("wide", 256, 40);
  const auto set_all = [&](int more) {
    const auto ids = on_host(share.ids);
    for (const auto& view : {own, charge, spin}) {
      edit(view, [&](const auto& to) {
        std::transform(ids.data(), ids.data() + share.owned, to.data(), [&](auto id) { return id + more; });
      });
    }
  };
  set_all(0);
  // A migrating point takes 376 bytes, and `wide` has no rows for ghosts.
  DistributedVerletList list(exec, world(), {.points = 2000, .width = 24, .bytes_per_point = 64});
  const auto update = [&](const auto& last) {
    return list.update(exec, domains, share.points(), share.owned, {.cutoff = 0.8, .skin = 0.1}, only_migrates(own),
                       charge, only_migrates(wide), last);
  };
  EXPECT_TRUE(update(every_step(spin)));
  const std::int64_t count = list.ghosts().count();
  EXPECT_EQ(rows_with(own, share, share.owned), share.owned);
  EXPECT_LT(rows_with(own, share, count), count);
  EXPECT_EQ(rows_with(charge, share, count), count);
  EXPECT_EQ(rows_with(spin, share, count), count);

  set_all(1000);
  EXPECT_FALSE(update(every_step(spin)));
  EXPECT_EQ(rows_with(charge, share, count, 1000), share.owned);
  EXPECT_EQ(rows_with(spin, share, count, 1000), count);
  EXPECT_TRUE(update(own)) << "a View that the ghosts have not got yet";
  EXPECT_EQ(rows_with(own, share, count, 1000), count);
  if (rank_count() == 1) return;
  expect_on_all_ranks<InvalidArgument>("roles",
                                       [&] { update(is_last_rank() ? only_migrates(spin) : every_step(spin)); });
  EXPECT_TRUE(update(every_step(spin)));
}

struct Spring {
  KOKKOS_FUNCTION CentralTerm<double> operator()(int /*i*/, int /*j*/, double square) const { return {square / 2, -1}; }
};

TEST(Overlap, SharesTheRowsBetweenTwoParts) {
  Follower run(crystal(10, 1, 0.75), 0.1);
  const Exec& exec = run.exec;
  Generator random(1);
  const Decomposition domains = regular_decomposition(world(), run.problem.cells[0]);
  run.list = DistributedVerletList(exec, world(), {.width = 20});
  run.update(domains);
  EXPECT_THROW(run.list.interior(), InvalidArgument);
  EXPECT_THROW(run.list.finish_update(exec), InvalidArgument);
  const DeviceView<double* [3]> in_parts("parts", run.share.x.extent(0)), whole("whole", run.share.x.extent(0));
  const DeviceView<double*> sums("sums", 6);
  const auto sum = [&](int k) { return Kokkos::subview(sums, k); };
  for (int step = 0; step < 4; ++step) {
    for (Position& x : run.problem.points.positions) x[step % 3] += random.real(-0.02, 0.02);
    run.share.load(run.problem);
    run.options.cutoff -= 0.001;
    run.options.rebuild = step == 2 ? Rebuild::force : Rebuild::when_needed;
    EXPECT_EQ(run.list.begin_update(exec, domains, run.share.points(), run.share.owned, run.options, run.carried),
              step == 2);
    EXPECT_THROW(run.list.boundary(), InvalidArgument);
    EXPECT_THROW(run.list.local(), InvalidArgument);
    central_forces(exec, run.list.interior(), Spring{}, in_parts, {sum(0)});
    reduce_neighbors(exec, run.list.interior(), CountPair{}, sum(3));
    run.list.finish_update(exec);
    central_forces(exec, run.list.boundary(), Spring{}, in_parts, {sum(1)});
    reduce_neighbors(exec, run.list.boundary(), CountPair{}, sum(4));
    central_forces(exec, run.list.local(), Spring{}, whole, {sum(2)});
    reduce_neighbors(exec, run.list.local(), CountPair{}, sum(5));
    exec.fence();

    const auto a = on_host(in_parts), b = on_host(whole);
    EXPECT_TRUE(std::equal(a.data(), a.data() + a.size(), b.data()));
    const auto totals = on_host(sums);
    EXPECT_NEAR(totals(0) + totals(1), totals(2), 1e-9);
    EXPECT_EQ(totals(3) + totals(4), totals(5));
    EXPECT_TRUE(totals(3) > totals(5) / 10 || rank_count() > 2) << "more ranks are too thin for an interior";
    EXPECT_GT(totals(4), 0);
  }
}

TEST(Skip, MakesNoReduction) {
  Follower run(crystal(4, 1, 0.8), 0.2);
  Decomposition domains = regular_decomposition(world(), run.problem.cells[0]);
  run.options.rebuild = Rebuild::skip;
  EXPECT_TRUE(run.checked_update(domains));
  const int before = calls().collectives;
  for (int step = 0; step < 3; ++step) {
    for (Position& x : run.problem.points.positions) x[0] *= 1.002;
    domains.set_cell(run.problem.cells[0] = Cell::orthogonal(1.002 * run.problem.cells[0].vectors[0][0], 4, 4));
    EXPECT_FALSE(run.checked_update(domains));
  }
  EXPECT_EQ(calls().collectives, before);
  EXPECT_EQ(run.list.local().statistics(run.exec).unsafe_skips, 0);

  run.options.cutoff = run.problem.cutoff = 0.78;
  EXPECT_FALSE(run.checked_update(domains));
  run.problem.points.positions[7][1] += 0.3;
  EXPECT_TRUE(run.checked_update(domains)) << "as on one device, a list is not outgrown at another cutoff than its own";

  run.options.skin = 0.25;
  EXPECT_TRUE(run.checked_update(domains)) << "all ranks see this change";
  for (const auto& view : {run.share.ids, run.carried}) edit(view, [](const auto& ids) { std::swap(ids(0), ids(1)); });
  expect_on_all_ranks<InvalidArgument>("this rank needs a rebuild", [&] { run.update(domains); });
  EXPECT_TRUE(run.checked_update(domains));
}

TEST(Skip, TellsTheNeighboursOfARankThatFails) {
  if (rank_count() == 1) GTEST_SKIP();
  Follower run(crystal(2, 1, 0.9), 0.2);  // Every rank has ghosts from every other.
  const Decomposition domains = regular_decomposition(world(), run.problem.cells[0], {.ghost_width = 2});
  run.update(domains);
  run.options.rebuild = Rebuild::skip;
  run.problem.points.positions[0][0] = NAN;
  EXPECT_THROW(run.update(domains), Error);
}

/// Takes more bytes than a slice of the sort.
struct Bulky {
  std::int64_t id;
  char rest[100];
};

TEST(Rebuild, SortsAndBalancesWithoutAnotherOne) {
  const Exec exec = new_instance<Exec>();
  Generator random(4);
  Problem problem{.cells = {Cell::cubic(30)}, .cutoff = 0.5};
  for (int k = 0; k < 1200; ++k)
    problem.points.positions.push_back({random.real(1, 7), random.real(1, 7), random.real(1, 7)});
  Share share(problem, 1200);
  const std::size_t room = share.x.extent(0);
  DeviceView<Bulky*> bulky("bulky", room);
  DeviceView<std::int64_t* [5][7], Kokkos::LayoutLeft> table("table", room);
  DeviceView<float*> weights("weights", room);
  const std::vector<std::int64_t> first = share.indices(share.owned);
  const auto weight_of = [&](std::int64_t index) { return problem.points.positions[index][0] < 3 ? 5.0F : 1.0F; };
  const auto fill = [&](const auto& view, const auto& set) {
    edit(view, [&](const auto& to) {
      for (std::size_t k = 0; k < first.size(); ++k) set(to, k, first[k]);
    });
  };
  fill(bulky, [](const auto& to, auto k, auto index) { to(k).rest[99] = static_cast<char>(to(k).id = index); });
  fill(table, [](const auto& to, auto k, auto index) { to(k, 4, 6) = to(k, 0, 1) = index; });
  fill(weights, [&](const auto& to, auto k, auto index) { to(k) = weight_of(index); });

  Decomposition domains = regular_decomposition(world(), problem.cells[0], {.ghost_width = 0.6, .origin = {0.5, 0, 0}});
  DistributedVerletList list(exec, world(), {.points = 1400, .width = 16, .message_rows = 0});
  for (int step = 0; step < 2; ++step) {
    make_room(exec, list, std::tuple_cat(share.views(), std::tie(bulky, table, weights)), [&] {
      list.update(exec, domains, share.points(), share.owned, {.cutoff = 0.5, .skin = 0.1},
                  {.sort_every = 1, .balance_above = 1.1, .weights = weights}, only_migrates(bulky),
                  only_migrates(table), only_migrates(weights), share.ids);
    });
  }
  EXPECT_EQ(list.local().statistics(exec).rebuilds, 1);
  EXPECT_EQ(domains.ghost_width(), 0.6);
  EXPECT_EQ(domains.origin()[0], 0.5);
  const std::vector<std::int64_t> all = share.indices(list.ghosts().count());
  expect_rows(problem, all, share.owned, trim_neighbors(exec, list.local()));

  const auto bulky_rows = on_host(bulky);
  const auto table_rows = on_host(table);
  const auto order =
      on_host(spatial_order(exec, Points{.positions = share.x, .count = share.owned}, problem.cells[0], {0.6}));
  std::int64_t load = 0, wrong = 0;
  for (int k = 0; k < share.owned; ++k) {
    load += static_cast<std::int64_t>(weight_of(all[k]));
    wrong += order(k) != k || bulky_rows(k).id != all[k] || bulky_rows(k).rest[99] != static_cast<char>(all[k]) ||
             table_rows(k, 4, 6) != all[k] || table_rows(k, 0, 1) != all[k];
  }
  EXPECT_EQ(wrong, 0);
  EXPECT_LT(100 * over_ranks(load, MPI_MAX) * rank_count(), 105 * over_ranks(load));

  const auto update = [&](const RebuildOptions& also, const auto&... views) {
    list.update(exec, domains, share.points(), share.owned, {.cutoff = 0.5, .rebuild = Rebuild::force}, also, views...);
  };
  expect_on_all_ranks<InvalidArgument>("would not migrate", [&] { update({.balance_above = 2, .weights = weights}); });
  expect_on_all_ranks<InvalidArgument>("at least 1", [&] { update({.balance_above = 0.1}); });
  const DeviceView<float* [2]> charges_and_weights("two", share.x.extent(0));
  make_room(exec, list, std::tie(), [&] {
    update({.balance_above = 2, .weights = Kokkos::subview(charges_and_weights, Kokkos::ALL, 1)},
           only_migrates(charges_and_weights));
  });
  expect_on_all_ranks<InvalidArgument>("share some columns",
                                       [&] { update({.sort_every = 1}, Kokkos::subview(share.x, Kokkos::ALL, 1)); });
  Kokkos::deep_copy(weights, -1);
  expect_on_all_ranks<DeviceFault>("weight",
                                   [&] { update({.balance_above = 2, .weights = weights}, only_migrates(weights)); });
}

}  // namespace
}  // namespace vicinal::test
