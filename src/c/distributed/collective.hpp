#pragma once

#include <vicinal/c/distributed.h>

#include <exception>
#include <string>
#include <utility>
#include <variant>

#include <vicinal/distributed.hpp>

#include "../plan.hpp"

// The handles of the distributed interface, and the way in which an error of this front end reaches all ranks.

// NOLINTNEXTLINE(readability-identifier-naming)
struct vicinal_decomposition {
  vicinal::Decomposition value;
};

namespace vicinal::c {

template <class Exec>
struct RankHolder : vicinal_plan {
  using AnyPlan =
      std::variant<Migration<Exec>, GhostPlan<Exec>, DistributedRadiusSearch<Exec>, DistributedVerletList<Exec>>;

  RankHolder(std::int32_t its_kind, std::int32_t its_device, AnyPlan made) : plan(std::move(made)) {
    kind = its_kind;
    device = its_device;
    refer_to_plan();
  }

  /// Points the members of vicinal_plan at a plan that is new.
  void refer_to_plan() {
    store_counted = nullptr;
    if (const auto* const list = std::get_if<DistributedVerletList<Exec>>(&plan)) {
      local_list = &list->local();
      status = list->local().status();
    }
  }

  MPI_Comm communicator() const {
    return std::visit([](const auto& any) { return any.mpi().communicator; }, plan);
  }

  Ghosts<Exec> ghosts() const {
    return std::visit(
        [](const auto& any) -> Ghosts<Exec> {
          if constexpr (requires { any.ghosts(); }) {
            return any.ghosts();
          } else {
            detail::refuse("plan is a VICINAL_MIGRATION_PLAN, which has no ghosts");
          }
        },
        plan);
  }

  AnyPlan plan;
  bool has_just_grown = false;  ///< Whether every call since vicinal_rank_plan_grow has run out of room.
};

/// As guarded, with the result for a lack of room.
template <class Work>
vicinal_result guarded_for_room(const Work& work) noexcept {
  return guarded([&] {
    try {
      work();
    } catch (const OutOfRoom& error) {
      // The library's message ends in the remedy of C++.
      const std::string message = error.what(), lack = message.substr(0, message.find(';'));
      throw ErrorWithResult(VICINAL_OUT_OF_ROOM,
                            (lack + "; call vicinal_rank_plan_grow, and enlarge the arrays").c_str());
    }
  });
}

/// Runs work(holder) on a distributed plan, with its device current, and lets no exception out.
template <class Handle, class Work>
vicinal_result on_rank_plan(Handle* plan, const Work& work) noexcept {
  return guarded_for_room([&] {
    if (required(plan, "plan").kind < VICINAL_MIGRATION_PLAN || plan->kind > VICINAL_DISTRIBUTED_VERLET_PLAN) {
      detail::refuse("plan is a local one, but this call needs one from vicinal_rank_plan_create");
    }
    if (Kokkos::is_finalized()) detail::refuse("Kokkos has been finalised; finish with vicinal before that");
    const detail::UseDevice<> current(plan->device);
    const auto as_on = [&]<class Exec>(std::type_identity<Exec> /*space*/) {
      using Holder = std::conditional_t<std::is_const_v<Handle>, const RankHolder<Exec>, RankHolder<Exec>>;
      work(static_cast<Holder&>(*plan));
    };
    if (plan->device == VICINAL_HOST) return as_on(std::type_identity<Kokkos::DefaultHostExecutionSpace>());
    as_on(
        std::type_identity<std::variant_alternative_t<std::variant_size_v<detail::Instance> - 1, detail::Instance>>());
  });
}

/// Makes a collective call of the library: read(arrays, arguments), and then call(exec, arguments).
///
/// The checks in `read` may fail on some ranks only, and a reduction to tell the others would cost every step its
/// latency. So such a rank makes the call all the same, without an array that it needs, and the library refuses it on
/// all ranks. Only then do the ranks share the true reason. arguments.hpp has the types of `Arguments`.
template <class Arguments, class Exec, class Read, class Call>
void collectively(const vicinal_queue* queue, RankHolder<Exec>& holder, const Read& read, const Call& call) {
  Arguments arguments;
  std::exception_ptr error;
  try {
    read(Arrays(holder.device != VICINAL_HOST), arguments);
    check_queue(queue);
    check_plan(*queue, &holder, holder.kind);
  } catch (...) {
    error = std::current_exception();
    arguments.drop_required_array();
  }
  const auto throw_own_error = [&] {
    if (error) std::rethrow_exception(error);
  };
  holder.store_counted = nullptr;
  const bool had_just_grown = std::exchange(holder.has_just_grown, false);
  try {
    call(error ? Exec() : std::get<Exec>(queue->exec), arguments);
  } catch (const OutOfRoom&) {
    holder.has_just_grown = had_just_grown;
    throw;
  } catch (const InvalidArgument&) {
    arguments.errors_reach_all_ranks ? share_errors(holder.communicator(), throw_own_error) : throw_own_error();
    throw;
  }
}

}  // namespace vicinal::c
