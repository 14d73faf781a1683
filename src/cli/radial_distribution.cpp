#include "radial_distribution.hpp"

#include <cmath>
#include <iomanip>
#include <numbers>
#include <sstream>

#include <vicinal/core/error.hpp>

#include "../io/cell_text.hpp"

// In two dimensions, volumes are areas and shells are rings. Lengths are in bin widths here, which keeps volumes in
// range whatever the file's unit is.
namespace vicinal::cli {
namespace {

double cell_volume(const io::Frame& frame, double width) {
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

}  // namespace

RadialDistribution::RadialDistribution(const RdfArguments& arguments)
    : width_(arguments.cutoff / arguments.bins), density_(arguments.density), bins_(arguments.bins) {}

void RadialDistribution::check(const io::Frame& frame) const {
  if (frame.positions.empty()) {
    detail::refuse("there are no atoms, so g(r) is not defined; remove the frame, or choose another with --frame");
  }
  if (frames_ > 0 && frame.dimensions != dimensions_) {
    detail::refuse("this frame has ", frame.dimensions, " dimensions and those before it have ", dimensions_,
                   ", so their g(r) cannot be averaged; pass --dimensions, or choose frames with --frame");
  }
  std::string open;
  for (int axis = 0; axis < frame.dimensions; ++axis) {
    if (!frame.cell.periodic[axis]) open += std::string(open.empty() ? "" : ", ") + "abc"[axis];
  }
  if (density_ || open.empty()) return;
  detail::refuse(io::detail::has_vectors(frame.cell) ? "the cell is open along " + open : "there is no cell",
                 ", so the density that g(r) is relative to is unknown; pass --density with the bulk's atoms per ",
                 frame.dimensions == 2 ? "area" : "volume", ", or a periodic cell with --cell and --pbc",
                 frame.dimensions == 2 ? "" : ", or --dimensions 2 for a plane");
}

void RadialDistribution::add(const io::Frame& frame, const std::vector<std::int64_t>& counts) {
  dimensions_ = frame.dimensions;
  const auto atoms = static_cast<double>(frame.positions.size());
  const double density =
      density_ ? *density_ * width_ * width_ * (dimensions_ == 2 ? 1 : width_) : atoms / cell_volume(frame, width_);
  if (!(density > 1e-200 && density < 1e200)) {
    detail::refuse("the density is ", density, " atoms per ", dimensions_ == 2 ? "square" : "cubic",
                   " bin width, but must lie between 1e-200 and 1e200; check that --density and --cutoff are in the "
                   "file's unit");
  }
  ++frames_;
  for (std::size_t k = 0; k < bins_.size(); ++k) {
    const double pairs_per_atom = static_cast<double>(counts[k]) / atoms;
    bins_[k].pairs += counts[k];
    bins_[k].pairs_per_atom += pairs_per_atom;
    bins_[k].g += pairs_per_atom / (density * shell_volume(k, dimensions_));
  }
}

std::vector<double> RadialDistribution::g() const {
  std::vector<double> means;
  means.reserve(bins_.size());
  for (const Sums& bin : bins_) means.push_back(bin.g / static_cast<double>(frames_));
  return means;
}

std::string RadialDistribution::table() const {
  const std::vector<double> means = g();
  std::ostringstream out;
  out << std::setprecision(12) << "r\tg\tcoordination\tpairs\n";
  double within = 0;
  for (std::size_t k = 0; k < bins_.size(); ++k) {
    within += bins_[k].pairs_per_atom;
    out << (static_cast<double>(k) + 0.5) * width_ << '\t' << means[k] << '\t' << within / static_cast<double>(frames_)
        << '\t' << bins_[k].pairs << '\n';
  }
  return out.str();
}

}  // namespace vicinal::cli
