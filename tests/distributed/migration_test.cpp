#include <cmath>

#include "share.hpp"

namespace vicinal::test {
namespace {

struct ThreeBytes {
  char byte[3];
};

TEST(Migration, CarriesAnyViewsAnyDistance) {
  const Exec exec = new_instance<Exec>();
  for (int seed = 0; seed < seed_count(12); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    Problem problem = random_problem(random, 3000, 2, 20, false);
    const auto n = std::ssize(problem.points.positions);
    Share share(problem, n, seed % 2 == 0 ? Spread::dealt : Spread::all_on_last);
    const DeviceView<float* [2][3], Kokkos::LayoutLeft> blocks("blocks", share.x.extent(0));
    const DeviceView<ThreeBytes*> bytes("bytes", share.x.extent(0));
    const DeviceView<std::int16_t* [4]> wide("wide", share.x.extent(0));
    const auto column = Kokkos::subview(wide, Kokkos::ALL, 2);
    const auto each_owned = [&](const auto& use) {
      const std::vector<std::int64_t> indices = share.indices(share.owned);
      for (std::int64_t k = 0; k < share.owned; ++k) use(k, static_cast<int>(indices[k]));
    };
    edit(blocks,
         [&](const auto& to) { each_owned([&](auto k, int index) { to(k, 1, 2) = -(to(k, 0, 1) = float(index)); }); });
    edit(bytes, [&](const auto& to) { each_owned([&](auto k, int index) { to(k).byte[2] = char(index % 100); }); });
    edit(wide, [&](const auto& to) { each_owned([&](auto k, int index) { to(k, 2) = std::int16_t(index); }); });

    Migration migration(exec, {world(), seed % 3 == 0 ? MpiTransport::staged : MpiTransport::automatic},
                        {.points = n, .bytes_per_point = 80});
    for (int round = 0; round < 3; ++round) {
      const Decomposition decomposition =
          random_decomposition(random, exec, problem, {.positions = share.x, .count = share.owned});
      migration(exec, decomposition, share.points(), share.owned, blocks, bytes, column);
      expect_each_once(share.indices(share.owned), n);

      const auto x = on_host(share.x);
      const auto block = on_host(blocks);
      const auto byte = on_host(bytes);
      const auto shorts = on_host(wide);
      int wrong = 0;
      each_owned([&](auto k, int index) {
        const Position& position = problem.points.positions[index];
        wrong += !std::equal(&x(k, 0), &x(k, 0) + problem.dimensions, position.begin()) ||
                 decomposition.owner(position) != my_rank() || block(k, 0, 1) != float(index) ||
                 block(k, 1, 2) != -float(index) || byte(k).byte[2] != index % 100 || shorts(k, 2) != index ||
                 shorts(k, 1) != 0;
      });
      EXPECT_EQ(wrong, 0);

      for (Position& position : problem.points.positions) position[0] += random.real(0, 0.3);
      share.load(problem);
      Kokkos::fence();
    }
  }
}

TEST(Migration, InOneLineResizesTheViews) {
  const Problem problem = crystal(4, 1, 1);
  Share share(problem, 0, Spread::all_on_last);
  DeviceView<double* [40]> features("features", share.owned);
  Kokkos::deep_copy(features, 7);
  const Decomposition decomposition = regular_decomposition(world(), problem.cells[0]);
  migrate(Exec(), decomposition, share.x, share.ids, features);
  EXPECT_EQ(features.extent(0), share.x.extent(0));
  EXPECT_EQ(on_host(features)(features.extent(0) - 1, 39), 7);
  expect_each_once(share.indices(share.ids.extent_int(0)), 256);

  DeviceView<int*> uneven("uneven", share.x.extent(0) + (is_last_rank() ? 1 : 0));
  expect_on_all_ranks<InvalidArgument>("same number of rows",
                                       [&] { migrate(Exec(), decomposition, share.x, share.ids, uneven); });
}

TEST(Migration, LeavesOutAnUnallocatedViewOnEmptyRanksToo) {
  const Exec exec;
  const Problem problem = crystal(2, 1, 1);
  const Decomposition decomposition = regular_decomposition(world(), problem.cells[0]);
  Share share(problem, 0, Spread::all_on_last);
  Migration migration(exec, world(), {});
  make_room(exec, migration, share.views(),
            [&] { migration(exec, decomposition, {share.x, share.ids, DeviceView<int*>()}, share.owned); });
  expect_each_once(share.indices(share.owned), 32);
}

TEST(Migration, MovesNothingAfterAFaultOnOneRank) {
  const Exec exec;
  const Problem problem = crystal(4, 1, 1);
  const Decomposition decomposition = regular_decomposition(world(), problem.cells[0]);
  Share share(problem, 256, Spread::all_on_last);
  Migration migration(exec, world(), {.points = 256});
  const std::vector<std::int64_t> before = share.indices(share.owned);
  const auto run = [&] { migration(exec, decomposition, share.points(), share.owned); };

  if (is_last_rank()) edit(share.x, [](const auto& x) { x(200, 1) = NAN; });
  expect_on_all_ranks<DeviceFault>("NaN or infinite; point 200 has the id " + std::to_string(id_of(200)), run);
  share.load(problem);
  std::int64_t too_many = is_last_rank() ? 9999 : 0;
  expect_on_all_ranks<InvalidArgument>("owned is 9999",
                                       [&] { migration(exec, decomposition, share.points(), too_many); });
  expect_on_all_ranks<InvalidArgument>("capacity.points is -1",
                                       [&] { Migration(exec, world(), {.points = is_last_rank() ? -1 : 5}); });

  if (rank_count() > 1) {
    const DeviceView<int**> field("field", 512, 1 + my_rank());
    expect_on_all_ranks<InvalidArgument>("ranks differ in the number, value types or row shapes",
                                         [&] { migration(exec, decomposition, share.points(), share.owned, field); });
    migration = Migration(exec, world(), {.points = my_rank() == 0 ? 3 : 256});
    expect_on_all_ranks<OutOfRoom>("capacity.points = ", run);
    EXPECT_EQ(migration.needed().points == 256, is_last_rank());
    migration = Migration(exec, world(), {.points = 256, .message_rows = 5});
    expect_on_all_ranks<OutOfRoom>("message_rows", run);
  }
  EXPECT_EQ(share.indices(share.owned), before);
  make_room(exec, migration, share.views(), run);
  expect_each_once(share.indices(share.owned), 256);
}

}  // namespace
}  // namespace vicinal::test
