#pragma once

#include <cstdint>

#include <vicinal/core/detail/footprint.hpp>
#include <vicinal/neighbors/detail/search.hpp>
#include <vicinal/neighbors/detail/sinks.hpp>
#include <vicinal/neighbors/trim.hpp>
#include <vicinal/neighbors/verlet_list.hpp>

#ifdef VICINAL_HAS_DEVICE_KERNELS
#include <vicinal/neighbors/detail/feed_sink.hpp>
#endif

// What the callbacks need of each source of pairs. check_source throws for what the host can see and enqueues nothing,
// so that the caller can check its own output before begin_source enqueues the rest.
namespace vicinal::detail {

/// A checked source's rows, and a double for each to sum them in.
struct SourceRows {
  RowShape shape;
  const int* live;
  double* scratch;
  Gate gate;
};

inline SourceRows source_rows(const Search& search) {
  return {search.shape(), &search.space.bins.state->rows, search.row_scratch<double>(), search.gate};
}

inline SourceRows source_rows(const WalkedRows& rows) {
  return {rows.shape, &rows.state->walked_rows, reinterpret_cast<double*>(rows.row_scratch), {}};
}

template <class Exec>
Search check_source(const Exec& exec, const SearchRequest<Exec>& request) {
  if (request.options.order != RowOrder::any || request.options.max_neighbors) {
    refuse(
        "options.order or options.max_neighbors is set, but a callback sees all pairs in no set order; store such a "
        "list, and pass it to Trim::pairs");
  }
  return check_search(exec, request);
}

template <class Exec>
void begin_source(const Exec& exec, const SearchRequest<Exec>& /*request*/, const Search& search, std::int64_t rows) {
  begin_search(exec, search, rows < 0 ? INT64_MAX : rows);
}

template <class Exec>
StoredRows check_source(const Exec& exec, const TrimRequest<Exec>& request) {
  if (request.options.entries.array.given()) refuse("options.entries is given, but a callback stores no list");
  return CompiledTrim<Exec>::check(exec, request);
}

template <class Exec>
void begin_source(const Exec& exec, const TrimRequest<Exec>& request, const StoredRows& /*stored*/,
                  std::int64_t /*rows*/) {
  CompiledTrim<Exec>::take_snapshot(exec, request);
}

template <class Exec, VerletSource<Exec> List>
VerletStorage check_source(const Exec& exec, const List& list) {
  return stored_rows(exec, list);
}

template <class Exec, VerletSource<Exec> List>
void begin_source(const Exec& /*exec*/, const List& /*list*/, const VerletStorage& /*stored*/, std::int64_t /*rows*/) {}

/// Throws InvalidArgument if the result of a reduction overlaps an input of its source.
template <class Request>
void check_separate_result(const Request& request, const Array& result);

/// A Verlet list has its own copy of all that it reads.
template <class Exec>
void check_separate_result(const VerletList<Exec>& /*list*/, const Array& result) {
  Footprint(result).check_distinct("result");
}
template <class Exec>
void check_separate_result(const VerletPart<Exec>& /*part*/, const Array& result) {
  Footprint(result).check_distinct("result");
}

/// feed(), as the library holds it compiled for the host's spaces.
template <class Exec, class Checked>
void feed_host(const Exec& exec, const Checked& checked, std::int64_t output_rows, const HostSink& sink);

/// `output_rows` is negative if the sink has room for any row, and need not hear of those that are not live.
template <class Exec, class Source, class Checked, class Sink>
void run_sink(const Exec& exec, const Source& source, const Checked& checked, std::int64_t output_rows,
              const Sink& sink) {
  begin_source(exec, source, checked, output_rows);
  if constexpr (has_cpu_threads<Exec>) {
    feed_host(exec, checked, output_rows, HostSink(&sink));
  } else {
    feed(exec, checked, output_rows, sink);
  }
}

/// Enqueues the sum of the live rows' scratch, in an order that depends only on their number.
template <class Exec>
void sum_rows(const Exec& exec, const SourceRows& rows, const Strided& total);

}  // namespace vicinal::detail
