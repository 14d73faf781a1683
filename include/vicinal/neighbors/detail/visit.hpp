#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes_marks.hpp>
#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/geometry/detail/stencil.hpp>
#include <vicinal/neighbors/detail/search_space.hpp>

// What the steps of the traversal share, in fast memory: a group of rows from one bin, a tile of candidates around it,
// and a mark for each row and candidate that make a pair. Lengths are in cutoffs, from the group's centre.
namespace vicinal::detail {

/// A row at p, prepared so that |c|^2 + slope . c + square is its squared distance from a candidate at c.
struct alignas(16) Probe {
  float slope[3];
  float square;
};

/// Rows that share their candidates. If they are an odd number, a copy of the last one follows them.
template <class Lanes>
struct Group {
  static constexpr int capacity = Tuning<Lanes>::group;

  Probe probe[capacity];
  int entry[capacity];           ///< See BinnedSet::records.
  std::int64_t found[capacity];  ///< Pairs in earlier tiles.
  std::int64_t reported;         ///< How many of all those have been counted against max_pairs.
  Triple<float> half_size;       ///< Of the rows' bounding box.
  PlacedBin own;                 ///< The rows' bin.
  int first, bucket, size_class, grid_number;

  VICINAL_INLINE int index(int row) const { return entry[row] >> 1; }

  /// Reads so many `members` of a bucket, and returns how many of them have a row. In a bin that is sorted by index,
  /// those are the first.
  VICINAL_INLINE int load(const SearchSpace& space, int system, int own_bucket, int position, int members,
                          int live_rows) {
    const BinnedSet& queries = space.bins.queries;
    Triple<float> low = {{1e30F, 1e30F, 1e30F}}, high = {{-1e30F, -1e30F, -1e30F}}, middle, half;
    const Quad<int>* const records = queries.records + position;
    RowBits<Lanes> live = 0;
    each<Lanes, capacity>(members, [&](int r) {
      const Quad<int> record = records[r];
      if (record.word[3] >> 1 >= live_rows) return;
      live |= RowBits<Lanes>{1} << r;
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        low[a] = Kokkos::min(low[a], PortableLanes::from_bits(record.word[a]));
        high[a] = Kokkos::max(high[a], PortableLanes::from_bits(record.word[a]));
      }
    });
    live = Lanes::sum(live);
    const int rows = Kokkos::Experimental::popcount_builtin(live);
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const float least = Lanes::least(low[a]), greatest = Lanes::greatest(high[a]);
      middle[a] = (least + greatest) / 2;
      half[a] = (greatest - least) / 2;
    }

    each<Lanes, capacity>(members, [&](int r) {
      if ((live >> r & 1) == 0) return;
      const Quad<int> record = records[r];
      const auto from_centre = [&](int a) { return PortableLanes::from_bits(record.word[a]) - middle[a]; };
      const float x = from_centre(0), y = from_centre(1), z = from_centre(2);
      const auto put = [&](int row) {
        probe[row] = {{-2 * x, -2 * y, -2 * z}, x * x + y * y + z * z};
        entry[row] = record.word[3];
        found[row] = 0;
      };
      const int row = rows - Kokkos::Experimental::popcount_builtin(live >> r);
      put(row);
      if (row + 1 == rows && rows % 2 != 0) put(rows);
    });
    const int own_class = space.bins.class_at(queries, system, position);
    const int own_grid = space.bins.grid_number(system, own_class);
    const Shift bin = space.bins.grids[own_grid].bin_of(queries.tables[own_grid].bin_in(queries.bin_keys, own_bucket));
    if (Lanes::thread() == 0) {
      half_size = half;
      own = {bin, {{-middle[0], -middle[1], -middle[2]}}};
      reported = 0;
      first = position;
      bucket = own_bucket;
      size_class = own_class;
      grid_number = own_grid;
    }
    Lanes::sync();
    return rows;
  }
};

/// Candidates for a group of rows, each a periodic image of a point.
///
/// A key is 2j, plus 1 if the image would count for j's own row. So a row i takes the keys other than 2i in a full
/// list, and those above 2i in a half list, with no case for self images.
template <class Lanes>
struct Tile {
  static constexpr int capacity = Tuning<Lanes>::tile;
  static constexpr int room = capacity + (Lanes::threads == 1 ? Lanes::width : 0);  // For what compress() spills.

  /// Apart from the rest, since they are spent once the pairs are marked.
  struct Coordinates {
    alignas(cache_line) float axis[3][room];
  };

  alignas(cache_line) int key[room];
  alignas(cache_line) int code[room];

  VICINAL_INLINE Candidate operator[](std::int64_t slot) const { return {key[slot] >> 1, code[slot]}; }
};

/// The traversal's work on one group.
template <class LanesType>
struct Visit {
  using Lanes = LanesType;

  const SearchSpace& space;
  const Grid& grid;  ///< The system's own, which decodes wraps for all its size classes.
  int system;
  int rows;
  Group<Lanes>& group;
  Tile<Lanes>& tile;
  typename Tile<Lanes>::Coordinates& coordinates;
  Marks<Lanes>& marks;
  bool rows_lead;  ///< Whether the first slots of the first tile are the rows' own points, in order.

  int tile_size = 0;
  float error = 0;  ///< The tile's float_error_bound.
  bool first_tile = true, last_tile = false;

  VICINAL_INLINE RowBits<Lanes> all_rows() const { return first_rows<Lanes>(rows); }

  /// Fills the slots that a sweep reads past the tile's end with candidates that no row reaches.
  VICINAL_INLINE void pad_tile() const {
    const float far_away = 4 + 0x1p11F * Kokkos::sqrtf(error);  // Four times the span of the error bound.
    each<Lanes>(Marks<Lanes>::padded(tile_size) - tile_size, [&](int k) {
      coordinates.axis[0][tile_size + k] = far_away;
      coordinates.axis[1][tile_size + k] = coordinates.axis[2][tile_size + k] = 0;
      tile.key[tile_size + k] = 1;  // No row's own.
      tile.code[tile_size + k] = 0;
    });
    Lanes::sync();
  }
};

}  // namespace vicinal::detail
