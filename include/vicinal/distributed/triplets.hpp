#pragma once

#include <cstdint>

#include <vicinal/distributed/verlet_list.hpp>
#include <vicinal/neighbors/triplets.hpp>

namespace vicinal {

/// reduce_triplets across ranks, for a term that returns TripletShares. Each owned row of `result` gets its share of
/// every triplet that it is part of, whichever rank owns the centre. The View needs rows for the ghosts too, whose
/// shares go back to their owners in a reverse sum. Collective, and synchronises `exec`.
///
/// A term without shares needs no messages, so pass it list.local().
template <ExecutionSpace Exec, class Term, FieldView Result>
  requires(detail::TripletSumOf<Term>::shared)
void reduce_triplets(const Exec& exec, const DistributedVerletList<Exec>& list, const Term& term,
                     const Result& result) {
  share_errors(list.mpi().communicator, [&] {
    detail::check_triplet_list(exec, list.local());
    const detail::Array array = detail::check_triplet_result<typename detail::TripletSumOf<Term>::Value>(exec, result);
    const std::int64_t count = list.ghosts().count();
    if (array.extent[0] < count) {
      detail::refuse("result has ", array.extent[0], " rows, but there are ", count, " points and ghosts; enlarge it");
    }
    detail::sum_triplets(exec, list.local(), term, detail::StoreInView<Result>{result}, count,
                         ghost_centres(exec, list));
  });
  list.ghosts().reverse(exec, result);
}

}  // namespace vicinal
