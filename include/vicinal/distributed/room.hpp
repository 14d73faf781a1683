#pragma once

#include <Kokkos_Core.hpp>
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

namespace vicinal {

/// The largest problem that a distributed plan takes on this rank. Ranks may differ in it.
struct RankCapacity {
  Size points = 0;  ///< Owned points and ghosts together.
  Size width = 0;   ///< Of a Verlet list: see VerletCapacity. It is a mean over `points`, ghosts included.

  /// The most bytes of one point, over all Views, that travel together. Positions, ids and the image of a
  /// ghost take 48 in double and 40 in float, padding included.
  Size bytes_per_point = 64;

  /// The most rows that leave, or that arrive, in one exchange. The default is `points`; less saves buffers.
  std::optional<std::int64_t> message_rows = std::nullopt;

  Size types = 128;  ///< Of a Verlet list's filter.type_cutoffs.
};

/// Thrown on all ranks if a plan's capacity, or a View, is too small on any. Every point is still owned once.
class OutOfRoom : public Error {
 public:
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

/// The memory of those Views `before` that have been given other memory since.
template <class... Views>
auto replaced_views(const std::tuple<Views...>& before, const std::tuple<Views&...>& now) {
  auto replaced = std::make_shared<std::vector<Footprint>>();
  const auto compare = [&](const auto& old, const auto& view) {
    if (old.data() != view.data()) replaced->emplace_back(array_of_any_rank(old));
  };
  [&]<std::size_t... K>(std::index_sequence<K...> /*places*/) {
    (compare(std::get<K>(before), std::get<K>(now)), ...);
  }(std::index_sequence_for<Views...>());
  return replaced;
}

}  // namespace detail

/// Runs `work`, which begins with the migration, build, search or update of `plan`. After an OutOfRoom it replaces the
/// plan by a larger one with memory of its own, resizes the tied Views to its capacity, and runs `work` again. Returns
/// whether it did: exchanges, handles and graphs must then be made anew. Points, options and outputs refer to Views
/// without following them, so make them inside `work`; those that still refer to a resized View are refused.
/// Collective.
template <ExecutionSpace Exec, class RankPlan, FieldView... Views, std::invocable Work>
bool make_room(const Exec& exec, RankPlan& plan, const std::tuple<Views&...>& views, const Work& work) {
  // The first allocations live until the end, so that no new one takes their place while they are told apart by
  // address.
  std::optional<std::tuple<Views...>> first;
  for (bool grew = false;; grew = true) {
    try {
      const auto replaced = first ? detail::replaced_views(*first, views) : nullptr;
      if (replaced) refuse_memory(plan, replaced);
      work();
      return grew;
    } catch (const OutOfRoom&) {
      if (!first) first.emplace(views);
      RankCapacity capacity = plan.capacity();
      // If the last round left nothing to enlarge, a View is too short that is not among those tied.
      if (!detail::grow(plan.mpi().communicator, capacity, plan.needed()) && grew) throw;
      plan = RankPlan(exec, plan.mpi(), capacity);
      const auto enlarge = [&](auto& view) {
        if (std::cmp_less(view.extent(0), +capacity.points)) detail::resize_rows(exec, view, capacity.points);
      };
      share_errors(plan.mpi().communicator, [&] { std::apply([&](auto&... all) { (enlarge(all), ...); }, views); });
    }
  }
}

}  // namespace vicinal
