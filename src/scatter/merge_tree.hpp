#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "thread_crew.hpp"

// The pieces of a long group are the leaves of a fixed tree. Whichever task completes the last child of a node merges
// all its children, in their own order. So no task waits, and the timing has no effect on the result.
namespace vicinal::detail::scatter {

/// Whether the other tasks that are expected have all been here, and what they wrote can be read. The count is then
/// back at zero.
template <class Lanes>
VICINAL_INLINE bool arrives_last(Position* arrivals, Position expected) {
  Kokkos::memory_fence();
  Lanes::sync();
  const bool last = Lanes::thread() == 0 && Kokkos::atomic_fetch_add(arrivals, 1U) + 1 == expected;
  if (last) Kokkos::atomic_store(arrivals, 0U);
  if (!Lanes::any_thread(last)) return false;
  Lanes::sync();
  Kokkos::memory_fence();
  return true;
}

/// Climbs from a piece whose partial state is stored. Each node's state replaces that of its first leaf. `arrivals`
/// has a counter for each cell, and a node uses that of its first leaf plus its level.
template <template <class> class Work, class Op, class Crew, class Lanes>
VICINAL_INLINE void merge_tree(const Work<Op>& job, const Crew& crew, Teams<Lanes> team, Position first_cell,
                               const Piece& piece, Position* arrivals) {
  constexpr int fan_bits = 4;
  const Op op = job.op;
  VICINAL_ROLLED
  for (int level = 0, bits = 0; (piece.pieces - 1) >> bits != 0; ++level, bits += fan_bits) {
    const Position first_leaf = piece.number >> (bits + fan_bits) << (bits + fan_bits), cell = first_cell + first_leaf;
    const Position children = Kokkos::min(((piece.pieces - first_leaf - 1) >> bits) + 1, Position{1} << fan_bits);
    if (children == 1) continue;
    if (!arrives_last<Lanes>(arrivals + cell + level, children)) return;

    Columns<typename Op::State, Crew::slots> states;
    crew.each_slot([&](int slot) VICINAL_HOT { states.set(slot, {}); });
    VICINAL_ROLLED
    for (Position child = team.way(); child < children && !crew.idle(); child += team.ways()) {
      crew.each_slot([&](int slot) VICINAL_HOT {
        states.set(slot, op.merge(states.get(slot), job.partial(crew, cell + (child << bits), slot)));
      });
    }
    team.fold(op, crew, states);
    if (!team.leads() || crew.idle()) continue;

    if constexpr (!Op::spreads) {
      if ((piece.pieces - 1) >> (bits + fan_bits) == 0) return job.finish(crew, piece.group, states);
    }
    job.store_partials(crew, cell, states);
  }
}

}  // namespace vicinal::detail::scatter
