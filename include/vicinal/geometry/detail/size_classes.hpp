#pragma once

#include <cstdint>

#include <vicinal/core/detail/strided.hpp>
#include <vicinal/core/hardware/lanes.hpp>

// Where a few points have a much longer cutoff than the rest, bins that suit those would be far too wide for the
// others. So the points of a system are split into classes by size, each with a grid of its own, and a row searches
// each class only as far as its pairs with that class can reach. A point's "size" is the cutoff between two such
// points. With a table of cutoffs by type, it is the longest between its type and any that is at least as common, so
// that the long reach of a few ions does not make all the solvent large.
namespace vicinal::detail {

/// Where the sizes of the points come from: radii, or else a table of cutoffs by type. The arrays are those of the
/// points and of the queries, and have not been checked yet.
struct PointSizes {
  static constexpr int octaves = 16;
  /// A table with more types than this takes too long to read.
  static constexpr int most_types = 256;

  /// The points of one "kind" go into the same class. It is their type, or else the octave of their size.
  struct Size {
    int kind;
    float size;  ///< 0 for a type, whose size is not known until all points have been counted.
  };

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

  /// Octave k holds the sizes above 2^-(k + 1) and up to 2^-k, and the last one all that are smaller.
  VICINAL_INLINE static int octave_of(float size) {
    return Kokkos::min(126 - ((Kokkos::Experimental::bit_cast_builtin<int>(size) - 1) >> 23), octaves - 1);
  }

  VICINAL_INLINE int kinds() const { return table.given() ? type_count : octaves; }

  /// `set` is 0 for the points and 1 for the queries. Points without radii count as small.
  VICINAL_INLINE Size of(int set, int point) const {
    if (table.given()) {
      const std::uint64_t type = (set == 0 ? types[0] : types[1]).integer(point);
      return {static_cast<int>(Kokkos::min<std::uint64_t>(type, type_count - 1)), 0};
    }
    const Strided& own = set == 0 ? radii[0] : radii[1];
    const float size = relative(own.given() ? own.real(point) * (mixing == Mixing::mean ? 2 : 1) : 0);
    return {octave_of(size), size};
  }
};

/// The size classes of one system, from the largest points to the smallest. Sizes and reaches are in cutoffs.
struct SizeClasses {
  static constexpr int most = 8, octaves = PointSizes::octaves, kinds = PointSizes::most_types;

  /// What one set has.
  struct Census {
    std::uint32_t points[kinds];
    int largest[octaves];  ///< The bits of a float.

    template <class Lanes>
    VICINAL_INLINE void clear(int kinds_in_use) {
      each<Lanes>(kinds_in_use, [&](int k) { points[k] = 0; });
      each<Lanes, octaves>(octaves, [&](int k) { largest[k] = 0; });
    }
  };

  Census census[2];
  int count;
  int lone_rows;  ///< The first so many queries get a task each.
  std::uint8_t class_of[kinds];
  int first[2][most + 1];   ///< By set and class: the first position.
  float reach[most][most];  ///< By the classes of the row and of the candidate.
};

}  // namespace vicinal::detail
