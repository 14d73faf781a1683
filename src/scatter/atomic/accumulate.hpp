#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <utility>

#include "../given_index.hpp"
#include "../staging.hpp"

// One pass over a source, which adds each element to the accumulator of its result. The results are numbered densely,
// and such a number is a bucket. The source is read in the order of its memory, whatever the index. A GPU gives each
// thread a strided run of elements and uses integer atomics. A CPU gives each task a range of the groups and uses none.
//
// The Accumulators (sums.hpp, extrema.hpp) have
//   Term                               what one element, or several of one bucket, contribute
//   with_source(f)                     calls f with a value of the source's type
//   look_up(bucket)                    what term() needs to know of the bucket
//   term(value, known, entry)          the contribution of an element, or Term{} if it would change nothing
//   add(bucket, term)                  for AccumulateInOrder
//   merge(term, term)                  for AccumulateAtomically, which needs it to be associative and commutative
//   add_atomically(bucket, term)       likewise
namespace vicinal::detail::scatter {

/// The groups that have buckets in this pass. The elements of other groups are skipped.
struct GroupRange {
  std::int64_t first, size;
  std::int64_t bucket_step;  ///< From one group to the next.

  VICINAL_INLINE bool holds(std::int64_t group) const {
    return static_cast<std::uint64_t>(group) - first < static_cast<std::uint64_t>(size);
  }
};

template <class Accumulators>
struct Pass {
  GivenIndex index;
  GroupRange range;
  char* source;
  Accumulators accumulators;

  /// Whether the element's group is one of `own`. If it is no group at all, that is reported.
  VICINAL_INLINE bool takes(const GroupRange& own, std::int64_t group, const StridedRun& elements, int k) const {
    if (own.holds(group)) [[likely]] {
      return true;
    }
    index.is_group(group, elements, k);
    return false;
  }
};

/// For GPUs, where each thread takes one StridedRun. A thread merges consecutive elements of one bucket in its
/// registers, and the threads of a warp that flush the same bucket merge their terms too. So a large group takes few
/// atomics.
template <class Accumulators>
struct AccumulateAtomically : Pass<Accumulators> {
  using Term = typename Accumulators::Term;
  using Known = decltype(std::declval<Accumulators>().look_up(0));
  static constexpr int unroll = scattered_loads, no_bucket = -1;

  /// The distance in threads to the next entry of the same feature, or 0 if a warp spans too few entries for merging
  /// between threads to pay.
  int neighbor;

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    int held_bucket = no_bucket;
    Term held = {};
    bool contended = false;
    const int longest = Lanes::greatest(elements.count);
    VICINAL_ROLLED
    for (int first = 0; first < longest; first += unroll) {
      int buckets[unroll];
      for (int& bucket : buckets) bucket = no_bucket;
      Term terms[unroll] = {};
      if (first < elements.count) load(elements, first, buckets, terms);
      VICINAL_UNROLL
      for (int u = 0; u < unroll; ++u) {
        const bool moves_on = buckets[u] != no_bucket && buckets[u] != held_bucket;
        flush<Lanes>(moves_on ? held_bucket : no_bucket, held, contended);
        if (buckets[u] == no_bucket) continue;
        held = moves_on ? terms[u] : Accumulators::merge(held, terms[u]);
        held_bucket = buckets[u];
      }
    }
    contended = neighbor != 0;
    flush<Lanes>(held_bucket, held, contended);
  }

 private:
  /// Past the end it loads the last element again, since a branch would make each load wait for the one before.
  VICINAL_INLINE void load(const StridedRun& elements, int first, int (&buckets)[unroll], Term (&terms)[unroll]) const {
    const auto step = [&](int u) { return Kokkos::min(first + u, elements.count - 1); };
    const GroupRange& groups = this->range;
    this->accumulators.with_source([&]<class Source>(Source) {
      Source values[unroll];
      std::int64_t named[unroll];
      VICINAL_UNROLL
      for (int u = 0; u < unroll; ++u) values[u] = load_once<Source>(this->source + elements.at(by_entry, step(u)));
      with_stored<std::int64_t>(this->index.storage, [&]<class Integer>(Integer) {
        VICINAL_UNROLL
        for (int u = 0; u < unroll; ++u) named[u] = this->index.template group<Integer>(elements, step(u));
      });
      VICINAL_UNROLL
      for (int u = 0; u < unroll; ++u) {
        const int k = first + u;
        if (k < elements.count && this->takes(groups, named[u], elements, k)) {
          buckets[u] = static_cast<int>(elements.at(by_group, k) + (named[u] - groups.first) * groups.bucket_step);
        }
      }
      // All look-ups are issued before the first is used.
      Known known[unroll];
      VICINAL_UNROLL
      for (int u = 0; u < unroll; ++u) known[u] = this->accumulators.look_up(Kokkos::max(buckets[u], 0));
      VICINAL_UNROLL
      for (int u = 0; u < unroll; ++u) {
        if (buckets[u] == no_bucket) continue;
        terms[u] = this->accumulators.term(values[u], known[u], elements.at(entry_number, first + u));
        if (terms[u] == Term{}) buckets[u] = no_bucket;
      }
    });
  }

