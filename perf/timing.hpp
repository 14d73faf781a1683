#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include <vicinal/core/capture.hpp>

namespace vicinal::perf {

/// The median seconds of one call, from batches of `calls` that each end with a fence.
template <class Exec, class Call>
double median_time(const Exec& exec, const Call& call, int calls, double seconds, std::size_t at_least) {
  std::vector<double> times;
  while (seconds > 0 || times.size() < at_least) {
    const auto start = std::chrono::steady_clock::now();
    for (int k = 0; k < calls; ++k) call();
    exec.fence("vicinal::perf::wait");
    seconds -= times.emplace_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  const auto middle = times.begin() + std::ssize(times) / 2;
  std::nth_element(times.begin(), middle, times.end());
  return *middle / calls;
}

/// Captures `work`, and reports the median wall-clock time from a replay until `exec` is idle, after a warm-up. On a
/// GPU, `queued_ms` is the same for each of 20 replays enqueued together, which hides the latency of the launch, and
/// `eager_ms` for a plain call, which launches each kernel by itself.
template <class Exec, class Work>
void time_work(benchmark::State& state, const Exec& exec, const Work& work) {
  work();  // This function may be shared by several source files, and a capture warms up only one of them.
  const CapturedWork captured = capture(exec, work);
  const auto replay = [&] { captured.replay(); };

  median_time(exec, replay, 1, 0.02, 2);
  while (state.KeepRunning()) state.SetIterationTime(median_time(exec, replay, 1, 0.2, 11));
  if constexpr (detail::is_cuda<Exec>) {
    state.counters["queued_ms"] = 1e3 * median_time(exec, replay, 20, 0.02, 3);
    state.counters["eager_ms"] = 1e3 * median_time(exec, work, 1, 0.1, 7);
  }
}

/// Registers a benchmark that calls time_work once.
inline void register_timed(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  benchmark::RegisterBenchmark(name.c_str(), body)->UseManualTime()->Iterations(1)->Unit(benchmark::kMillisecond);
}

}  // namespace vicinal::perf
