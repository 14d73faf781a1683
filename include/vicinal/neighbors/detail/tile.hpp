#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes.hpp>
#include <vicinal/core/hardware/tuning.hpp>
#include <vicinal/geometry/detail/stencil.hpp>
#include <vicinal/neighbors/detail/search_space.hpp>

// Gathers the candidates of a group of rows into fast memory. The threads look up the bins of the stencil, a few dozen
// at a time. The lanes then load the points of those bins, move them to the right periodic image, and compress those
// that are near the group into the tile, which has an array for each coordinate.
namespace vicinal::detail {

/// Candidates for a group of rows, already shifted to the right image. Positions are in cutoffs from the group's
/// centre.
///
/// A key is 2j, plus 1 if the image would count for j's own row. So a row i takes the keys other than 2i in a full
/// list, and those above 2i in a half list, with no case for self images.
template <class Lanes>
struct Tile {
  static constexpr int capacity = Tuning<Lanes>::tile;
  static constexpr int room = capacity + (Lanes::threads == 1 ? Lanes::width : 0);  // For what compress() spills.

  alignas(cache_line) float position[3][room];
  alignas(cache_line) int key[room];
  alignas(cache_line) int code[room];

  VICINAL_INLINE Candidate operator[](std::int64_t slot) const { return {key[slot] >> 1, code[slot]}; }

  /// Fills the last pack with candidates that no row reaches.
  VICINAL_INLINE void pad(int size) {
    each<Lanes, Lanes::width>(-size & (Lanes::width - 1), [&](int k) {
      position[0][size + k] = 1e15F;
      position[1][size + k] = position[2][size + k] = 0;
      key[size + k] = 0;
    });
  }
};

/// The bounding box of a group, in cutoffs from its bin's corner.
struct GroupBounds {
  Triple<float> centre;
  Triple<float> half_size;
};

/// Some bins of a stencil that hold points and are near enough to matter.
struct BinRanges {
  static constexpr int capacity = warp_threads;

  struct alignas(16) Placement {
    float corner[3];  ///< From the group's centre.
    int tag;          ///< Twice the wrap code, plus the low bit of its candidates' keys.
  };

  int begin[capacity];
  int size[capacity];
  Placement placement[capacity];
};

/// Copies the candidates around a group into a tile, as often as it takes. It drops those that lie further than the
/// cutoff from the group's bounding box, which in a liquid is a third of them.
template <class Lanes>
class TileFiller {
 public:
  /// `reach` is the squared distance beyond which there is certainly no pair. Keys up to `useless_key` are dropped.
  VICINAL_INLINE TileFiller(const SearchSpace& space, const Grid& grid, int system, const Shift& home,
                            const GroupBounds& bounds, float reach, int useless_key)
      : space_(space),
        grid_(grid),
        table_(space.bins.points.table(grid, system)),
        stencil_(grid, home),
        bounds_(bounds),
        reach_(reach),
        useless_key_(useless_key) {}

  VICINAL_INLINE bool finished() const { return next_bin_ >= stencil_.size() && walk_.finished(); }

  /// Returns the number of candidates.
  VICINAL_INLINE int fill(Tile<Lanes>& tile, BinRanges& ranges) {
    return Lanes::call([&]() VICINAL_HOT {
      TileFiller own = *this;  // Stores to the tile cannot alias a copy, so a CPU keeps it in registers.
      const int size = own.fill_once(tile, ranges);
      next_bin_ = own.next_bin_;
      walk_ = own.walk_;
      return size;
    });
  }

 private:
  using Float = typename Lanes::Float;
  using Int = typename Lanes::Int;
  using Mask = typename Lanes::Mask;

  static constexpr int in_flight = Tuning<Lanes>::loads_in_flight;

  struct Pack {
    Float position[3];
    Int key, code;
    typename Lanes::Ballot near;
  };

  VICINAL_INLINE int fill_once(Tile<Lanes>& tile, BinRanges& ranges) {
    int size = 0;
    while (!finished()) {
      if (walk_.finished()) list_next_bins(ranges);
      auto walk = walk_;
      while (!walk.finished() && append(walk, ranges, tile, size)) walk.advance(in_flight);
      walk_ = walk;
      if (!walk.finished()) break;
    }
    tile.pad(size);
    Lanes::sync();
    return size;
  }

