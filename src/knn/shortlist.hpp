#pragma once

#include <cstdint>

#include <vicinal/core/detail/lanes.hpp>
#include <vicinal/geometry/detail/triple.hpp>

// The candidates for one row, in fast memory and in no order. They are ranked by counting, which has no branch and
// suits lanes, and only when the list is full or complete.
namespace vicinal::detail::knn {

struct Candidate {
  double square;
  int point;
  Shift shift;
};

/// Two squares can have one root. The larger is then at most this times the smaller.
inline constexpr double same_root = 1 + 0x1p-48;

/// From a square to a distance. Cosine distances are half the squares of those between unit vectors.
struct Measure {
  bool cosine = false;

  VICINAL_INLINE double operator()(double square) const { return cosine ? square / 2 : Kokkos::sqrt(square); }

  VICINAL_INLINE bool precedes(const Candidate& a, const Candidate& b) const {
    if (a.square != b.square && (*this)(a.square) != (*this)(b.square)) return a.square < b.square;
    return a.point != b.point ? a.point < b.point : leading_sign(a.shift - b.shift) < 0;
  }
};

template <int Capacity>
struct Ranking {
  alignas(32) int keys[Capacity + 32];  ///< The distances, rounded to float.
  int ranks[Capacity + 32];
};

template <int Capacity, bool Shifted>
struct Shortlist {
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

  /// Sets ranks[k] to the number of the first n candidates that precede candidate k.
  template <class Lanes>
  VICINAL_INLINE void rank(int n, const Measure& measure, Ranking<Capacity>& ranking) const {
    constexpr int group = Lanes::width > 4 ? Lanes::width : 4;
    const int padded = (n + group - 1) / group * group;
    Lanes::sync();
    each<Lanes>(group, [&](int k) VICINAL_HOT { ranking.keys[n + k] = INT32_MAX; });
    each<Lanes>(n, [&](int k) VICINAL_HOT {
      ranking.keys[k] = Kokkos::Experimental::bit_cast_builtin<int>(static_cast<float>(measure(squares[k])));
    });
    Lanes::sync();

    auto sum = Lanes::splat(0);
    each_pack<Lanes>(padded, [&](int at) VICINAL_HOT {
      const auto mine = Lanes::load(ranking.keys + at);
      auto before = Lanes::splat(0);
      for (int other = 0; other < n; other += 4) {
        const auto four = *reinterpret_cast<const Quad<int>*>(ranking.keys + other);
        VICINAL_UNROLL
        for (const int key : four.word) before = Lanes::increment_where(Lanes::splat(key) < mine, before);
      }
      Lanes::store(ranking.ranks + at, before);
      sum = sum + before;
    });
    if (Lanes::total(sum) == n * (n - 1) / 2 + n * (padded - n)) return;

    // Some keys are equal.
    each<Lanes>(n, [&](int k) {
      const int key = ranking.keys[k];
      int before = 0;
      for (int other = 0; other < n; ++other) {
        if (ranking.keys[other] == key && other != k && measure.precedes((*this)[other], (*this)[k])) ++before;
      }
      ranking.ranks[k] += before;
    });
  }

  /// Of n ranked candidates, the one of a rank.
  template <class Lanes>
  VICINAL_INLINE Candidate of_rank(int rank, int n, const Ranking<Capacity>& ranking) const {
    int place = 0;
    each<Lanes>(n, [&](int k) VICINAL_HOT { place += ranking.ranks[k] == rank ? k : 0; });
    return (*this)[Lanes::sum(place)];
  }

  /// Of n ranked candidates, leaves only the first `wanted`.
  template <class Lanes>
  VICINAL_INLINE void keep_first(int wanted, int n, const Ranking<Capacity>& ranking) {
    int kept = 0;
    VICINAL_ROLLED
    for (int k = Lanes::thread(); k < n + Lanes::thread(); k += Lanes::threads) {
      const bool stays = k < n && ranking.ranks[k] < wanted;
      const Candidate candidate = (*this)[k < n ? k : 0];
      const Tally tally = Lanes::tally(stays);
      Lanes::sync();
      if (stays) set(kept + tally.before, candidate);
      kept += tally.total;
      Lanes::sync();
    }
  }
};

}  // namespace vicinal::detail::knn
