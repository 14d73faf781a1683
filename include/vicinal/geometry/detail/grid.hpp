#pragma once

#include <cstdint>

#include <vicinal/core/hardware/arithmetic.hpp>
#include <vicinal/geometry/detail/lattice.hpp>

namespace vicinal::detail {

/// A Cartesian bounding box. NaN is ignored.
struct BoundingBox {
  Vector low = {{HUGE_VAL, HUGE_VAL, HUGE_VAL}};
  Vector high = {{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};

  VICINAL_INLINE void add(const BoundingBox& other) {
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      low[a] = other.low[a] < low[a] ? other.low[a] : low[a];
      high[a] = other.high[a] > high[a] ? other.high[a] : high[a];
    }
  }
};

/// The union of the boxes of all threads.
template <class Lanes>
VICINAL_INLINE BoundingBox box_of_threads(BoundingBox box) {
  VICINAL_UNROLL
  for (int a = 0; a < 3; ++a) {
    box.low[a] = Lanes::least(box.low[a]);
    box.high[a] = Lanes::greatest(box.high[a]);
  }
  return box;
}

enum class AxisKind : std::uint8_t {
  periodic,
  open,
  /// Open, but too long to number its bins. They repeat as on a periodic axis, and the pair test sorts out the rest.
  folded,
};

struct Axis {
  double origin;
  double extent;  ///< Of the cell, or of the points on an open axis.
  double width;
  double inverse_width;
  int bins;
  std::uint8_t wrap_bits;  ///< This axis's share of a wrap code: see Grid::wrap_bits.
  AxisKind kind;
};

/// Where a point falls in a Grid.
struct Location {
  Shift bin;
  Triple<float> local;  ///< From the bin's corner, in cutoffs.
  Vector wrap;          ///< How many short lattice vectors were taken off to get there.
};

/// The bins of one system. They are only numbered here: a BinTable stores those that hold points.
struct Grid {
  Lattice lattice;
  Triple<Axis> axes;
  double inverse_cutoff;
  Triple<float> widths;  ///< Of the bins, in cutoffs.
  /// How far binning and the pair test together can misplace two points, in cutoffs. Binning raises it to bin_margin
  /// when it meets a length past near_length.
  float slack;

  /// Lays bins as wide as the cutoff, after `lattice` has been set. `box` bounds the system's points, and matters only
  /// on open axes.
  VICINAL_INLINE CheckResult set(const BoundingBox& box, double cutoff) {
    inverse_cutoff = 1 / cutoff;
    double longest = 0;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      axes[a] = {};
      axes[a].extent = a < lattice.periodic_axes ? lattice.triangle[a][a] : project(box, a);
      longest = Kokkos::fmax(longest, axes[a].extent * inverse_cutoff);
    }
    // Without a cell, rounding is relative to the points' extent, which may be far below the cutoff.
    const bool has_cell = !lattice.cell[0].is_zero() || !lattice.cell[1].is_zero() || !lattice.cell[2].is_zero();
    slack = static_cast<float>(longest > near_length ? bin_margin : 0x1p-47 * (has_cell ? near_length : longest));
    set_bin_width(cutoff * (1 + bin_margin));
    return size_wrap_codes(cutoff * (1 + bin_margin));
  }

  /// Lays other bins over the same space. A periodic axis gets the next wider ones that divide it.
  VICINAL_INLINE void set_bin_width(double width) {
    const double inverse_width = 1 / width;
    Vector bins = {};
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const bool periodic = a < lattice.periodic_axes;
      bins[a] = Kokkos::floor(axes[a].extent * inverse_width) + (periodic ? 0 : 1);
      if (bins[a] < (periodic ? 1 : 3)) bins[a] = 1;  // Two open bins would only split one tile in two.
    }

