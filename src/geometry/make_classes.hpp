#pragma once

#include <cstdint>

#include "bin_width.hpp"

// The two kernels that split the points of each system into size classes. One counts the points of each kind. The
// other joins octaves of sizes into classes, and gives each class its grid and its reach towards each other class.
namespace vicinal::detail {

/// The tasks of one system share its points.
struct CountSizes : Binning {
  template <class Lanes>
  using Scratch = SizeClasses::Census;

  int tasks_each;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, SizeClasses::Census& own) const {
    if (bins.state->bad_systems != 0) return;
    const int system = static_cast<int>(task / tasks_each), share = static_cast<int>(task % tasks_each);
    each_set([&](const PointInput& /*set*/, const BinnedSet& binned, int number) {
      own.clear<Lanes>(options.sizes.kinds());
      Lanes::sync();
      const std::int64_t n = binned.first[system + 1] - binned.first[system], done = n * share / tasks_each;
      const auto first = static_cast<int>(binned.first[system] + done);
      each_fetched<Lanes, 8>(
          static_cast<int>(n * (share + 1) / tasks_each - done),
          [&](int k) VICINAL_HOT { return options.sizes.of(number, first + k); },
          [&](int /*k*/, const PointSizes::Size& point) VICINAL_HOT {
            increment_in_scratch(&own.points[point.kind]);
            if (point.size > 0) raise_in_scratch(&own.largest[point.kind], Kokkos::bit_cast<int>(point.size));
          });
      Lanes::sync();
      SizeClasses::Census& all = bins.classes[system].census[number];
      each<Lanes>(options.sizes.kinds(), [&](int k) {
        if (own.points[k] == 0) return;
        Kokkos::atomic_add(&all.points[k], own.points[k]);
        if (!options.sizes.table.given()) Kokkos::atomic_max(&all.largest[k], own.largest[k]);
      });
      Lanes::sync();
    });
  }
};

/// A task for each system.
struct MakeClasses : Binning {
  template <class Lanes>
  struct Scratch {
    SizeClasses::Census census[2];              ///< By octave.
    std::uint32_t of_type[SizeClasses::kinds];  ///< The points and the queries.
    float size_of_type[SizeClasses::kinds];
    std::uint8_t class_of[SizeClasses::octaves];
    float largest[2][SizeClasses::most];              ///< By set and class.
    int reach[SizeClasses::most][SizeClasses::most];  ///< The bits of floats.
  };

  int lone_room;  ///< Of each system.

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    if (bins.state->bad_systems != 0) return;
    const int system = static_cast<int>(task);
    SizeClasses& classes = bins.classes[system];
    const PointSizes& sizes = options.sizes;
    if (sizes.table.given()) {
      size_types<Lanes>(classes, scratch);
    } else {
      each<Lanes>(2 * SizeClasses::octaves, [&](int k) {
        const int set = k / SizeClasses::octaves, octave = k % SizeClasses::octaves;
        scratch.census[set].points[octave] = counted(classes, set).points[octave];
        scratch.census[set].largest[octave] = counted(classes, set).largest[octave];
      });
    }
    Lanes::sync();

    float smallest = 1;
    for (int k = 0; k < SizeClasses::octaves; ++k) {
      if (scratch.census[1].points[k] > 0) smallest = Kokkos::bit_cast<float>(scratch.census[1].largest[k]);
    }
    const int first[2] = {bins.points.first[system], bins.queries.first[system]};
    const int end[2] = {bins.points.first[system + 1], bins.queries.first[system + 1]};
    const BinWidth widths(*this, bins.grids[system], Kokkos::max(end[0] - first[0], end[1] - first[1]), smallest);
    const double width = widths.by_density<Lanes>(*this, system, first, end);
    if (Lanes::thread() == 0) join_octaves(system, width, scratch);
    Lanes::sync();
    each<Lanes>(sizes.kinds(), [&](int kind) {
      classes.class_of[kind] =
          scratch.class_of[sizes.table.given() ? sizes.octave_of(scratch.size_of_type[kind]) : kind];
    });
    Lanes::sync();
    find_reaches<Lanes>(classes, scratch);

