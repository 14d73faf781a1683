#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/traversal.hpp>

#include "list_output.hpp"

// The first pass of a packed list: count each row, and turn the counts into offsets.
namespace vicinal::detail {

struct CountRows {
  static constexpr Record record = Record::count;
  template <class Lanes>
  using Scratch = NoScratch;

  Strided counts;
  std::int64_t max_neighbors;
  std::int64_t* sizes;  ///< By live row.
  Status status;

  template <class Lanes>
  VICINAL_INLINE void begin(const Visit<Lanes>& /*visit*/, NoScratch& /*scratch*/) const {}
  template <class Lanes>
  VICINAL_INLINE void prepare(const Visit<Lanes>& /*visit*/, NoScratch& /*scratch*/) const {}
  template <class Lanes>
  VICINAL_INLINE void add(const Visit<Lanes>& /*visit*/, NoScratch& /*scratch*/, int /*first_row*/, int /*rows*/,
                          const Hits<Lanes>& /*hits*/) const {}

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, NoScratch& /*scratch*/) const {
    each<Lanes>(visit.rows, [&](int row) {
      const std::int64_t i = visit.group.index(row), found = visit.group.found[row];
      ListOutput::put(counts, i, found, status);
      sizes[i] = Kokkos::min(found, max_neighbors);
    });
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (Lanes::thread() == 0) ListOutput::put(counts, i, 0, status);
  }
};

/// The Sequence that turns the sizes of the live rows into their starts, in place.
struct RowStarts {
  using Value = std::int64_t;

  const BinState* state;
  std::int64_t* starts;

  VICINAL_INLINE std::int64_t size() const { return state->rows; }
  VICINAL_INLINE std::int64_t read(std::int64_t row) const { return starts[row]; }
  VICINAL_INLINE void write(std::int64_t row, std::int64_t sum) const { starts[row] = sum; }
};

/// Writes what a packed list has besides its rows: the offsets, the size and the padding.
struct FinishPackedList {
  template <class Lanes>
  using Scratch = NoScratch;
  static constexpr int block = 256;

  ListOutput list;
  RowStarts rows;
  Status status;
  std::int64_t tasks;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, NoScratch& /*scratch*/) const {
    const std::int64_t live = rows.size(), total = rows.starts[live], stored = Kokkos::min(total, list.capacity);
    if (task == 0 && Lanes::thread() == 0) {
      if (total > stored) status.record_need(Fault::list_overflow, total);
      ListOutput::put(list.size, 0, stored, status);
    }
    const auto my_blocks = [&](std::int64_t first, std::int64_t end, const auto& f) {
      for (first += task * block; first < end; first += tasks * block) {
        f(first, static_cast<int>(Kokkos::min<std::int64_t>(end - first, +block)));
      }
    };
    if (list.offsets.given()) {
      my_blocks(0, list.rows + 1, [&](std::int64_t first, int n) {
        for (std::int64_t row = first + Lanes::thread(); row < first + n; row += Lanes::threads) {
          list.offsets.set_integer(row, Kokkos::min(rows.starts[Kokkos::min(row, live)], stored));
        }
      });
    }
    if (list.shape == ListShape::packed) {
      my_blocks(stored, list.capacity,
                [&](std::int64_t first, int n) { store_padding<Lanes, true>(list, 0, first, n); });
    }
  }
};

}  // namespace vicinal::detail
