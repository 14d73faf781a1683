#pragma once

#include "rank_context.hpp"

// The members of RankPlan. A State is made from (RankContext&, Arena&), which only lays out its memory. It may have
// prepare(exec).
namespace vicinal::detail {

template <class Exec, template <class> class State>
std::size_t RankPlan<Exec, State>::bytes_needed(const RankCapacity& capacity) {
  Arena counter;
  RankContext<Exec> context(counter, capacity);
  const State<Exec> state(context, counter);
  return counter.bytes();
}

template <class Exec, template <class> class State>
void RankPlan<Exec, State>::make(const Exec& exec, const MpiOptions& mpi, const RankCapacity& capacity,
                                 const std::optional<Array>& memory) {
  const auto communicator = std::make_shared<const Communicator>(mpi.communicator);
  agree(*communicator, "making a plan", [&](Agreement& /*agreement*/) {
    const std::size_t bytes = bytes_needed(capacity);
    Workspace workspace =
        memory ? Workspace(device_of(exec), *memory, bytes) : Workspace(exec, "vicinal::distributed::workspace", bytes);
    Arena arena(workspace.block());
    const auto context = std::make_shared<RankContext<Exec>>(arena, capacity);
    context->connect(communicator, mpi.transport, std::move(workspace));
    context->status.clear(exec);
    context_ = context;
    state_ = std::make_shared<State<Exec>>(*context, arena);
    if constexpr (requires(State<Exec>& state) { state.prepare(exec); }) state_->prepare(exec);
    exec.fence("vicinal::plan::prepare");
  });
}

/// A local plan that lives in a distributed plan's memory.
template <class Exec, class Local>
class InnerPlan {
 public:
  InnerPlan(Arena& memory, const typename Local::Capacity& capacity)
      : capacity_(capacity), bytes_(Local::bytes_needed(capacity)), memory_(memory.take<char>(std::int64_t(bytes_))) {}

  void prepare(const Exec& exec) {
    plan_ = std::make_unique<Local>(exec, capacity_, UnmanagedView<Exec, char*>(memory_, bytes_));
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
