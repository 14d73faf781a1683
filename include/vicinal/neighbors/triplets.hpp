#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <vicinal/neighbors/callbacks.hpp>
#include <vicinal/neighbors/detail/triplet_walk.hpp>
#include <vicinal/neighbors/verlet_list.hpp>

/// \file
/// Your own device function, run for each triplet of a full Verlet list: function(i, j, k), where i is the centre, and
/// j and k are two VerletRows::Entry of its row within the cutoff. Each unordered {j, k} comes once.

namespace vicinal {

/// What a term of reduce_triplets returns to give something to each of the three points, such as its force.
template <class T>
struct TripletShares {
  T i, j, k;  ///< The shares of the centre i and of its two neighbours j and k.
};

namespace detail {

template <class Term>
struct TripletSum {
  using Value = SumOf<Term>;
  static constexpr bool shared = false;
};

template <class Term>
struct TripletSum<TripletShares<Term>> {
  using Value = SumOf<Term>;
  static constexpr bool shared = true;
};

template <class Exec>
RowShape check_triplet_list(const Exec& exec, const VerletList<Exec>& list) {
  const auto& stored = stored_rows(exec, list);
  if (stored.half) refuse("list is a half list, but triplets need whole rows; update it with ListKind::full");
  return stored.shape;
}

template <class Term>
using TripletSumOf =
    TripletSum<std::remove_cvref_t<decltype(std::declval<const Term&>()(0, VerletRows::Entry{}, VerletRows::Entry{}))>>;

template <class Value, class Exec, class Result>
Array check_triplet_result(const Exec& exec, const Result& result) {
  const Array array = array_of(result);
  if constexpr (Result::rank == 1) {
    check_required(device_of(exec), "result", array, {any_extent}, "(rows)");
  } else {
    static_assert(Result::rank == 2 && is_kokkos_array<Value>,
                  "the result must be a View (rows), or (rows, N) with a Kokkos::Array as the term");
    check_required(device_of(exec), "result", array, {any_extent, Value::size()}, "(rows, N)");
  }
  Footprint(array).check_distinct("result");
  return array;
}

/// `rows` is negative if the sums go to a function.
template <class Exec, class Term, class Store>
void sum_triplets(const Exec& exec, const VerletList<Exec>& list, const Term& term, const Store& store,
                  std::int64_t rows, const GhostCentres& ghosts = {}) {
  using Sum = TripletSumOf<Term>;
  launch(Queue<Exec>{exec}, "vicinal::triplets::sum",
         rows < 0 ? stored_rows(exec, list).shape.most_rows : std::max<std::int64_t>(rows, 1),
         SumTriplets<typename Sum::Value, Sum::shared, Term, Store>{list.rows(), term, store, rows, list.status(),
                                                                    ghosts});
}

}  // namespace detail

/// Enqueues `function` for each triplet of `list`. Rows run concurrently. The triplets of one row run on one thread, in
/// the same order in every run, so they may add to values of that row or its entries without atomics. Does not allocate
/// or synchronise, so it can be captured.
template <ExecutionSpace Exec, class Function>
void for_each_triplet(const Exec& exec, const VerletList<Exec>& list, const Function& function) {
  const detail::RowShape shape = detail::check_triplet_list(exec, list);
  detail::launch(detail::Queue<Exec>{exec}, "vicinal::triplets::visit", shape.most_rows,
                 detail::VisitTriplets<Function>{list.rows(), function});
}

/// Enqueues the sum of `term` over the triplets around each point, without atomics, and with the same bits in every run
/// and for any thread count. Terms are those of reduce_neighbors. If the term returns TripletShares, each point gets
/// its share of every triplet that it is part of. The term then runs three times for a triplet, so it must have no side
/// effects. The result goes to
///   - a View of shape (rows), or (rows, N) for a Kokkos::Array of N; rows that are not live get zero; or
///   - a device function result(i, sum), which is called once for each live row.
/// Does not allocate or synchronise, so it can be captured. Faults go to the list's status.
template <ExecutionSpace Exec, class Term, class Result>
void reduce_triplets(const Exec& exec, const VerletList<Exec>& list, const Term& term, const Result& result) {
  const detail::RowShape shape = detail::check_triplet_list(exec, list);
  if constexpr (Kokkos::is_view_v<Result>) {
    const detail::Array array = detail::check_triplet_result<typename detail::TripletSumOf<Term>::Value>(exec, result);
    shape.check_room("result", array.extent[0]);
    detail::sum_triplets(exec, list, term, detail::StoreInView<Result>{result}, array.extent[0]);
  } else {
    detail::sum_triplets(exec, list, term, result, -1);
  }
}

}  // namespace vicinal
