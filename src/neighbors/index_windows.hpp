#pragma once

#include <cstdint>

#include <vicinal/core/detail/bisect.hpp>
#include <vicinal/core/hardware/lanes_sort.hpp>
#include <vicinal/neighbors/detail/tile_filler.hpp>

// Brings the candidates of a group in the order (j, S). Marks are listed in the order of their tile, so sorting a tile
// once sorts all its rows. If the candidates need several tiles, each tile takes a window of indices from all bins,
// which are sorted by index themselves. So long rows need no merging, and a row that keeps its lowest indices is done
// early.
namespace vicinal::detail {

/// Maps the shifts of a grid's wraps to [0, 1), in their order. Two images of one point differ in S only by those.
class ImageOrder {
 public:
  VICINAL_INLINE explicit ImageOrder(const Grid& grid) {
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      most_[a] = 0;
      VICINAL_UNROLL
      for (int k = 0; k < 3; ++k) most_[a] += double(grid.most_wraps(k)) * Kokkos::abs(grid.lattice.to_cell[k][a]);
      step_[a] = 1 / (2 * most_[a] + 1);
    }
  }

  VICINAL_INLINE double operator()(const Shift& shift) const {
    double fraction = 0.5;
    VICINAL_UNROLL
    for (int a = 2; a >= 0; --a) fraction = (shift[a] + most_[a] + fraction) * step_[a];
    return fraction;
  }

 private:
  Vector most_, step_;
};

/// The order (j, S).
VICINAL_INLINE bool index_less(const Grid& grid, const Candidate& a, const Candidate& b) {
  if (a.j != b.j) return a.j < b.j;
  return leading_sign(grid.decode(a.code >> 1) - grid.decode(b.code >> 1)) < 0;
}

template <class Lanes>
using TileSort = SmallSort<Lanes, Tile<Lanes>::capacity>;

template <class Lanes>
VICINAL_INLINE void sort_tile(const Visit<Lanes>& visit, TileSort<Lanes>& order) {
  Lanes::call([&]() VICINAL_HOT {
    Tile<Lanes>& tile = visit.tile;
    const int n = visit.tile_size;
    int low = INT32_MAX, high = 0, codes = 0;
    each<Lanes>(n, [&](int slot) {
      low = Kokkos::min(low, tile[slot].j);
      high = Kokkos::max(high, tile[slot].j);
      codes |= tile.code[slot];
    });
    low = Lanes::least(low);
    high = Lanes::greatest(high);
    // Only a cell of few bins can have several images of a point in one tile.
    bool repeats = false;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a)
      repeats = repeats || (a < visit.grid.lattice.periodic_axes && visit.grid.axes[a].bins < 4);
    repeats = repeats && Lanes::any_thread(codes > 1);

    const ImageOrder image_order(visit.grid);
    const double scale = Kokkos::fmin(((1 << order.rough_bits) - 1) / (double(high) - low + 1), repeats ? 1e9 : 1);
    order.sort(
        n,
        [&](int slot) VICINAL_HOT {
          const double fraction = repeats ? image_order(visit.grid.decode(tile.code[slot] >> 1)) : 0;
          return static_cast<int>((tile[slot].j - low + fraction) * scale);
        },
        [&](int a, int b) VICINAL_HOT { return index_less(visit.grid, tile[a], tile[b]); });
    order.apply(tile.key, n);
    order.apply(tile.code, n);
    VICINAL_ROLLED
    for (auto& axis : visit.coordinates.axis) order.apply(axis, n);
  });
}

/// Fills one tile after another, each with candidates that all come after those of the last. Bins that are `OnCurve`
/// are not sorted by index, so each window reads all their points, and may be empty.
template <class Lanes, bool OnCurve = false>
class IndexWindows {
 public:
  /// Unless it `splits`, this is a plain TileFiller.
  VICINAL_INLINE IndexWindows(float reach, bool splits) : filler_(reach), reach_(reach), splits_(splits) {}

