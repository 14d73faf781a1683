#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/sweep.hpp>

#include "index_windows.hpp"

// Finds for each row of a group the bound up to which it has exactly k pairs, in the order (distance, j, S). Storing the
// nearest k is then an ordinary pass with one more test.
//
// A row keeps a bound with too few pairs and one with too many, and narrows them by passes that count the pairs up to a
// trial bound. The first trials look only as far as the density suggests, so a dense cloud costs no more than its nearest
// pairs. The next are interpolated. Where that stalls, as between the tied distances of a crystal, a pass ranks a sample
// of the pairs between the two bounds exactly, and takes its trial from those.
namespace vicinal::detail {

/// A place in the order (distance, j, S). With j = -1, it comes before all pairs at that distance.
struct PairBound {
  double distance;
  Candidate other;

  VICINAL_INLINE bool is_before(const Grid& grid, const PairBound& later) const {
    return distance != later.distance ? distance < later.distance : index_less(grid, other, later.other);
  }
};

enum class Pass { count, sample, store };

template <class Lanes>
class NearestBounds {
  static constexpr int sample_size = 48;

  struct Row {
    PairBound low, high, trial;
    std::int64_t up_to_low, up_to_high;  ///< The latter is -1 until a count has passed k.
    std::int64_t tally;                  ///< Of this pass.
    int patience;                        ///< For interpolation.
    Pass next;
  };

 public:
  struct Scratch {
    Row rows[Group<Lanes>::capacity];
    Marks<Lanes> marks;
    HitLists<Lanes> lists;
    PairBound sample[sample_size];
  };

  /// With `any_more`, a bound may leave more than k pairs.
  VICINAL_INLINE NearestBounds(const Visit<Lanes>& visit, Scratch& scratch, std::int64_t k, bool any_more)
      : visit_(visit), scratch_(scratch), k_(k), any_more_(any_more) {
    // A bin that is narrower than the cutoff holds about the best number of points.
    const float width = visit.space.bins.grid(visit.system, visit.group.size_class).widest_bin();
    const auto in_bin = static_cast<float>(bin_occupancy(Lanes::threads > 1).best);
    const float reach = width < 1 ? width * Kokkos::cbrtf(generous() / (4.19F * in_bin)) : 1;
    const PairBound first = at(k == 0 ? 0 : reach < 0.9F ? reach * visit.space.cutoff : visit.space.cutoff);
    each<Lanes, Group<Lanes>::capacity>(visit.rows + visit.rows % 2, [&](int row) {
      scratch.rows[row] = {at(0), first, first, 0, -1, 0, 7, k == 0 ? Pass::store : Pass::count};
    });
    choose_pass();
  }

  VICINAL_INLINE Pass pass() const { return pass_; }

  /// How far this pass must look, in cutoffs.
  VICINAL_INLINE float reach() const { return reach_; }

  /// Takes a tile whose pairs are marked. In the last pass, it leaves only the marks of the nearest.
  VICINAL_INLINE void add_tile() {
    Lanes::call([&]() VICINAL_HOT {
      Marks<Lanes>& marks = is_unbounded_ || pass_ == Pass::store ? visit_.marks : scratch_.marks;
      if (!is_unbounded_) apply_bounds(marks);
      if (pass_ == Pass::store) return;
      marks.count(visit_.tile_size, rows_);
      if (pass_ == Pass::sample) {
        marks.template each_row<Lanes>(visit_.tile_size, rows_, scratch_.lists, SlotLabel{},
                                       [&](int row, const auto& slots) VICINAL_HOT { take_sample(row, slots, marks.sizes[row]); });
      }
      each_of_pass([&](Row& row, int r) { row.tally += marks.sizes[r]; });
    });
  }

  /// Ends a pass other than the last.
  VICINAL_INLINE void next_pass() {
    each_of_pass([&](Row& row, int /*r*/) {
      if (pass_ == Pass::count) {
        take_count(row);
      } else if (row.next == Pass::sample) {
        row.next = Pass::count;
      }
      row.tally = 0;
    });
    choose_pass();
  }

 private:
  VICINAL_INLINE static PairBound at(double distance) { return {distance, {-1, 0}}; }

  /// So many pairs on average that few rows have less than k.
  VICINAL_INLINE float generous() const { return 1.5F * static_cast<float>(k_) + 8; }

  template <class F>
  VICINAL_INLINE void each_of_pass(const F& f) const {
    each<Lanes, Group<Lanes>::capacity>(visit_.rows, [&](int r) {
      if ((rows_ >> r & 1) != 0) f(scratch_.rows[r], r);
    });
    Lanes::sync();
  }

  VICINAL_INLINE const PairBound& upper(int row) const {
    return pass_ == Pass::sample ? scratch_.rows[row].high : scratch_.rows[row].trial;
  }

  VICINAL_INLINE float in_cutoffs(const PairBound& bound) const {
    return static_cast<float>(bound.distance * visit_.grid.inverse_cutoff);
  }

