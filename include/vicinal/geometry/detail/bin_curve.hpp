#pragma once

#include <cstdint>

#include <vicinal/core/detail/bisect.hpp>
#include <vicinal/core/hardware/lanes.hpp>
#include <vicinal/geometry/detail/grid.hpp>

// Rows that seek their nearest pairs look as far as the density around them demands, and no one width of bins suits a
// cloud whose density varies. So for them the points of each bin follow a Morton curve. If a bin is halved along all
// axes, any number of times, each of those "sub-bins" is then a range of positions, which bisection finds.
namespace vicinal::detail {

/// The curve within the bins of one grid.
class BinCurve {
 public:
  /// How often a bin can be halved along each axis. Its points are in float, so more would tell no more of them apart.
  static constexpr int depth = 20;
  /// About how many points the sub-bin of tightest_around() holds.
  static constexpr float typical_points = 24;

  /// `records` are those of a BinnedSet.
  VICINAL_INLINE BinCurve(const Quad<int>* records, const Grid& grid, double cutoff) : records_(records) {
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) scale_[a] = static_cast<float>(grid.axes[a].inverse_width * cutoff * (1 << depth));
  }

  /// The sub-bin of a point at the full depth.
  VICINAL_INLINE Shift place_of(const Quad<int>& record) const {
    Shift place;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const float along = PortableLanes::from_bits(record.word[a]) * scale_[a];
      place[a] = static_cast<int>(smaller(larger(along, 0), (1 << depth) - 1));
    }
    return place;
  }

  /// The order of a bin's points. Those at one place come by index.
  VICINAL_INLINE bool is_before(const Quad<int>& a, const Quad<int>& b) const {
    const int order = compare(place_of(a), place_of(b));
    return order != 0 ? order < 0 : a.word[3] < b.word[3];
  }

  /// Narrows the positions [begin, end) of a bin to those of a sub-bin, after so many halvings. If that is empty, they
  /// are still at its place on the curve.
  VICINAL_INLINE void narrow(const Shift& sub_bin, int halvings, int& begin, int& end) const {
    if (end <= begin) return;
    const auto order_at = [&](int position) {
      const Shift place = place_of(records_[position]);
      const int bits = depth - halvings;
      return compare({{place[0] >> bits, place[1] >> bits, place[2] >> bits}}, sub_bin);
    };
    bisect_range(
        begin, end, [&](int position) { return order_at(position) < 0; },
        [&](int position) { return order_at(position) > 0; });
  }

  /// The "size" of the least box on the curve that holds two points. The curve halves one axis at a time, so that is
  /// the logarithm of its volume, from 0 for one place to 3 * depth for the bin.
  VICINAL_INLINE int size_between(int position, int other) const {
    const Shift a = place_of(records_[position]), b = place_of(records_[other]);
    int size = 0;
    VICINAL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int bits = static_cast<int>(Kokkos::Experimental::bit_width_builtin(unsigned(a[axis] ^ b[axis])));
      size = Kokkos::max(size, 3 * bits + axis - 2);
    }
    return size;
  }

  /// Measures the density around a position of the bin [begin, end): the least size that holds a run of 17 points.
  /// All threads call this together.
  template <class Lanes>
  VICINAL_INLINE int tightest_around(int position, int begin, int end) const {
    constexpr int run = 16;
    const int first = Kokkos::max(begin, Kokkos::min(position - run, end - 3 * run));
    int size = 3 * depth;
    each<Lanes, 2 * run>(Kokkos::min(2 * run, end - run - first),
                         [&](int k) { size = Kokkos::min(size, size_between(first + k, first + k + run)); });
    return Lanes::least(size);
  }

 private:
  /// Negative if `a` comes first. The axis with the highest bit that differs decides, and of several the last.
  VICINAL_INLINE static int compare(const Shift& a, const Shift& b) {
    int highest = a[2] ^ b[2], order = a[2] - b[2];
    VICINAL_UNROLL
    for (int axis = 1; axis >= 0; --axis) {
      const int differing = a[axis] ^ b[axis];
      order = choose((differing & ~highest) > highest, a[axis] - b[axis], order);
      highest |= differing;
    }
    return order;
  }

  const Quad<int>* records_;
  Triple<float> scale_;
};

}  // namespace vicinal::detail
