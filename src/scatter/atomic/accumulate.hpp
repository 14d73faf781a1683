#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "../staging.hpp"
#include "index.hpp"

// One pass over a source, which adds each element to the accumulator of its result. The results are numbered densely,
// and such a number is a slot. The source is read in the order of its memory, whatever the index.
//
// The Accumulators have
//   Term                               what one element, or several of one slot, contribute
//   with_source(f)                     calls f with a value of the source's type
//   term(value, slot, entry)           the contribution of an element
//   add(slot, term)                    for AccumulateInOrder
//   merge(term, term)                  for AccumulateAtomically, which needs it to be associative and commutative
//   add_atomically(slot, term)         likewise
namespace vicinal::detail::scatter {

/// The groups that have slots in this pass. All other elements are skipped.
struct GroupRange {
  std::int64_t first, size;
  std::int64_t slot_step;  ///< From one group to the next.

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
};

/// For GPUs, where each thread takes one strand. A thread merges a run of elements with one slot in its registers, and
/// the threads of a warp that leave the same slot merge their terms too. So a crowded group takes few atomics.
template <class Accumulators>
struct AccumulateAtomically : Pass<Accumulators> {
  using Term = typename Accumulators::Term;
  static constexpr int together = 4, no_slot = -1;

  int neighbor;  ///< How many threads away the next entry of the same feature is, or 0 if too few threads could meet.

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const Strand& strand) const {
    int held_slot = no_slot;
    Term held = {};
    bool crowded = false;
    const int longest = Lanes::greatest(strand.count);
    VICINAL_ROLLED
    for (int first = 0; first < longest; first += together) {
      int slots[together] = {no_slot, no_slot, no_slot, no_slot};
      Term terms[together] = {};
      if (first < strand.count) load(strand, first, slots, terms);
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        const bool moves_on = slots[u] != no_slot && slots[u] != held_slot;
        release<Lanes>(moves_on ? held_slot : no_slot, held, crowded);
        if (slots[u] == no_slot) continue;
        held = moves_on ? terms[u] : Accumulators::merge(held, terms[u]);
        held_slot = slots[u];
      }
    }
    crowded = neighbor != 0;
    release<Lanes>(held_slot, held, crowded);
  }

 private:
  /// Past the end it loads the last element again, since a branch would make each load wait for the one before.
  VICINAL_INLINE void load(const Strand& strand, int first, int (&slots)[together], Term (&terms)[together]) const {
    const auto step = [&](int u) { return Kokkos::min(first + u, strand.count - 1); };
    const GroupRange& groups = this->range;
    this->accumulators.with_source([&]<class Source>(Source) {
      Source values[together];
      std::int64_t named[together];
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) values[u] = load_once<Source>(this->source + strand.at(by_entry, step(u)));
      with_stored<std::int64_t>(this->index.array.storage, [&]<class Integer>(Integer) {
        VICINAL_UNROLL
        for (int u = 0; u < together; ++u) named[u] = this->index.template group<Integer>(strand, step(u));
      });
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        const int k = first + u;
        const bool counts = k < strand.count && this->index.is_group(named[u], strand, k) && groups.holds(named[u]);
        if (counts) slots[u] = static_cast<int>(strand.at(by_group, k) + (named[u] - groups.first) * groups.slot_step);
      }
      // An element without a slot becomes a 1 in slot 0, whose term is never used.
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        terms[u] = this->accumulators.term(slots[u] == no_slot ? Source{1} : values[u], Kokkos::max(slots[u], 0),
                                           strand.at(entry_number, first + u));
      }
    });
  }

  /// All threads call this together. To find equal slots is slow, so they only try once two neighbours had the same.
  template <class Lanes>
  VICINAL_INLINE void release(int slot, Term term, bool& crowded) const {
    bool writes = slot != no_slot;
    if (neighbor != 0 && !crowded) {
      crowded = Lanes::any_thread((Lanes::from_thread(slot, Lanes::thread() ^ neighbor) == slot) & writes);
    }
    if (crowded && Lanes::any_thread(writes)) {
      // Each thread takes in the term of the next that has its slot, and then every second of them drops out.
      const unsigned own = 1U << Lanes::thread(), equals = Lanes::equal_to(slot);
      unsigned later = writes ? equals & ~(own | (own - 1)) : 0;
      int turn = Kokkos::Experimental::popcount_builtin(equals & (own - 1));
      writes = writes && turn == 0;
      for (; Lanes::any_thread(later != 0); turn /= 2) {
        const Term next = Lanes::from_thread(term, Kokkos::Experimental::countr_zero_builtin(later) % Lanes::threads);
        if (later != 0) term = Accumulators::merge(term, next);
        later &= ~Lanes::flagged(turn % 2 != 0);
      }
    }
    if (writes) this->accumulators.add_atomically(slot, term);
  }
};

