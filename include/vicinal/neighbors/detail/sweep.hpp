#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/tile.hpp>

// The hot loop of the search: a few rows against a whole tile, in float.
namespace vicinal::detail {

/// A row at p, prepared so that the squared distance to c is |c|^2 + slope . c + |p|^2.
struct alignas(16) Probe {
  float slope[3];
  float threshold;  ///< The squared reach, less |p|^2.
};

/// For each row of one sweep, the candidates within reach.
template <class Lanes>
struct Hits {
  static constexpr int rows = Tuning<Lanes>::sweep_rows;

  std::uint16_t slots[rows][Tile<Lanes>::room];
  int count[rows];  ///< Complemented if one of them is too near the cutoff for float to decide.
};

enum class Record { count, slots };

struct SweepRules {
  int tile_size;
  float doubt;  ///< How far below the reach a hit must lie to be certain.
  bool half;
};

template <class Lanes, Record What, int Rows, bool Half>
VICINAL_INLINE void sweep_rows(const Tile<Lanes>& tile, const SweepRules& rules, const Probe* probes, const int* keys,
                               Hits<Lanes>& hits, int first_hit_row) {
  using Float = typename Lanes::Float;
  using Int = typename Lanes::Int;
  struct Row {
    Float slope[3], threshold, furthest;
    Int key, count;
    std::uint16_t* end;
  } rows[Rows];
  VICINAL_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const Probe probe = probes[r];
    rows[r] = {{Lanes::splat(probe.slope[0]), Lanes::splat(probe.slope[1]), Lanes::splat(probe.slope[2])},
               Lanes::splat(probe.threshold),
               Lanes::splat(-1e37F),
               Lanes::splat(keys[r]),
               Lanes::splat(0),
               hits.slots[first_hit_row + r]};
  }

  each_pack<Lanes>(rules.tile_size, [&](int at) {
    const Float x = Lanes::load(tile.position[0] + at), y = Lanes::load(tile.position[1] + at),
                z = Lanes::load(tile.position[2] + at);
    const Int key = Lanes::load(tile.key + at);
    const Float square = Lanes::multiply_add(z, z, Lanes::multiply_add(y, y, x * x));
    VICINAL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      Row& row = rows[r];
      Float value = Lanes::multiply_add(x, row.slope[0], square);
      value = Lanes::multiply_add(y, row.slope[1], value);
      value = Lanes::multiply_add(z, row.slope[2], value);
      const auto hit = Lanes::both(value < row.threshold, Half ? key > row.key : key != row.key);
      row.furthest = Lanes::max_where(hit, row.furthest, value);
      if constexpr (What == Record::count) {
        row.count = Lanes::increment_where(hit, row.count);
      } else {
        const auto ballot = Lanes::vote(hit);
        Lanes::compress_positions(ballot, at, row.end);
        row.end += Lanes::count(ballot);
      }
    }
  });

  VICINAL_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const Row& row = rows[r];
    const int count = What == Record::count ? Lanes::total(row.count) : int(row.end - hits.slots[first_hit_row + r]);
    const bool doubt = Lanes::any(row.furthest >= row.threshold - Lanes::splat(rules.doubt));
    if (Lanes::thread() == 0) hits.count[first_hit_row + r] = doubt ? ~count : count;
  }
}

/// Sweeps `Rows` rows, into the rows of `hits` from `first_hit_row` on.
template <class Lanes, Record What, int Rows>
VICINAL_INLINE void sweep(const Tile<Lanes>& tile, const SweepRules& rules, const Probe* probes, const int* keys,
                          Hits<Lanes>& hits, int first_hit_row = 0) {
  Lanes::sync();
  if (rules.half) {
    sweep_rows<Lanes, What, Rows, true>(tile, rules, probes, keys, hits, first_hit_row);
  } else {
    sweep_rows<Lanes, What, Rows, false>(tile, rules, probes, keys, hits, first_hit_row);
  }
  Lanes::sync();
}

}  // namespace vicinal::detail
