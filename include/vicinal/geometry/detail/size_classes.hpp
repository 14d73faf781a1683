#pragma once

#include <cstdint>

#include <vicinal/core/detail/strided.hpp>

// Where a few points have a much longer cutoff than the rest, bins that suit those would be far too wide for the
// others. So the points of a system are split into classes by size, each with a grid of its own, and a row searches
// each class only as far as its pairs with that class can reach. A point's "size" is the cutoff between two such
// points.
namespace vicinal::detail {

/// Where the sizes of the points come from: radii, or else the diagonal of a table of cutoffs by type. The arrays are
/// those of the points and of the queries, and have not been checked yet.
struct PointSizes {
  enum class Mixing { mean, larger, row };  ///< How two sizes from radii give the cutoff of their pair.

  Strided radii[2], types[2], table;
  int type_count = 0;
  Mixing mixing = Mixing::mean;
  double skin = 0;
  double inverse_cutoff = 0;

  VICINAL_INLINE bool given() const { return radii[1].given() || table.given(); }

  /// A length plus the skin, in cutoffs and rounded up.
  VICINAL_INLINE float relative(double length) const {
    const double size = (length + skin) * inverse_cutoff * (1 + 0x1p-20);
    return size < 1 ? static_cast<float>(size > 0x1p-40 ? size : 0x1p-40) : 1;
  }

  VICINAL_INLINE float of_type(std::int64_t type) const { return relative(table.real(type, type)); }

  /// `set` is 0 for the points and 1 for the queries. Points without radii count as small.
  VICINAL_INLINE float of(int set, int point) const {
    if (table.given()) {
      const std::uint64_t type = (set == 0 ? types[0] : types[1]).integer(point);
      return of_type(static_cast<std::int64_t>(Kokkos::min<std::uint64_t>(type, type_count - 1)));
    }
    const Strided& own = set == 0 ? radii[0] : radii[1];
    return relative(own.given() ? own.real(point) * (mixing == Mixing::mean ? 2 : 1) : 0);
  }
};

/// The size classes of one system, from the largest points to the smallest. Sizes and reaches are in cutoffs.
struct SizeClasses {
  static constexpr int most = 8, octaves = 16;

  /// Octave k holds the sizes above 2^-(k + 1) and up to 2^-k, and the last one all that are smaller.
  VICINAL_INLINE static int octave_of(float size) {
    return Kokkos::min(126 - ((Kokkos::Experimental::bit_cast_builtin<int>(size) - 1) >> 23), octaves - 1);
  }

  /// What the points of one set have in each octave.
  struct Census {
    std::uint32_t points[octaves];
    int largest[octaves];  ///< The bits of a float.
  };

  Census census[2];
  int count;
  int lone_rows;  ///< The first so many queries get a task each.
  std::uint8_t class_of[octaves];
  int first[2][most + 1];   ///< By set and class: the first position.
  float reach[most][most];  ///< By the classes of the row and of the candidate.
};

}  // namespace vicinal::detail
