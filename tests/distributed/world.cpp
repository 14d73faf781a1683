#include "world.hpp"

#include <algorithm>
#include <string_view>

namespace vicinal::test {
namespace {

MPI_Comm communicator_under_test = MPI_COMM_NULL;

}  // namespace

MPI_Comm world() { return communicator_under_test; }

int my_rank() {
  int rank = 0;
  MPI_Comm_rank(world(), &rank);
  return rank;
}

int rank_count() {
  int size = 0;
  MPI_Comm_size(world(), &size);
  return size;
}

std::int64_t over_ranks(std::int64_t value, MPI_Op operation) {
  PMPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, world());
  return value;
}

Calls& calls() {
  static Calls all;
  return all;
}

void expect_same_on_all_ranks(const std::string& text) {
  const auto hash = static_cast<std::int64_t>(std::hash<std::string>()(text));
  EXPECT_EQ(over_ranks(hash, MPI_MAX), hash) << "other ranks do not have: " << text;
}

}  // namespace vicinal::test

using vicinal::test::calls;

// NOLINTBEGIN(readability-identifier-naming)
int MPI_Isend(const void* data, int count, MPI_Datatype type, int rank, int tag, MPI_Comm group, MPI_Request* request) {
  calls().destinations.insert(rank);
  return PMPI_Isend(data, count, type, rank, tag, group, request);
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm group) {
  if (calls().collectives++ == calls().failing_reduction) return MPI_ERR_OTHER;
  return PMPI_Allreduce(in, out, count, type, operation, group);
}

int MPI_Alltoall(const void* in, int count, MPI_Datatype type, void* out, int out_count, MPI_Datatype out_type,
                 MPI_Comm group) {
  ++calls().collectives;
  return PMPI_Alltoall(in, count, type, out, out_count, out_type, group);
}
// NOLINTEND(readability-identifier-naming)

/// With --split, the even and the odd ranks run the tests side by side, each in reverse order of rank.
int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  ::testing::InitGoogleTest(&argc, argv);
  const bool split = std::count(argv, argv + argc, std::string_view("--split")) > 0;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  vicinal::test::communicator_under_test = MPI_COMM_WORLD;
  if (split) MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &vicinal::test::communicator_under_test);

  Kokkos::initialize(
      Kokkos::InitializationSettings().set_disable_warnings(true).set_device_id(vicinal::pick_device(MPI_COMM_WORLD)));
  const int result = RUN_ALL_TESTS();
  Kokkos::finalize();
  MPI_Finalize();
  return result;
}
