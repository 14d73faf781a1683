#pragma once

#include <vicinal/distributed/rank_points.hpp>

namespace vicinal {

/// Where the rows of a View go in the updates of a DistributedVerletList. All of them migrate with their points.
enum class Role {
  at_rebuild,     ///< Ghosts get them at each rebuild, as they need charges. This is the role of a bare View.
  only_migrates,  ///< Ghosts never get them, as they need no velocities. The View needs no rows for ghosts.
  every_step,     ///< Ghosts get them at each update, in the message that has the positions.
};

/// A View and its Role, as an argument of DistributedVerletList::update.
template <FieldView View>
struct WithRole {
  View view;  ///< Has a row for each point.
  Role role;  ///< When the ghosts get its rows.
};

/// Marks a View whose rows migrate with their points but never go to ghosts, such as velocities.
template <FieldView View>
WithRole<View> only_migrates(const View& view) {
  return {view, Role::only_migrates};
}

/// Marks a View whose rows go to the ghosts at each update, together with the positions.
template <FieldView View>
WithRole<View> every_step(const View& view) {
  return {view, Role::every_step};
}

}  // namespace vicinal
