#pragma once

#include <vicinal/geometry/detail/grid.hpp>

namespace vicinal::detail {

/// A periodic image of a bin, as seen from the centre of a stencil.
struct NearbyBin {
  bool exists;
  Shift bin;
  Shift wrap;            ///< In short lattice vectors.
  Triple<float> corner;  ///< From the centre, in cutoffs.
};

/// The images of bins that overlap a box, each of them once. That is 27 for a bin of a liquid and its surroundings, and
/// more where the bins or the cell are narrower than the cutoff.
class Stencil {
 public:
  /// `centre` is measured as Grid::locate does, from the corner of the first bin. `half_size` is in cutoffs.
  VICINAL_INLINE Stencil(const Grid& grid, double cutoff, const Vector& centre, const Triple<float>& half_size) {
    // Going round a sheared axis slides the grid along the earlier axes by part of a bin, so those need one bin more.
    Triple<bool> slides = {};
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) {
      const Axis& axis = grid.axes[a];
      const double half = half_size[a] * cutoff * axis.inverse_width;
      centre_[a] = centre[a] * axis.inverse_width;
      low_[a] = centre_[a] - half;
      double first = Kokkos::floor(low_[a]), last = Kokkos::floor(centre_[a] + half);
      if (axis.kind == AxisKind::open) {
        low_[a] = first = first > 0 ? first : 0;
        last = last < axis.bins ? last : axis.bins - 1;
      }
      first_[a] = static_cast<int>(first);
      first_corner_[a] = static_cast<float>(first - centre_[a]);
      extent_[a] = slides[a] ? static_cast<int>(2 * half) + 2 : static_cast<int>(last - first) + 1;
      width_[a] = static_cast<float>(axis.width * grid.inverse_cutoff);
      if (!slides[a] && first >= 0 && last < axis.bins) continue;
      wraps_ = true;
      if (axis.kind != AxisKind::periodic) continue;
      VICINAL_UNROLL
      for (int b = 0; b < a; ++b) slides[b] = slides[b] || grid.lattice.triangle[a][b] != 0;
    }
  }

  VICINAL_INLINE int size() const { return extent_[0] * extent_[1] * extent_[2]; }

  VICINAL_INLINE float width(int axis) const { return width_[axis]; }

  /// The number of a bin along each axis of the stencil.
  VICINAL_INLINE Shift step_of(int index) const {
    const auto split = [&](unsigned across, unsigned along) {
      const unsigned line = unsigned(index) / across, plane = line / along;
      return Shift{{int(index - line * across), int(line - plane * along), int(plane)}};
    };
    // Constants need no division.
    return extent_[0] == 3 && extent_[1] == 3 ? split(3, 3) : split(extent_[0], extent_[1]);
  }

  /// Turns step_of(index) into step_of(index + 1).
  VICINAL_INLINE void advance(Shift& step) const {
    const bool ends_line = ++step[0] == extent_[0], ends_plane = ends_line && step[1] + 1 == extent_[1];
    step = {{ends_line ? 0 : step[0], ends_plane ? 0 : step[1] + (ends_line ? 1 : 0), step[2] + (ends_plane ? 1 : 0)}};
  }

  VICINAL_INLINE NearbyBin at(const Grid& grid, const Shift& step) const {
    NearbyBin nearby = {true, first_ + step, {}, {}};
    if (!wraps_) {
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) nearby.corner[a] = (first_corner_[a] + static_cast<float>(step[a])) * width_[a];
      return nearby;
    }

    Vector slide = {};  // In bins of the image reached so far.
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) {
      const Axis& axis = grid.axes[a];
      int bin = static_cast<int>(Kokkos::floor(low_[a] + slide[a])) + step[a];
      nearby.corner[a] = static_cast<float>(bin - (centre_[a] + slide[a])) * width_[a];
      int wrap = bin < 0 ? -1 : bin >= axis.bins ? 1 : 0;
      if (unsigned(bin - wrap * axis.bins) >= unsigned(axis.bins)) {
        wrap = axis.bins == 1 ? bin : bin < 0 ? (bin + 1) / axis.bins - 1 : bin / axis.bins;
      }
      nearby.bin[a] = bin - wrap * axis.bins;
      if (axis.kind != AxisKind::periodic) continue;
      nearby.wrap[a] = wrap;
      nearby.exists = nearby.exists && Kokkos::abs(wrap) <= grid.most_wraps(a);
      VICINAL_UNROLL
      for (int b = 0; b < a; ++b) slide[b] -= wrap * grid.lattice.triangle[a][b] * grid.axes[b].inverse_width;
    }
    return nearby;
  }

 private:
  Vector centre_, low_;  // In bins.
  Shift first_, extent_;
  Triple<float> first_corner_, width_;
  bool wraps_ = false;
};

}  // namespace vicinal::detail