  /// Returns false if a point has more images than a tile holds, and double cannot tell them apart.
  VICINAL_INLINE bool fill(Visit<Lanes>& visit, BinRanges& ranges) {
    while (true) {
      const int high = width_ == 0 ? INT32_MAX : static_cast<int>(Kokkos::min<std::int64_t>(low_ + width_, INT32_MAX));
      Window window = {visit, low_, high, image_low_, image_low_ + image_width_};
      if (splits_) filler_ = TileFiller<Lanes, OnCurve>(reach_);
      filler_.fill(visit, ranges, window);
      if (!splits_) return true;
      if (visit.last_tile) {
        visit.last_tile = !advance(Lanes::least(window.next), visit.tile_size);
        return true;
      }
      if (width_ == 0) {
        Survey all = {visit.space.bins.points, visit.system};
        TileFiller<Lanes, OnCurve>(reach_).list_all_bins(visit, ranges, all);
        low_ = Lanes::least(all.lowest);
        const int points =
            Lanes::sum(static_cast<int>(Kokkos::min<std::int64_t>(all.points, INT32_MAX / Lanes::threads)));
        width_ = (std::int64_t{Lanes::greatest(all.highest)} - low_) * Tile<Lanes>::capacity / points + 1;
      } else if (width_ > 1) {
        width_ /= 2;
      } else if (image_width_ /= 2; image_width_ < 0x1p-50) {
        return false;
      }
    }
  }

 private:
  /// Takes no point, and only notes which indices this thread's bins have.
  struct Survey {
    const BinnedSet& set;
    int system;
    int lowest = INT32_MAX, highest = 0;
    std::int64_t points = 0;

    VICINAL_INLINE void narrow(const Shift& /*wrap*/, int& begin, int& end) {
      if (end <= begin) return;
      lowest = Kokkos::min(lowest, OnCurve ? set.first[system] : set.entry(begin) >> 1);
      highest = Kokkos::max(highest, OnCurve ? set.first[system + 1] - 1 : set.entry(end - 1) >> 1);
      points += end - begin;
      end = begin;
    }
  };

  /// The indices [low, high), and of those the images whose ImageOrder lies in [image_low, image_high).
  struct Window {
    const Visit<Lanes>& visit;
    int low, high;
    double image_low, image_high;
    int next = INT32_MAX;  ///< The lowest index past the window in this thread's bins.

    VICINAL_INLINE void narrow(const Shift& wrap, int& begin, int& end) {
      if (end <= begin || (low == 0 && high == INT32_MAX)) return;
      if constexpr (OnCurve) {
        if (high < visit.space.bins.points.first[visit.system + 1]) next = high;
      } else {
        bisect(begin, end);
      }
      if (image_high - image_low < 1) {
        const double order = ImageOrder(visit.grid)(visit.grid.lattice.shift_of(wrap));
        if (order < image_low || order >= image_high) end = begin;
      }
    }

    VICINAL_INLINE void bisect(int& begin, int& end) {
      const auto index = [&points = visit.space.bins.points](int position) { return points.entry(position) >> 1; };
      const int bin_end = end;
      bisect_range(
          begin, end, [&](int position) { return index(position) < low; },
          [&](int position) { return index(position) >= high; });
      if (end < bin_end) next = Kokkos::min(next, index(end));
    }
  };

  /// Moves on to the index `next`, which passes over any gap at no cost. Returns false if nothing is left.
  VICINAL_INLINE bool advance(int next, int tile_size) {
    constexpr int wanted = Tile<Lanes>::capacity * 3 / 4;
    if (image_width_ < 1) {
      // The widths are powers of two, so the windows over one point end exactly at 1.
      image_low_ += image_width_;
      if (tile_size < wanted / 3 && Kokkos::fmod(image_low_, 2 * image_width_) == 0)
        image_width_ = Kokkos::fmin(2 * image_width_, 0.5);
      if (image_low_ < 1) return true;
      image_low_ = 0;
      image_width_ = 1;
    } else {
      // Indices that follow space come in bursts, so a window that was too small grows with caution.
      const float factor = 2.0F * wanted / static_cast<float>(wanted + tile_size);
      width_ = static_cast<std::int64_t>(Kokkos::fmin(Kokkos::ceil(static_cast<float>(width_) * factor), 0x1p31F));
    }
    low_ = next;
    return next < INT32_MAX;
  }

  TileFiller<Lanes, OnCurve> filler_;
  float reach_;
  bool splits_;
  int low_ = 0;
  std::int64_t width_ = 0;  // The first try takes all.
  double image_low_ = 0, image_width_ = 1;
};

}  // namespace vicinal::detail
