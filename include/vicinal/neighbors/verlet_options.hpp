#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <vicinal/neighbors/options.hpp>

namespace vicinal {

/// The largest problem that a Verlet list takes.
struct VerletCapacity {
  Size points = 0;
  Size width = 0;  ///< The neighbours within the cutoff plus the skin, as a mean over `points`.
  Size systems = 1;
  Size types = 128;  ///< Of filter.type_cutoffs, which the list copies.
};

/// When an update rebuilds a Verlet list.
enum class Rebuild : int {
  skip = -1,  ///< Not for motion or strain, so pairs may go missing. Any other change of the input still rebuilds it.
  when_needed = 0,
  force = 1,
};

/// A Rebuild given on the host, or as a View of one, which every replay reads anew. A View of one integer counts by its
/// sign.
struct RebuildRule : detail::ArrayArgument {
  RebuildRule(Rebuild rule = Rebuild::when_needed) : on_host(rule) {}
  template <class View>
    requires IntegerView<View> ||
             (Kokkos::is_view_v<View> && std::same_as<typename View::non_const_value_type, Rebuild>)
  RebuildRule(const View& view) : ArrayArgument{detail::array_of(view)} {}

  Rebuild on_host = Rebuild::when_needed;
};

struct VerletOptions {
  /// Of the pairs that trim() and the callbacks give.
  double cutoff = 0;

  /// How much further the stored rows reach.
  double skin = 0;

  ListKind kind = ListKind::full;
  SelfPair self = SelfPair::exclude;
  PairFilter filter = {};
  RebuildRule rebuild = {};
  std::optional<std::int64_t> max_pairs = std::nullopt;  ///< As in RadiusOptions, for the stored rows.
};

/// What a Verlet list has done since it was made.
struct VerletStatistics {
  std::int64_t updates = 0;
  std::int64_t rebuilds = 0;         ///< The first build included.
  std::int64_t failed_rebuilds = 0;  ///< Those of the rebuilds that met a fault.
  std::int64_t unsafe_skips = 0;     ///< Updates that needed a rebuild, and were told to skip it.
  bool just_rebuilt = false;         ///< By the last update.
  std::int64_t revision =
      0;  ///< Updates that changed the entries or their shifts: rebuilds, and those after a point was wrapped.
};

}  // namespace vicinal
