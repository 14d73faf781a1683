// The collective calls on a rank's points, and the growth of their plans.

#include "../geometry.hpp"
#include "../options.hpp"
#include "arguments.hpp"
#include "collective.hpp"

namespace vicinal::c {
namespace {

/// Runs call(exec, plan, arguments) as collectively() does, with the Plan that `kind` stands for.
template <template <class> class Plan, class Arguments, class Read, class Call>
vicinal_result on_all_ranks(const vicinal_queue* queue, vicinal_plan* plan, std::int32_t kind, const Read& read,
                            const Call& call) {
  return on_rank_plan(plan, [&]<class Exec>(RankHolder<Exec>& holder) {
    check_kind(plan, kind);
    collectively<Arguments>(queue, holder, read, [&](const Exec& exec, Arguments& arguments) {
      call(exec, std::get<Plan<Exec>>(holder.plan), arguments);
    });
  });
}

struct SearchOnRank : PointsOnRank {
  RadiusOptions options;
  detail::AnyOutput output;
};

struct UpdateOnRank : PointsOnRank {
  VerletOptions options;
  RebuildOptions at_rebuild;
};

RebuildOptions rebuild_options_from(const Arrays& in, const vicinal_rebuild_options* at_rebuild) {
  if (at_rebuild == nullptr) return {};
  const vicinal_rebuild_options given = read_struct(at_rebuild, "at_rebuild");
  return {small_integer(given.sort_every, "sort_every"),
          given.balance_above != 0 ? given.balance_above : RebuildOptions{}.balance_above,
          in(given.weights, "weights")};
}

}  // namespace
}  // namespace vicinal::c

using namespace vicinal;

vicinal_result vicinal_rank_plan_grow(const vicinal_queue* queue, vicinal_plan* plan, int64_t* rows) {
  return c::on_rank_plan(plan, [&]<class Exec>(c::RankHolder<Exec>& holder) {
    share_errors(holder.communicator(), [&] {
      c::check_queue(queue);
      c::check_plan(*queue, plan, plan->kind);
      c::required(rows, "rows");
    });
    const auto grow = [&]<class Plan>(Plan& small) {
      RankCapacity capacity = small.capacity();
      if (!detail::grow(holder.communicator(), capacity, small.needed()) && holder.has_just_grown) {
        throw c::ErrorWithResult(VICINAL_OUT_OF_ROOM,
                                 "the plan has room on all ranks, but an array is too short; give each the rows that "
                                 "vicinal_rank_plan_grow has asked for");
      }
      small = Plan(std::get<Exec>(queue->exec), small.mpi(), capacity);
      *rows = capacity.points;
    };
    std::visit(grow, holder.plan);
    holder.refer_to_plan();
    holder.has_just_grown = true;
  });
}

vicinal_result vicinal_migrate(const vicinal_queue* queue, vicinal_plan* plan, const vicinal_decomposition* domains,
                               const vicinal_rank_points* points, int64_t* owned) {
  const auto read = [&](const c::Arrays& in, c::PointsOnRank& given) {
    given.read(in, domains, points);
    c::required(owned, "owned");
  };
  const auto call = [&](const auto& exec, auto& migration, const c::PointsOnRank& given) {
    std::int64_t none = 0;
    migration(exec, given.domains, given.points, owned != nullptr ? *owned : none, detail::Fields(given.fields));
  };
  return c::on_all_ranks<Migration, c::PointsOnRank>(queue, plan, VICINAL_MIGRATION_PLAN, read, call);
}

vicinal_result vicinal_build_ghosts(const vicinal_queue* queue, vicinal_plan* plan,
                                    const vicinal_decomposition* domains, const vicinal_rank_points* points,
                                    int64_t owned) {
  const auto read = [&](const c::Arrays& in, c::PointsOnRank& given) { given.read(in, domains, points); };
  const auto call = [&](const auto& exec, auto& ghosts, c::PointsOnRank& given) {
    std::erase_if(given.fields, [](const detail::Field& field) { return field.role == Role::only_migrates; });
    ghosts.build(exec, given.domains, given.points, owned, detail::Fields(given.fields));
  };
  return c::on_all_ranks<GhostPlan, c::PointsOnRank>(queue, plan, VICINAL_GHOST_PLAN, read, call);
}

vicinal_result vicinal_distributed_radius_search(const vicinal_queue* queue, vicinal_plan* plan,
                                                 const vicinal_decomposition* domains,
                                                 const vicinal_rank_points* points, int64_t owned,
                                                 const vicinal_radius_options* options, const vicinal_list* list,
                                                 int64_t* needed) {
  if (needed != nullptr) *needed = 0;
  const auto read = [&](const c::Arrays& in, c::SearchOnRank& given) {
    const vicinal_radius_options wanted = c::read_struct(options, "options");
    if (wanted.cosine != 0) detail::refuse("cosine is set, but a distributed search has only Euclidean distances");
    given.read(in, domains, points);
    given.options = c::options_from(in, wanted);
    given.output = c::output_from(in, list);
  };
  const auto call = [&](const auto& exec, auto& search, const c::SearchOnRank& given) {
    try {
      std::visit([&](const auto& output) { search(exec, given.domains, given.points, owned, given.options, output); },
                 given.output);
    } catch (const DeviceFault& fault) {
      if (needed != nullptr) *needed = c::needed_by(fault.report());
      throw;
    }
  };
  return c::on_all_ranks<DistributedRadiusSearch, c::SearchOnRank>(queue, plan, VICINAL_DISTRIBUTED_RADIUS_PLAN, read,
                                                                   call);
}

vicinal_result vicinal_distributed_verlet_update(const vicinal_queue* queue, vicinal_plan* plan,
                                                 vicinal_decomposition* domains, const vicinal_rank_points* points,
                                                 int64_t* owned, const vicinal_verlet_options* options,
                                                 const vicinal_rebuild_options* at_rebuild, int32_t* rebuilt) {
  if (rebuilt != nullptr) *rebuilt = 0;
  // The options come first: with them, a rank that fails to skip a rebuild can still tell its neighbours.
  const auto read = [&](const c::Arrays& in, c::UpdateOnRank& given) {
    const vicinal_verlet_options wanted = c::read_struct(options, "options");
    given.errors_reach_all_ranks = wanted.rebuild >= 0;
    given.options = c::options_from(in, wanted);
    given.read(in, domains, points);
    given.at_rebuild = c::rebuild_options_from(in, at_rebuild);
    c::required(owned, "owned");
  };
  const auto call = [&](const auto& exec, auto& list, c::UpdateOnRank& given) {
    std::int64_t none = 0;
    Decomposition& balanced = domains != nullptr ? domains->value : given.domains;
    const bool has_rebuilt = list.update(exec, balanced, given.points, owned != nullptr ? *owned : none, given.options,
                                         given.at_rebuild, detail::Fields(given.fields));
    if (rebuilt != nullptr) *rebuilt = has_rebuilt ? 1 : 0;
  };
  return c::on_all_ranks<DistributedVerletList, c::UpdateOnRank>(queue, plan, VICINAL_DISTRIBUTED_VERLET_PLAN, read,
                                                                 call);
}
