// The C interface across ranks, against brute force. Every rank knows all points, and passes its share of them.

#include <vicinal/vicinal_mpi.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "support.hpp"

namespace vicinal::test {
namespace {

using ::testing::HasSubstr;
using Longs = std::vector<std::int64_t>;
using Reals = std::vector<double>;

constexpr int total = 120, width = 40;
constexpr double side = 6, cutoff = 1.5;
int rank = 0, ranks = 1;

struct Ranks : ::testing::Test {
  Ranks() : on(picked_device()) {
    std::mt19937 random(1);
    for (double& coordinate : all) coordinate = side * std::generate_canonical<double, 53>(random);
    for (int a = 0; a < 3; ++a) {
      cell.vectors[a][a] = side;
      cell.periodic[a] = 1;
    }
    Reals x;
    Longs ids;
    for (int id = rank; id < total; id += ranks, ++owned) {
      ids.push_back(id);
      x.insert(x.end(), &all[3L * id], &all[3L * id] + 3);
    }
    points.positions = on.array(x, 3), points.ids = on.array(ids), points.fields[0] = on.array(ids);
    make_room(owned);
    VICINAL_EXPECT_OK(vicinal_decomposition_create(on.queue, MPI_COMM_WORLD, nullptr, &cell, nullptr, &domains));
  }

  ~Ranks() override {
    for (vicinal_plan* plan : plans) vicinal_plan_destroy(plan);
    vicinal_decomposition_destroy(domains);
  }

  static std::int32_t picked_device() {
    std::int32_t device = 77;
    VICINAL_EXPECT_OK(vicinal_pick_device(MPI_COMM_WORLD, &device));
    return device;
  }

  vicinal_plan* plan_of(std::int32_t kind) {
    VICINAL_EXPECT_OK(vicinal_rank_plan_create(on.queue, MPI_COMM_WORLD, kind, nullptr, 0, &plans.emplace_back()));
    return plans.back();
  }

  template <class T>
  void resize(vicinal_array& array, std::int64_t rows, std::int64_t columns) {
    std::vector<T> values = on.read<T>(array);
    values.resize(rows * std::max<std::int64_t>(columns, 1));
    const std::int64_t flags = array.flags;
    array = on.array(values, columns);
    array.flags = flags;
  }

  void make_room(std::int64_t rows) {
    rows = std::max(rows, points.ids.shape[0]);
    resize<double>(points.positions, rows, 3);
    resize<std::int64_t>(points.ids, rows, 0);
    resize<std::int64_t>(points.fields[0], rows, 0);
    list.neighbors = on.ints(rows * width, width), list.lengths = on.ints(rows);
  }

  vicinal_result with_room(vicinal_plan* plan, const std::function<vicinal_result()>& call) {
    for (std::int64_t rows = 0;; make_room(rows)) {
      vicinal_result result = call();
      if (result != VICINAL_OUT_OF_ROOM) return result;
      result = vicinal_rank_plan_grow(on.queue, plan, &rows);
      if (result != VICINAL_OK) return result;
    }
  }

  void migrate() {
    vicinal_plan* const plan = plan_of(VICINAL_MIGRATION_PLAN);
    VICINAL_EXPECT_OK(with_room(plan, [&] { return vicinal_migrate(on.queue, plan, domains, &points, &owned); }));
  }

  vicinal_result update(vicinal_plan* plan, std::int64_t rebuild = 0, const vicinal_rebuild_options* extras = nullptr) {
    auto options = VICINAL_NEW(vicinal_verlet_options);
    options.cutoff = cutoff, options.skin = 0.4, options.rebuild = rebuild;
    return with_room(plan, [&] {
      return vicinal_distributed_verlet_update(on.queue, plan, domains, &points, &owned, &options, extras, &rebuilt);
    });
  }

  Longs neighbors_by_brute_force(std::int64_t id) const {
    Longs found;
    for (std::int64_t other = 0; other < total; ++other) {
      double square = 0;
      for (int a = 0; a < 3; ++a) square += std::pow(std::remainder(all[3 * other + a] - all[3 * id + a], side), 2);
      if (other != id && square < cutoff * cutoff) found.push_back(other);
    }
    return found;
  }

