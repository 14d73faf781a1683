#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include <vicinal/core/detail/plan.hpp>
#include <vicinal/neighbors/detail/pair_records.hpp>
#include <vicinal/neighbors/verlet_list.hpp>

namespace vicinal {
namespace detail {

/// The part of PairValues that does not depend on the type of the values.
template <class Exec>
struct CompiledPairRecords {
  static void prepare(const Exec& exec, const PairRecords& records);
  static void copy(const Exec& exec, const PairRecords& to, const PairRecords& from);

  /// Checks the arguments and adds them to `records`, and enqueues the watch and index kernels.
  static void index(const Exec& exec, PairRecords& records, const VerletList<Exec>& list, const Array& ids,
                    Status status);
};

template <class T>
struct PairValueMemory {
  PairRecords records;
  T* values;

  PairValueMemory(Arena& memory, const VerletCapacity& capacity)
      : records(memory, capacity), values(memory.take<T>(2 * records.follower.entries)) {}
};

template <class T, class Exec>
struct CompiledPairValues {
  using Capacity = VerletCapacity;
  static constexpr const char* label = "vicinal::pair_values::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity) { const PairValueMemory<T> scratch(memory, capacity); }

  static void prepare(const Exec& exec, Arena arena, const Capacity& capacity) {
    warm_up_this_file(exec);
    const PairValueMemory<T> memory(arena, capacity);
    CompiledPairRecords<Exec>::prepare(exec, memory.records);
    copy_both_sides(exec, "vicinal::pair_values::reset_values", memory.values, memory.records.follower.entries);
  }
};

}  // namespace detail

/// The values of a PairValues, as a handle that kernels capture by value. It stays valid while the plan lives and does
/// not grow. It does not check the entry.
template <class T>
class PairValuesHandle {
 public:
  PairValuesHandle() = default;
  explicit PairValuesHandle(const detail::PairValueMemory<T>& memory)
      : values_(memory.values),
        entries_(memory.records.follower.entries),
        side_(&memory.records.follower.state->done.now.side) {}

  /// The value of the list's entry with this number.
  KOKKOS_FUNCTION T& operator()(std::int64_t entry) const { return values_[*side_ * entries_ + entry]; }

 private:
  T* values_ = nullptr;
  std::int64_t entries_ = 0;
  const int* side_ = nullptr;
};

/// A plan with one T for each stored entry of a Verlet list, which stays with its pair when the list is rebuilt. Its
/// capacity is that of the list. In a full list, (i, j) and (j, i) each have their own value.
template <class T, ExecutionSpace Exec>
class PairValues : public detail::Plan<Exec, detail::CompiledPairValues<T, Exec>> {
  static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 128, "a pair's value must be trivially copyable");

 public:
  using detail::Plan<Exec, detail::CompiledPairValues<T, Exec>>::Plan;

  /// Call it after each update of the list. If the list was rebuilt or replaced, or the ids have changed, each value
  /// moves to its pair's new entry, and new pairs get T{}. Does not allocate or synchronise, so it can be captured.
  ///
  /// `ids` (n) names the points, ghosts included, and by default their indices do. `flip` is a device function that
  /// turns the value of (i, j) into that of (j, i). Only a half list that was not given the same ids needs it.
  ///
  /// After a fault in the rebuild or here, the next update starts again from the values as they were before it.
  template <class Flip = detail::NoFlip>
  void update(const Exec& exec, const VerletList<Exec>& list, const IntegersIn& ids = {}, const Flip& flip = {}) {
    detail::PairValueMemory<T> memory = memory_on(exec);
    detail::CompiledPairRecords<Exec>::index(exec, memory.records, list, ids.array, this->status());
    const detail::ListFollower& follower = memory.records.follower;
    detail::launch(detail::Queue<Exec>{exec, detail::ListFollower::gate(&follower.state->fill_gate)},
                   "vicinal::pair_values::carry", follower.row_items(),
                   detail::CarryPairValues<T, Flip>{memory.records, memory.values, flip});
  }

  /// The handle through which kernels read and write the values. Does not synchronise.
  PairValuesHandle<T> handle() const {
    detail::Arena arena(workspace_of(*this).block());
    arena.take<StatusReport>(1);
    return PairValuesHandle<T>(detail::PairValueMemory<T>(arena, this->capacity()));
  }

  /// Enqueues a copy of all pairs and values of a plan that is no larger, in place of this one's.
  void copy_from(const Exec& exec, const PairValues& other) {
    const detail::PairValueMemory<T> to = memory_on(exec), from = other.memory_on(exec);
    detail::CompiledPairRecords<Exec>::copy(exec, to.records, from.records);
    detail::copy_both_sides(exec, "vicinal::pair_values::copy_values", to.values, to.records.follower.entries,
                            from.values, from.records.follower.entries);
  }

  /// Moves the values to new memory for a larger list. The status and the handle are new too. Allocates and
  /// synchronises `exec`.
  void grow(const Exec& exec, const VerletCapacity& capacity) {
    PairValues larger(exec, capacity);
    larger.copy_from(exec, *this);
    exec.fence("vicinal::pair_values::grow");
    larger.identity_ = identity_;
    *this = std::move(larger);
  }

  /// For a DistributedVerletList, which sends rows of values to other ranks.
  friend detail::PairValueMemory<T> memory_of(const Exec& exec, const PairValues& values) {
    return values.memory_on(exec);
  }

  /// Tells these values from any others, also after they have grown or moved.
  friend const std::shared_ptr<const char>& identity_of(const PairValues& values) { return values.identity_; }

 private:
  detail::PairValueMemory<T> memory_on(const Exec& exec) const {
    detail::Arena arena = detail::memory_for(exec, workspace_of(*this));
    return {arena, this->capacity()};
  }

  std::shared_ptr<const char> identity_ = std::make_shared<char>();
};

}  // namespace vicinal
