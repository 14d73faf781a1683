#pragma once

#include <Kokkos_Core.hpp>

#include "thread_crew.hpp"

namespace vicinal::detail::scatter {

/// Teams take a piece each, from piece_of(group) for the groups [next, end), if that is wanted(piece). One that is far
/// above the average waits, and then has all threads to itself. All threads call work(teams, piece, takes) together.
template <class Lanes, class PieceOf, class Wanted, class Work>
VICINAL_INLINE void share_out(Teams<Lanes> teams, int share_bits, Position next, Position end, const PieceOf& piece_of,
                              const Wanted& wanted, const Work& work) {
  const Position most = teams.count() == 1 ? no_position : 2U << (share_bits + teams.way_bits);
  unsigned waiting = 0;  // A bit for the first thread of each team whose piece waits.
  while (waiting != 0 || next < end) {
    const bool alone = waiting != 0;
    Position group = next + teams.own();
    if (alone) {
      group = next - teams.count() + (Kokkos::Experimental::countr_zero_builtin(waiting) >> teams.size_bits());
      waiting &= waiting - 1;
    } else {
      next += teams.count();
    }
    Piece piece = piece_of(Kokkos::min(group, end - 1));
    bool takes = group < end && wanted(piece);
    if (Lanes::threads > 1 && !alone) {
      const bool waits = takes && piece.size > most;
      waiting = Lanes::flagged(waits && Lanes::thread() == teams.own() << teams.size_bits());
      takes = takes && !waits;
    }
    if (!takes) piece.size = 0;
    if (Lanes::any_thread(takes)) work(alone ? Teams<Lanes>::one(teams.column_bits) : teams, piece, takes);
  }
}

}  // namespace vicinal::detail::scatter
