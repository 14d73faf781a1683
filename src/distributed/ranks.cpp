#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <vicinal/distributed/ranks.hpp>
#include <vicinal/distributed/room.hpp>

#include "../core/visible_gpus.hpp"
#include "rank_context.hpp"

namespace vicinal {
namespace {

bool mpi_reads_gpu_memory(const char* query) {
  // Looking the function up here lets the library of the node that runs decide.
  void* const ask = dlsym(RTLD_DEFAULT, query);
  if (ask != nullptr && reinterpret_cast<int (*)()>(ask)() == 1) return true;
  // Cray's MPICH has a switch, which other libraries ignore.
  char version[MPI_MAX_LIBRARY_VERSION_STRING] = {};
  int length = 0;
  detail::check_mpi(MPI_Get_library_version(version, &length), "MPI_Get_library_version");
  const char* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return std::string_view(version).find("CRAY MPICH") != std::string_view::npos && enabled != nullptr &&
         std::string_view(enabled) == "1";
}

}  // namespace

bool mpi_is_cuda_aware() { return mpi_reads_gpu_memory(detail::mpi_cuda_query); }

int pick_device(MPI_Comm communicator) {
  const detail::RankGroup group(communicator);
  MPI_Comm node = MPI_COMM_NULL;
  detail::check_mpi(MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, group.rank(), MPI_INFO_NULL, &node),
                    "MPI_Comm_split_type");
  const int rank_on_node = detail::RankGroup(node).rank();
  detail::check_mpi(MPI_Comm_free(&node), "MPI_Comm_free");

  const std::vector<int> visible = detail::gpus_visible_to_kokkos(detail::gpus_on_node());
  return visible.empty() ? 0 : visible[rank_on_node % visible.size()];
}

void share_errors(MPI_Comm communicator, const std::function<void()>& work) {
  detail::agree(detail::RankGroup(communicator), "share_errors", [&](detail::Agreement& /*agreement*/) { work(); });
}

namespace detail {

MpiTransport resolve_transport(MpiTransport wanted, bool on_host, const char* gpu_query) {
  if (wanted != MpiTransport::automatic) return wanted;
  const char* const variable = std::getenv("VICINAL_MPI_TRANSPORT");
  const std::string_view name = variable != nullptr ? variable : "";
  if (name == "direct") return MpiTransport::direct;
  if (name == "staged") return MpiTransport::staged;
  if (!name.empty()) refuse("VICINAL_MPI_TRANSPORT is '", name, "', but must be direct, staged or empty");
  return on_host || (gpu_query != nullptr && mpi_reads_gpu_memory(gpu_query)) ? MpiTransport::direct
                                                                              : MpiTransport::staged;
}

bool grow(MPI_Comm communicator, RankCapacity& capacity, const RankCapacity& needed) {
  std::int64_t grows = 0;
  const auto enough = [&](std::int64_t has, std::int64_t needs, std::int64_t spare) {
    if (needs <= has) return has;
    grows = 1;
    return std::max(needs, std::min(needs + spare, most_rank_points));
  };
  capacity.points = enough(capacity.points, needed.points, needed.points / 8);
  capacity.width = enough(capacity.width, needed.width, needed.width / 8);
  capacity.bytes_per_point = enough(capacity.bytes_per_point, needed.bytes_per_point, 0);
  if (const std::int64_t rows = needed.message_rows.value_or(0); rows > message_rows_of(capacity)) {
    capacity.message_rows = enough(0, rows, rows / 8);
  }
  RankGroup(communicator).reduce({&grows, 1}, MPI_MAX);
  return grows != 0;
}

}  // namespace detail
}  // namespace vicinal