  /// Appends the walk's next packs. Returns false, and leaves the tile as it is, if their candidates do not fit.
  VICINAL_INLINE bool append(const typename Lanes::Walk& walk, const BinRanges& ranges, Tile<Lanes>& tile,
                             int& size) const {
    const BinnedSet& points = space_.bins.points;
    Strip<Mask> strips[in_flight];
    Pack packs[in_flight];
    VICINAL_UNROLL
    for (int k = 0; k < in_flight; ++k) {
      strips[k] = walk.peek(k);
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) packs[k].position[a] = Lanes::load(points.local[a] + strips[k].at);
      packs[k].key = Lanes::load(points.entry + strips[k].at);
    }

    int new_size = size;
    VICINAL_UNROLL
    for (int k = 0; k < in_flight; ++k) {
      make_candidates(packs[k], ranges.placement[strips[k].range], strips[k].valid);
      new_size += Lanes::count(packs[k].near);
    }
    if (new_size > Tile<Lanes>::capacity) return false;

    VICINAL_UNROLL
    for (const Pack& pack : packs) {
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) Lanes::compress(pack.near, pack.position[a], tile.position[a] + size);
      Lanes::compress(pack.near, pack.key, tile.key + size);
      Lanes::compress(pack.near, pack.code, tile.code + size);
      size += Lanes::count(pack.near);
    }
    return true;
  }

  /// Turns binned points into candidates, and marks those worth keeping.
  VICINAL_INLINE void make_candidates(Pack& pack, const BinRanges::Placement placement, Mask valid) const {
    Float gap_squared = Lanes::splat(0.0F);
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      pack.position[a] += Lanes::splat(placement.corner[a]);
      const Float gap =
          Lanes::max(Lanes::abs(pack.position[a]) - Lanes::splat(bounds_.half_size[a]), Lanes::splat(0.0F));
      gap_squared = Lanes::multiply_add(gap, gap, gap_squared);
    }
    // The entry's low bit belongs in the code, and the tag's in the key.
    const Int tag = Lanes::splat(placement.tag), swap = (pack.key ^ tag) & Lanes::splat(1);
    pack.key = pack.key ^ swap;
    pack.code = tag ^ swap;
    const Mask useful = Lanes::both(gap_squared<Lanes::splat(reach_), pack.key> Lanes::splat(useless_key_));
    pack.near = Lanes::vote(Lanes::both(valid, useful));
  }

  VICINAL_INLINE void list_next_bins(BinRanges& ranges) {
    const int end = Kokkos::min(next_bin_ + BinRanges::capacity, stencil_.size());
    int listed = 0;
    Lanes::sync();
    for (; next_bin_ < end; next_bin_ += Lanes::threads) {
      const int index = next_bin_ + Lanes::thread();
      BinRanges::Placement placement = {};
      int begin = 0, size = 0;
      if (index < end) {
        const NearbyBin nearby = stencil_.at(grid_, index);
        if (nearby.exists && place(nearby, placement)) {
          const int* const start = space_.bins.points.sort.start + table_.find(grid_, nearby.bin);
          begin = start[0];
          size = start[1] - begin;
        }
      }
      const Tally tally = Lanes::tally(size > 0);
      if (size > 0) {
        ranges.begin[listed + tally.before] = begin;
        ranges.size[listed + tally.before] = size;
        ranges.placement[listed + tally.before] = placement;
      }
      listed += tally.total;
    }
    Lanes::sync();
    walk_.start(ranges.begin, ranges.size, listed);
  }

  /// Returns false if all of the bin is out of reach.
  VICINAL_INLINE bool place(const NearbyBin& nearby, BinRanges::Placement& placement) const {
    float gap_squared = 0;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const float corner = placement.corner[a] = nearby.corner[a] - bounds_.centre[a], half = stencil_.width(a) / 2;
      const float gap = Kokkos::fabs(corner + half) - half - bounds_.half_size[a];
      gap_squared += gap > 0 ? gap * gap : 0;
    }
    if (nearby.wrap.is_zero()) {
      placement.tag = space_.self ? 1 : 0;
    } else {
      const bool counts_for_itself = !space_.half || leading_sign(grid_.lattice.shift_of(nearby.wrap)) > 0;
      placement.tag = 2 * grid_.encode(nearby.wrap) + (counts_for_itself ? 1 : 0);
    }
    return gap_squared < reach_;
  }

  const SearchSpace& space_;
  const Grid& grid_;
  BinTable table_;
  Stencil stencil_;
  GroupBounds bounds_;
  float reach_;
  int useless_key_;
  int next_bin_ = 0;
  typename Lanes::Walk walk_;
};

}  // namespace vicinal::detail
