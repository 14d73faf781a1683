#pragma once

#include <cstdint>

#include <vicinal/core/hardware/teams.hpp>

// On a GPU, each item of a bucket finds its place by counting those that come before it. That keeps all threads busy
// however uneven the buckets are, but takes as long as the square of a bucket's size. So where buckets may be crowded,
// an earlier kernel sorts each "window" of positions that lies within one bucket. An item then only bisects those,
// which leaves a fiftieth of that square.
namespace vicinal::detail {

inline constexpr int bucket_window = most_team_warps * warp_threads;

/// A team for each window. `Items` has
///   values                      the array by position
///   share_bucket(first, last)   whether those positions are in use, and in one bucket
///   order_at(position)          the strict order of that bucket's values
template <class Items>
struct SortWindows {
  static constexpr int most_members = most_team_warps;
  using Shown = NoScratch;
  template <class Lanes>
  using Scratch = NoScratch;

  Items items;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, const Team<Lanes, Shown>& team, NoScratch& /*scratch*/) const {
    const int first = static_cast<int>(task) * bucket_window;
    if (!items.share_bucket(first, first + bucket_window - 1)) return;
    const auto less = items.order_at(first);
    const auto own = items.values[first + team.member * Lanes::threads + Lanes::thread()];
    int rank = 0;
    for (int k = 0; k < bucket_window; ++k) rank += less(items.values[first + k], own) ? 1 : 0;
    team.sync();
    items.values[first + rank] = own;
  }
};

/// Enqueues that for up to so many items, if it can gain more than its launch costs. Returns whether it has.
template <class Exec, class Items>
bool sort_windows([[maybe_unused]] const Queue<Exec>& queue, [[maybe_unused]] int most_items,
                  [[maybe_unused]] const Items& items) {
  if constexpr (has_warps<Exec>) {
    if (most_items < 4 * bucket_window) return false;
    launch_teams(queue, "vicinal::bucket_sort::sort_windows", most_items / bucket_window, most_team_warps,
                 SortWindows<Items>{items});
  }
  return has_warps<Exec>;
}

/// For how many positions of the bucket [begin, end) is_before(position) holds.
template <class IsBefore>
VICINAL_INLINE int rank_in_bucket(int begin, int end, bool windows_are_sorted, const IsBefore& is_before) {
  int rank = 0;
  if (windows_are_sorted && end - begin >= bucket_window) {
    for (; begin % bucket_window != 0; ++begin) rank += is_before(begin) ? 1 : 0;
    for (; end - begin >= bucket_window; begin += bucket_window) {
      // A fixed number of steps and no branch, so that the loads of one window can overlap with those of the next.
      int before = 0;
      VICINAL_UNROLL
      for (int step = bucket_window / 2; step > 0; step /= 2) before += is_before(begin + before + step - 1) ? step : 0;
      rank += before + (is_before(begin + before) ? 1 : 0);
    }
  }
  for (; begin < end; ++begin) rank += is_before(begin) ? 1 : 0;
  return rank;
}

}  // namespace vicinal::detail
