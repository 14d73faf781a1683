#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "features.hpp"
#include "pieces.hpp"
#include "reductions.hpp"
#include "thread_crew.hpp"
#include "walk_plan.hpp"

// The kernels that take any operation through any grouping. A walk finishes the groups of one piece, and leaves a
// partial state for each piece of a long group. Those are merged in a fixed order. An operation that spreads then
// walks over the long groups again.
namespace vicinal::detail::scatter {

template <class Op>
struct Job {
  using Value = typename Op::Value;
  using State = typename Op::State;

  Op op;
  Layout layout;
  Cells cells;
  Value fill;
  bool combine;
  State* partials;  ///< (cells, features)

  VICINAL_INLINE State& partial(Position cell, std::int64_t feature) const {
    return partials[cell * layout.features.size() + feature];
  }

  /// Writes the results of a reduction.
  template <class Features, class States>
  VICINAL_INLINE void finish(const Features& features, const Group& group, States& states) const {
    const Op local = op;
    const bool empty = group.size == 0;
    if (!combine || !empty) {
      if (combine) {
        features.template read<Value>(output, group, [&](int slot, Value old) VICINAL_HOT {
          states.set(slot, local.add(states.get(slot), {old, 0, no_position}));
        });
      }
      const Position count = group.size + (combine || empty ? 1 : 0);
      features.template write<Value>(output, group, [&, filler = fill](int slot) VICINAL_HOT {
        return empty ? filler : local.result(states.get(slot), count);
      });
      if constexpr (Op::can_overflow) check_fit(features, group, states, count);
    }
    if constexpr (Op::has_winner) {
      if (layout.operand[winners].data != nullptr) write_winners(features, group, states);
    }
  }

  template <class Features, class States>
  VICINAL_INLINE auto summarize(const Features& features, const Group& group, const States& states) const {
    const Op local = op;
    Value gradients[Features::slots];
    features.each_slot([&](int slot) VICINAL_HOT { gradients[slot] = 1; });
    if (!Op::reads_gradients && layout.operand[gradient].data != nullptr) {
      features.template read<Value>(gradient, group, [&](int slot, Value value) VICINAL_HOT { gradients[slot] = value; });
    }
    Columns<typename Op::Summary, Features::slots> summaries;
    features.each_slot([&](int slot) VICINAL_HOT { summaries.set(slot, local.summarize(states.get(slot), gradients[slot])); });
    return summaries;
  }

 private:
  template <class Features, class States>
  VICINAL_INLINE void check_fit(const Features& features, const Group& group, const States& states, Position count) const {
    const bool narrow = layout.operand[output].storage == Storage::int32;
    bool overflows = false;
    features.each_slot([&](int slot) VICINAL_HOT {
      const Value result = op.result(states.get(slot), count);
      overflows |= op.overflows(states.get(slot)) || (narrow && result != static_cast<std::int32_t>(result));
    });
    if (overflows) cells.groups.status.record_offender(Fault::result_overflow, group.number);
  }

  template <class Features, class States>
  VICINAL_INLINE void write_winners(const Features& features, const Group& group, const States& states) const {
    const Position* const order = cells.groups.state->order;
    const Position length = cells.groups.sizes.length;
    features.template write<std::int64_t>(winners, group, [&](int slot) VICINAL_HOT -> std::int64_t {
      const Position rank = states.get(slot).rank;
      if (rank >= group.size) return length;
      return (order != nullptr ? order[group.start + rank] : group.start + rank) - group.line * length;
    });
  }
};

template <class Op, template <class> class Crew>
struct WalkGroups {
  template <class Lanes>
  using Scratch = NoScratch;
  static constexpr int resident = walk_resident(sizeof(typename Op::State) * Crew<WarpShape>::slots, Op::spreads);

  Job<Op> job;
  Tiling tiling;
  bool merged;  ///< Whether this is the second walk.

