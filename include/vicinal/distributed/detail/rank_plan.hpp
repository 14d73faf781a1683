#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include <vicinal/distributed/ranks.hpp>
#include <vicinal/distributed/room.hpp>

namespace vicinal::detail {

/// What all distributed plans share. Such a plan belongs to a device and a communicator, and can be moved but not
/// copied. `State` is its half in the library.
template <class Exec, template <class> class State>
class RankPlan {
 public:
  using Capacity = RankCapacity;

  /// Allocates on the device of `exec`, and synchronises. Collective.
  RankPlan(const Exec& exec, const MpiOptions& mpi, const RankCapacity& capacity)
      : state_(make(exec, mpi, capacity, std::nullopt)) {}

  /// Runs on the caller's memory: a contiguous View of at least bytes_needed() bytes, which must outlive the plan.
  template <WritableView Bytes>
    requires(sizeof(typename Bytes::value_type) == 1)
  RankPlan(const Exec& exec, const MpiOptions& mpi, const RankCapacity& capacity, const Bytes& memory)
      : state_(make(exec, mpi, capacity, array_of(memory))) {}

  RankPlan(RankPlan&&) noexcept = default;
  RankPlan& operator=(RankPlan&&) noexcept = default;

  /// The scratch and the message buffers. Beside them a plan keeps small tables of the subdomains, and pinned copies of
  /// staged messages, which it enlarges when it first meets larger ones.
  static std::size_t bytes_needed(const RankCapacity& capacity);

  const RankCapacity& capacity() const;

  /// The most that this rank has needed in any call, also in one that threw OutOfRoom.
  const RankCapacity& needed() const;

  /// The plan's own communicator, and the transport that it has settled on.
  MpiOptions mpi() const;

  /// For make_room: while the result lives, the plan's calls refuse arguments in this memory.
  friend std::shared_ptr<const void> refuse_memory(const RankPlan& plan, std::vector<Footprint> replaced) {
    return plan.watch(std::move(replaced));
  }

 protected:
  /// Throws if the plan was moved from.
  const std::shared_ptr<State<Exec>>& state() const;

 private:
  std::shared_ptr<const void> watch(std::vector<Footprint> replaced) const;

  static std::shared_ptr<State<Exec>> make(const Exec& exec, const MpiOptions& mpi, const RankCapacity& capacity,
                                           const std::optional<Array>& memory);

  std::shared_ptr<State<Exec>> state_;
};

}  // namespace vicinal::detail
