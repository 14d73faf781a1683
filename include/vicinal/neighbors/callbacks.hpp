#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <type_traits>

#include <vicinal/neighbors/detail/pair_sources.hpp>
#include <vicinal/neighbors/radius_search.hpp>

/// \file
/// Your own device function, run for each pair: function(i, j, vector, squared_distance), with two ints, a
/// Kokkos::Array<double, 3> and a double. The vector is x[j] - x[i] + S H, with zeros past the last dimension.
/// Over a VerletList it may take a fifth argument, the std::int64_t that is VerletRows::Entry::number.

namespace vicinal {

/// A VerletList or a part of one, or the result of RadiusSearch::pairs or Trim::pairs.
template <class T, class Exec>
concept PairSource =
    VerletSource<T, Exec> || std::same_as<T, detail::SearchRequest<Exec>> || std::same_as<T, detail::TrimRequest<Exec>>;

namespace detail {

/// A sum of bools or bytes would saturate or wrap.
template <class Term>
using SumOf = std::conditional_t<std::is_integral_v<Term> && sizeof(Term) < sizeof(int), int, Term>;

template <class From, class To>
inline constexpr bool keeps_fraction = !(std::is_floating_point_v<From> && std::is_integral_v<To>);

template <class Exec, class Source, class Function>
constexpr void check_entry_argument() {
  static_assert(VerletSource<Source, Exec> || !takes_entry<Function, int, int, PublicVector, double>,
                "only the entries of a VerletList have numbers");
}

/// Stores a row's sum in a View of rank 1, or a Kokkos::Array in a row of a View of rank 2.
template <class View>
struct StoreInView {
  View view;

  template <class Value>
  VICINAL_INLINE void operator()(int i, const Value& sum) const {
    if constexpr (View::rank == 1) {
      static_assert(keeps_fraction<Value, typename View::value_type>, "a sum of reals needs a View of reals");
      view(i) = sum;
    } else {
      static_assert(keeps_fraction<typename Value::value_type, typename View::value_type>,
                    "a sum of reals needs a View of reals");
      for (std::size_t k = 0; k < Value::size(); ++k) view(i, k) = static_cast<typename View::value_type>(sum[k]);
    }
  }
};

struct StoreAsDouble {
  double* sums;
  VICINAL_INLINE void operator()(int i, double sum) const { sums[i] = sum; }
};

}  // namespace detail

/// Enqueues `function` for each pair of `source`. Calls run concurrently, also within a row, so use atomics for what
/// they share. Does not allocate or synchronise, so it can be captured. Faults go to the source's status.
template <ExecutionSpace Exec, PairSource<Exec> Source, class Function>
void for_each_neighbor(const Exec& exec, const Source& source, const Function& function) {
  detail::check_entry_argument<Exec, Source, Function>();
  detail::run_sink(exec, source, detail::check_source(exec, source), -1, detail::EachSink<Function>{function});
}

/// Enqueues the sum of `term` over each row of `source`, without atomics, and with the same bits in every run and for
/// any thread count. A term is a number, a Kokkos::Array, or your own trivially copyable type of up to 256 bytes, for
/// which `{}` is zero and `+=` adds. The result goes to
///   - a View of shape (rows), or (rows, N) for a Kokkos::Array of N; rows that are not live get zero;
///   - a View of one float or double, which gets the total over all rows; or
///   - a device function result(i, sum), which is called once for each live row.
template <ExecutionSpace Exec, PairSource<Exec> Source, class Term, class Result>
void reduce_neighbors(const Exec& exec, const Source& source, const Term& term, const Result& result) {
  using Value = detail::SumOf<decltype(detail::call_for_entry(term, 0, 0, 0, detail::PublicVector{}, 0.0))>;
  detail::check_entry_argument<Exec, Source, Term>();
  static_assert(std::is_trivially_copyable_v<Value> && sizeof(Value) <= detail::largest_sum && alignof(Value) <= 32,
                "a term must be trivially copyable, and at most 256 bytes");
  const auto checked = detail::check_source(exec, source);
  const auto run = [&]<class Store>(std::int64_t rows, const Store& store) {
    detail::run_sink(exec, source, checked, rows, detail::SumSink<Value, Term, Store>{term, store});
  };

  if constexpr (!Kokkos::is_view_v<Result>) {
    run(-1, result);
  } else {
    const detail::SourceRows rows = detail::source_rows(checked);
    const detail::Array array = detail::array_of(result);
    const detail::Device device = detail::device_of(exec);
    detail::check_separate_result(source, array);
    if constexpr (Result::rank == 0) {
      static_assert(std::is_arithmetic_v<Value> && RealView<Result>, "a total needs numbers, and a View of a real");
      detail::check_required(device, "result", array, {}, "()");
      if constexpr (VerletSource<Source, Exec>) detail::CompiledVerlet<Exec>::clear_sums(exec, checked);
      run(-1, detail::StoreAsDouble{rows.scratch});
      detail::sum_rows(exec, rows, RealsOut(result).array);
    } else {
      if constexpr (Result::rank == 1) {
        detail::check_required(device, "result", array, {detail::any_extent}, "(rows)");
      } else {
        static_assert(detail::is_kokkos_array<Value>, "a result of rank 2 needs a Kokkos::Array as the term");
        detail::check_required(device, "result", array, {detail::any_extent, Value::size()}, "(rows, N)");
      }
      rows.shape.check_room("result", array.extent[0]);
      run(array.extent[0], detail::StoreInView<Result>{result});
    }
  }
}

/// for_each_neighbor over the bins of a search, with a plan of its own. Allocates, synchronises `exec`, and throws on
/// any fault.
template <ExecutionSpace Exec, PointSet Set, class Function>
void for_each_neighbor(const Exec& exec, const Set& points, const Cells& cells, const RadiusOptions& options,
                       const Function& function) {
  const RadiusSearch<Exec> search(exec, detail::capacity_for(exec, nullptr, detail::points_of(points), cells));
  for_each_neighbor(exec, search.pairs(points, cells, options), function);
  search.status().check(exec);
}

/// The same for reduce_neighbors.
template <ExecutionSpace Exec, PointSet Set, class Term, class Result>
void reduce_neighbors(const Exec& exec, const Set& points, const Cells& cells, const RadiusOptions& options,
                      const Term& term, const Result& result) {
  const RadiusSearch<Exec> search(exec, detail::capacity_for(exec, nullptr, detail::points_of(points), cells));
  reduce_neighbors(exec, search.pairs(points, cells, options), term, result);
  search.status().check(exec);
}

}  // namespace vicinal
