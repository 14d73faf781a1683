#pragma once

#include <cstdint>

#include <vicinal/core/hardware/lanes.hpp>
#include <vicinal/geometry/detail/triple.hpp>

// The candidates for one row, unordered and in fast memory. To rank them, each lane takes a candidate and counts how
// many others are nearer. That is quadratic, but has no branch, and is only done when the list is full or complete.
namespace vicinal::detail::knn {

struct Candidate {
  double square;
  int point;
  Shift shift;
};

/// Two different squares can round to the same root. The larger is then at most this times the smaller.
inline constexpr double same_root = 1 + 0x1p-48;

/// Turns a square into the distance that is reported. A cosine distance is half the square between unit vectors.
struct Measure {
  bool cosine = false;

  VICINAL_INLINE double operator()(double square) const {
    return !cosine ? Kokkos::sqrt(square) : square < 4 ? square / 2 : 2;
  }

  /// The order of a row: by distance, then index, then shift.
  VICINAL_INLINE bool precedes(const Candidate& a, const Candidate& b) const {
    if (a.square != b.square && (*this)(a.square) != (*this)(b.square)) return a.square < b.square;
    return a.point != b.point ? a.point < b.point : leading_sign(a.shift - b.shift) < 0;
  }
};

/// The scratch and the result of CandidateList::rank.
template <int Capacity>
struct Ranking {
  alignas(cache_line) int keys[Capacity + warp_threads];  ///< The distances, rounded to float.
  int ranks[Capacity + warp_threads];
  std::int16_t order[Capacity];  ///< The candidate of each rank.
};

template <int Capacity, bool Shifted>
struct CandidateList {
  static constexpr int capacity = Capacity;

  double squares[Capacity];
  int points[Capacity];
  Shift shifts[Shifted ? Capacity : 1];

  VICINAL_INLINE Candidate operator[](int k) const { return {squares[k], points[k], Shifted ? shifts[k] : Shift{}}; }

  VICINAL_INLINE void set(int k, const Candidate& candidate) {
    squares[k] = candidate.square;
    points[k] = candidate.point;
    if constexpr (Shifted) shifts[k] = candidate.shift;
  }

  /// Orders the first n candidates, without moving them.
  template <class Lanes>
  VICINAL_INLINE void rank(int n, const Measure& measure, Ranking<Capacity>& ranking) const {
    // If two float keys are equal, try again with the least distance subtracted, which leaves more bits for the
    // differences. Ties that remain are broken in double.
    double base = 0;
    while (!count_lower_keys<Lanes>(n, measure, base, ranking)) {
      double least = HUGE_VAL;
      each<Lanes>(n, [&](int k) { least = squares[k] < least ? squares[k] : least; });
      least = measure(Lanes::least(least));
      if (least > base) {
        base = least;
      } else {
        break_ties<Lanes>(n, measure, ranking);
        break;
      }
    }
    each<Lanes>(n, [&](int k) VICINAL_HOT { ranking.order[ranking.ranks[k]] = static_cast<std::int16_t>(k); });
    Lanes::sync();
  }

  /// Removes the candidates k in [first, end) that fail stays(k), and returns the new end.
  template <class Lanes, class Stays>
  VICINAL_INLINE int keep(int first, int end, const Stays& stays) {
    int kept = first;
    VICINAL_ROLLED
    for (int k = first + Lanes::thread(); k < end + Lanes::thread(); k += Lanes::threads) {
      const bool staying = k < end && stays(k);
      const Candidate candidate = (*this)[k < end ? k : first];
      const Tally tally = Lanes::tally(staying);
      Lanes::sync();
      if (staying || Lanes::threads == 1) set(kept + tally.before, candidate);
      kept += tally.total;
      Lanes::sync();
    }
    return kept;
  }

  /// Leaves the first `want` of n candidates, and returns the last of those.
  template <class Lanes>
  VICINAL_INLINE Candidate prune(int n, int want, const Measure& measure, Ranking<Capacity>& ranking) {
    rank<Lanes>(n, measure, ranking);
    const Candidate last = (*this)[ranking.order[want - 1]];
    keep<Lanes>(0, n, [&](int k) VICINAL_HOT { return ranking.ranks[k] < want; });
    return last;
  }

 private:
  /// Sets each rank to the number of lower keys. Returns whether all keys differ, which shows in the sum of the ranks.
  template <class Lanes>
  VICINAL_INLINE bool count_lower_keys(int n, const Measure& measure, double base, Ranking<Capacity>& ranking) const {
    constexpr int group = Lanes::width > 4 ? Lanes::width : 4;
    const int padded = (n + group - 1) / group * group;
    Lanes::sync();
    each<Lanes, group>(group, [&](int k) VICINAL_HOT { ranking.keys[n + k] = INT32_MAX; });
    each<Lanes>(n, [&](int k) VICINAL_HOT {
      ranking.keys[k] = Kokkos::Experimental::bit_cast_builtin<int>(static_cast<float>(measure(squares[k]) - base));
    });
    Lanes::sync();

    auto sum = Lanes::splat(0);
    each_pack<Lanes>(padded, [&](int at) VICINAL_HOT {
      const auto mine = Lanes::load(ranking.keys + at);
      auto before = Lanes::splat(0);
      for (int other = 0; other < n; other += 4) {
        const auto& four = *reinterpret_cast<const Quad<int>*>(ranking.keys + other);
        VICINAL_UNROLL
        for (const int key : four.word) before = before - ((Lanes::splat(key) - mine) >> 31);
      }
      Lanes::store(ranking.ranks + at, before);
      sum = sum + before;
    });
    return Lanes::total(sum) == n * (n - 1) / 2 + n * (padded - n);
  }

  template <class Lanes>
  VICINAL_INLINE void break_ties(int n, const Measure& measure, Ranking<Capacity>& ranking) const {
    each<Lanes>(n, [&](int k) {
      const int key = ranking.keys[k];
      int before = 0;
      VICINAL_ROLLED
      for (int other = 0; other < n; ++other) {
        if (ranking.keys[other] == key && other != k && measure.precedes((*this)[other], (*this)[k])) ++before;
      }
      ranking.ranks[k] += before;
    });
  }
};

}  // namespace vicinal::detail::knn
