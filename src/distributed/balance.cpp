// The decompositions that look at the points. Recursive bisection cuts all nodes of a level together, and finds each
// cut as a radix selection would: a byte at a time, from a histogram that the ranks add up.

#include <algorithm>
#include <numeric>

#include <vicinal/core/detail/spaces.hpp>

#include "domain.hpp"
#include "link.hpp"
#include "loads.hpp"

namespace vicinal::detail {
namespace {

/// A box that several ranks still share, and the search for its cut.
struct Node {
  int first_rank, ranks;
  Subdomain box;
  bool settled = false;
  double wanted = 0;     ///< The weight that is still to go below the cut.
  double tolerance = 0;  ///< The most that a last digit may leave undivided.

  /// Chooses the cut's next digit.
  void narrow(Cut& cut, const Digit& digit, std::span<const std::int64_t> histogram) {
    if (digit.place == 0) {
      const double share = static_cast<double>(std::reduce(histogram.begin(), histogram.end())) / ranks;
      const int below = ranks / 2;
      wanted = share * below;
      tolerance = share / 512;
      if (share == 0) return halve(cut);
    }
    int value = 0;
    while (value + 1 < Digit::values && static_cast<double>(histogram[value]) <= wanted) {
      wanted -= static_cast<double>(histogram[value++]);
    }
    cut.keys[digit.word()] ^= static_cast<std::int64_t>(static_cast<std::uint64_t>(value) << digit.shift());
    const auto undivided = static_cast<double>(histogram[value]);
    settled = undivided <= tolerance || digit.place + 1 == Digit::places;
    if (!settled || 2 * wanted <= undivided) return;
    cut.takes_equal = true;
    cut.keys[digit.word()] |= (std::int64_t{1} << digit.shift()) - 1;
    std::fill(cut.keys.part + digit.word() + 1, cut.keys.part + 3, INT64_MAX);
  }

 private:
  void halve(Cut& cut) {
    const double middle = box.lower[cut.axis] / 2 + box.upper[cut.axis] / 2;
    cut.keys[0] = std::isfinite(middle) ? key_of(middle) : 0;
    settled = true;
  }
};

/// The points of all ranks, as seen through reductions.
template <class Exec>
class Survey {
 public:
  Survey(const Exec& exec, MPI_Comm communicator, Cutting cutting, const Points& points, const Cell& cell,
         const DecompositionOptions& options)
      : exec_(exec), group_(communicator) {
    agree(group_, cutting == Cutting::regular ? "measuring the points" : "balancing", [&](Terms& terms) {
      const Device device = device_of(exec);
      const std::int64_t n = points.positions.array.extent[0];
      const PointInput set = check_geometry(device, {.points = n}, nullptr, points, {}, 1).points;
      check_optional(device, "options.weights", options.weights.array, {n}, "(n)");
      axes = Axes::of(basis_for(cutting, cell, set.positions.dimensions, options), cell, options.origin);
      terms.same("the dimensions of their points", set.positions.dimensions);

      Carver counter;
      lay_out(counter, set.most_owned, options.weights.array);
      memory_ = allocate_block<typename Exec::memory_space>(exec, "vicinal::decomposition::scratch", counter.bytes());
      Carver memory(memory_.get());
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
  Status lay_out(Carver& memory, std::int64_t points, const Strided& weights) {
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

/// A cut with no digits yet, across the longest side of a node's points.
Cut first_guess(const Axes& axes, const Extremes& points) {
  const auto side = [&](int a) { return (points.upper(a) - points.lower(a)) * axes.unit(a); };
  Cut cut = {.keys = {{INT64_MIN, INT64_MIN, INT64_MIN}}};
  for (int a = 1; a < axes.basis.dimensions; ++a) cut.axis = side(a) > side(cut.axis) ? a : cut.axis;
  return cut;
}

/// Names the children of each cut among the nodes that it returns.
std::vector<Node> next_level(const std::vector<Node>& nodes, std::vector<Cut>& cuts) {
  std::vector<Node> next;
  const auto child = [&](int first_rank, int ranks, const Subdomain& box) {
    if (ranks == 1) return ~first_rank;
    next.push_back({first_rank, ranks, box});
    return static_cast<int>(next.size()) - 1;
  };
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const Node& node = nodes[k];
    const auto [below, above] = halves(node.box, cuts[k]);
    cuts[k].below = child(node.first_rank, node.ranks / 2, below);
    cuts[k].above = child(node.first_rank + node.ranks / 2, node.ranks - node.ranks / 2, above);
  }
  return next;
}

template <class Exec>
std::vector<Cut> bisect_loads(const Survey<Exec>& survey) {
  std::vector<Cut> tree;
  std::vector<Node> nodes;
  if (survey.ranks() > 1) nodes.push_back({0, survey.ranks(), whole_space(survey.axes.basis)});
  for (double heaviest = 0; !nodes.empty();) {
    std::vector<Cut> cuts;
    for (const Extremes& points : survey.extremes(nodes.size())) {
      cuts.push_back(first_guess(survey.axes, points));
      heaviest = std::max(heaviest, points.heaviest());
    }
    for (Digit digit{0}; !std::ranges::all_of(nodes, &Node::settled); ++digit.place) {
      const std::vector<std::int64_t> weights = survey.histograms(cuts, digit, heaviest);
      for (std::size_t k = 0; k < nodes.size(); ++k) {
        if (!nodes[k].settled) nodes[k].narrow(cuts[k], digit, {&weights[k * Digit::values], Digit::values});
      }
    }
    nodes = next_level(nodes, cuts);
    survey.descend(cuts);

    const auto next_first = static_cast<int>(tree.size() + cuts.size());
    for (Cut cut : cuts) {
      for (int* child : {&cut.below, &cut.above}) *child += *child >= 0 ? next_first : 0;
      tree.push_back(cut);
    }
  }
  return tree;
}

}  // namespace

template <class Exec>
Decomposition CompiledDecomposition<Exec>::regular(const Exec& exec, MPI_Comm communicator, const Points& points,
                                                   const Cell& cell, const DecompositionOptions& options) {
  const Survey survey(exec, communicator, Cutting::regular, points, cell, options);
  const Extremes all = survey.extremes(1).front();
  const Subdomain span = {{all.lower(0), all.lower(1), all.lower(2)}, {all.upper(0), all.upper(1), all.upper(2)}};
  return make_decomposition(communicator, cell, options,
                            [&](int ranks) { return regular_partition(ranks, survey.axes, options.grid, &span); });
}

template <class Exec>
Decomposition CompiledDecomposition<Exec>::balanced(const Exec& exec, MPI_Comm communicator, const Points& points,
                                                    const Cell& cell, const DecompositionOptions& options) {
  const Survey survey(exec, communicator, Cutting::balanced, points, cell, options);
  const std::vector<Cut> cuts = bisect_loads(survey);
  return make_decomposition(communicator, cell, options,
                            [&](int /*ranks*/) { return Partition(survey.axes.basis, cuts); });
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledDecomposition<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
