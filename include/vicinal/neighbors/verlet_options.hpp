#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <vicinal/neighbors/options.hpp>

namespace vicinal {

/// The largest problem that a Verlet list takes.
struct VerletCapacity {
  Size points = 0;   ///< The number of points, over all systems.
  Size width = 0;    ///< The neighbours within the cutoff plus the skin, as a mean over `points`.
  Size systems = 1;  ///< The number of systems in a batch.
  Size types = 128;  ///< The number of types in filter.type_cutoffs, which the list copies.
};

/// When an update rebuilds a Verlet list.
enum class Rebuild : int {
  skip = -1,  ///< Not for motion or strain, so pairs may go missing. Any other change of the input still rebuilds it.
  when_needed = 0,  ///< Only if a pair could be missing otherwise.
  force = 1,        ///< At this update, needed or not.
};

/// A Rebuild given on the host, or as a View of one, which every replay reads anew. A View of one integer counts by its
/// sign.
struct RebuildRule : detail::ArrayArgument {
  /// A rule from the host, which a captured graph freezes.
  RebuildRule(Rebuild rule = Rebuild::when_needed) : on_host(rule) {}
  /// Refers to a View on the device, of one Rebuild or one integer, without keeping it alive.
  template <class View>
    requires IntegerView<View> ||
             (Kokkos::is_view_v<View> && std::same_as<typename View::non_const_value_type, Rebuild>)
  RebuildRule(const View& view) : ArrayArgument{detail::array_of(view)} {}

  Rebuild on_host = Rebuild::when_needed;  ///< The rule, if no View was given.
};

/// The options of VerletList::update.
struct VerletOptions {
  /// The cutoff of the pairs that trim() and the callbacks give.
  double cutoff = 0;

  /// How much further the stored rows reach.
  double skin = 0;

  ListKind kind = ListKind::full;                        ///< Whether the list is full or half.
  SelfPair self = SelfPair::exclude;                     ///< Whether a point is its own neighbour.
  PairFilter filter = {};                                ///< Further conditions that a pair must meet.
  RebuildRule rebuild = {};                              ///< Lets you force a rebuild, or skip one.
  std::optional<std::int64_t> max_pairs = std::nullopt;  ///< As in RadiusOptions, for the stored rows.
};

/// What a Verlet list has done since it was made.
struct VerletStatistics {
  std::int64_t updates = 0;          ///< How many updates have run, replays included.
  std::int64_t rebuilds = 0;         ///< How many of them rebuilt the list, the first build included.
  std::int64_t failed_rebuilds = 0;  ///< Those of the rebuilds that met a fault.
  std::int64_t unsafe_skips = 0;     ///< Updates that needed a rebuild, and were told to skip it.
  bool just_rebuilt = false;         ///< Whether the last update rebuilt the list.
  /// Updates that changed the entries or their shifts: rebuilds, and those after a point was wrapped.
  std::int64_t revision = 0;
};

}  // namespace vicinal
