#pragma once

#include <cstdint>

#include <vicinal/neighbors/radius_search.hpp>

namespace vicinal {

/// The most bins that a PairHistogram or a RadialDistribution takes.
inline constexpr std::int64_t most_histogram_bins = std::int64_t{1} << 24;

/// The largest problem that a PairHistogram takes.
struct PairHistogramCapacity {
  Size points = 0;  ///< The number of points, ghosts included.
  Size bins = 0;    ///< The number of bins, up to most_histogram_bins.
};

/// The options of a PairHistogram. The number of bins is the length of its output.
struct PairHistogramOptions {
  /// The bins share the distances from 0 up to this equally. Each includes its lower edge and not its upper one.
  double cutoff = 0;
};

namespace detail {

template <class Exec>
struct CompiledPairHistogram {
  using Capacity = PairHistogramCapacity;
  using Owner = Plan<Exec, CompiledPairHistogram>;
  static constexpr const char* label = "vicinal::pair_histogram::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);

  /// A search on the front of the plan's memory, so that the two have one status.
  static RadiusSearch<Exec> search_in(const Exec& exec, const Owner& plan);

  static void run(const Exec& exec, const Owner& plan, const RadiusSearch<Exec>& search, const Points& points,
                  const Cells& cells, const PairHistogramOptions& options, const IntegersOut& counts);
};

}  // namespace detail

/// A plan that counts pairs by their distance, without storing them. It has the bytes_needed(), status() and capacity()
/// of every plan.
template <ExecutionSpace Exec>
class PairHistogram : public detail::Plan<Exec, detail::CompiledPairHistogram<Exec>> {
  using Compiled = detail::CompiledPairHistogram<Exec>;

 public:
  /// Allocates on the device of `exec`, and synchronises. With `memory` it runs on that instead: a contiguous View of
  /// at least bytes_needed() bytes, which must outlive the plan.
  template <WritableView... Bytes>
  PairHistogram(const Exec& exec, const PairHistogramCapacity& capacity, const Bytes&... memory)
      : detail::Plan<Exec, Compiled>(exec, capacity, memory...), search_(Compiled::search_in(exec, *this)) {}

  /// Enqueues the counting. `counts` has shape (bins), and is overwritten with the pairs (i, j, S) of a full list, so
  /// two points count once in each direction. With Points::owned, i is an owned point. The points are one system,
  /// without ids, types or radii.
  ///
  /// Does not allocate or synchronise, so it can be captured. Throws InvalidArgument for what the host can see, and
  /// records other faults in status(). A fault in the input leaves every count zero.
  template <PointSet Set>
  void operator()(const Exec& exec, const Set& points, const Cells& cells, const PairHistogramOptions& options,
                  const IntegersOut& counts) const {
    Compiled::run(exec, *this, search_, detail::points_of(points), cells, options, counts);
  }

 private:
  RadiusSearch<Exec> search_;
};

}  // namespace vicinal
