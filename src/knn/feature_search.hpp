#pragma once

#include "all_pairs.hpp"

// The kNN kernel for feature vectors. A task takes a group of queries, and AllPairs measures them against all points of
// their system. Each query appends the points below its limit to a list in fast memory. A full list is cut back to the
// nearest, which lowers the limit. If k is above Chunk, the points are read again for each further chunk.
namespace vicinal::detail::knn {

/// Capacity is the room of each list, which is larger than Chunk.
template <int Chunk, int Capacity>
struct FeatureSearch {
  static constexpr int chunk = Chunk;

  template <class Lanes>
  struct Scratch {
    static constexpr int group = AllPairs<Lanes>::group;

    CandidateList<Capacity, false> lists[group];
    Ranking<Capacity> ranking;
    double limits[group];
    Candidate resume_after[group];  ///< The last of the chunk before.
    int counts[group], done[group];
  };

  Features features;
  Criteria criteria;
  RowWriter rows;
  bool finishes;
  std::int64_t tasks;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    const int live = features.ranges.state->rows;
    if (finishes) rows.clear_unused_rows<Lanes>(features.ranges, live, task, tasks);
    const AllPairs<Lanes> pairs(features, criteria, live, task);
    if (pairs.begin >= pairs.end) return;

    each<Lanes>(pairs.group, [&](int place) { scratch.done[place] = 0; });
    bool more = true;
    for (int done = 0; more; done += Chunk) {
      const int want = Kokkos::min(criteria.k - done, +Chunk);
      each<Lanes>(pairs.group, [&](int place) {
        scratch.counts[place] = 0;
        scratch.limits[place] = scratch.done[place] == done ? just_above(criteria.square) : 0;
      });
      Lanes::sync();
      collect<Lanes>(pairs, want, Chunk > 32 && done > 0, scratch);
      more = false;
      VICINAL_ROLLED
      for (int place = pairs.begin; place < pairs.end; ++place) {
        more = write<Lanes>(pairs.first_row + place, place, done, want, scratch) || more;
      }
    }
    if (!finishes) return;
    VICINAL_ROLLED
    for (int place = pairs.begin; place < pairs.end; ++place) {
      rows.finish<Lanes>(pairs.first_row + place, scratch.done[place], features.ranges.status);
    }
  }

 private:
  template <class Lanes, class Pairs>
  VICINAL_INLINE void collect(const Pairs& pairs, int want, bool resumes, Scratch<Lanes>& scratch) const {
    using Bits = typename Lanes::Bits;
    unsigned full = 0;
    const auto take = [&](int place, int first, Bits lanes, const auto& squares) VICINAL_HOT {
      if (resumes) {
        Bits follow = 0;
        each_set_lane<Lanes>(lanes, squares, [&](int lane, int /*before*/, double square) {
          if (criteria.measure.precedes(scratch.resume_after[place], {square, first + lane, {}}))
            follow |= Bits{1} << lane;
        });
        lanes = Lanes::threads > 1 ? Lanes::flagged(follow != 0) : follow;
      }
      const int count = scratch.counts[place], total = count + Kokkos::Experimental::popcount_builtin(lanes);
      each_set_lane<Lanes>(lanes, squares, [&](int lane, int before, double square) VICINAL_HOT {
        scratch.lists[place].set(count + before, {square, first + lane, {}});
      });
      Lanes::sync();
      if (Lanes::thread() == 0) scratch.counts[place] = total;
      if (total > Capacity - Lanes::width) full |= 1U << place;
    };
    const auto prune_full_lists = [&]() VICINAL_HOT {
      Lanes::sync();
      VICINAL_ROLLED
      for (; full != 0; full &= full - 1) {
        const int place = lowest_bit(full), count = scratch.counts[place];
        // Later points have higher indices and so lose ties, which lets the limit be strict.
        const double last =
            scratch.lists[place].template prune<Lanes>(count, want, criteria.measure, scratch.ranking).square;
        if (Lanes::thread() == 0) {
          scratch.counts[place] = want;
          scratch.limits[place] = last;
        }
        Lanes::sync();
      }
    };
    pairs.run([&](int place) VICINAL_HOT { return scratch.limits[place]; }, take, prune_full_lists);
  }

  /// Returns whether the row wants another chunk.
  template <class Lanes>
  VICINAL_INLINE bool write(int row, int place, int done, int want, Scratch<Lanes>& scratch) const {
    const auto& list = scratch.lists[place];
    const int count = scratch.counts[place];
    list.template rank<Lanes>(count, criteria.measure, scratch.ranking);
    each<Lanes>(Kokkos::min(count, want), [&](int rank) VICINAL_HOT {
      const Candidate pair = list[scratch.ranking.order[rank]];
      rows.put(row, done + rank, pair, criteria.measure, nullptr);
      if (rank == want - 1) scratch.resume_after[place] = pair;
    });
    if (Lanes::thread() == 0) scratch.done[place] += Kokkos::min(count, want);
    Lanes::sync();
    return count >= want && done + want < criteria.k;
  }
};

using ShortFeatureRows = FeatureSearch<32, 64 + warp_threads>;
using LongFeatureRows = FeatureSearch<72, 96 + warp_threads>;

}  // namespace vicinal::detail::knn
