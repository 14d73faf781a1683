#pragma once

#include <cstdint>

#include "binning.hpp"

// Chooses how wide the bins of a system are. The aim is a fixed number of points a bin, whatever the cutoff: a dilute
// gas gets bins that are wider than that, and a long cutoff narrower ones. The mean density would mistake a droplet in
// empty space for a gas, so where it matters, a sample of the points shows how crowded their bins really are. All
// widths here are in cutoffs.
namespace vicinal::detail {

class BinWidth {
 public:
  BinWidth() = default;

  /// `reach` is the shortest cutoff that any class of points has.
  VICINAL_INLINE BinWidth(const Binning& binning, const Grid& grid, int points, double reach) : points_(points) {
    Vector extent, within_reach;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      extent[a] = Kokkos::fmin(grid.axes[a].extent * grid.inverse_cutoff, 0x1p100);
      within_reach[a] = a < grid.lattice.periodic_axes || extent[a] > 2 ? 2 : extent[a];
    }
    // No row should have to look at many more bins than there are points.
    const int most_bins = Kokkos::clamp(points, 1 << 15, 1 << 24);
    const double least =
        Kokkos::fmax(Kokkos::fmax(binning.options.narrowest * reach, 0x1p-40), width_for(within_reach, most_bins));
    const double mean = width_for(extent, Kokkos::fmax(points / binning.occupancy.best, 1.0));
    // Kokkos::clamp would choose between references to members, which makes nvcc keep this object on the stack.
    widest_ = Kokkos::fmax(Kokkos::fmin(mean, 0x1p20), least);
    at_reach_ = Kokkos::fmin(Kokkos::fmax(reach, least), widest_);
  }

  VICINAL_INLINE bool needs_sample() const { return points_ > 512 && widest_ > 1.4 * at_reach_; }

  /// The width by the mean density.
  VICINAL_INLINE double widest() const { return widest_; }

  /// The width at which bins hold the right number of points. All threads call this together, with the system's
  /// range in each set.
  template <class Lanes>
  VICINAL_INLINE double by_density(const Binning& binning, int system, const int (&first)[2],
                                   const int (&end)[2]) const {
    if (!needs_sample()) return widest_;
    const double best = binning.occupancy.best;
    // The first round tries the reach, which settles a droplet. If that is too narrow, they come down from the widest.
    double width = at_reach_;
    VICINAL_ROLLED
    for (int round = 0; round < 12 && (round == 0 || width > at_reach_); ++round) {
      const double crowd = Kokkos::fmax(crowding<Lanes>(binning, system, first, end, width), 1.0);
      const double next = Kokkos::fmax(width * Kokkos::cbrt(best / crowd), at_reach_);
      if (round == 0 && crowd < best / 2 && width < widest_) {
        width = widest_;
      } else if (next < 0.7 * width) {
        width = next;
      } else {
        break;
      }
    }
    return width;
  }

  /// Gives a grid the bins for points with this reach, which by their density would have bins of that `width`.
  VICINAL_INLINE void lay_bins(const Binning& binning, Grid& grid, double width, double reach) const {
    // The classes of a system can only see each other if their grids are not folded, or are the same.
    if (grid.folded()) return;
    // The width may follow smaller points that did not get a class of their own.
    width = Kokkos::fmax(width, Kokkos::fmin(reach, widest_));
    const double cutoff = binning.input.cutoff, ratio = reach / width;
    const BinOccupancy& occupancy = binning.occupancy;
    const double crowd = occupancy.best * ratio * ratio * ratio;
    const bool fits_reach = crowd >= occupancy.least && crowd <= occupancy.most;
    grid.set_bin_width(cutoff * (fits_reach ? reach : width) * (1 + bin_margin));
    if (grid.folded()) grid.set_bin_width(cutoff * (1 + bin_margin));
  }

 private:
  /// The width that cuts a box into so many bins. An axis that is shorter than that counts as one bin.
  VICINAL_INLINE static double width_for(const Vector& box, double bins) {
    const double area = magnitude({{box[0] * box[1], box[1] * box[2], box[0] * box[2]}});
    return magnitude({{magnitude(box) / bins, Kokkos::sqrtf(static_cast<float>(Kokkos::fmin(area / bins, 0x1p120))),
                       Kokkos::cbrt(box[0] * box[1] * box[2] / bins)}});
  }

  /// About how many points share the bin of a typical point, in the more crowded set. It follows from how many points
  /// of a sample share their bin with another. A clump that it misses is too small to cost much.
  template <class Lanes>
  VICINAL_INLINE static double crowding(const Binning& binning, int system, const int (&firsts)[2],
                                        const int (&ends)[2], double width) {
    Grid grid = binning.bins.grids[system];
    grid.set_bin_width(width * binning.input.cutoff);
    double crowd = 0;
    VICINAL_ROLLED
    for (int number = 0; number < (binning.input.two_sets ? 2 : 1); ++number) {
      const PointInput set = number == 0 ? binning.input.points : binning.input.queries;
      const BinnedSet binned = number == 0 ? binning.bins.points : binning.bins.queries;
      const int first = number == 0 ? firsts[0] : firsts[1], n = (number == 0 ? ends[0] : ends[1]) - first;
      if (n < 256) continue;
      const int samples = static_cast<int>(2 * Kokkos::sqrtf(static_cast<float>(n)));
      const auto below_n = [n](std::uint64_t value) {
        value = (value + 1) * 0x9e3779b97f4a7c15U;
        return static_cast<int>(((value ^ value >> 29) * 0xbf58476d1ce4e5b9U >> 32) * unsigned(n) >> 32);
      };
      // Each sample claims the place that its bin hashes to, in memory that the sort does not need yet.
      int* const claims = binned.sort.bucket_of + 2 * std::int64_t{first};
      int* const places = claims + n;
      each_fetched<Lanes, 4>(
          samples, [&](int k) VICINAL_HOT { return listed_position(set, grid.lattice.cell, first + below_n(k)); },
          [&](int k, const Vector& x) VICINAL_HOT {
            Kokkos::atomic_store(&claims[places[k] = below_n(grid.number_of(grid.locate(x).bin))], k);
          });
      Lanes::sync();
      int distinct = 0;
      each_fetched<Lanes, 8>(
          samples, [&](int k) { return claims[Kokkos::min(places[k], n - 1)]; },  // Bad offsets make systems overlap.
          [&](int k, int claim) { distinct += claim == k ? 1 : 0; });
      distinct = Lanes::sum(distinct);
      Lanes::sync();
      crowd = Kokkos::fmax(crowd, 2.0 * n * (samples - distinct) / (double(samples) * distinct));
    }
    return crowd;
  }

  int points_ = 0;
  double at_reach_ = 0, widest_ = 0;
};

}  // namespace vicinal::detail
