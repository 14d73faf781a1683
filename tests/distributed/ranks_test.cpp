#include <cstdlib>
#include <numeric>

#include "../../src/distributed/messages.hpp"
#include "share.hpp"

namespace vicinal::test {
namespace {

TEST(Ranks, ShareTheErrorOfTheLowest) {
  const std::string prefix = rank_count() > 1 ? "rank " + std::to_string(rank_count() / 2) + ": " : "";
  expect_on_all_ranks<Error>(prefix + "broke " + std::to_string(rank_count() / 2), [] {
    share_errors(world(), [] {
      if (my_rank() >= rank_count() / 2) throw std::out_of_range("broke " + std::to_string(my_rank()));
    });
  });
}

TEST(Ranks, ShareTheLargestNeedPast32Bits) {
  StatusReport report;
  const std::int64_t base = std::int64_t{1} << 33;
  Status(&report).record_need(Fault::list_overflow, base + my_rank());
  const DeviceView<StatusReport> on_device("report");
  Kokkos::deep_copy(on_device, report);
  expect_on_all_ranks<DeviceFault>(std::to_string(base + rank_count() - 1),
                                   [&] { check_on_all_ranks(Exec(), world(), Status(on_device.data())); });
}

TEST(Ranks, ReportAFailureOfMpi) {
  calls() = {};
  calls().failing_reduction = 0;
  EXPECT_THAT([] { regular_decomposition(world(), Cell::cubic(1)); },
              ::testing::ThrowsMessage<BackendError>(::testing::HasSubstr("MPI_Allreduce failed")));
  calls() = {};
}

TEST(Ranks, TakeTheTransportFromTheEnvironment) {
  const auto transport = [](MpiTransport wanted) { return Migration(Exec(), {world(), wanted}, {}).mpi().transport; };
  const char* const variable = "VICINAL_MPI_TRANSPORT";
  const char* const value = std::getenv(variable);
  const std::string earlier = value != nullptr ? value : "";
  setenv(variable, "", 1);
  const bool reachable = detail::runs_on_host<Exec> || mpi_is_cuda_aware();
  EXPECT_EQ(transport(MpiTransport::automatic), reachable ? MpiTransport::direct : MpiTransport::staged);
  setenv(variable, "staged", 1);
  EXPECT_EQ(transport(MpiTransport::automatic), MpiTransport::staged);
  EXPECT_EQ(transport(MpiTransport::direct), MpiTransport::direct);
  setenv(variable, is_last_rank() ? "fast" : "direct", 1);
  expect_on_all_ranks<InvalidArgument>("VICINAL_MPI_TRANSPORT is 'fast'", [&] { transport(MpiTransport::automatic); });
  setenv(variable, earlier.c_str(), 1);
}

TEST(Ranks, PickAGpuThatIsThere) {
  const int device = pick_device(world());
  EXPECT_GE(device, 0);
  EXPECT_LT(device, std::max(Kokkos::num_devices(), 1));
  EXPECT_EQ(over_ranks(device, MPI_MIN), 0);
}

TEST(Messages, GoInPiecesAndNoticeAnotherExchange) {
  const detail::Communicator ranks(world());
  const int up = (my_rank() + 1) % rank_count(), down = (my_rank() + rank_count() - 1) % rank_count();
  std::vector<int> out(1000), in(1000), expected(1000);
  std::iota(out.begin(), out.end(), my_rank());
  std::iota(expected.begin(), expected.end(), down);
  const detail::Peer to = {up, 0, 1000}, from = {down, 0, 1000};
  detail::Messages messages(333);
  const auto exchange = [&](int tag) {
    messages.post(ranks, {reinterpret_cast<char*>(out.data()), {&to, 1}},
                  {reinterpret_cast<char*>(in.data()), {&from, 1}}, sizeof(int), tag);
    messages.wait();
  };
  exchange(1);
  EXPECT_EQ(in, expected);
  if (rank_count() == 1) return;
  EXPECT_THROW(exchange(my_rank()), BackendError);
}

TEST(Room, IsNotMadeForeverForAViewThatIsNotTied) {
  const Exec exec;
  const Problem problem = crystal(2, 1, 1);
  const Decomposition decomposition = regular_decomposition(world(), problem.cells[0], {.ghost_width = 1});
  Share share(problem);
  share.migrate_to(exec, decomposition);
  GhostPlan plan(exec, world(), {});
  expect_on_all_ranks<OutOfRoom>("out of room", [&] {
    make_room(exec, plan, std::tie(share.x), [&] { plan.build(exec, decomposition, share.points(), share.owned); });
  });
}

TEST(Room, RefusesPointsThatWereMadeBeforeTheViewsWereResized) {
  const Exec exec;
  const Problem problem = crystal(2, 1, 1);
  const Decomposition decomposition = regular_decomposition(world(), problem.cells[0], {.ghost_width = 1});
  Share share(problem);
  const RankPoints made_once = share.points();
  DistributedVerletList list(exec, world(), {});
  expect_on_all_ranks<InvalidArgument>("inside the function that make_room calls", [&] {
    make_room(exec, list, share.views(),
              [&] { list.update(exec, decomposition, made_once, share.owned, {.cutoff = 1}); });
  });
  expect_each_once(share.indices(share.owned), 32);
}

}  // namespace
}  // namespace vicinal::test
