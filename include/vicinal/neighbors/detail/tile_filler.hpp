#pragma once

#include <cstdint>

#include <vicinal/geometry/detail/bin_curve.hpp>
#include <vicinal/geometry/detail/stencil.hpp>
#include <vicinal/neighbors/detail/visit.hpp>

// Gathers the candidates of a group into its tile, one size class after another. The threads look up the bins of the
// class's stencil, a few dozen at a time. The lanes then load the points of those bins, move them to the right periodic
// image, and compress those that are near the group into the tile.
namespace vicinal::detail {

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

/// The Window that takes every point of a bin. Others narrow the range of positions [begin, end).
struct WholeBins {
  VICINAL_INLINE void narrow(const Shift& /*wrap*/, int& /*begin*/, int& /*end*/) const {}
};

/// Fills a tile as often as it takes. It drops the candidates that are out of reach of the group's bounding box, which
/// in a liquid is a third of them. `OnCurve` is Bins::on_curve. It then reads only the parts of wide bins that it
/// needs, and takes only the indices [window.low, window.high) of those.
template <class Lanes, bool OnCurve = false>
class TileFiller {
 public:
  /// `reach` is in cutoffs.
  VICINAL_INLINE explicit TileFiller(float reach = 1) : reach_(reach) {}

  /// Loads the next tile.
  template <class Window = WholeBins>
  VICINAL_INLINE void fill(Visit<Lanes>& visit, BinRanges& ranges, Window&& window = {}) {
    Lanes::call([&]() VICINAL_HOT {
      TileFiller own = *this;  // Stores to the tile cannot alias a copy, so a CPU keeps it in registers.
      own.fill_once(visit, ranges, window);
      *this = own;
    });
  }

  /// Shows the window each bin, and loads nothing.
  template <class Window>
  VICINAL_INLINE void list_all_bins(const Visit<Lanes>& visit, BinRanges& ranges, Window& window) {
    while (classes_done_ < visit.space.bins.class_count(visit.system)) list_next_bins(visit, ranges, window);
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

  /// What a candidate must pass.
  struct Cull {
    Float half_size[3], square_reach;
    Int useless_key;  ///< And all below it.
    Int end_index;    ///< Only on a curve.
  };

  template <class Window>
  VICINAL_INLINE void fill_once(Visit<Lanes>& visit, BinRanges& ranges, Window& window) {
    const int classes = visit.space.bins.class_count(visit.system);
    int size = 0;
    float error = 0;
    while (!walk_.finished() || classes_done_ < classes) {
      if (walk_.finished()) list_next_bins(visit, ranges, window);
      const Triple<float> half = visit.group.half_size;
      Cull cull = {{Lanes::splat(half[0]), Lanes::splat(half[1]), Lanes::splat(half[2])},
                   Lanes::splat(square_reach_),
                   Lanes::splat(visit.space.half ? visit.group.entry[0] & ~1 : -1),
                   Lanes::splat(0)};
      if constexpr (OnCurve) {
        cull.useless_key = Lanes::splat(2 * window.low - 1);
        cull.end_index = Lanes::splat(window.high);
      }
      const Quad<int>* const records = visit.space.bins.points.records;
      const int before = size;
      auto walk = walk_;
      while (!walk.finished() && append(walk, ranges, records, cull, visit, size)) walk.advance(in_flight);
      walk_ = walk;
      if (size > before || error == 0) error = error_ > error ? error_ : error;
      if (!walk.finished()) break;
    }
    visit.tile_size = size;
    visit.error = error;
    visit.last_tile = walk_.finished();
    visit.pad_tile();
  }

  /// Appends the walk's next packs. Returns false, and leaves the tile as it is, if their candidates do not fit.
  VICINAL_INLINE static bool append(const typename Lanes::Walk& walk, const BinRanges& ranges, const Quad<int>* records,
                                    const Cull& cull, const Visit<Lanes>& visit, int& size) {
    Strip<Mask> strips[in_flight];
    Quad<Int> loaded[in_flight];
    VICINAL_UNROLL
    for (int k = 0; k < in_flight; ++k) {
      strips[k] = walk.peek(k);
      loaded[k] = Lanes::load_records(records + strips[k].at);
    }

    Pack packs[in_flight];
    int new_size = size;
    VICINAL_UNROLL
    for (int k = 0; k < in_flight; ++k) {
      make_candidates(packs[k], loaded[k], ranges.placement[strips[k].range], strips[k].valid, cull);
      new_size += Lanes::count(packs[k].near);
    }
    if (new_size > Tile<Lanes>::capacity) return false;

    VICINAL_UNROLL
    for (const Pack& pack : packs) {
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) Lanes::compress(pack.near, pack.position[a], visit.coordinates.axis[a] + size);
      Lanes::compress(pack.near, pack.key, visit.tile.key + size);
      Lanes::compress(pack.near, pack.code, visit.tile.code + size);
      size += Lanes::count(pack.near);
    }
    return true;
  }