/// For CPUs, whose atomics cost more than reading the index again. Each task reads all of it, and has `share` of the
/// groups to itself. So a slot takes its elements in their order, for any number of tasks.
template <class Accumulators>
struct AccumulateInOrder : Pass<Accumulators> {
  template <class Lanes>
  using Scratch = NoScratch;

  Box box;
  std::int64_t share;

  template <class Lanes>
  KOKKOS_INLINE_FUNCTION void run(std::int64_t task, NoScratch& /*scratch*/) const {
    const Pass<Accumulators> pass = *this;  // The compiler keeps a local copy in registers.
    const GroupRange own{pass.range.first + task * share,
                         Kokkos::clamp<std::int64_t>(pass.range.size - task * share, 0, share), pass.range.slot_step};
    with_stored<std::int64_t>(pass.index.array.storage, [&]<class Integer>(Integer) VICINAL_HOT {
      pass.accumulators.with_source([&]<class Source>(Source) VICINAL_HOT {
        for (std::int64_t tile = 0; tile < box.tile_count(); ++tile) {
          box.each_strand<Lanes>(static_cast<Position>(tile), [&](const Strand& strand) VICINAL_HOT {
            if (strand.count > 0) add_strand<Integer, Source>(pass, own, strand);
          });
        }
      });
    });
  }

 private:
  template <class Integer, class Source>
  VICINAL_INLINE static void add_strand(const Pass<Accumulators>& pass, const GroupRange& own, const Strand strand) {
    const auto takes = [&](std::int64_t group, int k) VICINAL_HOT {
      if (own.holds(group)) [[likely]] {
        return true;
      }
      pass.index.is_group(group, strand, k);
      return false;
    };
    const auto add = [&](Source value, std::int64_t slot, int k) VICINAL_HOT {
      pass.accumulators.add(slot, pass.accumulators.term(value, slot, strand.at(entry_number, k)));
    };
    const auto steps_are = [&](std::int64_t of_index, std::int64_t of_slots) {
      return strand.step[by_entry] == sizeof(Source) && strand.step[in_index] == of_index &&
             strand.step[by_group] == of_slots;
    };
    const auto* const index = &object_at<Integer>(pass.index.array.data + strand.first[in_index]);
    const auto* const values = &object_at<Source>(pass.source + strand.first[by_entry]);
    const std::int64_t origin = strand.first[by_group] - pass.range.first * own.slot_step;

    if (steps_are(0, 1)) {  // The strand is a row of features.
      if (!takes(index[0], 0)) return;
      const std::int64_t row = origin + index[0] * own.slot_step;
      VICINAL_INDEPENDENT
      for (int k = 0; k < strand.count; ++k) add(values[k], row + k, k);
    } else if (steps_are(sizeof(Integer), 0) && own.slot_step == 1) {  // With one feature, every instruction counts.
      for (int first = 0; first < strand.count; first += 64) {
        read_ahead(index + first, 64 * sizeof(Integer));
        read_ahead(values + first, 64 * sizeof(Source));
        const int end = Kokkos::min(first + 64, strand.count);
        for (int k = first; k < end; ++k) {
          if (takes(index[k], k)) add(values[k], origin + index[k], k);
        }
      }
    } else {
      for (int k = 0; k < strand.count; ++k) {
        const std::int64_t group = pass.index.template group<Integer>(strand, k);
        if (!takes(group, k)) continue;
        add(object_at<Source>(pass.source + strand.at(by_entry, k)),
            origin + k * strand.step[by_group] + group * own.slot_step, k);
      }
    }
  }
};

template <class Exec, class Accumulators>
void accumulate(const Exec& exec, const char* label, const Box& box, const Pass<Accumulators>& pass) {
  if constexpr (has_cpu_threads<Exec>) {
    // Since every task reads the whole index, more than one pays only if a value of it serves a long row.
    const bool has_long_rows = box.step[in_index] == 0 && box.extent[box.step_axis] >= 32;
    const std::int64_t tasks = has_long_rows ? exec.concurrency() : 1;
    launch_lanes(Queue<Exec>{exec}, label, tasks,
                 AccumulateInOrder<Accumulators>{pass, box, blocks_of(pass.range.size, tasks)});
  } else {
    launch_box(exec, label, box, AccumulateAtomically<Accumulators>{pass, box.axis_lanes > 2 ? box.axis_lane_step : 0});
  }
}

}  // namespace vicinal::detail::scatter
