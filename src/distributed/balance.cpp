// The decompositions that look at the points. Recursive bisection cuts all nodes of a level together, and finds each
// cut as a radix selection would: a byte at a time, from a histogram that the ranks add up.

#include <algorithm>
#include <numeric>

#include <vicinal/core/hardware/spaces.hpp>

#include "point_statistics.hpp"

namespace vicinal::detail {
namespace {

/// A box that several ranks still share, and the search for its cut.
struct Node {
  int first_rank, ranks;
  Subdomain box;
  bool settled = false;
  double wanted = 0;     ///< The weight that is still to go below the cut.
  double tolerance = 0;  ///< The search may stop once a digit's bin weighs at most this.

  /// Appends to the cut the digit in whose bin the wanted weight is reached.
  void choose_digit(Cut& cut, const Digit& digit, std::span<const std::int64_t> histogram) {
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

/// A cut with no digits yet, across the longest side of a node's points.
Cut first_guess(const Axes& axes, const Extremes& points) {
  const auto side = [&](int a) { return (points.upper(a) - points.lower(a)) * axes.unit(a); };
  Cut cut = {.keys = {{INT64_MIN, INT64_MIN, INT64_MIN}}};
  for (int a = 1; a < axes.basis.dimensions; ++a) cut.axis = side(a) > side(cut.axis) ? a : cut.axis;
  return cut;
}

/// Returns the nodes of the next level, and points each cut at its children among them, or at a rank.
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
std::vector<Cut> bisect_loads(const PointStatistics<Exec>& statistics) {
  std::vector<Cut> tree;
  std::vector<Node> nodes;
  if (statistics.ranks() > 1) nodes.push_back({0, statistics.ranks(), whole_space(statistics.axes.basis)});
  for (double heaviest = 0; !nodes.empty();) {
    std::vector<Cut> cuts;
    for (const Extremes& points : statistics.extremes(nodes.size())) {
      cuts.push_back(first_guess(statistics.axes, points));
      heaviest = std::max(heaviest, points.heaviest());
    }
    for (Digit digit{0}; !std::ranges::all_of(nodes, &Node::settled); ++digit.place) {
      const std::vector<std::int64_t> weights = statistics.histograms(cuts, digit, heaviest);
      for (std::size_t k = 0; k < nodes.size(); ++k) {
        if (!nodes[k].settled) nodes[k].choose_digit(cuts[k], digit, {&weights[k * Digit::values], Digit::values});
      }
    }
    nodes = next_level(nodes, cuts);
    statistics.descend(cuts);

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
Decomposition decompose(const Exec& exec, MPI_Comm communicator, Cutting cutting, const Points& points,
                        const Cell& cell, const DecompositionOptions& options) {
  const PointStatistics statistics(exec, communicator, cutting, points, cell, options);
  if (cutting == Cutting::balanced) {
    const std::vector<Cut> cuts = bisect_loads(statistics);
    return make_decomposition(communicator, cell, options,
                              [&](int /*ranks*/) { return Partition(statistics.axes.basis, cuts); });
  }
  const Extremes all = statistics.extremes(1).front();
  const Subdomain span = {{all.lower(0), all.lower(1), all.lower(2)}, {all.upper(0), all.upper(1), all.upper(2)}};
  return make_decomposition(communicator, cell, options,
                            [&](int ranks) { return regular_partition(ranks, statistics.axes, options.grid, &span); });
}

#define VICINAL_INSTANTIATE(Exec)                                                              \
  template Decomposition decompose(const Exec&, MPI_Comm, Cutting, const Points&, const Cell&, \
                                   const DecompositionOptions&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
