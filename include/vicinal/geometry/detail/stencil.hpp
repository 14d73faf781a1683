#pragma once

#include <vicinal/geometry/detail/grid.hpp>

namespace vicinal::detail {

/// A periodic image of a bin, as seen from a stencil's home bin.
struct NearbyBin {
  bool exists;
  Shift bin;
  Shift wrap;            ///< In short lattice vectors.
  Triple<float> corner;  ///< From the home bin's corner, in cutoffs.
};

/// The images of bins that lie within the cutoff of one bin, each of them once: 27 in the usual case, and as many as it
/// takes in a cell smaller than the cutoff.
class Stencil {
 public:
  VICINAL_INLINE Stencil(const Grid& grid, const Shift& home) : home_(home) {
    // Going round a sheared axis slides the grid along the earlier axes by part of a bin, so those need one bin more.
    Triple<bool> slides = {};
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) {
      const Axis& axis = grid.axes[a];
      reach_[a] = axis.reach;
      extent_[a] = 2 * axis.reach + (slides[a] ? 2 : 1);
      width_[a] = static_cast<float>(axis.width * grid.inverse_cutoff);
      const bool at_border = slides[a] || home[a] < axis.reach || home[a] + axis.reach >= axis.bins;
      bins_[a] = axis.bins;
      wraps_ = wraps_ || (at_border && axis.kind != AxisKind::open);
      if (!at_border || axis.kind != AxisKind::periodic) continue;
      VICINAL_UNROLL
      for (int b = 0; b < a; ++b) slides[b] = slides[b] || grid.lattice.triangle[a][b] != 0;
    }
  }

  VICINAL_INLINE int size() const { return extent_[0] * extent_[1] * extent_[2]; }

  VICINAL_INLINE float width(int axis) const { return width_[axis]; }

  VICINAL_INLINE NearbyBin at(const Grid& grid, int index) const {
    const Shift step = step_of(index);
    NearbyBin nearby = {true, {}, {}, {}};
    if (!wraps_) {
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        nearby.bin[a] = home_[a] + step[a];
        nearby.exists = nearby.exists && unsigned(nearby.bin[a]) < unsigned(bins_[a]);
        nearby.corner[a] = static_cast<float>(step[a]) * width_[a];
      }
      return nearby;
    }

    Vector home = as_vector(home_);  // In bins of the image reached so far.
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) {
      const Axis& axis = grid.axes[a];
      int bin = static_cast<int>(Kokkos::floor(home[a])) + step[a];
      nearby.corner[a] = static_cast<float>(bin - home[a]) * width_[a];
      if (bin < 0 || bin >= axis.bins) {
        const int wrap = bin < 0 ? (bin + 1) / axis.bins - 1 : bin / axis.bins;
        bin -= wrap * axis.bins;
        if (axis.kind == AxisKind::open) nearby.exists = false;
        if (axis.kind == AxisKind::periodic) {
          nearby.wrap[a] = wrap;
          VICINAL_UNROLL
          for (int b = 0; b < a; ++b) home[b] -= wrap * grid.lattice.triangle[a][b] * grid.axes[b].inverse_width;
        }
      }
      nearby.bin[a] = bin;
    }
    return nearby;
  }

 private:
  VICINAL_INLINE Shift step_of(int index) const {
    const auto split = [&](unsigned across, unsigned along) {
      const unsigned line = unsigned(index) / across, plane = line / along;
      return Shift{
          {int(index - line * across) - reach_[0], int(line - plane * along) - reach_[1], int(plane) - reach_[2]}};
    };
    return extent_[0] == 3 && extent_[1] == 3 ? split(3, 3)
                                              : split(extent_[0], extent_[1]);  // Constants need no division.
  }

  Shift home_;
  Shift reach_ = {};
  Shift extent_ = {};
  Shift bins_ = {};
  Triple<float> width_ = {};
  bool wraps_ = false;
};

}  // namespace vicinal::detail
