#pragma once

#include <vicinal/geometry/detail/grid.hpp>

namespace vicinal::detail {

/// 2^-halvings.
VICINAL_INLINE float halves_of_one(int halvings) {
  return Kokkos::Experimental::bit_cast_builtin<float>((127 - halvings) << 23);
}

/// A bin, and where its corner lies from the centre of a stencil, in cutoffs.
struct PlacedBin {
  Shift bin;
  Triple<float> corner;

  /// The bin that holds the same centre in another grid over the same space.
  VICINAL_INLINE PlacedBin moved(const Grid& from, const Grid& to, double cutoff) const {
    PlacedBin other;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const double centre = (bin[a] * from.axes[a].width - corner[a] * cutoff) * to.axes[a].inverse_width;
      other.bin[a] = static_cast<int>(Kokkos::clamp<double>(centre, 0, to.axes[a].bins));
      other.corner[a] = static_cast<float>(other.bin[a] - centre) * to.widths[a];
    }
    return other;
  }

  /// The sub-bin that holds the centre, where each bin is halved so many times.
  VICINAL_INLINE PlacedBin halved(const Grid& grid, int halvings) const {
    PlacedBin part;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const float width = grid.widths[a] * halves_of_one(halvings);
      const int number = static_cast<int>(rough_quotient(-corner[a], width));
      part.bin[a] = (bin[a] << halvings) + number;
      part.corner[a] = Kokkos::fmaf(static_cast<float>(number), width, corner[a]);
    }
    return part;
  }
};

/// A periodic image of a bin.
struct NearbyBin : PlacedBin {
  Shift wrap;  ///< In short lattice vectors.
  bool exists;
};

/// The images of bins that overlap a box, each of them once. That is 27 for a bin of a liquid and its surroundings, and
/// more where the bins or the cell are narrower than the cutoff.
class Stencil {
 public:
  /// `origin` is at the box's centre or next to it. `half_size` is in cutoffs. With `halvings`, the origin and all
  /// other bins here are sub-bins of the grid's: see BinCurve.
  VICINAL_INLINE Stencil(const Grid& grid, const PlacedBin& origin, const Triple<float>& half_size, int halvings)
      : origin_(origin), halvings_(halvings) {
    // Going round a sheared axis slides the grid along the earlier axes by part of a bin, so those need one bin more.
    bool slides = false;
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) {
      const Axis& axis = grid.axes[a];
      const int bins = axis.bins << halvings;
      width_[a] = grid.widths[a] * halves_of_one(halvings);
      low_[a] = larger(rough_quotient(-half_size[a] - origin.corner[a], width_[a]), -0x1p29F);
      const float high = smaller(rough_quotient(half_size[a] - origin.corner[a], width_[a]), 0x1p29F);
      int first = origin.bin[a] + static_cast<int>(Kokkos::floorf(low_[a]));
      int last = origin.bin[a] + static_cast<int>(Kokkos::floorf(high));
      if (axis.kind == AxisKind::open) {
        first = Kokkos::max(first, 0);
        last = Kokkos::min(last, bins - 1);
      }
      first_[a] = first;
      extent_[a] = slides ? static_cast<int>(high - low_[a]) + 2 : last - first + 1;
      slides_[a] = slides;
      const bool wraps = first < 0 || last >= bins;
      wraps_ = wraps_ || wraps;
      slides = slides || (wraps && grid.lattice.sheared && axis.kind == AxisKind::periodic);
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
    NearbyBin nearby = {{first_ + step, {}}, {}, true};
    const auto place = [&](int a, float from_origin) {
      nearby.corner[a] = Kokkos::fmaf(from_origin, width_[a], origin_.corner[a]);
    };
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) place(a, static_cast<float>(nearby.bin[a] - origin_.bin[a]));
    if (!wraps_) return nearby;

    Vector slide = {};  // In bins of the image reached so far.
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) {
      const Axis& axis = grid.axes[a];
      int bin = nearby.bin[a];
      if (slides_[a]) {
        const int from_origin = static_cast<int>(Kokkos::floor(low_[a] + slide[a])) + step[a];
        place(a, static_cast<float>(from_origin - slide[a]));
        bin = origin_.bin[a] + from_origin;
      }
      const int bins = axis.bins << halvings_;
      int wrap = bin < 0 ? -1 : bin >= bins ? 1 : 0;
      if (unsigned(bin - wrap * bins) >= unsigned(bins))
        wrap = bins == 1 ? bin : bin < 0 ? (bin + 1) / bins - 1 : bin / bins;
      nearby.bin[a] = bin - wrap * bins;
      if (axis.kind != AxisKind::periodic) continue;
      nearby.wrap[a] = wrap;
      nearby.exists = nearby.exists && Kokkos::abs(wrap) <= grid.most_wraps(a);
      if (!grid.lattice.sheared) continue;
      VICINAL_UNROLL
      for (int b = 0; b < a; ++b)
        slide[b] -= wrap * grid.lattice.triangle[a][b] * (grid.axes[b].inverse_width * (1 << halvings_));
    }
    return nearby;
  }

  VICINAL_INLINE int halvings() const { return halvings_; }

  /// Turns a sub-bin into the grid's bin that holds it, and returns its place in there.
  VICINAL_INLINE Shift widen(NearbyBin& nearby) const {
    Shift part;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      part[a] = nearby.bin[a] & ((1 << halvings_) - 1);
      nearby.bin[a] >>= halvings_;
      nearby.corner[a] = Kokkos::fmaf(-static_cast<float>(part[a]), width_[a], nearby.corner[a]);
    }
    return part;
  }

 private:
  PlacedBin origin_;
  int halvings_;
  Shift first_, extent_;
  Triple<float> low_;  // In bins, from the origin's corner.
  Triple<float> width_;
  Triple<bool> slides_;
  bool wraps_ = false;
};

}  // namespace vicinal::detail
