#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "job.hpp"
#include "reducer.hpp"

// Merges the partial states of a long group's pieces, which different tasks have computed. The pieces are the leaves of
// a fixed tree with up to 16 children a node. Each task counts itself in at its parent, and the last to arrive merges
// all the children in a fixed order and goes on upwards. So no task waits, and timing has no effect on the result.
namespace vicinal::detail::scatter {

/// Counts this task in, and returns whether it is the last of `expected`. If so, the other tasks' writes are visible,
/// and the counter is back at zero.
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

/// Climbs the tree from a piece whose partial state is stored. Each node's state replaces that of its first leaf.
/// `arrivals` has a counter for each place, and a node uses the one at its first leaf's place plus its level. The root
/// writes the group's result, or for a spreading operation leaves its state for the second pass.
template <class Op, class Reducer, class Lanes>
VICINAL_INLINE void merge_tree(const Job<Op>& job, const Reducer& reducer, Subwarps<Lanes> subwarps,
                               Position first_place, const Piece& piece, Position* arrivals) {
  constexpr int fan_bits = 4;
  const Op op = job.op;
  VICINAL_ROLLED
  for (int level = 0, bits = 0; (piece.pieces - 1) >> bits != 0; ++level, bits += fan_bits) {
    const Position first_leaf = piece.number >> (bits + fan_bits) << (bits + fan_bits),
                   place = first_place + first_leaf;
    const Position children = Kokkos::min(((piece.pieces - first_leaf - 1) >> bits) + 1, Position{1} << fan_bits);
    if (children == 1) continue;
    if (!arrives_last<Lanes>(arrivals + place + level, children)) return;

    StructOfArrays<typename Op::State, Reducer::slots> states;
    reducer.each_slot([&](int slot) VICINAL_HOT { states.set(slot, {}); });
    VICINAL_ROLLED
    for (Position child = subwarps.lane(); child < children && !reducer.idle(); child += subwarps.lanes()) {
      reducer.each_slot([&](int slot) VICINAL_HOT {
        states.set(slot, op.merge(states.get(slot), job.partial(reducer, place + (child << bits), slot)));
      });
    }
    subwarps.fold(op, reducer, states);
    if (!subwarps.is_leader() || reducer.idle()) continue;

    const bool is_root = (piece.pieces - 1) >> (bits + fan_bits) == 0;
    if (is_root && !job.spreads()) return job.finish(reducer, piece.group, states);
    job.store_partials(reducer, place, states);
  }
}

}  // namespace vicinal::detail::scatter
