#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include <vicinal/distributed/ranks.hpp>
#include <vicinal/distributed/room.hpp>

namespace vicinal::detail {

// The plans' halves in the library. That of a GhostPlan is GhostState.
template <class Exec>
class Migrator;
template <class Exec>
class DistributedSearchState;
template <class Exec>
class DistributedVerletState;

/// The part of the library's RankContext that a plan shows its caller.
struct RankSettings {
  const RankCapacity capacity;
  MpiOptions mpi = MPI_COMM_NULL;
  RankCapacity needed = {.bytes_per_point = 0, .message_rows = 0};

  /// The memory of the Views that make_room has resized, while it repeats a call.
  std::weak_ptr<const std::vector<Footprint>> replaced = {};
};

/// What all distributed plans share. Such a plan belongs to a device and a communicator, and can be moved but not
/// copied.
// `State` is the part of the plan that is compiled into the library.
template <class Exec, template <class> class State>
class RankPlan {
 public:
  /// The struct that states the largest problem that the plan takes.
  using Capacity = RankCapacity;

  /// Allocates on the device of `exec`, and synchronises. Collective.
  RankPlan(const Exec& exec, const MpiOptions& mpi, const RankCapacity& capacity) {
    make(exec, mpi, capacity, std::nullopt);
  }

  /// Runs on the caller's memory: a contiguous View of at least bytes_needed() bytes, which must outlive the plan.
  template <WritableView Bytes>
    requires(sizeof(typename Bytes::value_type) == 1)
  RankPlan(const Exec& exec, const MpiOptions& mpi, const RankCapacity& capacity, const Bytes& memory) {
    make(exec, mpi, capacity, array_of(memory));
  }

  RankPlan(RankPlan&&) noexcept = default;
  RankPlan& operator=(RankPlan&&) noexcept = default;

  /// The bytes of the scratch and the message buffers. Beside them a plan keeps small tables of the subdomains, and
  /// pinned copies of staged messages, which it enlarges when it first meets larger ones.
  static std::size_t bytes_needed(const RankCapacity& capacity);

  /// The capacity that the plan was made with.
  const RankCapacity& capacity() const { return required(context_)->capacity; }

  /// The most that this rank has needed in any call, also in one that threw OutOfRoom.
  const RankCapacity& needed() const { return required(context_)->needed; }

  /// The plan's own communicator, and the transport that it has settled on.
  MpiOptions mpi() const { return required(context_)->mpi; }

  /// For make_room: while `replaced` lives, the plan's calls refuse arguments in this memory.
  friend void refuse_memory(const RankPlan& plan, const std::shared_ptr<const std::vector<Footprint>>& replaced) {
    required(plan.context_)->replaced = replaced;
  }

 protected:
  const std::shared_ptr<State<Exec>>& state() const { return required(state_); }

 private:
  template <class T>
  static const std::shared_ptr<T>& required(const std::shared_ptr<T>& part) {
    if (!part) refuse("this plan was moved from; use the plan that it was moved to");
    return part;  // NOLINT(bugprone-return-const-ref-from-parameter): it is always a member.
  }

  void make(const Exec& exec, const MpiOptions& mpi, const RankCapacity& capacity, const std::optional<Array>& memory);

  std::shared_ptr<RankSettings> context_;
  std::shared_ptr<State<Exec>> state_;  ///< Refers to the context.
};

}  // namespace vicinal::detail
