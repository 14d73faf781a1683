#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include <vicinal/core/detail/strided.hpp>
#include <vicinal/core/status.hpp>

// The kernels of a histogram of distances. Most pairs fall in a few bins, where all threads would queue, so they count
// in several copies of the histogram, which lie one after another. Then one thread for each bin adds up the copies, and
// clears them: between runs, all copies are zero.
namespace vicinal::detail {

/// The copies in a plan's memory.
struct HistogramCopies {
  std::int64_t* counts;
  std::int64_t stride;  ///< From one copy to the next.
  int copies;
};

/// On a CPU, each thread has a copy of its own, and needs no atomics. A plan's size does not depend on the threads, so
/// the last copy is shared by any for which there is no room.
template <class Exec>
struct CopyByThread {
  Kokkos::Experimental::UniqueToken<Exec, Kokkos::Experimental::UniqueTokenScope::Global> threads;
  HistogramCopies used;

  static int copies_within(std::int64_t room) { return static_cast<int>(std::clamp<std::int64_t>(room, 2, 1024)); }

  CopyByThread(const Exec& exec, const HistogramCopies& all)
      : threads(exec), used{all.counts, all.stride, std::min(all.copies, exec.concurrency() + 1)} {}

  VICINAL_INLINE void increment(int bin, int /*j*/) const {
    const int thread = threads.acquire(), last = used.copies - 1;
    if (thread < last) {
      ++used.counts[thread * used.stride + bin];
    } else {
      Kokkos::atomic_add(used.counts + last * used.stride + bin, std::int64_t{1});
    }
    threads.release(thread);
  }
};

/// On a GPU, the neighbour's index picks the copy, since the threads of a warp share i.
template <class Exec>
struct CopyByNeighbor {
  HistogramCopies used;

  /// A power of two.
  static int copies_within(std::int64_t room) {
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp<std::int64_t>(room, 1, 256))));
  }

  CopyByNeighbor(const Exec& /*exec*/, const HistogramCopies& all) : used(all) {}

  VICINAL_INLINE void increment(int bin, int j) const {
    Kokkos::atomic_add(used.counts + (j & (used.copies - 1)) * used.stride + bin, std::int64_t{1});
  }
};

template <class Exec>
using CopyChoice = std::conditional_t<has_cpu_threads<Exec>, CopyByThread<Exec>, CopyByNeighbor<Exec>>;

template <class Choice>
struct CountDistance {
  Choice choice;
  int bins;
  double cutoff;

  VICINAL_INLINE void operator()(int /*i*/, int j, const Kokkos::Array<double, 3>& /*vector*/, double square) const {
    // Multiplying by a rounded bins / cutoff would put some distances that lie exactly on an edge below it.
    const int bin = static_cast<int>(Kokkos::sqrt(square) * bins / cutoff);
    choice.increment(bin < bins ? bin : bins - 1, j);
  }
};

struct MergeHistogramCopies {
  HistogramCopies used;
  int directions;  ///< How many pairs of a full list each counted pair stands for.
  Strided totals;
  Status status;

  VICINAL_INLINE void operator()(std::int64_t bin) const {
    std::int64_t total = 0;
    for (int copy = 0; copy < used.copies; ++copy) {
      std::int64_t& count = used.counts[copy * used.stride + bin];
      total += directions * count;
      count = 0;
    }
    if (!totals.wide() && total > INT32_MAX) {
      status.record_need(Fault::integer_overflow, total);
      total = INT32_MAX;
    }
    totals.set_integer(bin, total);
  }
};

}  // namespace vicinal::detail
