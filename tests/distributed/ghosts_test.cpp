#include <Kokkos_Complex.hpp>
#include <cmath>
#include <numeric>

#include <vicinal/knn.hpp>

#include "share.hpp"
#include "support/contract.hpp"

namespace vicinal::test {
namespace {

/// Migrated points with their ghosts.
struct Ghosted {
  Exec exec = new_instance<Exec>();
  Share<> share;
  GhostPlan<Exec> plan;

  Ghosted(const Problem& problem, MpiTransport transport = MpiTransport::automatic)
      : share(problem), plan(exec, {world(), transport}, {.bytes_per_point = 256}) {}

  void build(const Decomposition& decomposition) {
    share.migrate_to(exec, decomposition);
    make_room(exec, plan, share.views(), [&] { plan.build(exec, decomposition, share.points(), share.owned); });
  }

  std::int64_t count() const { return plan.ghosts().count(); }
};

TEST(Ghosts, ReachAsFarAsTheirWidth) {
  for (int seed = 0; seed < seed_count(16); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(100 + seed);
    Problem problem = random_problem(random, 40, 1, 6, false);
    problem.cutoff = random.real(0.1, 4);
    problem = {{problem.points.positions}, problem.cells, problem.cutoff, problem.dimensions};
    Ghosted local(problem);
    local.build(random_decomposition(random, local.exec, problem, {local.share.x}, problem.cutoff));

    const Points points = local.plan.ghosts().points();
    const auto pairs = radius_neighbors(local.exec, points, problem.cells[0], {.cutoff = problem.cutoff});
    const std::vector<std::int64_t> indices = local.share.indices(local.count());
    expect_rows(problem, indices, local.share.owned, pairs);

    const auto images = on_host(local.plan.ghosts().images());
    std::set<std::array<std::int64_t, 4>> distinct;
    for (int k = 0; k < std::ssize(indices); ++k)
      distinct.insert({indices[k], images(k, 0), images(k, 1), images(k, 2)});
    EXPECT_EQ(distinct.size(), indices.size());
  }
}

TEST(Ghosts, AreThoseOfLammpsInItsMelt) {
  if (rank_count() > 1) GTEST_SKIP() << "the figure is for one rank";
  const Problem problem = crystal(20, std::cbrt(4 / 0.8442), 2.8);
  Ghosted local(problem);
  local.build(regular_decomposition(world(), problem.cells[0], {.ghost_width = 2.8, .origin = {-1e-9, -1e-9, -1e-9}}));
  EXPECT_EQ(local.count() - 32000, 19911);
}

struct Charge {
  std::int16_t units;
  KOKKOS_FUNCTION void operator+=(const Charge& other) { units = static_cast<std::int16_t>(units + other.units); }
};

TEST(Ghosts, ReverseIsTheAdjointOfForward) {
  for (int seed = 0; seed < seed_count(10); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(200 + seed), own(seed * 100 + my_rank());
    const Problem problem = random_problem(random, 400, 1.5, 8, false);
    Ghosted local(problem, seed % 2 == 0 ? MpiTransport::staged : MpiTransport::automatic);
    local.build(random_decomposition(random, local.exec, problem, {local.share.x}, random.real(0.3, 2.5)));
    const std::int64_t n = local.count(), owned = local.share.owned;

    // Small whole numbers, so that both products are exact.
    const DeviceView<double* [2][3], Kokkos::LayoutLeft> a("a", n);
    const DeviceView<double* [2][3]> b("b", n);
    const auto fill = [&](const auto& to) {
      std::generate_n(to.data(), to.size(), [&] { return own.integer(-99, 99); });
    };
    edit(a, fill);
    edit(b, fill);
    const auto product = [&](std::int64_t rows) {
      const auto left = on_host(a);
      const auto right = on_host(b);
      double sum = 0;
      for (std::int64_t k = 0; k < 6 * rows; ++k) sum += left(k / 6, k % 2, k % 3) * right(k / 6, k % 2, k % 3);
      return over_ranks(static_cast<std::int64_t>(sum));
    };
    local.plan.ghosts().forward(local.exec, a);
    const std::int64_t with_ghosts = product(n);
    local.plan.ghosts().reverse(local.exec, b);
    EXPECT_EQ(product(owned), with_ghosts);

    // A sum of ones counts each point's copies, in any type.
    const DeviceView<Charge*> charges("charges", n);
    const DeviceView<Kokkos::complex<double>*> phases("phases", n);
    const DeviceView<Kokkos::Array<float, 3>*> arrays("arrays", n);
    Kokkos::deep_copy(charges, Charge{1});
    Kokkos::deep_copy(phases, Kokkos::complex<double>(0, 1));
    Kokkos::deep_copy(arrays, Kokkos::Array<float, 3>{0, 0, 1});
    local.plan.ghosts().reverse(local.exec, charges, phases, arrays);
    const std::vector<std::int64_t> indices = local.share.indices(n);
    std::vector<int> copies(problem.points.positions.size());
    for (const std::int64_t index : indices) ++copies[index];
    PMPI_Allreduce(MPI_IN_PLACE, copies.data(), static_cast<int>(copies.size()), MPI_INT, MPI_SUM, world());
    const auto charge = on_host(charges);
    const auto phase = on_host(phases);
    const auto array = on_host(arrays);
    int wrong = 0;
    for (std::int64_t k = 0; k < n; ++k) {
      const int expected = k < owned ? copies[indices[k]] : 1;
      wrong += charge(k).units != expected || phase(k).imag() != expected || array(k)[2] != float(expected);
    }
    EXPECT_EQ(wrong, 0);
  }
}

/// Slabs along x, each wider than the ghosts.
Decomposition slabs(const Problem& problem, double width) {
  return regular_decomposition(world(), problem.cells[0], {.ghost_width = width, .grid = {rank_count(), 1, 1}});
}

TEST(GhostExchange, InSteadyStateOnlyTalksToNeighbors) {
  const Problem problem = crystal(8, 1, 1);
  Ghosted local(problem);
  const Exec& exec = local.exec;
  local.build(slabs(problem, 0.6));
  const DeviceView<std::int64_t*> values("values", local.share.x.extent(0)), sums("sums", values.extent(0));
  GhostExchange copy(exec, local.plan.ghosts(), values), add(exec, local.plan.ghosts(), sums);

  for (const double width : {0.55, 0.1}) {
    local.plan.build(exec, slabs(problem, width), local.share.points(), local.share.owned);
    copy.forward(exec);
    add.reverse(exec);
    const auto owned = Kokkos::pair<std::int64_t, std::int64_t>(0, local.share.owned);
    Kokkos::deep_copy(Kokkos::subview(values, owned), Kokkos::subview(local.share.ids, owned));
    Kokkos::deep_copy(sums, 1);

    calls() = {};
    const std::vector<std::string> seen = breaches(Kokkos::Tools::Experimental::device_id(exec), [&] {
      copy.begin_forward(exec);
      copy.finish(exec);
      add.reverse(exec);
    });
    EXPECT_THAT(seen, ::testing::Each(::testing::AnyOf(::testing::StartsWith("fence"), ::testing::StartsWith("copy"))));
    EXPECT_EQ(calls().collectives, 0);
    const GhostTraffic traffic = local.plan.ghosts().traffic();
    EXPECT_EQ(calls().destinations.size(), traffic.destinations + traffic.sources);
    const int up = (my_rank() + 1) % rank_count(), down = (my_rank() + rank_count() - 1) % rank_count();
    EXPECT_THAT(calls().destinations, ::testing::Each(::testing::AnyOf(up, down)));
    EXPECT_EQ(over_ranks(traffic.sent), over_ranks(traffic.received));

    exec.fence();
    const auto copied = on_host(values), ids = on_host(local.share.ids), added = on_host(sums);
    EXPECT_TRUE(std::equal(ids.data(), ids.data() + local.count(), copied.data()));
    EXPECT_EQ(over_ranks(std::reduce(added.data(), added.data() + local.share.owned)), over_ranks(local.count()));
  }
}

TEST(GhostExchange, LetsOwnedRowsChangeWhileItIsUnderWay) {
  const Problem problem = crystal(4, 1, 1);
  Ghosted local(problem);
  const Exec& exec = local.exec;
  local.build(slabs(problem, 1.2));
  const DeviceView<int*> values("values", local.count());
  const auto owned = Kokkos::subview(values, Kokkos::pair<std::int64_t, std::int64_t>(0, local.share.owned));
  const auto total = [&] {
    exec.fence();
    const auto all = on_host(values);
    return over_ranks(std::reduce(all.data(), all.data() + all.size()));
  };
  const std::int64_t ghosts = over_ranks(local.count()) - 256;
  GhostExchange exchange(exec, local.plan.ghosts(), values);

  Kokkos::deep_copy(owned, 3);
  exchange.begin_forward(exec);
  Kokkos::deep_copy(exec, owned, 100);
  exchange.finish(exec);
  EXPECT_EQ(total(), 25600 + 3 * ghosts);
  exchange.begin_reverse(exec);
  Kokkos::deep_copy(exec, owned, 1);
  exchange.finish(exec);
  EXPECT_EQ(total(), 256 + 6 * ghosts);
}

TEST(GhostPlan, SendsStraightFromTheCallersMemory) {
  const Exec exec;
  const Problem problem = crystal(4, 1, 0.9);
  const Decomposition decomposition = slabs(problem, 0.9);
  Share share(problem, 1000);
  share.migrate_to(exec, decomposition);
  // A GPU and any MPI can both reach pinned memory.
  const RankCapacity capacity = {.points = 1000};
  const Kokkos::View<char*, Kokkos::SharedHostPinnedSpace> memory("memory", GhostPlan<Exec>::bytes_needed(capacity));
  GhostPlan plan(exec, {world(), MpiTransport::direct}, capacity, memory);
  plan.build(exec, decomposition, share.points(), share.owned);
  EXPECT_EQ(plan.mpi().transport, MpiTransport::direct);
  const auto pairs = radius_neighbors(exec, plan.ghosts().points(), problem.cells[0], {.cutoff = 0.9});
  EXPECT_EQ(expect_rows(problem, share.indices(plan.ghosts().count()), share.owned, pairs), 256 * 12);
  expect_on_all_ranks<InvalidArgument>(
      "bytes_needed", [&] { GhostPlan(exec, world(), {.points = is_last_rank() ? 2000 : 5}, memory); });
}

TEST(GhostPlan, ThrowsOneRanksFaultOnAll) {
  const auto refused = expect_on_all_ranks<InvalidArgument>;
  const Problem problem = crystal(4, 1, 1);
  Ghosted local(problem);
  const Exec& exec = local.exec;
  refused("never built", [&] { local.plan.ghosts().forward(exec, local.share.x); });
  local.build(slabs(problem, 0.4));
  const Ghosts<Exec> ghosts = local.plan.ghosts();
  const auto build = [&](double width) {
    local.plan.build(exec, slabs(problem, width), local.share.points(), local.share.owned);
  };

  const DeviceView<float*> short_on_one("short", is_last_rank() ? 1 : local.count());
  refused("views[0] has only 1 rows", [&] { ghosts.forward(exec, short_on_one); });
  refused("views[0] has only 1 rows", [&] { GhostExchange(exec, ghosts, short_on_one).reverse(exec); });
  refused("pass each View once", [&] { ghosts.reverse(exec, local.share.x, local.share.x); });
  refused("have no +=", [&] { GhostExchange(exec, ghosts, DeviceView<bool*>("flags", 9999)).reverse(exec); });
  expect_on_all_ranks<OutOfRoom>("bytes_per_point = 800",
                                 [&] { ghosts.forward(exec, DeviceView<double* [100]>("wide", 9999)); });

  GhostExchange exchange(exec, ghosts, local.share.x);
  refused("not under way", [&] { exchange.finish(exec); });
  exchange.begin_forward(exec);
  refused("finish it first", [&] { build(0.4); });
  exchange.finish(exec);
  build(0.4);
  exchange.begin_forward(exec);
  if (!is_last_rank()) exchange.finish(exec);
  refused("finish it first", [&] { build(0.4); });
  if (is_last_rank()) exchange.finish(exec);
  refused("last build failed", [&] { exchange.forward(exec); });
  build(0.4);
  EXPECT_EQ(ghosts.width(), 0.4);
  GhostExchange(exec, ghosts, local.share.x).begin_forward(exec);  // Its destructor frees the plan again.

  refused("ghost width is 0", [&] { build(0); });
  refused("last build failed", [&] { exchange.forward(exec); });
  refused("more than 2^21 periodic images", [&] { build(400); });
  expect_on_all_ranks<OutOfRoom>("out of room", [&] { build(9); });
  if (rank_count() > 1) {
    if (my_rank() == 0) edit(local.share.x, [](const auto& x) { x(3, 0) = -0.1; });
    expect_on_all_ranks<DeviceFault>("rank 0: point 3 lies outside", [&] { build(0.4); });
    refused("different collective calls",
            [&] { is_last_rank() ? ghosts.forward(exec, local.share.x) : ghosts.reverse(exec, local.share.x); });
  }
  local.plan = GhostPlan(exec, world(), {});
  refused("plan of these ghosts is gone", [&] { exchange.forward(exec); });
}

TEST(Ghosts, RefuseToBeSearchedPastTheirWidth) {
  const Problem problem = crystal(4, 1, 0.8);
  const Cell& cell = problem.cells[0];
  Ghosted local(problem);
  local.build(regular_decomposition(world(), cell, {.ghost_width = 0.8}));
  const Points points = local.plan.ghosts().points();
  const auto refused = ::testing::ThrowsMessage<InvalidArgument>(::testing::HasSubstr("ghosts reach only 0.8"));
  EXPECT_THAT([&] { radius_neighbors(local.exec, points, cell, {.cutoff = 0.81}); }, refused);
  EXPECT_THAT([&] { make_verlet_list(local.exec, points, cell, {.cutoff = 0.7, .skin = 0.2}); }, refused);

  // Each atom has 12 neighbours within the width.
  EXPECT_NO_THROW(knn_neighbors(local.exec, points, cell, KnnOptions{12}));
  EXPECT_NO_THROW(knn_neighbors(local.exec, points, cell, KnnOptions{.k = 13, .max_distance = 0.8}));
  if (local.share.owned == 0) return;
  EXPECT_THAT([&] { knn_neighbors(local.exec, points, cell, KnnOptions{13}); },
              ::testing::ThrowsMessage<DeviceFault>(::testing::HasSubstr("past the width of the ghosts")));
}

}  // namespace
}  // namespace vicinal::test
