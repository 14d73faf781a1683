#pragma once

#include <cstdint>

#include <vicinal/core/detail/scan.hpp>
#include <vicinal/neighbors/detail/stored_rows.hpp>

#include "list_output.hpp"

// What lies between the two passes of a packed list: turning the rows' sizes into offsets.
namespace vicinal::detail {

/// The Sequence that turns the sizes of the live rows into their starts, in place.
struct RowStarts {
  using Value = std::int64_t;

  const int* live;
  std::int64_t* starts;

  VICINAL_INLINE std::int64_t size() const { return *live; }
  VICINAL_INLINE std::int64_t read(std::int64_t row) const { return starts[row]; }
  VICINAL_INLINE void write(std::int64_t row, std::int64_t sum) const { starts[row] = sum; }
};

/// Enqueues the scan of the rows' sizes, unless they are starts already, and writes what a packed list has besides its
/// rows: the offsets, the size and the padding.
template <class Exec>
void finish_packed_list(const Queue<Exec>& queue, const ListOutput& list, const RowStarts& rows, const Scan& scan,
                        std::int64_t most_rows, bool scanned, const Status& status);

/// The same after a walk that has left the sizes in the scratch of its rows.
template <class Exec>
void finish_packed_list(const Exec& exec, const ListOutput& list, const WalkedRows& rows, bool scanned) {
  finish_packed_list(Queue<Exec>{exec}, list, {&rows.state->walked_rows, rows.row_scratch}, rows.scan,
                     rows.shape.most_rows, scanned, rows.status);
}

template <class Exec>
void warm_up_packed_lists(const Exec& exec);

}  // namespace vicinal::detail
