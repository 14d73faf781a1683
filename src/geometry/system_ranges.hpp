#pragma once

#include <cstdint>

#include <vicinal/core/detail/workspace.hpp>
#include <vicinal/geometry/detail/inputs.hpp>

// Which points belong to which system, and how tasks are mapped to systems, for the searches that use no bins. The host
// does not know the systems' sizes. So it launches enough tasks for any sizes, and each task finds its system by
// bisection.
namespace vicinal::detail {

/// Keeps the square of any distance finite.
inline constexpr double largest_coordinate = 1e150;

/// As bisect, but in each round every thread tests another place. All threads call it together.
template <class Lanes, class Before>
VICINAL_INLINE int bisect_on_threads(int n, const Before& before) {
  int low = 0;
  while (low < n) {
    const int step = (n - low + Lanes::threads) / (Lanes::threads + 1), probe = low + (Lanes::thread() + 1) * step - 1;
    const int passed = Lanes::tally(probe < n && before(probe)).total;
    low += passed * step;
    if (passed < Lanes::threads) n = Kokkos::min(n, low + step - 1);
  }
  return low;
}

/// One system's range of points, and the `number` of a task among that system's tasks.
struct SystemTask {
  int system, first, end;
  int number;

  VICINAL_INLINE int size() const { return end - first; }
};

struct SystemRanges {
  struct State {
    int rows;         ///< That get a result. 0 after a fault.
    int largest;      ///< The most points or queries of any system.
    int bad_systems;  ///< Whether the ranges or the cells are unfit even to check the points against.
    int failed;
    int deferred;        ///< Rows that a search has left for a later kernel.
    int gave_up;         ///< Whether a row ran out of images, which takes so long that the rest are not searched.
    std::int64_t pairs;  ///< That a feature radius search has counted against its max_pairs.
  };

  State* state;
  int *first_points, *first_queries;  ///< (systems + 1)
  int systems = 0;
  Status status;

  SystemRanges(Arena& memory, std::int64_t most_systems)
      : state(memory.take<State>(1)),
        first_points(memory.take<int>(most_systems + 1)),
        first_queries(memory.take<int>(most_systems + 1)) {}

  VICINAL_INLINE void give_up() const {
    Kokkos::atomic_store(&state->failed, 1);
    Kokkos::atomic_store(&state->rows, 0);
  }

  VICINAL_INLINE void reject(Fault fault, std::int64_t offender) const {
    status.record_offender(fault, offender);
    give_up();
  }

  VICINAL_INLINE void reject_systems(Fault fault, std::int64_t offender) const {
    reject(fault, offender);
    Kokkos::atomic_store(&state->bad_systems, 1);
  }

  VICINAL_INLINE void check_batch(const PointInput& set, int point) const {
    if (const CheckResult batch = set.check_batch(point, systems); !batch.ok) reject(batch.fault, point);
  }

  /// Finds one system in a set. The thread that is told to `record` also checks it, and notes it in `first`.
  VICINAL_INLINE SystemTask read(const PointInput& set, int* first, int system, bool record) const {
    const int live = set.live(systems), begin = set.first_point(system, systems, live);
    const int end = Kokkos::max(begin, set.first_point(system + 1, systems, live));
    if (record) {
      if (!set.offsets_are_valid(system)) reject_systems(Fault::bad_offsets, system);
      first[system] = begin;
      if (system + 1 == systems) first[systems] = end;
    }
    return {system, begin, end, 0};
  }

  /// Enough tasks to give each system one for every 2^bits of its points, however those are aligned.
  VICINAL_INLINE std::int64_t tasks(const PointInput& set, int bits) const {
    return (std::int64_t{set.most_live} >> bits) + systems;
  }

  /// Finds the system of a task. The task may lie past the system's last point. All threads call this together.
  template <class Lanes>
  VICINAL_INLINE SystemTask task(const int* first, int bits, std::int64_t number) const {
    const int system = bisect_on_threads<Lanes>(
        systems - 1, [&](int before) VICINAL_HOT { return (first[before + 1] >> bits) + before + 1 <= number; });
    return {system, first[system], first[system + 1], static_cast<int>(number) - (first[system] >> bits) - system};
  }
};

/// The first kernel of a run. Each source file has a `Caller` of its own, since a kernel that two files share would be
/// launched from only one, which may not have been warmed up.
template <class Caller>
struct BeginRanges {
  SystemRanges ranges;
  PointInput points, queries;
  std::int64_t most_rows;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    const int rows = queries.rows(ranges.systems);
    *ranges.state = {rows, 0, 0, 0, 0, 0, 0};
    if (!points.counts_are_valid()) {
      ranges.reject_systems(Fault::bad_count, 0);
    } else if (!queries.counts_are_valid()) {
      ranges.reject_systems(Fault::bad_count, 1);
    }
    if (rows > most_rows) {
      ranges.status.record_need(Fault::too_few_rows, rows);
      ranges.give_up();
    }
  }
};

}  // namespace vicinal::detail
