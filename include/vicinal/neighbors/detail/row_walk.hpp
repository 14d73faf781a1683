#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/neighbors/detail/stored_row.hpp>

// The one walk over stored rows. Each Part of the lanes takes one of a few consecutive rows.
//
// A Consumer has
//   Scratch<Lanes>                            its own fast memory
//   open(i)                                   loads what it needs for row i, along with the row's own loads
//   take<Lanes>(scratch, opened, row, live, longest)   `live` is false past the last row; `longest` is of all Parts
//   skip<Lanes>(i)                            for a row of the output that is not live
// All lanes make each of these calls together.
namespace vicinal::detail {

template <class Scalar, EntryKind Kind, class Consumer>
struct RowWalk {
  static constexpr int resident = Consumer::resident;

  template <class Lanes>
  using Scratch = typename Consumer::template Scratch<Lanes>;

  StoredRows stored;
  Consumer consumer;
  std::int64_t output_rows;  ///< Negative if the consumer has room for any row, and need not hear of those not live.
  int span;                  ///< Rows a task.

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    using Part = typename Lanes::Part;
    const std::int64_t first = task * span, last = first + span, rows = live_rows(task == 0 && Lanes::thread() == 0);
    for (std::int64_t i = Kokkos::max(first, rows); i < Kokkos::min(last, output_rows); ++i) {
      consumer.template skip<Lanes>(i);
    }
    const int end = static_cast<int>(Kokkos::min(last, rows));
    VICINAL_ROLLED
    for (int base = static_cast<int>(Kokkos::min(first, rows)); base < end; base += Part::parts) {
      const bool live = base + Part::part() < end;
      const int i = live ? base + Part::part() : end - 1;
      const auto opened = consumer.open(i);
      const StoredRow<Lanes, Scalar, Kind> row(stored, i, live);
      consumer.template take<Lanes>(scratch, opened, row, live, Lanes::greatest(row.length()));
    }
  }

 private:
  VICINAL_INLINE int live_rows(bool leader) const {
    SnapshotState& state = *stored.snapshot.state;
    const bool stale = state.settings != stored.settings, too_many = output_rows >= 0 && state.rows > output_rows;
    const int rows = stale || too_many ? 0 : state.rows;
    if (leader) {
      if (stale) stored.status.record_offender(Fault::stale_list, 0);
      if (too_many && !stale) stored.status.record_need(Fault::too_few_rows, state.rows);
      state.walked_rows = rows;
    }
    return rows;
  }
};

/// Enqueues the walk. See RowWalk::output_rows.
template <class Exec, EntryKind Kind, class Consumer>
void walk_rows(const Exec& exec, const char* label, const RowsOf<Kind>& stored, std::int64_t output_rows,
               const Consumer& consumer) {
  const std::int64_t rows = std::max({stored.shape.most_rows, output_rows, std::int64_t{1}});
  const int span = walk_span(has_warps<Exec>, rows);
  const auto start = [&]<class Scalar>(Scalar /*type*/) {
    launch_lanes(Queue<Exec>{exec}, label, blocks_of(rows, span),
                 RowWalk<Scalar, Kind, Consumer>{stored, consumer, output_rows, span});
  };
  stored.snapshot.wide ? start(double{}) : start(float{});
}

}  // namespace vicinal::detail
