#pragma once

#include <vicinal/neighbors/verlet_list.hpp>

#include "verlet_state.hpp"

namespace vicinal::detail {

/// An update of a Verlet list that the host has checked.
struct CheckedUpdate {
  VerletUpdate update;
  Search search;  ///< The rebuild.
  VerletStorage stored;
};

/// Throws InvalidArgument for whatever the host can see to be wrong, and enqueues nothing.
template <class Exec>
CheckedUpdate check_update(const Exec& exec, const Plan<Exec, CompiledVerlet<Exec>>& plan, const Points& points,
                           const Cells& cells, const VerletOptions& options);

}  // namespace vicinal::detail
