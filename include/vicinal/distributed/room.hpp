#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <vicinal/core/detail/footprint.hpp>
#include <vicinal/distributed/rank_points.hpp>
#include <vicinal/distributed/ranks.hpp>
#include <vicinal/neighbors/verlet_options.hpp>

namespace vicinal {

/// The largest problem that a distributed plan takes on this rank. Ranks may differ in it.
struct RankCapacity {
  Size points = 0;  ///< Owned points and ghosts together.
  Size width = 0;   ///< Of a Verlet list: see VerletCapacity. It is a mean over `points`, ghosts included.

  /// The most bytes of one point, over all Views, that travel together. Positions, ids and the image of a
  /// ghost take 48 in double and 40 in float, padding included. In a Verlet list, only Views that go to ghosts count.
  Size bytes_per_point = 64;

  /// The most rows that leave, or that arrive, in one exchange. The default is `points`; less saves buffers.
  std::optional<std::int64_t> message_rows = std::nullopt;

  Size types = 128;  ///< The number of types in a Verlet list's filter.type_cutoffs.
};

/// Thrown on all ranks if a plan's capacity, or a View, is too small on any. Every point is still owned once.
class OutOfRoom : public Error {
 public:
  /// Takes the text and the capacity that was needed.
  OutOfRoom(const std::string& message, const RankCapacity& needed) : Error(message), needed_(needed) {}

  /// The most that any rank needs in the part of the call that failed, and 0 where that part needs nothing.
  /// The plan's needed() has this rank's own figures.
  const RankCapacity& needed() const noexcept { return needed_; }

 private:
  RankCapacity needed_;
};

namespace detail {

/// Collective. Enlarges the capacity, with an eighth to spare in whatever fell short. Returns whether that changed it
/// on any rank.
bool grow(MPI_Comm communicator, RankCapacity& capacity, const RankCapacity& needed);

template <class Exec, class View>
void resize_rows(const Exec& exec, View& view, std::int64_t rows) {
  const auto resize = [&]<std::size_t... Axis>(std::index_sequence<Axis...> /*axes*/) {
    Kokkos::resize(Kokkos::view_alloc(exec), view, (Axis == 0 ? static_cast<std::size_t>(rows) : view.extent(Axis))...);
  };
  resize(std::make_index_sequence<static_cast<std::size_t>(View::rank_dynamic)>());
}

/// A plan that holds something for each entry of a Verlet list: a PairValues or a SpecialPairs.
template <class T>
concept EntryPlan = std::same_as<typename T::Capacity, VerletCapacity>;

template <class T>
concept Enlargeable = FieldView<T> || EntryPlan<T>;

template <class Exec, FieldView View>
void enlarge(const Exec& exec, View& view, const RankCapacity& capacity) {
  if (std::cmp_less(view.extent(0), +capacity.points)) resize_rows(exec, view, capacity.points);
}

template <class Exec, EntryPlan Plan>
void enlarge(const Exec& exec, Plan& plan, const RankCapacity& capacity) {
  const VerletCapacity has = plan.capacity();
  if (has.points >= capacity.points && has.width >= capacity.width) return;
  const VerletCapacity larger = {std::max(+has.points, +capacity.points), std::max(+has.width, +capacity.width)};
  if constexpr (requires { plan.grow(exec, larger); }) {
    plan.grow(exec, larger);
  } else {
    plan = Plan(exec, larger);
  }
}

/// A copy that keeps a View's memory alive. A plan needs none.
template <Enlargeable T>
auto hold(const T& item) {
  if constexpr (FieldView<T>) {
    return item;
  } else {
    return nullptr;
  }
}

/// The memory of those Views `before` that have been given other memory since.
template <class... Held, class... Items>
auto replaced_views(const std::tuple<Held...>& before, const std::tuple<Items&...>& now) {
  auto replaced = std::make_shared<std::vector<Footprint>>();
  const auto compare = [&]<class Item>(const auto& old, const Item& item) {
    if constexpr (FieldView<Item>) {
      if (old.data() != item.data()) replaced->emplace_back(array_of_any_rank(old));
    }
  };
  [&]<std::size_t... K>(std::index_sequence<K...> /*places*/) {
    (compare(std::get<K>(before), std::get<K>(now)), ...);
  }(std::index_sequence_for<Items...>());
  return replaced;
}

}  // namespace detail

/// Runs `work`, which begins with the migration, build, search or update of `plan`. After an OutOfRoom it replaces the
/// plan by a larger one with memory of its own, enlarges the tied Views, PairValues and SpecialPairs to its capacity,
/// and runs `work` again. Returns whether it did: exchanges, handles and graphs must then be made anew. Points, options
/// and outputs refer to Views without following them, so make them inside `work`; those that still refer to a resized
/// View are refused. Collective.
template <ExecutionSpace Exec, class RankPlan, detail::Enlargeable... Views, std::invocable Work>
bool make_room(const Exec& exec, RankPlan& plan, const std::tuple<Views&...>& views, const Work& work) {
  // The first allocations live until the end, so that no new one takes their place while they are told apart by
  // address.
  std::optional<std::tuple<decltype(detail::hold(std::declval<Views>()))...>> first;
  for (bool grew = false;; grew = true) {
    try {
      const auto replaced = first ? detail::replaced_views(*first, views) : nullptr;
      if (replaced) refuse_memory(plan, replaced);
      work();
      return grew;
    } catch (const OutOfRoom&) {
      if (!first) std::apply([&](const auto&... all) { first.emplace(detail::hold(all)...); }, views);
      RankCapacity capacity = plan.capacity();
      // If the last round left nothing to enlarge, a View is too short that is not among those tied.
      if (!detail::grow(plan.mpi().communicator, capacity, plan.needed()) && grew) throw;
      plan = RankPlan(exec, plan.mpi(), capacity);
      share_errors(plan.mpi().communicator,
                   [&] { std::apply([&](auto&... all) { (detail::enlarge(exec, all, capacity), ...); }, views); });
    }
  }
}

}  // namespace vicinal
