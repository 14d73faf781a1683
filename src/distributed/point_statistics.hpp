#pragma once

#include <memory>
#include <vector>

#include "../core/device_memory.hpp"
#include "domain.hpp"
#include "loads.hpp"

namespace vicinal::detail {

/// Bounds and histograms of the points of all ranks, for each node of a level. Each query runs a kernel of loads.hpp on
/// this rank's points, and reduces the result over the ranks.
template <class Exec>
class PointStatistics {
 public:
  PointStatistics(const Exec& exec, MPI_Comm communicator, Cutting cutting, const Points& points, const Cell& cell,
                  const DecompositionOptions& options)
      : exec_(exec), group_(communicator) {
    agree(group_, cutting == Cutting::regular ? "measuring the points" : "balancing", [&](Agreement& agreement) {
      const Device device = device_of(exec);
      const std::int64_t n = points.positions.array.extent[0];
      const PointInput set = check_geometry(device, {.points = n}, nullptr, points, {}, 1).points;
      check_optional(device, "options.weights", options.weights.array, {n}, "(n)");
      axes = Axes::of(basis_for(cutting, cell, set.positions.dimensions, options), cell, options.origin);
      agreement.require_same("the dimensions of their points", set.positions.dimensions);

      Arena counter;
      lay_out(counter, set.most_owned, options.weights.array);
      memory_ = allocate_block<typename Exec::memory_space>(exec, "vicinal::decomposition::scratch", counter.bytes());
      Arena memory(memory_.get());
      const Status status = lay_out(memory, set.most_owned, options.weights.array);
      status.clear(exec);
      launch(queue(), "vicinal::decomposition::place", loads_.size, PlaceLoads{loads_, set, axes, status});
      status.check(exec);
    });
  }

  int ranks() const { return group_.size(); }

  std::vector<Extremes> extremes(std::size_t nodes) const {
    std::vector<Extremes> found(nodes);
    upload(exec_, extremes_, found);
    launch(queue(), "vicinal::decomposition::measure", threads(), FindExtremes{loads_, extremes_});
    download(exec_, found.data(), extremes_, std::ssize(found));
    exec_.fence("vicinal::decomposition::measure");
    group_.reduce({found.front().keys, nodes * Extremes::size}, MPI_MAX);
    return found;
  }

  std::vector<std::int64_t> histograms(const std::vector<Cut>& cuts, const Digit& digit, double heaviest) const {
    std::vector<std::int64_t> weights(cuts.size() * Digit::values);
    upload(exec_, histograms_, weights);
    upload(exec_, cuts_, cuts);
    launch(queue(), "vicinal::decomposition::weigh", threads(),
           WeighDigits{loads_, cuts_, digit, heaviest, histograms_});
    download(exec_, weights.data(), histograms_, std::ssize(weights));
    exec_.fence("vicinal::decomposition::weigh");
    group_.reduce(weights, MPI_SUM);
    return weights;
  }

  void descend(const std::vector<Cut>& cuts) const {
    upload(exec_, cuts_, cuts);
    launch(queue(), "vicinal::decomposition::descend", loads_.size, DescendLoads{loads_, cuts_});
    exec_.fence("vicinal::decomposition::descend");
  }

  Axes axes = {};

 private:
  Status lay_out(Arena& memory, std::int64_t points, const Strided& weights) {
    const std::int64_t most_nodes = ranks() / 2 + 1;
    loads_ = Loads(memory, points, weights);
    cuts_ = memory.take<Cut>(most_nodes);
    extremes_ = memory.take<Extremes>(most_nodes);
    histograms_ = memory.take<std::int64_t>(most_nodes * Digit::values);
    return Status(memory.take<StatusReport>(1));
  }

  Queue<Exec> queue() const { return {exec_}; }
  std::int64_t threads() const { return blocks_of(loads_.size, Loads::span); }

  const Exec& exec_;
  RankGroup group_;
  std::shared_ptr<void> memory_;
  Loads loads_;
  Cut* cuts_ = nullptr;
  Extremes* extremes_ = nullptr;
  std::int64_t* histograms_ = nullptr;
};

}  // namespace vicinal::detail