    // Bin numbers have 63 bits, and bin coordinates must leave room in an int.
    const double most = bins[0] * bins[1] * bins[2] <= 8e18 ? 0x1p28 : 2e6;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      Axis& axis = axes[a];
      const bool periodic = a < lattice.periodic_axes, fits = bins[a] <= most;
      axis.kind = periodic ? AxisKind::periodic : fits ? AxisKind::open : AxisKind::folded;
      axis.bins = static_cast<int>(fits ? bins[a] : most);
      axis.width = periodic ? axis.extent / axis.bins : axis.bins > 1 ? width : Kokkos::fmax(axis.extent, width);
      axis.inverse_width = 1 / axis.width;
      widths[a] = static_cast<float>(axis.width * inverse_cutoff);
    }
  }

  /// Gives the same bits wherever it is inlined, since binning calls it twice for each point.
  VICINAL_INLINE Location locate(const Vector& x) const {
    Vector along = x;
    if (lattice.periodic_axes > 0)
      along = {{dot(lattice.frame[0], x), dot(lattice.frame[1], x), dot(lattice.frame[2], x)}};
    Location location = {};
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) {
      const Axis& axis = axes[a];
      if (axis.kind == AxisKind::periodic) {
        if (!(along[a] >= 0 && along[a] < lattice.triangle[a][a])) {
          location.wrap[a] = Kokkos::floor(along[a] / lattice.triangle[a][a]);
          VICINAL_UNROLL
          for (int b = 0; b <= a; ++b) along[b] = Kokkos::fma(-location.wrap[a], lattice.triangle[a][b], along[b]);
        }
      } else if (axis.kind == AxisKind::open) {
        along[a] -= axis.origin;
      } else {
        along[a] = fold(along[a], axis);
      }
      // Rounding can leave a point just outside the grid. It then sticks out of the last bin by as little.
      const double in_bins = along[a] * axis.inverse_width;
      location.bin[a] = in_bins >= axis.bins ? axis.bins - 1 : in_bins > 0 ? static_cast<int>(in_bins) : 0;
      location.local[a] =
          static_cast<float>(Kokkos::fma(-double(location.bin[a]), axis.width, along[a]) * inverse_cutoff);
    }
    return location;
  }

  VICINAL_INLINE std::uint64_t bin_count() const { return number_of({{0, 0, axes[2].bins}}); }

  VICINAL_INLINE std::uint64_t number_of(const Shift& bin) const {
    return (std::uint64_t(bin[2]) * unsigned(axes[1].bins) + unsigned(bin[1])) * unsigned(axes[0].bins) +
           unsigned(bin[0]);
  }

  VICINAL_INLINE Shift bin_of(std::uint64_t number) const {
    const unsigned across = axes[0].bins, along = axes[1].bins;
    if (number > INT32_MAX) [[unlikely]] {
      const std::uint64_t line = number / across, plane = line / along;
      return {{int(number - line * across), int(line - plane * along), int(plane)}};
    }
    // Adding a half keeps the rounded product on the right side of each whole number.
    const auto line = unsigned((int(number) + 0.5) * reciprocal_of_count(axes[0].bins));
    const auto plane = unsigned((int(line) + 0.5) * reciprocal_of_count(axes[1].bins));
    return {{int(unsigned(number) - line * across), int(line - plane * along), int(plane)}};
  }

  /// A wrap code packs how often a stencil went round each axis into wrap_bits() bits, and is 0 if it never did.
  VICINAL_INLINE int wrap_bits() const { return axes[0].wrap_bits + axes[1].wrap_bits + axes[2].wrap_bits; }

  VICINAL_INLINE int encode(const Shift& wrap) const {
    int code = 0;
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) code = code << axes[a].wrap_bits | (wrap[a] & ((1 << axes[a].wrap_bits) - 1));
    return code;
  }

  /// The wrap of a code, as a shift of the caller's cell.
  VICINAL_INLINE Shift decode(int code) const {
    Shift wrap;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const int values = 1 << axes[a].wrap_bits, sign = values >> 1;
      wrap[a] = ((code & (values - 1)) ^ sign) - sign;
      code >>= axes[a].wrap_bits;
    }
    return lattice.shift_of(wrap);
  }

  VICINAL_INLINE bool folded() const {
    return axes[0].kind == AxisKind::folded || axes[1].kind == AxisKind::folded || axes[2].kind == AxisKind::folded;
  }

  /// In cutoffs.
  VICINAL_INLINE float widest_bin() const { return Kokkos::max(widths[0], Kokkos::max(widths[1], widths[2])); }

  /// No pair goes round a periodic axis more often than this.
  VICINAL_INLINE int most_wraps(int axis) const { return ((1 << axes[axis].wrap_bits) - 1) / 2; }

 private:
  static constexpr double most_images = 0x1p21;

  /// Sets the origin of an open axis, and returns the box's extent along it.
  VICINAL_INLINE double project(const BoundingBox& box, int axis) {
    double low = 0, high = 0;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const double weight = lattice.frame[axis][a];
      if (weight == 0 || box.low[a] > box.high[a]) continue;
      low += weight * (weight > 0 ? box.low[a] : box.high[a]);
      high += weight * (weight > 0 ? box.high[a] : box.low[a]);
    }
    axes[axis].origin = low;
    return high - low;
  }

  /// The remainder is exact, so this holds for coordinates of any size.
  KOKKOS_FUNCTION static double fold(double along, const Axis& axis) {
    const double period = Kokkos::fma(double(axis.bins), axis.width, 0.0), rest = Kokkos::fmod(along, period);
    return rest < 0 ? rest + period : rest;
  }

  VICINAL_INLINE CheckResult size_wrap_codes(double cutoff) {
    Vector wraps = {};
    double images = 1, longest = 0, shift = 0;
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) {
      if (a >= lattice.periodic_axes) continue;
      double shear = 0;
      VICINAL_UNROLL
      for (int b = a + 1; b < 3; ++b) shear += wraps[b] * Kokkos::fabs(lattice.triangle[b][a]);
      const double reach = axes[a].bins > 1 ? 1 : Kokkos::ceil(cutoff * axes[a].inverse_width);
      const double bins_beyond = reach + (shear > 0 ? shear * axes[a].inverse_width + 1.5 : 0);
      wraps[a] = Kokkos::ceil(bins_beyond / axes[a].bins);
      images *= 2 * reach + 1;
      if (!(images <= most_images)) return {false, Fault::too_many_images};
      while (double(1 << axes[a].wrap_bits) <= 2 * wraps[a]) ++axes[a].wrap_bits;
      longest += wraps[a] * lattice.weight[a];
      shift += wraps[a] * magnitude(as_vector(lattice.to_cell[a]));
    }
    if (wrap_bits() > 30) return {false, Fault::too_many_images};
    if (longest > longest_length || shift > largest_shift) return {false, Fault::cell_out_of_range};
    if (longest > near_length) slack = bin_margin;
    return {};
  }
};

}  // namespace vicinal::detail
