#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/neighbors/detail/stored_row.hpp>

// The walk over the rows of a StoredList. Each Part of the lanes takes one of a few consecutive rows.
//
// A Consumer has
//   Scratch<Lanes>                            its own fast memory
//   open(i)                                   loads what it needs for row i, along with the row's own loads
//   take<Lanes>(scratch, opened, row, live, longest)   `live` is false past the last row; `longest` is of all Parts
//   skip<Lanes>(i)                            for a row of the output that is not live
// All lanes make each of these calls together.
namespace vicinal::detail {

template <class Scalar, class Consumer>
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
    const std::int64_t first = task * span, last = first + span,
                       rows = stored.live_rows(output_rows, task == 0 && Lanes::thread() == 0);
    for (std::int64_t i = Kokkos::max(first, rows); i < Kokkos::min(last, output_rows); ++i) {
      consumer.template skip<Lanes>(i);
    }
    const int end = static_cast<int>(Kokkos::min(last, rows));
    VICINAL_ROLLED
    for (int base = static_cast<int>(Kokkos::min(first, rows)); base < end; base += Part::parts) {
      const bool live = base + Part::part() < end;
      const int i = live ? base + Part::part() : end - 1;
      const auto opened = consumer.open(i);
      const StoredRow<Lanes, Scalar> row(stored, i, live);
      consumer.template take<Lanes>(scratch, opened, row, live, Lanes::greatest(row.length()));
    }
  }
};

/// Enqueues the walk. See RowWalk::output_rows.
template <class Exec, class Consumer>
void walk_rows(const Exec& exec, const char* label, const StoredRows& stored, std::int64_t output_rows,
               const Consumer& consumer) {
  const std::int64_t rows = std::max({stored.shape.most_rows, output_rows, std::int64_t{1}});
  const int span = walk_span(has_warps<Exec>, rows);
  const auto start = [&]<class Scalar>(Scalar /*type*/) {
    launch_lanes(Queue<Exec>{exec}, label, blocks_of(rows, span),
                 RowWalk<Scalar, Consumer>{stored, consumer, output_rows, span});
  };
  stored.snapshot.wide ? start(double{}) : start(float{});
}

}  // namespace vicinal::detail
