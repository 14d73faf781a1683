#pragma once

#include <vicinal/distributed/detail/rank_plan.hpp>

#include "rank_context.hpp"

// The members of RankPlan. A State is made from (Arena&, const RankCapacity&), which only lays out its memory. It has
// a RankContext `context`, and may have prepare(exec).
namespace vicinal::detail {

template <class Exec, template <class> class State>
std::size_t RankPlan<Exec, State>::bytes_needed(const RankCapacity& capacity) {
  Arena counter;
  const State<Exec> state(counter, capacity);
  return counter.bytes();
}

template <class Exec, template <class> class State>
std::shared_ptr<State<Exec>> RankPlan<Exec, State>::make(const Exec& exec, const MpiOptions& mpi,
                                                         const RankCapacity& capacity,
                                                         const std::optional<Array>& memory) {
  const auto communicator = std::make_shared<const Communicator>(mpi.communicator);
  std::shared_ptr<State<Exec>> state;
  agree(*communicator, "making a plan", [&](Agreement& /*agreement*/) {
    const std::size_t bytes = bytes_needed(capacity);
    Workspace workspace =
        memory ? Workspace(device_of(exec), *memory, bytes) : Workspace(exec, "vicinal::distributed::workspace", bytes);
    Arena arena(workspace.block());
    state = std::make_shared<State<Exec>>(arena, capacity);
    state->context.connect(communicator, mpi.transport, std::move(workspace));
    state->context.status.clear(exec);
    if constexpr (requires { state->prepare(exec); }) state->prepare(exec);
    exec.fence("vicinal::plan::prepare");
  });
  return state;
}

template <class Exec, template <class> class State>
const std::shared_ptr<State<Exec>>& RankPlan<Exec, State>::state() const {
  if (!state_) refuse("this plan was moved from; use the plan that it was moved to");
  return state_;
}

template <class Exec, template <class> class State>
const RankCapacity& RankPlan<Exec, State>::capacity() const {
  return state()->context.capacity;
}

template <class Exec, template <class> class State>
const RankCapacity& RankPlan<Exec, State>::needed() const {
  return state()->context.needed;
}

template <class Exec, template <class> class State>
MpiOptions RankPlan<Exec, State>::mpi() const {
  return {state()->context.ranks().get(), state()->context.transport};
}

template <class Exec, template <class> class State>
std::shared_ptr<const void> RankPlan<Exec, State>::watch(std::vector<Footprint> replaced) const {
  const auto shared = std::make_shared<const std::vector<Footprint>>(std::move(replaced));
  state()->context.replaced = shared;
  return shared;
}

/// A local plan that lives in a distributed plan's memory.
template <class Exec, class Local>
class InnerPlan {
 public:
  InnerPlan(Arena& memory, const typename Local::Capacity& capacity)
      : capacity_(capacity), bytes_(Local::bytes_needed(capacity)), memory_(memory.take<char>(std::int64_t(bytes_))) {}

  void prepare(const Exec& exec) {
    using Bytes = Kokkos::View<char*, typename Exec::memory_space, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    plan_ = std::make_unique<Local>(exec, capacity_, Bytes(memory_, bytes_));
  }

  Local& operator*() const { return *plan_; }
  Local* operator->() const { return plan_.get(); }

 private:
  typename Local::Capacity capacity_;
  std::size_t bytes_;
  char* memory_;
  std::unique_ptr<Local> plan_;
};

}  // namespace vicinal::detail