  /// Turns binned points into candidates, and marks those worth keeping.
  VICINAL_INLINE static void make_candidates(Pack& pack, const Quad<Int>& records, const BinRanges::Placement placement,
                                             Mask valid, const Cull& cull) {
    Float gap_squared = Lanes::splat(0.0F);
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      pack.position[a] = Lanes::from_bits(records.word[a]) + Lanes::splat(placement.corner[a]);
      const Float gap = Lanes::max(Lanes::abs(pack.position[a]) - cull.half_size[a], Lanes::splat(0.0F));
      gap_squared = Lanes::multiply_add(gap, gap, gap_squared);
    }
    // The entry's low bit belongs in the code, and the tag's in the key.
    const Int tag = Lanes::splat(placement.tag), swap = (records.word[3] ^ tag) & Lanes::splat(1);
    pack.key = records.word[3] ^ swap;
    pack.code = tag ^ swap;
    const Mask in_reach = gap_squared < cull.square_reach;
    Mask useful = pack.key > cull.useless_key;
    if constexpr (OnCurve) useful = Lanes::both(useful, (pack.key >> 1) < cull.end_index);
    pack.near = Lanes::vote(Lanes::both(valid, Lanes::both(in_reach, useful)));
  }

  /// Sets the reach and the error for a size class, and returns its stencil. Making that again for each few dozen bins
  /// is cheaper than keeping it in a GPU's registers.
  VICINAL_INLINE Stencil enter_class(const Visit<Lanes>& visit, const Grid& grid, int size_class) {
    const Bins& bins = visit.space.bins;
    const Group<Lanes>& group = visit.group;
    float reach = reach_, bin = grid.widest_bin();
    PlacedBin origin = group.own;
    if (bins.classes != nullptr) {
      const Grid& own_grid = bins.grids[group.grid_number];
      reach = smaller(reach, bins.classes[visit.system].reach[group.size_class][size_class]);
      bin = larger(bin, own_grid.widest_bin());
      if (size_class != group.size_class) origin = origin.moved(own_grid, grid, visit.space.cutoff);
    }
    const float half = Kokkos::max(group.half_size[0], Kokkos::max(group.half_size[1], group.half_size[2]));
    float slack = visit.grid.slack;
    // In a sub-bin, positions are still rounded at the size of the whole bin, but their squares no longer are.
    const float slack_in_sub_bins = slack + 0x1p-20F * bin;
    const int halvings = OnCurve ? halvings_for(grid, reach + half + slack_in_sub_bins) : 0;
    if (halvings > 0) {
      slack = slack_in_sub_bins;
      bin *= halves_of_one(halvings);
      origin = origin.halved(grid, halvings);
    }
    const float span = reach + bin + half;
    error_ = float_error_bound(span, reach, slack);
    square_reach_ = reach * reach + error_;
    const float beyond = reach + slack + 0x1p-20F * span;
    return {grid, origin, group.half_size + Triple<float>{{beyond, beyond, beyond}}, halvings};
  }

  /// Each sub-bin costs a bisection, so they stay wide enough for a few to cover a box of this half size.
  VICINAL_INLINE static int halvings_for(const Grid& grid, float half_size) {
    using Kokkos::Experimental::bit_width_builtin;
    const float narrowest = smaller(grid.widths[0], smaller(grid.widths[1], grid.widths[2]));
    // In a thin cell, too many halvings would waste bisections along one axis, and too few candidates along the others.
    // So they follow the geometric mean of the widths. Its logarithm needs no square root: see rough_quotient.
    const float wanted = 1.5F * half_size;
    const float square_parts = rough_quotient(narrowest, wanted) * rough_quotient(grid.widest_bin(), wanted);
    const int halvings = ((PortableLanes::bits(square_parts) >> 23) - 127) / 2;
    const unsigned bins = grid.axes[0].bins | grid.axes[1].bins | grid.axes[2].bins;
    // The numbers of sub-bins must leave as much room in an int as those of bins do.
    return Kokkos::max(0, Kokkos::min(halvings, Kokkos::min<int>(+BinCurve::depth, 28 - bit_width_builtin(bins))));
  }

