#pragma once

#include <cstdint>
#include <cstring>

#include "job.hpp"
#include "staging.hpp"

// The reduction of a permuted source with one feature, on a CPU.
//
// Reading such a source group by group would miss the cache at every entry, so it is read in its own order instead, in
// up to three launches. In `add`, each task takes a block of consecutive entries, and adds them to a private state for
// every group. In `merge`, each task takes some groups, and merges their states in the order of the blocks. In `emit`,
// which only a spreading operation has, each task writes the output of some entries.
namespace vicinal::detail::scatter {

enum class StreamPhase { add, merge, emit };

template <class Op>
struct StreamEntries {
  using Value = typename Op::Value;
  using State = typename Op::State;
  Job<Op> job;  ///< Its partials have the shape (blocks, groups).
  std::int64_t blocks;
  StreamPhase phase;
  std::int64_t items, items_per_task;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    if (!job.chunks.groups.current()) return;
    const auto first = static_cast<Position>(Kokkos::min(task * items_per_task, items));
    const auto end = static_cast<Position>(Kokkos::min((task + 1) * items_per_task, items));
    if (phase == StreamPhase::add) add<Lanes>(first, end, job.partials() + task * job.chunks.groups.sizes.all_groups());
    if (phase == StreamPhase::merge) merge(first, end);
    if constexpr (Op::spreads) {
      if (phase == StreamPhase::emit) emit<Lanes>(first, end);
    }
  }

 private:
  static constexpr int batch = stream_batch;

  template <class Lanes>
  VICINAL_INLINE void add(Position first, Position end, State* states) const {
    const Op op = job.op;
    for (std::int64_t group = 0; group < job.chunks.groups.sizes.all_groups(); ++group) states[group] = {};
    each_batch<Lanes>(first, end, states,
                      [&](const ArraySlice& /*out*/, int n, const int* group_of, State* of_line, const auto& member)
                          VICINAL_HOT {
                            VICINAL_UNROLL
                            for (int k = 0; k < n; ++k) {
                              if (sizeof(State) > 8 || Op::has_winner)
                                prefetch(of_line, group_of[k + values_ahead] * std::int64_t{sizeof(State)});
                              if (group_of[k] < 0) continue;
                              State& state = of_line[group_of[k]];
                              if constexpr (Op::has_winner) {
                                if (!op.changes(state, member(k))) continue;
                              }
                              state = op.add(state, member(k));
                            }
                          });
  }

  /// A spreading operation stores each group's summary over that group's state of block 0.
  VICINAL_INLINE void merge(Position first, Position end) const {
    const FewFeatures<1> feature(job.layout, 0);
    for (Position number = first; number < end; ++number) {
      StructOfArrays<State, 1> total;
      total.set(0, job.partials()[number]);
      for (std::int64_t block = 1; block < blocks; ++block) {
        total.set(0, job.op.merge(total.get(0), job.partials()[block * items + number]));
      }
      const Group group = job.chunks.groups.at(number);
      if (!job.spreads()) {
        job.finish(feature, group, total);
      } else if constexpr (Op::spreads) {
        const auto summary = job.summarize(feature, group, total).get(0);
        static_assert(sizeof summary <= sizeof(State));
        std::memcpy(static_cast<void*>(job.partials() + number), &summary, sizeof summary);
      }
    }
  }

  /// A skipped entry gets a meaningless value here, which FillEntries then overwrites.
  template <class Lanes>
  VICINAL_INLINE void emit(Position first, Position end) const {
    each_batch<Lanes>(
        first, end, job.partials(),
        [&](const ArraySlice& out, int n, const int* group_of, State* of_line, const auto& member) VICINAL_HOT {
          StructOfArrays<typename Op::Summary, batch> summaries;
          for (int k = 0; k < n; ++k) {
            prefetch(of_line, group_of[k + values_ahead] * std::int64_t{sizeof(State)});
            typename Op::Summary summary;
            std::memcpy(static_cast<void*>(&summary), of_line + Kokkos::max(group_of[k], 0), sizeof summary);
            summaries.set(k, summary);
          }
          job.op.with_emit([&](auto value) VICINAL_HOT {
            store_slice<Lanes, Value, batch>(out, n,
                                             [&](int k) VICINAL_HOT { return value(summaries.get(k), member(k)); });
          });
        });
  }

  /// Calls use(output, n, group_of, the line's states, member) for batches of n entries that lie in one line.
  template <class Lanes, class Use>
  VICINAL_INLINE void each_batch(Position first, Position end, State* states, const Use& use) const {
    const GroupSizes sizes = job.chunks.groups.sizes;
    const FewFeatures<1> feature(job.layout, 0);
    for (Position entry = first; entry < end;) {
      const Position line = entry / sizes.length, place = entry % sizes.length;
      const auto n = static_cast<int>(Kokkos::min(Kokkos::min(end - entry, sizes.length - place), Position{batch}));
      const auto slice = [&](Role role) VICINAL_HOT {
        const Operand& array = feature.operand(role);
        return ArraySlice{array.storage, feature.line(role, line) + place * array.axis_stride, array.axis_stride};
      };
      Value value_buffer[batch], gradient_buffer[batch];
      const Value* const values = load_slice<Lanes>(slice(input), n, value_buffer);
      const Value* const gradients =
          Op::reads_gradients ? load_slice<Lanes>(slice(gradient), n, gradient_buffer) : values;
      read_ahead(slice(input).first, n * Kokkos::min<std::int64_t>(slice(input).stride, sizeof(Value)));
      read_ahead(job.chunks.groups.group_of + entry, n * std::int64_t{sizeof(int)});
      use(job.spreads() ? slice(output) : ArraySlice{}, n, job.chunks.groups.group_of + entry,
          states + std::int64_t{line} * sizes.groups,
          [=](int k) VICINAL_HOT { return Member<Value>{values[k], gradients[k], entry + k + 1}; });
      entry += n;
    }
  }
};

}  // namespace vicinal::detail::scatter
