#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <vicinal/core/array.hpp>
#include <vicinal/geometry/cell.hpp>

/// \file
/// The radial distribution function. A frame of N points at density rho, with n pairs (i, j, S) in a bin, has
///
///     g = n / (N rho V)
///
/// there, where V is the volume of the bin's shell, or in two dimensions the area of its ring.

namespace vicinal {

/// The bins and the normalisation of a RadialDistribution.
struct RadialDistributionOptions {
  /// The bins share the distances from 0 up to this equally, as those of a PairHistogram do.
  double cutoff = 0;
  Size bins = 200;  ///< The number of bins, up to most_histogram_bins.

  /// The points per volume, or per area in two dimensions, at which g is 1. The default is each frame's own, for which
  /// its cell must be periodic along every axis.
  std::optional<double> density = std::nullopt;
};

/// What a frame's counts are normalised with.
struct CountedFrame {
  Size points = 0;     ///< The number of points, N.
  Cell cell = {};      ///< In two dimensions, its leading 2 x 2 block and its first two flags count.
  int dimensions = 3;  ///< 2 or 3.
};

namespace detail {

/// Synchronises `exec`.
template <class Exec>
std::vector<std::int64_t> read_histogram(const Exec& exec, const IntegersIn& counts);

}  // namespace detail

/// Averages g(r) over frames, on the host. Each frame is normalised with its own points and density, and all weigh the
/// same.
class RadialDistribution {
 public:
  /// Begins an average with no frames.
  explicit RadialDistribution(const RadialDistributionOptions& options);

  /// Adds a frame, whose `counts` a PairHistogram made with the same cutoff. If it throws, nothing was added.
  void add(std::span<const std::int64_t> counts, const CountedFrame& frame);

  /// The same for a contiguous View of shape (bins) on the device. Synchronises `exec`.
  template <ExecutionSpace Exec, IntegerView Counts>
    requires(sizeof(typename Counts::value_type) == sizeof(std::int64_t))
  void add(const Exec& exec, const Counts& counts, const CountedFrame& frame) {
    add(detail::read_histogram(exec, counts), frame);
  }

  /// The options that it was made with.
  const RadialDistributionOptions& options() const { return options_; }
  /// How many frames have been added.
  std::int64_t frames() const { return frames_; }

  /// The centre of each bin.
  std::vector<double> r() const;

  /// For each bin, the mean of the frames' g. Throws if there is no frame.
  std::vector<double> g() const;

  /// For each bin, the mean over the frames of the neighbours per point that are closer than its upper edge. Throws if
  /// there is no frame.
  std::vector<double> coordination() const;

  /// For each bin, the sum of the frames' counts.
  const std::vector<std::int64_t>& counts() const { return counts_; }

 private:
  std::vector<double> mean_of(std::vector<double> sums) const;

  RadialDistributionOptions options_;
  std::int64_t frames_ = 0;
  int dimensions_ = 3;
  std::vector<std::int64_t> counts_;
  std::vector<double> g_sums_, pairs_per_point_sums_;
};

/// g(r) of one frame, whose `positions` have shape (n, 2) or (n, 3). Allocates, synchronises `exec`, and throws on any
/// fault.
template <ExecutionSpace Exec>
RadialDistribution radial_distribution(const Exec& exec, const RealsIn& positions, const Cell& cell,
                                       const RadialDistributionOptions& options);

}  // namespace vicinal