  template <class Window>
  VICINAL_INLINE void list_next_bins(const Visit<Lanes>& visit, BinRanges& ranges, Window& window) {
    const Bins& bins = visit.space.bins;
    const Group<Lanes>& group = visit.group;
    // The group's own class comes first.
    const int size_class =
        classes_done_ == 0 ? group.size_class : classes_done_ - (classes_done_ <= group.size_class ? 1 : 0);
    const Grid& grid = bins.grids[bins.grid_number(visit.system, size_class)];
    const BinTable table = bins.points.tables[bins.grid_number(visit.system, size_class)];
    const Stencil stencil = enter_class(visit, grid, size_class);
    const int* const starts = bins.points.sort.start;
    const bool leads = visit.rows_lead && classes_done_ == 0;

    Lanes::sync();
    // The rows' own bin, from the first row on. The stencil then adds what comes before. All threads store the same,
    // since after a branch on the thread here nvcc takes the whole traversal for divergent.
    int listed = 0;
    if (leads && next_bin_ == 0) {
      ranges.begin[0] = group.first;
      ranges.size[0] = starts[group.bucket + 1] - group.first;
      ranges.placement[0] = {{group.own.corner[0], group.own.corner[1], group.own.corner[2]}, 0};
      listed = 1;
    }
    const int last_bin = Kokkos::min(next_bin_ + BinRanges::capacity - listed, stencil.size());
    Shift step = stencil.step_of(next_bin_ + Lanes::thread());
    // The threads of a warp take one bin each.
    for (int index = next_bin_; index < last_bin; index += Lanes::threads, stencil.advance(step)) {
      BinRanges::Placement placement = {};
      int begin = 0, end = 0;
      NearbyBin nearby = stencil.at(grid, step);
      if (index + Lanes::thread() < last_bin && nearby.exists && is_in_reach(nearby, stencil, group)) {
        const Shift sub_bin = stencil.halvings() > 0 ? stencil.widen(nearby) : Shift{};
        const int bucket = table.find(bins.points.bin_keys, grid, nearby.bin);
        begin = starts[bucket];
        end = leads && bucket == group.bucket && nearby.wrap.is_zero() ? group.first : starts[bucket + 1];
        placement = {{nearby.corner[0], nearby.corner[1], nearby.corner[2]}, tag_of(visit, nearby.wrap)};
        if (stencil.halvings() > 0)
          BinCurve(bins.points.records, grid, visit.space.cutoff).narrow(sub_bin, stencil.halvings(), begin, end);
        window.narrow(nearby.wrap, begin, end);
      }
      const Tally tally = Lanes::tally(end > begin);
      if (end > begin) {
        ranges.begin[listed + tally.before] = begin;
        ranges.size[listed + tally.before] = end - begin;
        ranges.placement[listed + tally.before] = placement;
      }
      listed += tally.total;
      if constexpr (Lanes::threads > 1) break;
    }
    Lanes::sync();
    walk_.start(ranges.begin, ranges.size, listed);
    next_bin_ = last_bin < stencil.size() ? last_bin : 0;
    classes_done_ += last_bin < stencil.size() ? 0 : 1;
  }

  VICINAL_INLINE bool is_in_reach(const NearbyBin& nearby, const Stencil& stencil, const Group<Lanes>& group) const {
    float gap_squared = 0;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      const float half = stencil.width(a) / 2, gap = Kokkos::fabs(nearby.corner[a] + half) - half - group.half_size[a];
      gap_squared += gap > 0 ? gap * gap : 0;
    }
    return gap_squared < square_reach_;
  }

  VICINAL_INLINE static int tag_of(const Visit<Lanes>& visit, const Shift& wrap) {
    if (wrap.is_zero()) return visit.space.self && !visit.space.half_by_id ? 1 : 0;
    const bool counts_for_itself = !visit.space.half || leading_sign(visit.grid.lattice.shift_of(wrap)) > 0;
    return 2 * visit.grid.encode(wrap) + (counts_for_itself ? 1 : 0);
  }

  float reach_;
  int classes_done_ = 0, next_bin_ = 0;
  float square_reach_ = 0, error_ = 0;  // Of the class that the walk is in.
  typename Lanes::Walk walk_;
};

}  // namespace vicinal::detail