  /// Adds each thread's term to its bucket, unless that is no_bucket. All threads call this together. Finding the
  /// threads with equal buckets is slow, so it is only done once `contended` is set, which two neighbours with the same
  /// bucket do.
  template <class Lanes>
  VICINAL_INLINE void flush(int bucket, Term term, bool& contended) const {
    bool writes = bucket != no_bucket;
    if (neighbor != 0 && !contended) {
      contended = Lanes::any_thread((Lanes::from_thread(bucket, Lanes::thread() ^ neighbor) == bucket) & writes);
    }
    if (contended && Lanes::any_thread(writes)) {
      // A pairwise reduction among the threads of a bucket. In each round a thread merges the term of the next such
      // thread, and every second one drops out.
      using Bits = decltype(Lanes::equal_to(bucket));
      const Bits own = Bits{1} << Lanes::thread(), equals = Lanes::equal_to(bucket);
      Bits later = writes ? equals & ~(own | (own - 1)) : 0;
      int turn = Kokkos::Experimental::popcount_builtin(equals & (own - 1));
      writes = writes && turn == 0;
      for (; Lanes::any_thread(later != 0); turn /= 2) {
        const Term next = Lanes::from_thread(term, Kokkos::Experimental::countr_zero_builtin(later) % Lanes::threads);
        if (later != 0) term = Accumulators::merge(term, next);
        later &= ~Lanes::flagged(turn % 2 != 0);
      }
    }
    if (writes) this->accumulators.add_atomically(bucket, term);
  }
};

/// For CPUs, where an atomic costs more than reading the index again. Each task reads the whole index, and owns `share`
/// of the groups. So a bucket receives its elements in their order, for any number of tasks.
template <class Accumulators>
struct AccumulateInOrder : Pass<Accumulators> {
  IterationSpace iteration;
  std::int64_t share;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const Pass<Accumulators> pass = *this;  // The compiler keeps a local copy in registers.
    const GroupRange own{pass.range.first + task * share,
                         Kokkos::clamp<std::int64_t>(pass.range.size - task * share, 0, share), pass.range.bucket_step};
    with_stored<std::int64_t>(pass.index.storage, [&]<class Integer>(Integer) VICINAL_HOT {
      pass.accumulators.with_source([&]<class Source>(Source) VICINAL_HOT {
        for (std::int64_t tile = 0; tile < iteration.tile_count(); ++tile) {
          iteration.each_run<Lanes>(static_cast<Position>(tile), [&](const StridedRun& elements) VICINAL_HOT {
            if (elements.count > 0) add_run<Integer, Source>(pass, own, elements);
          });
        }
      });
    });
  }

 private:
  template <class Integer, class Source>
  VICINAL_INLINE static void add_run(const Pass<Accumulators>& pass, const GroupRange& own, const StridedRun elements) {
    const auto takes = [&](std::int64_t group, int k) VICINAL_HOT { return pass.takes(own, group, elements, k); };
    const auto add = [&](Source value, std::int64_t bucket, int k) VICINAL_HOT {
      pass.accumulators.add(
          bucket, pass.accumulators.term(value, pass.accumulators.look_up(bucket), elements.at(entry_number, k)));
    };
    const auto steps_are = [&](std::int64_t of_index, std::int64_t of_buckets) {
      return elements.step[by_entry] == sizeof(Source) && elements.step[in_index] == of_index &&
             elements.step[by_group] == of_buckets;
    };
    const auto* const index = &object_at<Integer>(pass.index.data + elements.first[in_index]);
    const auto* const values = &object_at<Source>(pass.source + elements.first[by_entry]);
    const std::int64_t origin = elements.first[by_group] - pass.range.first * own.bucket_step;

    if (steps_are(0, 1)) {  // The run is the features of one entry.
      if (!takes(index[0], 0)) return;
      const std::int64_t row = origin + index[0] * own.bucket_step;
      VICINAL_INDEPENDENT
      for (int k = 0; k < elements.count; ++k) add(values[k], row + k, k);
    } else if (steps_are(sizeof(Integer), 0) && own.bucket_step == 1) {  // One contiguous feature.
      for (int first = 0; first < elements.count; first += 64) {
        read_ahead(index + first, 64 * sizeof(Integer));
        read_ahead(values + first, 64 * sizeof(Source));
        const int end = Kokkos::min(first + 64, elements.count);
        for (int k = first; k < end; ++k) {
          if (takes(index[k], k)) add(values[k], origin + index[k], k);
        }
      }
    } else {
      for (int k = 0; k < elements.count; ++k) {
        const std::int64_t group = pass.index.template group<Integer>(elements, k);
        if (!takes(group, k)) continue;
        add(object_at<Source>(pass.source + elements.at(by_entry, k)),
            origin + k * elements.step[by_group] + group * own.bucket_step, k);
      }
    }
  }
};

template <class Exec, class Accumulators>
void accumulate(const Exec& exec, const char* label, const IterationSpace& iteration, const Pass<Accumulators>& pass) {
  if constexpr (has_cpu_threads<Exec>) {
    // Every task reads the whole index, so several tasks pay only if each value of it serves a long row of features.
    const bool has_long_rows = iteration.step[in_index] == 0 && iteration.extent[iteration.step_axis] >= long_run;
    const std::int64_t tasks = has_long_rows ? exec.concurrency() : 1;
    launch_lanes(Queue<Exec>{exec}, label, tasks,
                 AccumulateInOrder<Accumulators>{pass, iteration, blocks_of(pass.range.size, tasks)});
  } else {
    launch_runs(exec, label, iteration,
                AccumulateAtomically<Accumulators>{pass, iteration.axis_lanes > 2 ? iteration.axis_lane_step : 0});
  }
}

}  // namespace vicinal::detail::scatter
