#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/neighbors/detail/feed_sink.hpp>
#include <vicinal/neighbors/detail/pair_sources.hpp>

#include "named_arrays.hpp"
#include "passes.hpp"

// The compiled half of the callbacks: the traversals that feed a user's function on a CPU, and the total over all rows.
// The total is a reduction in two launches, over fixed blocks of rows and then over the blocks, so its order is fixed.
namespace vicinal::detail {

/// Task t adds up `block` of the live values, `spacing` apart, into the first of them. With one task, that is the
/// total.
struct SumRows {
  const int* live;
  double* values;
  std::int64_t spacing;
  std::int64_t block;
  Strided total;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const std::int64_t first = task * block, end = Kokkos::min(first + block, blocks_of(*live, spacing));
    double sum = 0;
    each_fetched<Lanes, 8>(
        static_cast<int>(end - first), [&](int k) { return values[(first + k) * spacing]; },
        [&](int /*k*/, double value) { sum += value; });
    sum = Lanes::sum(sum);
    Lanes::sync();
    if (Lanes::thread() != 0) return;
    if (total.given()) return total.set_real(0, sum);
    if (first < end) values[first] = sum;
  }
};

template <class Exec>
void sum_rows(const Exec& exec, const SourceRows& rows, const Strided& total) {
  constexpr std::int64_t block = 1024;
  const Queue<Exec> queue{exec, rows.gate};
  const std::int64_t blocks = blocks_of(rows.shape.most_rows, block);
  launch_lanes(queue, "vicinal::callbacks::sum_blocks", blocks, SumRows{rows.live, rows.scratch, 1, block, {}});
  launch_lanes(queue, "vicinal::callbacks::total", 1, SumRows{rows.live, rows.scratch, block, blocks, total});
}

template <class Request>
void check_separate_result(const Request& request, const Array& result) {
  check_separate_outputs({{"result", result}}, named_inputs(request));
}

template <class Exec, class Checked>
void feed_host([[maybe_unused]] const Exec& exec, [[maybe_unused]] const Checked& checked,
               [[maybe_unused]] std::int64_t output_rows, [[maybe_unused]] const HostSink& sink) {
  if constexpr (has_cpu_threads<Exec>) feed(exec, checked, output_rows, sink);
}

template <class Exec>
void warm_up_callbacks(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec)                                                            \
  template void check_separate_result(const SearchRequest<Exec>&, const Array&);             \
  template void check_separate_result(const TrimRequest<Exec>&, const Array&);               \
  template void sum_rows(const Exec&, const SourceRows&, const Strided&);                    \
  template void feed_host(const Exec&, const Search&, std::int64_t, const HostSink&);        \
  template void feed_host(const Exec&, const VerletStorage&, std::int64_t, const HostSink&); \
  template void feed_host(const Exec&, const StoredRows&, std::int64_t, const HostSink&);    \
  template void warm_up_callbacks(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