  VICINAL_INLINE void choose_pass() {
    Lanes::sync();
    for (pass_ = Pass::count;; pass_ = pass_ == Pass::count ? Pass::sample : Pass::store) {
      rows_ = rows_where<Lanes>(visit_.rows, [&](int row) { return scratch_.rows[row].next == pass_; });
      if (rows_ != 0) break;
    }
    float farthest = 0;
    bool bounded = pass_ == Pass::sample;
    each_of_pass([&](const Row& /*row*/, int r) {
      farthest = Kokkos::max(farthest, in_cutoffs(upper(r)));
      bounded = bounded || upper(r).distance < visit_.space.cutoff;
    });
    reach_ = Kokkos::clamp(Lanes::greatest(farthest) * (1 + 0x1p-20F), 0x1p-40F, 1.0F);
    is_unbounded_ = !Lanes::any_thread(bounded);
  }

  VICINAL_INLINE void apply_bounds(Marks<Lanes>& marks) const {
    const auto lower_limit = [&](int row) { return in_cutoffs(scratch_.rows[row].low); };
    const auto upper_limit = [&](int row) { return in_cutoffs(upper(row)); };
    Sweeps<Lanes> sweeps{visit_, rows_, marks, &visit_.marks};
    if (pass_ == Pass::sample) {
      sweeps(Between<Lanes, decltype(lower_limit), decltype(upper_limit)>{lower_limit, upper_limit});
    } else {
      sweeps(Within<Lanes, decltype(upper_limit)>{upper_limit});
    }
    sweeps.review(scratch_.lists, [&](int r, const Anchor& /*anchor*/, const Candidate& other, double square) VICINAL_HOT {
      const PairBound pair = {Kokkos::sqrt(square), other};
      const Row& row = scratch_.rows[r];
      if (pass_ != Pass::sample) return !row.trial.is_before(visit_.grid, pair);
      return row.low.is_before(visit_.grid, pair) && pair.is_before(visit_.grid, row.high);
    });
  }

  VICINAL_INLINE void take_count(Row& row) const {
    const double cutoff = visit_.space.cutoff;
    const bool too_few = row.tally < k_;
    if (too_few ? row.trial.distance >= cutoff : row.tally == k_ || any_more_) {
      row.next = Pass::store;
      return;
    }
    std::int64_t& count = too_few ? row.up_to_low : row.up_to_high;
    const bool stalls = count == row.tally;
    count = row.tally;
    (too_few ? row.low : row.high) = row.trial;
    if (row.up_to_high < 0) {
      const float factor = Kokkos::cbrtf(generous() / (static_cast<float>(count) + 1));
      row.trial = at(Kokkos::fmin(Kokkos::fmax(row.low.distance * Kokkos::clamp(factor, 1.25F, 2.5F), 0x1p-40 * cutoff), cutoff));
      return;
    }
    // Pairs are about evenly spread over the cube of the distance.
    const auto ratio = static_cast<float>(row.low.distance / row.high.distance), cube = ratio * ratio * ratio;
    const float share = (static_cast<float>(k_ - row.up_to_low) + 0.5F) / static_cast<float>(row.up_to_high - row.up_to_low + 1);
    row.trial = at(row.high.distance * Kokkos::cbrtf(cube + share * (1 - cube)));
    row.patience -= stalls ? 3 : 1;
    if (row.patience <= 0 || !(row.trial.distance > row.low.distance && row.trial.distance < row.high.distance)) {
      row.next = Pass::sample;
    }
  }

  /// `slots` are this tile's pairs that lie strictly between the row's bounds. Of all tiles, the sample comes from the
  /// one where the k-th pair would be if they came in order, as those of coincident points do.
  template <class Slots>
  VICINAL_INLINE void take_sample(int r, const Slots& slots, int size) const {
    Row& row = scratch_.rows[r];
    const std::int64_t between = row.up_to_high - row.up_to_low - (row.high.other.j >= 0 ? 1 : 0);
    const std::int64_t wanted = k_ - row.up_to_low - 1;
    if (wanted < row.tally || wanted >= row.tally + size) return;

    const int n = Kokkos::min(size, +sample_size);
    const Anchor anchor = visit_.space.anchor(visit_.group.entry[r]);
    each<Lanes>(n, [&](int k) VICINAL_HOT {
      const Candidate other = visit_.tile[slots[k * size / n]];
      scratch_.sample[k] = {length(visit_.space.vector(visit_.grid, anchor, other)), other};
    });
    Lanes::sync();
    const auto rank_wanted = static_cast<int>((2 * wanted + 1) * n / (2 * between));
    each<Lanes>(n, [&](int k) VICINAL_HOT {
      const PairBound own = scratch_.sample[k];
      int rank = 0;
      VICINAL_ROLLED
      for (int other = 0; other < n; ++other) rank += other != k && scratch_.sample[other].is_before(visit_.grid, own) ? 1 : 0;
      if (rank != rank_wanted) return;
      row.trial = own;
      if (n == between) row.next = Pass::store;
    });
    Lanes::sync();
  }

  const Visit<Lanes>& visit_;
  Scratch& scratch_;
  std::int64_t k_;
  bool any_more_;
  Pass pass_ = Pass::count;
  RowBits<Lanes> rows_ = 0;  // Of this pass.
  float reach_ = 1;
  bool is_unbounded_ = false;  // Whether each row of this pass takes all within the cutoff.
};

}  // namespace vicinal::detail