    // The first class keeps the system's grid, so that changes last.
    for (int c = classes.count - 1; Lanes::thread() == 0 && c >= 0; --c) {
      Grid grid = bins.grids[system];
      const double reach =
          Kokkos::fmax(classes.reach[c][c], Kokkos::fmax(scratch.largest[0][c], scratch.largest[1][c]));
      const double large = Kokkos::fmax(width, occupancy.large_width * reach);
      c + 1 < classes.count ? widths.lay_bins(*this, grid, large, large) : widths.lay_bins(*this, grid, width, reach);
      bins.grids[bins.grid_number(system, c)] = grid;
      each_set([&](const PointInput& /*set*/, const BinnedSet& binned, int number) {
        make_table(binned, system, c, classes.first[number][c], classes.first[number][c + 1]);
      });
    }
  }

 private:
  VICINAL_INLINE const SizeClasses::Census& counted(const SizeClasses& classes, int set) const {
    return classes.census[input.two_sets ? set : 0];
  }

  /// Gives each type its size, and counts the points by octave.
  template <class Lanes>
  VICINAL_INLINE void size_types(const SizeClasses& classes, Scratch<Lanes>& scratch) const {
    const PointSizes& sizes = options.sizes;
    for (SizeClasses::Census& census : scratch.census) census.template clear<Lanes>(SizeClasses::octaves);
    each<Lanes>(sizes.type_count, [&](int type) {
      scratch.of_type[type] = counted(classes, 0).points[type] + counted(classes, 1).points[type];
    });
    Lanes::sync();
    each<Lanes>(sizes.type_count, [&](int type) {
      double longest = 0;
      for (int other = 0; scratch.of_type[type] > 0 && other < sizes.type_count; ++other) {
        const double cutoff = Kokkos::max(sizes.table.real(type, other), sizes.table.real(other, type));
        if (scratch.of_type[other] >= scratch.of_type[type] && cutoff > longest) longest = cutoff;
      }
      scratch.size_of_type[type] = sizes.relative(longest);
    });
    Lanes::sync();
    each<Lanes, 2>(2, [&](int set) {
      SizeClasses::Census& census = scratch.census[set];
      for (int type = 0; type < sizes.type_count; ++type) {
        const float size = scratch.size_of_type[type];
        const std::uint32_t points = counted(classes, set).points[type];
        const int octave = sizes.octave_of(size);
        census.points[octave] += points;
        if (points > 0) census.largest[octave] = Kokkos::max(census.largest[octave], Kokkos::bit_cast<int>(size));
      }
    });
  }

  /// A class ends where it is worth a grid: its points want wider bins than the density does, and most of the points
  /// are smaller.
  template <class Scratch>
  VICINAL_INLINE void join_octaves(int system, double width, Scratch& scratch) const {
    SizeClasses& classes = bins.classes[system];
    int end[2] = {bins.points.first[system], bins.queries.first[system]}, c = 0, lone = 0;
    const int first_query = end[1];
    std::int64_t joined = 0, left = std::int64_t{bins.points.first[system + 1] - end[0]} +
                                    (bins.queries.first[system + 1] - end[1]);
    for (int set = 0; set < 2; ++set) {
      classes.first[set][0] = end[set];
      for (float& size : scratch.largest[set]) size = 0;
    }
    VICINAL_ROLLED
    for (int k = 0; k < SizeClasses::octaves; ++k) {
      const std::int64_t here = std::int64_t{scratch.census[0].points[k]} + scratch.census[1].points[k];
      const float size = Kokkos::fmax(scratch.largest[0][c], scratch.largest[1][c]);
      if (here > 0 && occupancy.large_width * size > width && left >= 2 * joined && c + 1 < SizeClasses::most) {
        if (end[1] - first_query <= lone_room) lone = end[1] - first_query;
        ++c;
        joined = 0;
      }
      scratch.class_of[k] = static_cast<std::uint8_t>(c);
      joined += here;
      left -= here;
      VICINAL_UNROLL
      for (int set = 0; set < 2; ++set) {
        classes.first[set][c + 1] = end[set] += static_cast<int>(scratch.census[set].points[k]);
        scratch.largest[set][c] =
            Kokkos::fmax(scratch.largest[set][c], Kokkos::bit_cast<float>(scratch.census[set].largest[k]));
      }
    }
    classes.count = c + 1;
    classes.lone_rows = lone;
  }

  template <class Lanes>
  VICINAL_INLINE void find_reaches(SizeClasses& classes, Scratch<Lanes>& scratch) const {
    constexpr int most = SizeClasses::most;
    const PointSizes& sizes = options.sizes;
    // With one class, the size of the largest type is the longest cutoff.
    const bool reads_table = sizes.table.given() && classes.count > 1;
    each<Lanes>(most * most, [&](int k) { scratch.reach[k / most][k % most] = 0; });
    Lanes::sync();
    each<Lanes>(reads_table ? sizes.type_count * sizes.type_count : 0, [&](int k) {
      const int a = k / sizes.type_count, b = k % sizes.type_count;
      if (counted(classes, 1).points[a] == 0 || counted(classes, 0).points[b] == 0) return;
      raise_in_scratch(&scratch.reach[classes.class_of[a]][classes.class_of[b]],
                       Kokkos::bit_cast<int>(sizes.relative(sizes.table.real(a, b))));
    });
    Lanes::sync();
    each<Lanes>(most * most, [&](int k) {
      const float row = scratch.largest[1][k / most], other = scratch.largest[0][k % most];
      float reach = sizes.mixing == PointSizes::Mixing::mean  ? (row + other) / 2
                    : sizes.mixing == PointSizes::Mixing::row ? row
                                                              : Kokkos::fmax(row, other);
      if (reads_table) reach = larger(Kokkos::bit_cast<float>(scratch.reach[k / most][k % most]), 0x1p-40F);
      classes.reach[k / most][k % most] = reach;
    });
    Lanes::sync();
  }
};

}  // namespace vicinal::detail
