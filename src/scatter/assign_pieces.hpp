#pragma once

#include <Kokkos_Core.hpp>

#include "reducer.hpp"

namespace vicinal::detail::scatter {

/// Hands the pieces of one task to its subwarps, in rounds of one piece each. The pieces are piece_of(group) for the
/// groups [next, end), if wanted(piece). A piece far above the average size would hold up its round, so it is put off
/// and then gets the whole warp. All threads call work(subwarps, piece, active) together, and a subwarp without a piece
/// gets an empty one with `active` false.
template <class Lanes, class PieceOf, class Wanted, class Work>
VICINAL_INLINE void assign_pieces(Subwarps<Lanes> subwarps, int lane_share_bits, Position next, Position end,
                                  const PieceOf& piece_of, const Wanted& wanted, const Work& work) {
  const Position most = subwarps.count() == 1 ? no_position : 2U << (lane_share_bits + subwarps.lane_bits);
  // A bit for the first thread of each subwarp whose piece was put off.
  decltype(Lanes::flagged(false)) waiting = 0;
  while (waiting != 0 || next < end) {
    const bool alone = waiting != 0;
    Position group = next + subwarps.index();
    if (alone) {
      group = next - subwarps.count() + (Kokkos::Experimental::countr_zero_builtin(waiting) >> subwarps.size_bits());
      waiting &= waiting - 1;
    } else {
      next += subwarps.count();
    }
    Piece piece = piece_of(Kokkos::min(group, end - 1));
    bool active = group < end && wanted(piece);
    if (Lanes::threads > 1 && !alone) {
      const bool waits = active && piece.size > most;
      waiting = Lanes::flagged(waits && Lanes::thread() == subwarps.index() << subwarps.size_bits());
      active = active && !waits;
    }
    if (!active) piece.size = 0;
    if (Lanes::any_thread(active))
      work(alone ? Subwarps<Lanes>::whole_warp(subwarps.column_bits) : subwarps, piece, active);
  }
}

}  // namespace vicinal::detail::scatter
