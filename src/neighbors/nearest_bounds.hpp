#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/sweep.hpp>

#include "float_selection.hpp"
#include "index_windows.hpp"

// Finds for each row of a group the bound up to which it has exactly k pairs, in the order (distance, j, S). Storing
// the nearest k is then an ordinary pass with one more test.
//
// A pass counts the pairs up to a trial bound. The first looks only as far as the density suggests, so a dense cloud
// costs no more than its nearest pairs. If one tile holds them all, the k-th is selected there and then. Otherwise a
// row keeps a bound with too few pairs and one with too many, and interpolates the next trial. Where that stalls, as
// between tied distances, a pass ranks a sample of the pairs between the two bounds exactly, and takes its trial from
// those.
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
  static constexpr auto in_bin = static_cast<float>(bin_occupancy(Lanes::threads > 1).best);

  struct Row {
    PairBound low, high, trial;
    std::int64_t up_to_low, up_to_high;  ///< The latter is -1 until a count has passed k.
    std::int64_t tally;                  ///< Of this pass.
    int patience;                        ///< For interpolation.
    Pass next;
  };

 public:
  /// A bin with more points is worth a closer look.
  static constexpr int crowd = static_cast<int>(bin_occupancy(Lanes::threads > 1).most);

  struct Scratch {
    Row rows[Group<Lanes>::capacity];
    Marks<Lanes> marks;
  };
  struct Spare {
    HitLists<Lanes> lists;
    PairBound sample[sample_size];
    Overlay<Lanes, float[blocks_of(Tile<Lanes>::capacity, selection_step<Lanes>) * selection_step<Lanes>],
            TileSort<Lanes>>
        squares_or_sort;
  };

  /// With `any_more`, a bound may leave more than k pairs.
  VICINAL_INLINE NearestBounds(const Visit<Lanes>& visit, Scratch& scratch, Spare& spare, std::int64_t k, bool any_more)
      : visit_(visit), scratch_(scratch), spare_(spare), k_(k), any_more_(any_more) {
    const bool is_known = k == 0 || k == INT64_MAX;
    const float reach = is_known ? 1 : likely_reach();
    const PairBound first = at(k == 0 ? 0 : reach < 0.8F ? reach * visit.space.cutoff : visit.space.cutoff);
    each<Lanes, Group<Lanes>::capacity>(visit.rows + visit.rows % 2, [&](int row) {
      scratch.rows[row] = {at(0), first, first, 0, -1, 0, 7, is_known ? Pass::store : Pass::count};
    });
    choose_pass();
  }

  VICINAL_INLINE Pass pass() const { return pass_; }

  /// How far this pass must look, in cutoffs.
  VICINAL_INLINE float reach() const { return reach_; }

  /// Takes a tile whose pairs are marked. In the last pass, it leaves only the marks of the nearest.
  VICINAL_INLINE void add_tile() {
    Lanes::call([&]() VICINAL_HOT {
      Marks<Lanes>*const own = &scratch_.marks, *const all = &visit_.marks;
      Marks<Lanes>& marks = *(is_unbounded_ || pass_ == Pass::store ? all : own);
      if (!is_unbounded_) apply_bounds(marks);
      if (pass_ == Pass::store) return;
      marks.count(visit_.tile_size, rows_);
      RowBits<Lanes> listed = rows_;
      if (pass_ == Pass::count) {
        const bool selects = visit_.first_tile && visit_.last_tile && !any_more_ && !visit_.grid.folded();
        listed = rows_where<Lanes>(selects ? visit_.rows : 0,
                                   [&](int row) { return (rows_ >> row & 1) != 0 && marks.sizes[row] > k_; });
      }
      marks.template each_row<Lanes>(
          visit_.tile_size, listed, spare_.lists, SlotLabel{}, [&](int row, const std::uint16_t* slots) VICINAL_HOT {
            pass_ == Pass::count ? select(row, slots, marks.sizes[row]) : take_sample(row, slots, marks.sizes[row]);
          });
      each_of_pass([&](Row& row, int r) { row.tally += marks.sizes[r]; });
    });
  }

  /// Ends a pass other than the last.
  VICINAL_INLINE void next_pass() {
    each_of_pass([&](Row& row, int /*r*/) {
      if (row.next == Pass::count) {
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

  /// How far that many lie, in cutoffs. A bin that is narrower than the cutoff holds about the best number of points,
  /// unless it is crowded. Then its curve shows the density.
  VICINAL_INLINE float likely_reach() const {
    const Bins& bins = visit_.space.bins;
    const Group<Lanes>& group = visit_.group;
    const Grid& grid = bins.grids[group.grid_number];
    const float width = grid.widest_bin(), balls = generous() / 4.19F;
    const int bucket = bins.points.tables[group.grid_number].find(bins.points.bin_keys, grid, group.own.bin);
    const int begin = bins.points.sort.start[bucket], end = bins.points.sort.start[bucket + 1];
    if (end - begin <= crowd) return width < 1 ? width * Kokkos::cbrtf(balls / in_bin) : 1;

    const BinCurve curve(bins.points.records, grid, visit_.space.cutoff);
    int position = begin, after = end;
    curve.narrow(curve.place_of(bins.queries.records[group.first + visit_.rows / 2]), BinCurve::depth, position, after);
    const float volume = halves_of_one(3 * BinCurve::depth - curve.tightest_around<Lanes>(position, begin, end));
    return width * Kokkos::cbrtf(balls * volume / BinCurve::typical_points);
  }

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
    sweeps.review(spare_.lists,
                  [&](int r, const Anchor& /*anchor*/, const Candidate& other, double square) VICINAL_HOT {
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
      const float factor = Kokkos::cbrtf(rough_quotient(generous(), static_cast<float>(count) + 1));
      row.trial = at(
          Kokkos::fmin(Kokkos::fmax(row.low.distance * Kokkos::clamp(factor, 1.25F, 2.5F), 0x1p-40 * cutoff), cutoff));
      return;
    }
    // Pairs are about evenly spread over the cube of the distance.
    const float ratio = rough_quotient(in_cutoffs(row.low), in_cutoffs(row.high)), cube = ratio * ratio * ratio;
    const float share = rough_quotient(static_cast<float>(k_ - row.up_to_low) + 0.5F,
                                       static_cast<float>(row.up_to_high - row.up_to_low + 1));
    row.trial = at(row.high.distance * Kokkos::cbrtf(cube + share * (1 - cube)));
    row.patience -= stalls ? 3 : 1;
    if (row.patience <= 0 || !(row.trial.distance > row.low.distance && row.trial.distance < row.high.distance)) {
      row.next = Pass::sample;
    }
  }

  /// `slots` are this tile's pairs that lie strictly between the row's bounds. Of all tiles, the sample comes from the
  /// one where the k-th pair would be if they came in order, as those of coincident points do.
  VICINAL_INLINE void take_sample(int r, const std::uint16_t* slots, int size) const {
    Row& row = scratch_.rows[r];
    const std::int64_t between = row.up_to_high - row.up_to_low - (row.high.other.j >= 0 ? 1 : 0);
    const std::int64_t wanted = k_ - row.up_to_low - 1;
    if (wanted < row.tally || wanted >= row.tally + size) return;

    const int n = Kokkos::min(size, +sample_size);
    each<Lanes>(n, [&](int k) VICINAL_HOT { spare_.sample[k].other = visit_.tile[slots[k * size / n]]; });
    try_sample(r, n, static_cast<int>((2 * wanted + 1) * n / (2 * between)), n == between);
  }

  /// `slots` are all the row's pairs up to its trial bound, and more than k. This settles the row, unless too many of
  /// them tie with the k-th.
  VICINAL_INLINE void select(int r, const std::uint16_t* slots, int size) const {
    float* const squares = spare_.squares_or_sort.first;
    const Probe probe = visit_.group.probe[r];
    each_fetched<Lanes>(
        size,
        [&](int k) VICINAL_HOT {
          float square = probe.square;
          VICINAL_UNROLL
          for (int a = 0; a < 3; ++a) {
            const float x = visit_.coordinates.axis[a][slots[k]];
            square += x * (x + probe.slope[a]);
          }
          return Kokkos::fabs(square);
        },
        [&](int k, float square) VICINAL_HOT { squares[k] = square; });
    // Two pairs whose floats are further apart than this have the same order in double.
    const float margin = 3 * visit_.error;
    const Selection kth = select_kth<Lanes>(squares, size, static_cast<int>(k_), reach_ * reach_ + margin, margin);
    if (kth.next - kth.high > margin) [[likely]] {
      if (Lanes::thread() == 0) {
        scratch_.rows[r].trial = at(Kokkos::sqrtf((kth.high + kth.next) / 2) * visit_.space.cutoff);
        scratch_.rows[r].next = Pass::store;
      }
      return Lanes::sync();
    }

    int before = 0, n = 0;
    VICINAL_ROLLED
    for (int first = 0; first < size; first += Lanes::threads) {
      const int k = first + Lanes::thread();
      const float square = k < size ? squares[k] : HUGE_VALF;
      const bool is_before = square < kth.low - margin, is_close = !is_before && square <= kth.high + margin;
      const Tally close = Lanes::tally(is_close);
      if (is_close && n + close.before < sample_size) spare_.sample[n + close.before].other = visit_.tile[slots[k]];
      n += close.total;
      before += Lanes::tally(is_before).total;
    }
    if (n <= sample_size) try_sample(r, n, static_cast<int>(k_) - before - 1, true);
    Lanes::sync();
  }

  /// Measures the n candidates of the sample exactly, and makes the one with that rank the row's trial.
  VICINAL_INLINE void try_sample(int r, int n, int wanted_rank, bool is_kth) const {
    const Anchor anchor = visit_.space.anchor(visit_.group.entry[r]);
    Lanes::sync();
    each<Lanes>(n, [&](int k) VICINAL_HOT {
      spare_.sample[k].distance = length(visit_.space.vector(visit_.grid, anchor, spare_.sample[k].other));
    });
    Lanes::sync();
    each<Lanes>(n, [&](int k) VICINAL_HOT {
      const PairBound own = spare_.sample[k];
      // In a crystal most of these tie, and a CPU could predict no branch. Only images of one point need their shifts.
      int rank = 0, images = 0;
      VICINAL_ROLLED
      for (int other = 0; other < n; ++other) {
        const PairBound pair = spare_.sample[other];
        const int ties = pair.distance == own.distance;
        rank += int{pair.distance < own.distance} + (ties & int{pair.other.j < own.other.j});
        images += ties & int{pair.other.j == own.other.j};
      }
      VICINAL_ROLLED
      for (int other = 0; images > 1 && other < n; ++other)
        rank += spare_.sample[other].other.j == own.other.j && spare_.sample[other].distance == own.distance &&
                spare_.sample[other].is_before(visit_.grid, own);
      if (rank != wanted_rank) return;
      scratch_.rows[r].trial = own;
      if (is_kth) scratch_.rows[r].next = Pass::store;
    });
    Lanes::sync();
  }

  const Visit<Lanes>& visit_;
  Scratch& scratch_;
  Spare& spare_;
  std::int64_t k_;
  bool any_more_;
  Pass pass_ = Pass::count;
  RowBits<Lanes> rows_ = 0;  // Of this pass.
  float reach_ = 1;
  bool is_unbounded_ = false;  // Whether each row of this pass takes all within the cutoff.
};

}  // namespace vicinal::detail
