#pragma once

// Times one case, and counts what the ranks hold and send.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include <vicinal/distributed.hpp>

#include "collectives.hpp"
#include "json_line.hpp"
#include "melt.hpp"

namespace vicinal::perf {

/// The milliseconds a step of each repeat. All ranks of the job start a repeat together. A distributed run lasts until
/// its last rank is done. Of independent runs, the harmonic mean is the time that gives their summed rate.
template <class Work>
std::vector<double> time_repeats(const Case& run, int steps, const Work& take_steps) {
  std::vector<double> times;
  for (int repeat = 0; repeat < run.repeats; ++repeat) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = now();
    take_steps(steps);
    const double time = 1e3 * (now() - start) / steps;
    times.push_back(run.independent ? 1 / mean_over(MPI_COMM_WORLD, 1 / time) : reduced(MPI_COMM_WORLD, MPI_MAX, time));
  }
  return times;
}

/// The mean squared velocity along an axis. It depends on every force so far, so two runs that agree in it have
/// followed the same trajectory.
template <class Exec>
double temperature_of(const Melt<Exec>& melt, std::int64_t atoms) {
  const auto v = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), melt.v);
  double squares = 0;
  for (std::int64_t i = 0; i < melt.owned; ++i) {
    for (int a = 0; a < 3; ++a) squares += v(i, a) * v(i, a);
  }
  return reduced(melt.domains.communicator(), MPI_SUM, squares) / (3 * static_cast<double>(atoms));
}

/// The most of any rank.
template <class Exec>
void report_sizes(const Ghosts<Exec>& ghosts, JsonLine& report) {
  const auto most = [](std::int64_t value) { return reduced(MPI_COMM_WORLD, MPI_MAX, value); };
  report.add("owned", most(ghosts.owned()));
  report.add("ghosts", most(ghosts.count() - ghosts.owned()));
  report.add("messages", most(ghosts.traffic().destinations));
  report.add("sent_rows", most(ghosts.traffic().sent));
}

template <class Exec>
void time_steps(Melt<Exec>& melt, const Case& run, JsonLine& report) {
  melt.clock = {};
  melt.rebuilds = 0;
  report.add("steps", run.steps);
  report.add("times_ms", time_repeats(run, run.steps, [&](int steps) { melt.run(steps); }));

  const double all_steps = static_cast<double>(run.steps) * run.repeats;
  for (const auto& [name, phase] : {std::pair{"forces_ms", Phase::forces}, std::pair{"exchange_ms", Phase::exchange},
                                    std::pair{"rebuild_ms", Phase::rebuild}, std::pair{"reverse_ms", Phase::reverse}}) {
    report.add(name, 1e3 * mean_over(MPI_COMM_WORLD, melt.clock.seconds(phase)) / all_steps);
  }
  report.add("rebuilds", melt.rebuilds);
  report_sizes(melt.list.ghosts(), report);
}

/// Times the ghosts and the search, out to the cutoff plus the skin, on the atoms as the warm-up has left them.
template <class Exec>
void time_searches(Melt<Exec>& melt, const Case& run, JsonLine& report) {
  melt.update(Rebuild::force);  // A search needs each atom on the rank that owns it.
  const Exec& exec = melt.exec;
  MPI_Comm group = melt.domains.communicator();
  DistributedRadiusSearch<Exec> plan(exec, group, melt.list.capacity());
  const auto search = [&](const auto& output) {
    plan(exec, melt.domains, {melt.x, melt.ids}, melt.owned, {.cutoff = cutoff + skin}, output);
  };

  const View<Exec, int*> lengths("vicinal::perf::lengths", melt.owned);
  make_room(exec, plan, std::tie(melt.x, melt.ids), [&] { search(NeighborCounts{lengths}); });
  const auto host_lengths = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), lengths);
  std::int64_t pairs = 0;
  int longest = 1;
  for (std::int64_t i = 0; i < melt.owned; ++i) {
    pairs += host_lengths(i);
    longest = std::max(longest, host_lengths(i));
  }

  const View<Exec, int**> neighbors("vicinal::perf::neighbors", melt.owned, (longest + 7) / 8 * 8);
  const auto search_often = [&](int count) {
    for (int k = 0; k < count; ++k) search(PaddedList{neighbors, lengths});
  };
  search_often(1);
  const int searches = std::max(run.steps / 10, 1);
  report.add("steps", searches);
  report.add("times_ms", time_repeats(run, searches, search_often));
  report.add("pairs", reduced(group, MPI_SUM, pairs));
  report_sizes(plan.ghosts(), report);
}

template <class Exec>
void measure(const Case& run, JsonLine& report) {
  MPI_Comm group = run.independent ? MPI_COMM_SELF : MPI_COMM_WORLD;
  Melt<Exec> melt(Exec(), group, run);
  melt.run(run.warm_up);
  const std::int64_t atoms = reduced(group, MPI_SUM, melt.owned);
  report.add("atoms", atoms);
  report.add("temperature", temperature_of(melt, atoms));
  if (run.method == "search") {
    time_searches(melt, run, report);
  } else {
    time_steps(melt, run, report);
  }
  if (reduced(group, MPI_SUM, melt.owned) != atoms) throw std::runtime_error("an atom was lost or doubled");
  report.add("threads", melt.exec.concurrency());
}

}  // namespace vicinal::perf
