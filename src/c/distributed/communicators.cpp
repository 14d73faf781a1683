// The calls that take a communicator, which vicinal_mpi passes on. They are made once, or rarely, so they can afford a
// reduction of their own for the checks of this front end.

#include <optional>
#include <vector>

#include "../../distributed/communicator.hpp"
#include "../geometry.hpp"
#include "../mpi/mpi_library.hpp"
#include "../options.hpp"
#include "arguments.hpp"
#include "collective.hpp"

namespace vicinal::c {
namespace {

vicinal_result pick_queue_device(MPI_Comm real, std::int32_t* device) {
  return guarded([&] {
    MPI_Comm comm = from_real_mpi(real);
    share_errors(comm, [&] { required(device, "device"); });
    const int ordinal = pick_device(comm);
    *device = vicinal_gpu_count() > 0 ? ordinal : VICINAL_HOST;
  });
}

vicinal_result share_result(MPI_Comm real, vicinal_result result, const char* message) {
  return guarded([&] {
    const detail::RankGroup group(from_real_mpi(real));
    try {
      share_errors(group.get(), [&] {
        if (result != VICINAL_OK) throw Error(message != nullptr ? message : vicinal_message());
      });
    } catch (const BackendError&) {
      throw;
    } catch (const Error& error) {
      // The library has shared the text of the lowest rank that failed. This maximum picks the code of the same rank.
      constexpr std::int64_t codes = std::int64_t{1} << 32;
      std::int64_t first =
          result != VICINAL_OK ? (group.size() - group.rank()) * codes + static_cast<std::uint32_t>(result) : 0;
      group.reduce({&first, 1}, MPI_MAX);
      throw ErrorWithResult(static_cast<vicinal_result>(first % codes), error.what());
    }
  });
}

struct DecompositionRequest {
  detail::Cutting cutting = detail::Cutting::regular;
  std::optional<Points> points;
  Cell cell;
  CutPlanes planes;
  DecompositionOptions options;
};

std::vector<double> planes_from(const vicinal_array& given) {
  if (!is_given(given)) return {};
  const detail::Array array = Arrays(false).rows_in(given, "planes");
  if (given.type != VICINAL_FLOAT64 || array.rank != 1 || !array.placement.host_can_access) {
    detail::refuse("planes must be arrays of float64 and of rank 1, on the host");
  }
  std::vector<double> planes(array.extent[0]);
  for (std::int64_t k = 0; k < array.extent[0]; ++k) planes[k] = detail::Strided(array).real(k);
  return planes;
}

DecompositionRequest request_from(const Arrays& in, const vicinal_points* points, const vicinal_cell* cell,
                                  const vicinal_decomposition_options* options) {
  using enum detail::Cutting;
  const auto given = options != nullptr ? read_struct(options, "options") : vicinal_decomposition_options{};
  DecompositionRequest request = {choice_of(given.cutting, "cutting", {regular, planar, balanced}),
                                  {},
                                  one_cell_from(cell),
                                  {},
                                  {.ghost_width = given.ghost_width, .weights = in(given.weights, "weights")}};
  if (given.dimensions != 0) request.options.dimensions = small_integer(given.dimensions, "dimensions");
  for (int a = 0; a < 3; ++a) {
    request.options.origin[a] = given.origin[a];
    request.options.grid[a] = small_integer(given.grid[a], "grid");
    if (request.cutting != planar) refuse_if_given(given.planes[a], "planes", "a cutting other than VICINAL_PLANAR");
    request.planes[a] = planes_from(given.planes[a]);
  }
  if (request.cutting == planar && points != nullptr)
    detail::refuse("points is given, but planes need none; pass NULL");
  if (request.cutting == balanced || points != nullptr) request.points = points_from(in, points);
  return request;
}

vicinal_result create_decomposition(const vicinal_queue* queue, MPI_Comm real, const vicinal_points* points,
                                    const vicinal_cell* cell, const vicinal_decomposition_options* options,
                                    vicinal_decomposition** domains) {
  if (domains != nullptr) *domains = nullptr;
  return guarded([&] {
    MPI_Comm comm = from_real_mpi(real);
    DecompositionRequest r;
    share_errors(comm, [&] {
      check_queue(queue);
      required(domains, "domains");
      r = request_from(Arrays(queue->device != VICINAL_HOST), points, cell, options);
    });
    const detail::UseDevice<> current(queue->device);
    const auto decompose = [&](const auto& exec) {
      if (r.points) return detail::decompose(exec, comm, r.cutting, *r.points, r.cell, r.options);
      if (r.cutting == detail::Cutting::planar) return planar_decomposition(comm, r.cell, r.planes, r.options);
      return regular_decomposition(comm, r.cell, r.options);
    };
    *domains = new vicinal_decomposition{std::visit(decompose, queue->exec)};
  });
}

RankCapacity capacity_from(const vicinal_rank_capacity* given) {
  if (given == nullptr) return {};
  const vicinal_rank_capacity n = read_struct(given, "capacity");
  const RankCapacity defaults;
  return {n.points, n.width, unless_zero(n.bytes_per_point).value_or(defaults.bytes_per_point),
          unless_zero(n.message_rows), unless_zero(n.types).value_or(defaults.types)};
}

template <class Exec>
typename RankHolder<Exec>::AnyPlan plan_of_kind(std::int32_t kind, const Exec& exec, const MpiOptions& mpi,
                                                const RankCapacity& capacity) {
  switch (kind) {
    case VICINAL_MIGRATION_PLAN: return Migration<Exec>(exec, mpi, capacity);
    case VICINAL_GHOST_PLAN: return GhostPlan<Exec>(exec, mpi, capacity);
    case VICINAL_DISTRIBUTED_RADIUS_PLAN: return DistributedRadiusSearch<Exec>(exec, mpi, capacity);
    default: return DistributedVerletList<Exec>(exec, mpi, capacity);
  }
}

vicinal_result create_rank_plan(const vicinal_queue* queue, MPI_Comm real, std::int32_t kind,
                                const vicinal_rank_capacity* capacity, std::int32_t transport, vicinal_plan** plan) {
  if (plan != nullptr) *plan = nullptr;
  return guarded([&] {
    MpiOptions mpi = from_real_mpi(real);
    RankCapacity sizes;
    share_errors(mpi.communicator, [&] {
      check_queue(queue);
      required(plan, "plan");
      if (kind < VICINAL_MIGRATION_PLAN || kind > VICINAL_DISTRIBUTED_VERLET_PLAN) {
        detail::refuse("kind is ", kind, ", but must be a constant such as VICINAL_MIGRATION_PLAN");
      }
      sizes = capacity_from(capacity);
      mpi.transport =
          choice_of(transport, "transport", {MpiTransport::automatic, MpiTransport::direct, MpiTransport::staged});
    });
    const detail::UseDevice<> current(queue->device);
    std::visit(
        [&]<class Exec>(const Exec& exec) {
          detail::warm_up_this_file(exec);
          *plan = new RankHolder<Exec>(kind, queue->device, plan_of_kind(kind, exec, mpi, sizes));
        },
        queue->exec);
  });
}

}  // namespace

const CommunicatorCalls communicator_calls = {pick_queue_device, share_result, create_decomposition, create_rank_plan};

}  // namespace vicinal::c
