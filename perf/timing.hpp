#pragma once

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <vector>

#include <vicinal/core/capture.hpp>

namespace vicinal::perf {

/// Reports the median wall-clock time from replaying `work` until `exec` is idle, after a warm-up.
template <class Exec>
void time_replays(benchmark::State& state, const Exec& exec, const CapturedWork& work) {
  const auto replay = [&] {
    const auto start = std::chrono::steady_clock::now();
    work.replay();
    exec.fence("vicinal::perf::wait");
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  const auto replay_for = [&](double seconds, std::size_t at_least) {
    std::vector<double> times;
    while (seconds > 0 || times.size() < at_least) seconds -= times.emplace_back(replay());
    return times;
  };

  replay_for(0.02, 2);
  while (state.KeepRunning()) {
    std::vector<double> times = replay_for(0.2, 11);
    const auto middle = times.begin() + std::ssize(times) / 2;
    std::nth_element(times.begin(), middle, times.end());
    state.SetIterationTime(*middle);
  }
}

}  // namespace vicinal::perf