  void expect_all_pairs() {
    const Longs ids = on.read<std::int64_t>(points.ids), carried = on.read<std::int64_t>(points.fields[0]);
    const std::vector<int> neighbors = on.read(list.neighbors), lengths = on.read(list.lengths);
    for (std::int64_t row = 0; row < owned; ++row) {
      Longs found;
      for (int k = 0; k < lengths[row]; ++k) found.push_back(ids[neighbors[row * width + k]]);
      std::ranges::sort(found);
      EXPECT_EQ(found, neighbors_by_brute_force(ids[row]));
      EXPECT_EQ(carried[row], ids[row]);
    }
    std::int64_t sum = 0;
    MPI_Allreduce(&owned, &sum, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    EXPECT_EQ(sum, total);
  }

  Device on;
  Reals all = Reals(3L * total);
  vicinal_cell cell = VICINAL_NEW(vicinal_cell);
  vicinal_rank_points points = VICINAL_NEW(vicinal_rank_points);
  vicinal_list list = VICINAL_NEW(vicinal_list);
  std::int64_t owned = 0;
  std::int32_t rebuilt = 0;
  vicinal_decomposition* domains = nullptr;
  std::vector<vicinal_plan*> plans;
};

TEST_F(Ranks, SearchFindsAllPairsAndSharesAnOverflow) {
  migrate();
  vicinal_plan* const plan = plan_of(VICINAL_DISTRIBUTED_RADIUS_PLAN);
  auto options = VICINAL_NEW(vicinal_radius_options);
  options.cutoff = cutoff;
  std::int64_t needed = -1;
  const auto search = [&] {
    return vicinal_distributed_radius_search(on.queue, plan, domains, &points, owned, &options, &list, &needed);
  };
  VICINAL_EXPECT_OK(with_room(plan, search));
  expect_all_pairs();

  // A local search on the ghosts' points finds the same.
  auto local = VICINAL_NEW(vicinal_points);
  VICINAL_EXPECT_OK(vicinal_ghosts_points(plan, &local));
  auto capacity = VICINAL_NEW(vicinal_capacity);
  capacity.points = points.ids.shape[0];
  VICINAL_EXPECT_OK(vicinal_plan_create(on.queue, VICINAL_RADIUS_PLAN, &capacity, nullptr, 0, &plans.emplace_back()));
  list.lengths = on.ints(capacity.points);
  VICINAL_EXPECT_OK(vicinal_radius_search(on.queue, plans.back(), nullptr, &local, &cell, &options, &list));
  expect_all_pairs();

  if (rank == ranks - 1) list.neighbors = on.ints(capacity.points, 1);
  EXPECT_EQ(search(), VICINAL_DEVICE_FAULT);
  EXPECT_GT(needed, 1);
  expect_refusal(vicinal_plan_check(on.queue, plan, nullptr), "has no status");
}

TEST_F(Ranks, VerletListFollowsMovingPoints) {
  vicinal_plan* const plan = plan_of(VICINAL_DISTRIBUTED_VERLET_PLAN);
  auto extras = VICINAL_NEW(vicinal_rebuild_options);
  extras.sort_every = 1, extras.balance_above = 1.01;
  points.fields[0].flags = VICINAL_ONLY_MIGRATES;
  int rebuilds = 0;
  for (int step = 0; step < 8; ++step) {
    VICINAL_EXPECT_OK(update(plan, step == 1 ? -1 : 0, &extras));
    rebuilds += rebuilt;
    VICINAL_EXPECT_OK(vicinal_verlet_trim(on.queue, plan, &list));
    VICINAL_EXPECT_OK(vicinal_plan_check(on.queue, plan, nullptr));
    expect_all_pairs();

    for (std::size_t k = 0; k < all.size(); ++k) all[k] += 0.05 * std::sin(static_cast<double>(k));
    Reals x = on.read<double>(points.positions);
    const Longs ids = on.read<std::int64_t>(points.ids);
    for (std::int64_t row = 0; row < owned; ++row) std::copy_n(&all[3 * ids[row]], 3, &x[3 * row]);
    on.write(points.positions, x);
  }
  EXPECT_TRUE(rebuilds > 1 && rebuilds < 8) << rebuilds;
  EXPECT_NEAR(static_cast<double>(owned), static_cast<double>(total) / ranks, 3);
}

TEST_F(Ranks, GhostsGetAndReturnValues) {
  migrate();
  vicinal_plan* const plan = plan_of(VICINAL_GHOST_PLAN);
  VICINAL_EXPECT_OK(vicinal_decomposition_set_ghost_width(domains, cutoff));
  VICINAL_EXPECT_OK(with_room(plan, [&] { return vicinal_build_ghosts(on.queue, plan, domains, &points, owned); }));
  std::int64_t count = 0;
  VICINAL_EXPECT_OK(vicinal_ghosts_count(plan, &count));
  EXPECT_GT(count, owned);
  Longs ids = on.read<std::int64_t>(points.ids), copies(total);
  ids.resize(count);
  for (const std::int64_t id : ids) ++copies[id];
  MPI_Allreduce(MPI_IN_PLACE, copies.data(), total, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);

  const vicinal_array ones = on.array(Reals(count, 1));
  VICINAL_EXPECT_OK(vicinal_ghosts_reverse(on.queue, plan, &ones, 1));
  vicinal_exchange* exchange = nullptr;
  VICINAL_EXPECT_OK(vicinal_exchange_create(on.queue, plan, &ones, 1, &exchange));
  VICINAL_EXPECT_OK(vicinal_exchange_begin_forward(on.queue, exchange));
  VICINAL_EXPECT_OK(vicinal_exchange_finish(on.queue, exchange));
  vicinal_exchange_destroy(exchange);
  const Reals sums = on.read<double>(ones);
  for (std::int64_t row = 0; row < count; ++row) EXPECT_EQ(sums[row], copies[ids[row]]);

  const vicinal_array wide = on.reals(count * 100, 100);
  EXPECT_EQ(vicinal_ghosts_forward(on.queue, plan, &wide, 1), VICINAL_OUT_OF_ROOM);
  EXPECT_THAT(vicinal_message(), HasSubstr("bytes_per_point = 800; call vicinal_rank_plan_grow"));
}

TEST_F(Ranks, AnErrorOfOneRankReachesAll) {
  const bool is_last = rank == ranks - 1;
  vicinal_plan* const plan = plan_of(VICINAL_DISTRIBUTED_VERLET_PLAN);
  for (int round = 0; round < 2; ++round) {  // Before the first build, and after it.
    if (is_last) points.fields[31].type = 99;
    expect_refusal(update(plan), "fields[31] has the type 99");
    points.fields[31] = {};
    VICINAL_EXPECT_OK(update(plan));
  }
  expect_refusal(vicinal_ghosts_forward(on.queue, plan, is_last ? nullptr : &points.ids, 1), "arrays is NULL");
  expect_refusal(vicinal_ghosts_reverse(is_last ? nullptr : on.queue, plan, points.fields, 1), "queue is NULL");
  expect_refusal(vicinal_ghosts_find_rows(on.queue, plan, &points.ids, is_last ? nullptr : points.fields),
                 "rows is NULL");
  vicinal_plan* const migration = plan_of(VICINAL_MIGRATION_PLAN);
  expect_refusal(vicinal_migrate(on.queue, migration, is_last ? nullptr : domains, &points, &owned), "domains is NULL");
  expect_refusal(vicinal_migrate(on.queue, migration, domains, &points, is_last ? nullptr : &owned), "owned is NULL");
  expect_refusal(vicinal_migrate(on.queue, plan, domains, &points, &owned), "needs a VICINAL_MIGRATION_PLAN");

  vicinal_plan* none = nullptr;
  const std::int32_t kind = is_last ? std::int32_t{VICINAL_RADIUS_PLAN} : std::int32_t{VICINAL_GHOST_PLAN};
  expect_refusal(vicinal_rank_plan_create(on.queue, MPI_COMM_WORLD, kind, nullptr, 0, &none), "kind is 1");
  expect_refusal(vicinal_rank_plan_create(on.queue, MPI_COMM_NULL, kind, nullptr, 0, &none), "MPI_COMM_NULL");
  auto options = VICINAL_NEW(vicinal_decomposition_options);
  options.cutting = is_last ? VICINAL_BALANCED : VICINAL_REGULAR;
  vicinal_decomposition* made = nullptr;
  expect_refusal(vicinal_decomposition_create(on.queue, MPI_COMM_WORLD, nullptr, &cell, &options, &made),
                 "points is NULL");

  EXPECT_EQ(vicinal_share_result(MPI_COMM_WORLD, is_last ? VICINAL_OUT_OF_MEMORY : VICINAL_OK, "mine"),
            VICINAL_OUT_OF_MEMORY);
  EXPECT_THAT(vicinal_message(), HasSubstr("mine"));
  VICINAL_EXPECT_OK(update(plan));
}

TEST_F(Ranks, AnErrorInASkippedUpdateReachesTheNeighbors) {
  vicinal_plan* const plan = plan_of(VICINAL_DISTRIBUTED_VERLET_PLAN);
  VICINAL_EXPECT_OK(update(plan));
  if (rank == 0) {
    points.fields[1].type = 99;
    expect_refusal(update(plan, -1), "fields[1] has the type 99");
  } else {
    EXPECT_NE(update(plan, -1), VICINAL_OK);  // Of three ranks, each is a neighbour of the others.
  }
}

TEST_F(Ranks, GrowingEndsIfAnArrayStaysShort) {
  vicinal_plan* const plan = plan_of(VICINAL_DISTRIBUTED_VERLET_PLAN);
  points.fields[1] = on.ints(owned);
  EXPECT_EQ(update(plan), VICINAL_OUT_OF_ROOM);
  EXPECT_THAT(vicinal_message(), HasSubstr("an array is too short"));
}

}  // namespace
}  // namespace vicinal::test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &vicinal::test::rank);
  MPI_Comm_size(MPI_COMM_WORLD, &vicinal::test::ranks);
  ::testing::InitGoogleMock(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
