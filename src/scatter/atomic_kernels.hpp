#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "atomic_targets.hpp"
#include "staging.hpp"

// Reductions that go straight from an index into the output.
namespace vicinal::detail::scatter {

/// For GPUs. A thread holds on to a run of values for one target, and threads that let go of the same target combine
/// their values first, so that a crowded group takes few atomics.
template <class Combine, int N>
struct ScatterAtomically {
  using Values = Pack<typename Combine::Value, N>;
  static constexpr int together = 4, resident = N == 1 ? 32 : 24;
  static constexpr std::int64_t nowhere = -1;

  Targets targets;
  char* source;
  Combine combine;
  int neighbor;  ///< How many threads on the next entry of the same feature is, or 0 if too few threads could meet.

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const Strand& strand) const {
    std::int64_t held_for = nowhere, held_group = 0;
    Values held = {};
    bool crowded = false;
    const int longest = Lanes::greatest(strand.count);
    VICINAL_ROLLED
    for (int first = 0; first < longest; first += together) {
      std::int64_t groups[together] = {};
      Values values[together] = {};
      if (first < strand.count) load(strand, first, groups, values);
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        const int k = first + u;
        const bool counts = k < strand.count && targets.names_group(groups[u], strand, k);
        const std::int64_t target = counts ? targets.offset(groups[u], strand, k) : held_for;
        release<Lanes>(target != held_for ? held_for : nowhere, held_group, held, crowded);
        if (counts) {
          held_group = groups[u];
          held = target == held_for ? combined(held, values[u], held_group) : values[u];
        }
        held_for = target;
      }
    }
    crowded = neighbor != 0;
    release<Lanes>(held_for, held_group, held, crowded);
  }

 private:
  VICINAL_INLINE void load(const Strand& strand, int first, std::int64_t (&groups)[together],
                           Values (&values)[together]) const {
    const auto step = [&](int u) { return Kokkos::min(first + u, strand.count - 1); };
    combine.with_source([&]<class Source>(Source) {
      Pack<Source, N> packs[together];
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u)
        packs[u] = load_once<Pack<Source, N>>(source + strand.at(Targets::source_track, step(u)));
      with_stored<std::int64_t>(targets.index.storage, [&]<class Integer>(Integer) {
        VICINAL_UNROLL
        for (int u = 0; u < together; ++u) groups[u] = targets.group<Integer>(strand, step(u));
      });
      VICINAL_UNROLL
      for (int k = 0; k < together * N; ++k) values[k / N].at[k % N] = packs[k / N].at[k % N];
    });
    VICINAL_UNROLL
    for (int k = 0; k < together * N; ++k) values[k / N].at[k % N] = combine.term(values[k / N].at[k % N]);
  }

  VICINAL_INLINE Values combined(Values a, const Values& b, std::int64_t group) const {
    VICINAL_UNROLL
    for (int k = 0; k < N; ++k) a.at[k] = combine(a.at[k], b.at[k], group);
    return a;
  }

  /// All threads call this together. To find equal targets is slow, so they only try once two neighbours had one.
  template <class Lanes>
  VICINAL_INLINE void release(std::int64_t target, std::int64_t group, Values values, bool& crowded) const {
    bool writes = target != nowhere;
    if (neighbor != 0 && !crowded) {
      const auto low = static_cast<unsigned>(target);
      crowded = Lanes::any_thread((Lanes::from_thread(low, Lanes::thread() ^ neighbor) == low) & writes);
    }
    if (crowded && Lanes::any_thread(writes)) {
      // Each takes in the next of its equals, and then every second of them drops out.
      const unsigned own = 1U << Lanes::thread(), equals = Lanes::equal_to(target);
      unsigned later = writes ? equals & ~(own | (own - 1)) : 0;
      int turn = Kokkos::Experimental::popcount_builtin(equals & (own - 1));
      writes = writes && turn == 0;
      for (; Lanes::any_thread(later != 0); turn /= 2) {
        const Values next = Lanes::from_thread(values, Kokkos::Experimental::countr_zero_builtin(later) % 32);
        if (later != 0) values = combined(values, next, group);
        later &= ~Lanes::flagged(turn % 2 != 0);
      }
    }
    if (writes) combine.atomically(object_at<Values>(targets.out + target), values, group);
  }
};

