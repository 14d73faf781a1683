#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/tile.hpp>

// The hot loop of the search: a few rows against a whole tile, in float. Each lane loads one candidate and tests it
// against all the rows, whose values stay in registers. The slots of the hits are compressed into a list for each row.
// Lengths are in cutoffs, and the squared distance is expanded so that a test takes three multiply-adds and an add.
namespace vicinal::detail {

/// A row at p, prepared so that |c|^2 + slope . c + offset is negative for a candidate c within reach.
struct alignas(16) Probe {
  float slope[3];
  float offset;  ///< |p|^2, less the squared reach.
};

/// For each row of one sweep, the candidates within reach.
template <class Lanes>
struct Hits {
  static constexpr int rows = Tuning<Lanes>::sweep_rows;

  // The extra entries take what a CPU's collector writes past the end, and put the rows on different banks of a GPU's
  // shared memory.
  std::uint16_t slots[rows][Tile<Lanes>::capacity + (Lanes::threads == 1 ? 2 * widest_cpu_pack : 4)];
  int count[rows];
};

enum class Record { count, slots };

struct SweepRules {
  int tile_size;
  float doubt;  ///< How far below the squared reach a hit must lie to be certain.
  bool half;
  int two_sets;  ///< -1 if the rows are no candidates themselves, and else 0.

  /// What a row with this BinnedSet::entry compares the tile's keys with.
  VICINAL_INLINE int key(int entry) const { return (entry & ~1) | two_sets; }
};

/// The Limits of a sweep that has no filter. Others load() something for each pack, narrow() a row's reach by raising
/// the candidates' squares, and allow() only some of its hits.
struct NoLimits {
  VICINAL_INLINE int load(int /*at*/) const { return 0; }

  template <class Float>
  VICINAL_INLINE Float narrow(int /*row*/, int /*loaded*/, Float square) const {
    return square;
  }

  template <class Int, class Mask>
  VICINAL_INLINE Mask allow(int /*row*/, int /*loaded*/, Int /*key*/, Mask hit) const {
    return hit;
  }
};

template <class Lanes, Record What, int Rows, bool Half, class Limits>
VICINAL_INLINE unsigned sweep_rows(const Tile<Lanes>& tile, const SweepRules& rules, const Probe* probes,
                                   const int* entries, const Limits& limits, Hits<Lanes>& hits, int first_hit_row) {
  using Float = typename Lanes::Float;
  using Int = typename Lanes::Int;
  struct Row {
    Float slope[3], offset;
    Int key, nearest_to_cutoff, tally;
  } rows[Rows];
  typename Lanes::Collector collectors[Rows];
  VICINAL_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const Probe probe = probes[r];
    rows[r] = {{Lanes::splat(probe.slope[0]), Lanes::splat(probe.slope[1]), Lanes::splat(probe.slope[2])},
               Lanes::splat(probe.offset),
               Lanes::splat(rules.key(entries[r])),
               Lanes::splat(0),
               Lanes::splat(0)};
  }

  each_pack<Lanes>(rules.tile_size, [&](int at) VICINAL_HOT {
    const Float x = Lanes::load(tile.position[0] + at), y = Lanes::load(tile.position[1] + at),
                z = Lanes::load(tile.position[2] + at);
    const Int key = Lanes::load(tile.key + at);
    const auto loaded = limits.load(at);
    const Float square = Lanes::multiply_add(z, z, Lanes::multiply_add(y, y, x * x));
    VICINAL_UNROLL
    for (int r = 0; r < Rows; ++r) {
      Row& row = rows[r];
      const Float linear = Lanes::multiply_add(y, row.slope[1], Lanes::multiply_add(x, row.slope[0], row.offset));
      const Int excess = Lanes::bits(Lanes::multiply_add(z, row.slope[2], linear) + limits.narrow(r, loaded, square));
      // As integers, the negative floats nearest to zero are the least.
      row.nearest_to_cutoff = Lanes::min(row.nearest_to_cutoff, excess);
      const auto near = limits.allow(r, loaded, key, Lanes::negative(excess));
      const auto hit = Half ? Lanes::both(near, key > row.key) : Lanes::unless(near, key == row.key);
      if constexpr (What == Record::count) {
        row.tally = Lanes::increment_where(hit, row.tally);
      } else {
        collectors[r].add(hit, at, hits.slots[first_hit_row + r]);
      }
    }
  });

  unsigned doubts = 0;
  VICINAL_UNROLL
  for (int r = 0; r < Rows; ++r) {
    const int count = What == Record::count ? Lanes::total(rows[r].tally)
                                            : collectors[r].finish(rules.tile_size, hits.slots[first_hit_row + r]);
    if (Lanes::thread() == 0) hits.count[first_hit_row + r] = count;
    if (Lanes::any(rows[r].nearest_to_cutoff < Lanes::bits(Lanes::splat(-rules.doubt)))) doubts |= 1U << r;
  }
  return doubts;
}

/// Sweeps `Rows` rows, into the rows of `hits` from `first_hit_row` on. Returns a bit for each row with a hit that is
/// too near the cutoff for float to decide.
template <class Lanes, Record What, int Rows, class Limits>
VICINAL_INLINE unsigned sweep(const Tile<Lanes>& tile, const SweepRules& rules, const Probe* probes, const int* entries,
                              const Limits& limits, Hits<Lanes>& hits, int first_hit_row = 0) {
  Lanes::sync();
  const unsigned doubts = Lanes::call([&]() VICINAL_HOT {
    return rules.half ? sweep_rows<Lanes, What, Rows, true>(tile, rules, probes, entries, limits, hits, first_hit_row)
                      : sweep_rows<Lanes, What, Rows, false>(tile, rules, probes, entries, limits, hits, first_hit_row);
  });
  Lanes::sync();
  return doubts;
}

}  // namespace vicinal::detail
