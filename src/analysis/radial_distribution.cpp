#include <cmath>
#include <numbers>
#include <numeric>

#include <vicinal/analysis/pair_histogram.hpp>
#include <vicinal/analysis/radial_distribution.hpp>
#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "../core/check_sizes.hpp"
#include "../core/device_memory.hpp"

// In two dimensions, volumes are areas and shells are rings. Lengths are in bin widths here, which keeps volumes in
// range whatever the unit of the positions is.
namespace vicinal {
namespace {

double bin_width(const RadialDistributionOptions& options) {
  return options.cutoff / static_cast<double>(options.bins);
}

double cell_volume_in_bins(const CountedFrame& frame, double width) {
  const auto h = [&](int vector, int a) { return frame.cell.vectors[vector][a % 3] / width; };
  if (frame.dimensions == 2) return std::abs(h(0, 0) * h(1, 1) - h(0, 1) * h(1, 0));
  double determinant = 0;
  for (int a = 0; a < 3; ++a) determinant += h(0, a) * (h(1, a + 1) * h(2, a + 2) - h(1, a + 2) * h(2, a + 1));
  return std::abs(determinant);
}

/// (k + 1)^d - k^d is expanded, so that nothing cancels.
double shell_volume(std::size_t k, int dimensions) {
  return dimensions == 2 ? std::numbers::pi * static_cast<double>(2 * k + 1)
                         : 4 * std::numbers::pi / 3 * static_cast<double>(3 * k * (k + 1) + 1);
}

/// Throws InvalidArgument if the density is unknown or out of range.
double density_in_bins(const RadialDistributionOptions& options, const CountedFrame& frame) {
  const bool planar = frame.dimensions == 2;
  for (int axis = 0; axis < frame.dimensions; ++axis) {
    if (options.density || frame.cell.periodic[axis]) continue;
    detail::refuse("the cell is open along ", "abc"[axis], ", so the density that g(r) is relative to is unknown; ",
                   "set options.density to the bulk's points per ", planar ? "area" : "volume");
  }
  const double width = bin_width(options);
  const double density = options.density ? *options.density * width * width * (planar ? 1 : width)
                                         : static_cast<double>(frame.points) / cell_volume_in_bins(frame, width);
  if (!(density > 1e-200 && density < 1e200)) {
    detail::refuse(
        "the density is ", density, " atoms per ", planar ? "square" : "cubic",
        " bin width, but must lie between 1e-200 and 1e200; check that options.cutoff and ",
        options.density ? "options.density are in one unit" : "the cell are in one unit, and the cell is not flat");
  }
  return density;
}

}  // namespace

RadialDistribution::RadialDistribution(const RadialDistributionOptions& options) : options_(options) {
  const auto check_positive = [](const char* name, double value) {
    if (!(value > 0 && std::isfinite(value))) detail::refuse(name, " is ", value, ", but must be positive and finite");
  };
  check_positive("options.cutoff", options.cutoff);
  if (options.density) check_positive("options.density", *options.density);
  detail::check_between("options.bins", options.bins, 1, most_histogram_bins);
  counts_.resize(options.bins);
  g_sums_.resize(options.bins);
  pairs_per_point_sums_.resize(options.bins);
}

void RadialDistribution::add(std::span<const std::int64_t> counts, const CountedFrame& frame) {
  if (counts.size() != counts_.size()) {
    detail::refuse("counts has ", counts.size(), " bins, but options.bins is ", counts_.size(), "; make them equal");
  }
  for (std::size_t k = 0; k < counts.size(); ++k) {
    if (counts[k] < 0) detail::refuse("counts(", k, ") is ", counts[k], ", but must not be negative");
  }
  if (frame.points < 1) {
    detail::refuse("frame.points is ", frame.points, ", but g(r) needs at least one point; leave the frame out");
  }
  if (frame.dimensions != 2 && frame.dimensions != 3) {
    detail::refuse("frame.dimensions is ", frame.dimensions, ", but must be 2 or 3");
  }
  if (frames_ > 0 && frame.dimensions != dimensions_) {
    detail::refuse("frame.dimensions is ", frame.dimensions, ", but the frames before it have ", dimensions_,
                   "; average them in separate objects");
  }
  const double density = density_in_bins(options_, frame);

  dimensions_ = frame.dimensions;
  ++frames_;
  for (std::size_t k = 0; k < counts.size(); ++k) {
    const double pairs_per_point = static_cast<double>(counts[k]) / static_cast<double>(frame.points);
    counts_[k] += counts[k];
    pairs_per_point_sums_[k] += pairs_per_point;
    g_sums_[k] += pairs_per_point / (density * shell_volume(k, dimensions_));
  }
}

std::vector<double> RadialDistribution::r() const {
  std::vector<double> centres(counts_.size());
  for (std::size_t k = 0; k < centres.size(); ++k) centres[k] = (static_cast<double>(k) + 0.5) * bin_width(options_);
  return centres;
}

std::vector<double> RadialDistribution::g() const { return mean_of(g_sums_); }

std::vector<double> RadialDistribution::coordination() const {
  std::vector<double> within = pairs_per_point_sums_;
  std::partial_sum(within.begin(), within.end(), within.begin());
  return mean_of(std::move(within));
}

std::vector<double> RadialDistribution::mean_of(std::vector<double> sums) const {
  if (frames_ == 0) detail::refuse("this RadialDistribution has no frame to average over; add one first");
  for (double& sum : sums) sum /= static_cast<double>(frames_);
  return sums;
}

template <class Exec>
std::vector<std::int64_t> detail::read_histogram(const Exec& exec, const IntegersIn& counts) {
  const Array& array = counts.array;
  check_required(device_of(exec), "counts", array, {any_extent}, "(bins)");
  if (array.extent[0] > 1 && array.stride(0) != 1) {
    refuse("counts has stride ", array.stride(0), ", but must be contiguous; copy it to a View of its own");
  }
  std::vector<std::int64_t> on_host(array.extent[0]);
  download(exec, on_host.data(), reinterpret_cast<const std::int64_t*>(array.data), array.extent[0]);
  exec.fence("vicinal::radial_distribution::read");
  return on_host;
}

template <ExecutionSpace Exec>
RadialDistribution radial_distribution(const Exec& exec, const RealsIn& positions, const Cell& cell,
                                       const RadialDistributionOptions& options) {
  using namespace detail;
  RadialDistribution result(options);
  const Array& x = positions.array;
  check_required(device_of(exec), "positions", x, {any_extent, any_extent}, "(n, d)");
  if (x.extent[0] < 1 || (x.extent[1] != 2 && x.extent[1] != 3)) {
    refuse("positions has shape ", shape_of(x), ", but g(r) needs (n, 2) or (n, 3), with at least one point");
  }
  const CountedFrame frame{.points = x.extent[0], .cell = cell, .dimensions = static_cast<int>(x.extent[1])};
  density_in_bins(options, frame);  // Refuses before the search rather than after it.

  const PairHistogram<Exec> histogram(exec, {.points = frame.points, .bins = options.bins});
  const auto counts = uninitialized<Kokkos::View<std::int64_t*, typename Exec::memory_space>>(
      exec, "vicinal::radial_distribution::counts", static_cast<std::size_t>(options.bins));
  histogram(exec, Points{.positions = positions}, cell, {.cutoff = options.cutoff}, counts);
  histogram.status().check(exec);
  result.add(exec, counts, frame);
  return result;
}

#define VICINAL_INSTANTIATE(Exec)                                                            \
  template std::vector<std::int64_t> detail::read_histogram(const Exec&, const IntegersIn&); \
  template RadialDistribution radial_distribution(const Exec&, const RealsIn&, const Cell&,  \
                                                  const RadialDistributionOptions&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal
