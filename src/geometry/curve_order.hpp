#pragma once

#include <cstdint>

#include <vicinal/geometry/detail/inputs.hpp>

// An order in which points that follow each other are near each other, at every scale.
namespace vicinal::detail {

/// The state machine of a Hilbert curve. It maps 8 * a cube's orientation + an octant to 8 * that octant's orientation
/// + its place among the eight. An orientation is the corner at which the curve enters, and the axis along which it
/// leaves that corner (Hamilton, Compact Hilbert indices, 2006).
struct HilbertTurns {
  std::uint8_t next[24 * 8] = {};

  KOKKOS_FUNCTION constexpr HilbertTurns() {
    constexpr int entries[8] = {0, 0, 0, 3, 3, 6, 6, 5}, axes[8] = {0, 1, 1, 2, 2, 1, 1, 0};
    for (int orientation = 0; orientation < 24; ++orientation) {
      const int corner = orientation % 8, turn = orientation / 8 + 1;
      for (int place = 0; place < 8; ++place) {
        const int inner = (corner ^ rotated(entries[place], turn)) + (turn + axes[place]) % 3 * 8;
        next[8 * orientation + (corner ^ rotated(place ^ place >> 1, turn))] = std::uint8_t(8 * inner + place);
      }
    }
  }

  KOKKOS_FUNCTION static constexpr int rotated(int bits, int by) { return (bits << by | bits >> (3 - by)) & 7; }
};

/// A Hilbert curve through a cube. What lies outside goes to the nearest cell.
class HilbertCurve {
 public:
  HilbertCurve() = default;

  /// Through 2^levels cells along each axis of the cube around a box.
  VICINAL_INLINE HilbertCurve(const BoundingBox& box, int levels) : origin_(box.low), levels_(levels) {
    const double side = magnitude(box.high - box.low);
    scale_ = side > 0 ? (1 << levels) / side : 0;
  }

  VICINAL_INLINE std::uint64_t place_of(const Vector& x) const {
    unsigned cell[3];
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const double along = (x[a] - origin_[a]) * scale_, last = (1 << levels_) - 1;
      cell[a] = static_cast<unsigned>(along > 0 ? (along < last ? along : last) : 0);
    }
    // Without the spelled-out initialiser, nvcc fills the table on the device with zeros.
    static constexpr HilbertTurns turns = HilbertTurns();
    std::uint64_t place = 0;
    unsigned step = 0;
    for (int level = levels_ - 1; level >= 0; --level) {
      const unsigned octant = (cell[0] >> level & 1) | (cell[1] >> level & 1) << 1 | (cell[2] >> level & 1) << 2;
      step = turns.next[(step & ~7U) | octant];
      place = place << 3 | (step & 7);
    }
    return place;
  }

 private:
  Vector origin_ = {};
  double scale_ = 0;
  int levels_ = 0;
};

/// Compares the items of one system. An item has a point's number in the system in its low `index_bits`, and its place
/// on the Hilbert curve above them.
///
/// Points at the same place follow a Morton curve of unlimited precision: the axis with the highest differing binary
/// digit decides (Connor and Kumar, 2010). So the order is spatial within the densest cluster too, and coincident
/// points end up together.
struct CurveOrder {
  const PointInput& set;
  int first, index_bits;
  /// The wrapped positions by point, or null. They are compared before the positions as given.
  Triple<double*> wrapped;

  VICINAL_INLINE CurveOrder(const PointInput& points, int first_point, int size, const Triple<double*>& in_cell = {})
      : set(points), first(first_point), index_bits(bits_to_number(size)), wrapped(in_cell) {}

  VICINAL_INLINE static int bits_to_number(int size) {
    return size > 1 ? 32 - Kokkos::Experimental::countl_zero_builtin(static_cast<unsigned>(size - 1)) : 0;
  }

  VICINAL_INLINE int point_of(std::uint64_t item) const {
    return first + static_cast<int>(item & ((std::uint64_t{1} << index_bits) - 1));
  }

  VICINAL_INLINE bool operator()(std::uint64_t a, std::uint64_t b) const {
    if ((a ^ b) >> index_bits != 0) return a < b;
    const int order = compare_points(point_of(a), point_of(b));
    return order != 0 ? order < 0 : a < b;
  }

  VICINAL_INLINE bool are_copies(std::uint64_t a, std::uint64_t b) const {
    return (a ^ b) >> index_bits == 0 && compare_points(point_of(a), point_of(b)) == 0;
  }

 private:
  VICINAL_INLINE int compare_points(int i, int j) const {
    int order = 0;
    VICINAL_ROLLED
    for (int pass = wrapped[0] != nullptr ? 0 : 1; pass < 2 && order == 0; ++pass) {
      const auto at = [&](int point) VICINAL_HOT {
        return pass == 0 ? Vector{{wrapped[0][point], wrapped[1][point], wrapped[2][point]}} : set.positions[point];
      };
      order = compare_positions(at(i), at(j));
    }
    if (order != 0 || !set.images.given()) return order;
    const Vector apart = set.image(i) - set.image(j);
    const double leading = apart[0] != 0 ? apart[0] : apart[1] != 0 ? apart[1] : apart[2];
    return leading < 0 ? -1 : leading > 0 ? 1 : 0;
  }

  VICINAL_INLINE static int compare_positions(const Vector& x, const Vector& y) {
    int highest = -1, order = 0;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      // Adding zero turns -0 into 0.
      const auto p = Kokkos::Experimental::bit_cast_builtin<std::int64_t>(x[a] + 0.0);
      const auto q = Kokkos::Experimental::bit_cast_builtin<std::int64_t>(y[a] + 0.0);
      const int digit = highest_differing_digit(p, q);
      order = digit > highest ? (p < q ? -1 : 1) : order;
      highest = Kokkos::max(highest, digit);
    }
    return order;
  }

  /// Of two doubles written out in fixed point, with the sign above all digits. -1 if they are equal.
  VICINAL_INLINE static int highest_differing_digit(std::int64_t p, std::int64_t q) {
    const auto differing = static_cast<std::uint64_t>(p ^ q);
    const int exponent = static_cast<int>(Kokkos::max(Kokkos::max(p >> 52 & 2047, q >> 52 & 2047), std::int64_t{1}));
    const int bit = 63 - Kokkos::Experimental::countl_zero_builtin(differing | 1);
    return differing == 0 ? -1 : bit == 63 ? 4096 : exponent + Kokkos::min(bit, 52);
  }
};

}  // namespace vicinal::detail