/// For CPUs, whose atomics cost more than reading the index again: each task has a share of the groups to itself.
template <class Combine>
struct ScatterToShare {
  using Value = typename Combine::Value;
  template <class Lanes>
  using Scratch = NoScratch;

  Box box;
  Targets targets;
  char* source;
  Combine combine;
  std::int64_t share;

  template <class Lanes>
  KOKKOS_INLINE_FUNCTION void run(std::int64_t task, NoScratch& /*scratch*/) const {
    const ScatterToShare local = *this;
    with_stored<std::int64_t>(targets.index.storage, [&]<class Integer>(Integer) VICINAL_HOT {
      local.combine.with_source([&]<class Source>(Source) VICINAL_HOT {
        for (std::int64_t tile = 0; tile < box.tile_count(); ++tile) {
          local.box.template each_strand<Lanes>(static_cast<Position>(tile), [&](const Strand& strand) VICINAL_HOT {
            if (strand.count > 0) local.template add<Integer, Source>(strand, task * share);
          });
        }
      });
    });
  }

 private:
  template <class Integer, class Source>
  VICINAL_INLINE void add(const Strand strand, std::int64_t first_group) const {
    const std::int64_t own_groups = Kokkos::clamp<std::int64_t>(targets.groups - first_group, 0, share);
    const auto owns = [&](std::int64_t group, int k) VICINAL_HOT {
      if (static_cast<std::uint64_t>(group) - first_group < static_cast<std::uint64_t>(own_groups)) [[likely]] {
        return true;
      }
      targets.names_group(group, strand, k);
      return false;
    };
    const auto* const index = &object_at<Integer>(targets.index.data + strand.first[Targets::index_track]);
    const auto* const values = &object_at<Source>(source + strand.first[Targets::source_track]);
    char* const out = targets.out + strand.first[Targets::out_track];
    const auto steps_are = [&](std::int64_t in_index, std::int64_t in_out) {
      return strand.step[Targets::source_track] == sizeof(Source) && strand.step[Targets::index_track] == in_index &&
             strand.step[Targets::out_track] == in_out;
    };

    if (steps_are(0, sizeof(Value))) {  // A row of features.
      if (!owns(index[0], 0)) return;
      const std::int64_t group = index[0];
      Value* const row = &object_at<Value>(out + group * targets.along);
      VICINAL_INDEPENDENT
      for (int k = 0; k < strand.count; ++k) row[k] = combine(row[k], combine.term(values[k]), group);
    } else if (steps_are(sizeof(Integer), 0) &&
               targets.along == sizeof(Value)) {  // One feature. Every instruction counts.
      auto* const results = reinterpret_cast<Value*>(out);
      for (int first = 0; first < strand.count; first += 64) {
        read_ahead(index + first, 64 * sizeof(Integer));
        read_ahead(values + first, 64 * sizeof(Source));
        const int end = Kokkos::min(first + 64, strand.count);
        VICINAL_UNROLL
        for (int k = first; k < end; ++k) {
          if (owns(index[k], k)) results[index[k]] = combine(results[index[k]], combine.term(values[k]), index[k]);
        }
      }
    } else {
      for (int k = 0; k < strand.count; ++k) {
        const std::int64_t group = targets.group<Integer>(strand, k);
        if (!owns(group, k)) continue;
        auto& result = object_at<Value>(targets.out + targets.offset(group, strand, k));
        result = combine(result, combine.term(object_at<Source>(source + strand.at(Targets::source_track, k))), group);
      }
    }
  }
};

}  // namespace vicinal::detail::scatter