  template <class Lanes>
  KOKKOS_INLINE_FUNCTION void run(std::int64_t task, NoScratch& /*scratch*/) const {
    const Position inner = tiling.across ? tiling.tiles : tiling.cells, number = static_cast<Position>(task);
    const Position slow = number / inner, fast = number - slow * inner;
    const Position cell = tiling.across ? slow : fast;
    auto [next, end] = job.cells.candidates(cell);
    const Crew<Lanes> crew(job.layout, job.cells.groups, tiling.across ? fast : slow, tiling.column_bits);
    if (!job.cells.groups.current() || end == 0) return;
    if (merged) next = end - 1;
    if constexpr (Lanes::threads > 1) {
      if (!merged && tiling.ahead > 0) ask_ahead<Lanes>(crew, cell, next);
    }

    // Teams take a piece each. One that is far above the average waits, and then has all threads to itself.
    const Teams<Lanes> all = {tiling.column_bits, Teams<Lanes>::thread_bits - tiling.column_bits};
    const Teams<Lanes> usual = {tiling.column_bits, way_bits<Lanes>(end - next, all.way_bits)};
    const Position most = usual.count() == 1 ? no_position : Crew<Lanes>::together * tiling.most_rounds << usual.way_bits;
    unsigned waiting = 0;  // A bit for the first thread of each such team.
    while (waiting != 0 || next < end) {
      const bool alone = waiting != 0;
      Position group = next + usual.own();
      if (alone) {
        group = next - usual.count() + (Kokkos::Experimental::countr_zero_builtin(waiting) >> usual.size_bits());
        waiting &= waiting - 1;
      } else {
        next += usual.count();
      }
      Piece piece = job.cells.piece(cell, Kokkos::min(group, end - 1));
      bool takes = group < end && piece.exists() && (!merged || piece.of_long_group());
      if (Lanes::threads > 1 && !alone) {
        const bool waits = takes && piece.size > most;
        waiting = Lanes::flagged(waits && Lanes::thread() == usual.own() << usual.size_bits());
        takes = takes && !waits;
      }
      if (!takes) piece.size = 0;
      if (Lanes::any_thread(takes)) work_on(crew, alone ? all : usual, cell, piece, takes && !crew.idle());
    }
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void ask_ahead(const Crew<Lanes>& crew, Position cell, Position group) const {
    const std::int64_t first = (std::int64_t{cell} << job.cells.bits) - std::int64_t{group_cost} * group;
    const Position* const order = job.cells.groups.state->order;
    const std::int64_t along = order != nullptr ? sizeof(Position) : job.layout.operand[input].along;
    if (order == nullptr && (along > 16 || job.cells.groups.sizes.lines > 1)) return;
    const void* const base = order != nullptr ? static_cast<const void*>(order) : crew.line(input, 0);
    const std::int64_t end = Kokkos::min(first + (std::int64_t{1} << job.cells.bits), job.cells.groups.sizes.all_entries());
    for (std::int64_t byte = first * along + Lanes::thread() * tiling.ahead; byte < end * along; byte += tiling.ahead * Lanes::threads) {
      prefetch(base, byte);
    }
  }

  /// Enough ways that the average piece takes a round or two of loads.
  template <class Lanes>
  VICINAL_INLINE int way_bits(Position groups, int most) const {
    const int group_bits = Kokkos::Experimental::bit_width_builtin(groups + groups / 2) - 1;
    return Kokkos::clamp(job.cells.bits - group_bits - tiling.way_shift, 0, most);
  }

  template <class Lanes>
  VICINAL_INLINE void work_on(const Crew<Lanes>& crew, Teams<Lanes> teams, Position cell, const Piece& piece, bool takes) const {
    Columns<typename Op::State, Crew<Lanes>::slots> states;
    if (!Op::spreads || !merged) crew.reduce(job.op, piece, teams, states);
    if (!takes) return;

    const auto each_partial = [&](Position of, const auto& f) VICINAL_HOT {
      crew.each_slot([&](int slot) VICINAL_HOT { f(slot, job.partial(of, crew.feature() + slot)); });
    };
    if (piece.of_long_group() && !merged) {
      if (crew.leads(teams)) each_partial(cell, [&](int slot, auto& partial) VICINAL_HOT { partial = states.get(slot); });
    } else if constexpr (Op::spreads) {
      if (merged) each_partial(cell - piece.number, [&](int slot, auto& total) VICINAL_HOT { states.set(slot, total); });
      crew.spread(job.op, piece, teams, job.summarize(crew, piece.group, states));
    } else if (crew.leads(teams)) {
      job.finish(crew, piece.group, states);
    }
  }
};

/// Merges the partial states of a long group that are `step` pieces apart, `fan` at a time, into the first of them.
template <class Op>
struct MergePieces {
  Job<Op> job;
  Position step, fan;
  bool last;
  int feature_bits;  ///< A cell's features are shared among 2 to this power items.

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t item) const {
    const auto cell = static_cast<Position>(item >> feature_bits);
    Piece piece;
    if (!job.cells.groups.current() || !job.cells.find_long_piece(cell, piece)) return;
    if (last ? piece.number != 0 : piece.number % fan != 0) return;
    const Position count = Kokkos::min(fan, (piece.pieces - piece.number - 1) / step + 1);

    const std::int64_t items = std::int64_t{1} << feature_bits;
    for (std::int64_t feature = item & (items - 1); feature < job.layout.features.size(); feature += items) {
      Columns<typename Op::State, 1> total;
      total.set(0, merge_from(cell, count, feature));
      if (Op::spreads || !last) {
        job.partial(cell, feature) = total.get(0);
      } else if constexpr (!Op::spreads) {
        job.finish(FewFeatures<1>(job.layout, feature), piece.group, total);
      }
    }
  }

 private:
  VICINAL_INLINE typename Op::State merge_from(Position cell, Position count, std::int64_t feature) const {
    constexpr int together = merges_in_flight(sizeof(typename Op::State));
    typename Op::State total = job.partial(cell, feature);
    VICINAL_ROLLED
    for (Position k = 1; k < count; k += together) {
      typename Op::State states[together];
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) states[u] = job.partial(cell + step * Kokkos::min(k + u, count - 1), feature);
      VICINAL_UNROLL
      for (int u = 0; u < together; ++u) {
        if (k + u < count) total = job.op.merge(total, states[u]);
      }
    }
    return total;
  }
};

}  // namespace vicinal::detail::scatter
