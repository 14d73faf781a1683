#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <vicinal/distributed/ranks.hpp>
#include <vicinal/distributed/room.hpp>

#include "../core/visible_gpus.hpp"
#include "agreement.hpp"
#include "rank_context.hpp"

namespace vicinal {

bool mpi_is_cuda_aware() {
  // Open MPI and MPICH have this function. Looking it up here lets the library of the node that runs decide.
  if (void* const query = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support")) {
    if (reinterpret_cast<int (*)()>(query)() == 1) return true;
  }
  // Cray's MPICH has a switch, which other libraries ignore.
  char version[MPI_MAX_LIBRARY_VERSION_STRING] = {};
  int length = 0;
  detail::check_mpi(MPI_Get_library_version(version, &length), "MPI_Get_library_version");
  const char* const enabled = std::getenv("MPICH_GPU_SUPPORT_ENABLED");
  return std::string_view(version).find("CRAY MPICH") != std::string_view::npos && enabled != nullptr &&
         std::string_view(enabled) == "1";
}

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

MpiTransport resolve_transport(MpiTransport wanted, bool on_host) {
  if (wanted != MpiTransport::automatic) return wanted;
  const char* const variable = std::getenv("VICINAL_MPI_TRANSPORT");
  const std::string_view name = variable != nullptr ? variable : "";
  if (name == "direct") return MpiTransport::direct;
  if (name == "staged") return MpiTransport::staged;
  if (!name.empty()) refuse("VICINAL_MPI_TRANSPORT is '", name, "', but must be direct, staged or empty");
  return on_host || (is_cuda<Kokkos::DefaultExecutionSpace> && mpi_is_cuda_aware()) ? MpiTransport::direct
                                                                                    : MpiTransport::staged;
}

RankCapacity grown(const RankCapacity& old, const RankCapacity& needed) {
  const auto enough = [](std::int64_t has, std::int64_t needs) {
    return needs <= has ? has : std::max(needs, std::min(needs + needs / 8, most_rank_points));
  };
  RankCapacity next = {enough(old.points, needed.points), enough(old.width, needed.width),
                       std::max<std::int64_t>(old.bytes_per_point, needed.bytes_per_point), old.message_rows,
                       old.types};
  if (needed.message_rows > message_rows_of(next)) next.message_rows = enough(0, needed.message_rows.value_or(0));
  return next;
}

bool grows_on_any_rank(MPI_Comm communicator, const RankCapacity& old, const RankCapacity& next) {
  std::int64_t grows = next.points > old.points || next.width > old.width ||
                       next.bytes_per_point > old.bytes_per_point || message_rows_of(next) > message_rows_of(old);
  RankGroup(communicator).reduce({&grows, 1}, MPI_MAX);
  return grows != 0;
}

}  // namespace detail
}  // namespace vicinal
