#include <mpi.h>
#include <sched.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <thread>

#include <vicinal/distributed/ranks.hpp>

#include "processes.hpp"

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

// These communicators have MPI_ERRORS_ARE_FATAL, so a call that fails ends all ranks with MPI's own message.
namespace vicinal::cli {
namespace {

MPI_Comm node_ranks = MPI_COMM_NULL;
MPI_Comm failed_ranks = MPI_COMM_NULL;  // Of its own, since the others may be in any call on MPI_COMM_WORLD.

/// MPI's counts are int.
template <class Byte, class Use>
void in_messages(std::span<Byte> bytes, const Use& use) {
  constexpr std::size_t most = std::size_t{1} << 30;
  for (std::size_t done = 0; done < bytes.size(); done += most) {
    use(bytes.data() + done, static_cast<int>(std::min(most, bytes.size() - done)));
  }
}

/// The ranks that may run on one of this rank's CPUs, itself included.
[[maybe_unused]] int ranks_on_my_cpus(int size_on_node) {
#ifdef __linux__
  // As plain words, since nvcc 13 fails on a vector of cpu_set_t.
  constexpr int words = sizeof(cpu_set_t) / sizeof(std::uint64_t);
  std::array<std::uint64_t, words> mine = {};
  if (sched_getaffinity(0, sizeof(mine), reinterpret_cast<cpu_set_t*>(mine.data())) != 0) mine.fill(UINT64_MAX);
  std::vector<std::uint64_t> all(mine.size() * size_on_node);
  MPI_Allgather(mine.data(), words, MPI_UINT64_T, all.data(), words, MPI_UINT64_T, node_ranks);
  int ranks = 0;
  for (std::size_t first = 0; first < all.size(); first += words) {
    std::uint64_t shared = 0;
    for (std::size_t k = 0; k < mine.size(); ++k) shared |= mine[k] & all[first + k];
    ranks += shared != 0 ? 1 : 0;
  }
  return ranks;
#else
  return size_on_node;
#endif
}

}  // namespace

std::string Processes::library() {
  char version[MPI_MAX_LIBRARY_VERSION_STRING] = {};
  int length = 0;
  MPI_Get_library_version(version, &length);
  const std::string text = version;
  std::istringstream words(text.substr(0, text.find_first_of(",\n")));
  std::string name;
  for (std::string word; words >> word;) name += (name.empty() ? "" : " ") + word;
  return name.empty() ? "an unnamed MPI" : name;
}

void Processes::start_mpi() {
  int provided = 0;
  if (MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS) throw Error("cannot start MPI");
  uses_mpi_ = true;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  MPI_Comm_dup(MPI_COMM_WORLD, &failed_ranks);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &node_ranks);
  MPI_Comm_size(node_ranks, &size_on_node_);
}

void Processes::end_mpi() {
  if (!uses_mpi_) return;
  // A launcher may end all ranks when the first exits with an error, so none leaves before the leader has printed.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Comm_free(&node_ranks);
  MPI_Comm_free(&failed_ranks);
  MPI_Finalize();
  uses_mpi_ = false;
  size_ = size_on_node_ = 1;
}

Placement Processes::placement() const {
  Placement placement;
  if (!uses_mpi_) return placement;
  placement.device = pick_device(MPI_COMM_WORLD);
  int rank_on_node = 0;
  MPI_Comm_rank(node_ranks, &rank_on_node);
  placement.quiet = rank_on_node > 0;
#ifdef KOKKOS_ENABLE_OPENMP
  const int sharing = ranks_on_my_cpus(size_on_node_);
  if (std::getenv("OMP_NUM_THREADS") == nullptr && std::getenv("KOKKOS_NUM_THREADS") == nullptr) {
    placement.threads = std::max(omp_get_num_procs() / sharing, 1);
  }
#endif
  return placement;
}

void Processes::report_failure(const std::string& message) const {
  using namespace std::chrono_literals;
  int all_failed = 1;
  if (uses_mpi_) {
    // Errors are shared where they arise. This is for the few that cannot be, such as one in the middle of a message.
    const auto deadline = std::chrono::steady_clock::now() + 30s;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(failed_ranks, &request);
    do {
      std::this_thread::sleep_for(1ms);
      MPI_Test(&request, &all_failed, MPI_STATUS_IGNORE);
    } while (all_failed == 0 && std::chrono::steady_clock::now() < deadline);
  }
  if (leads() || all_failed == 0) std::cerr << message;
  if (all_failed == 0) MPI_Abort(MPI_COMM_WORLD, 1);
}

void Processes::reduce(std::span<std::int64_t> values, Reduction reduction) const {
  if (!uses_mpi_) return;
  MPI_Op operation = reduction == Reduction::sum ? MPI_SUM : MPI_MIN;
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, operation, MPI_COMM_WORLD);
}

double Processes::greatest(double value) const {
  if (uses_mpi_) MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return value;
}

void Processes::broadcast_bytes(std::span<std::byte> bytes, int from) const {
  if (!uses_mpi_) return;
  in_messages(bytes, [&](void* data, int count) { MPI_Bcast(data, count, MPI_BYTE, from, MPI_COMM_WORLD); });
}

void Processes::send_bytes(std::span<const std::byte> bytes, int to) const {
  in_messages(bytes, [&](const void* data, int count) { MPI_Ssend(data, count, MPI_BYTE, to, 0, MPI_COMM_WORLD); });
}

void Processes::receive_bytes(std::span<std::byte> bytes, int from) const {
  in_messages(bytes, [&](void* data, int count) {
    MPI_Recv(data, count, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  });
}

}  // namespace vicinal::cli
