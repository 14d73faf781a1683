#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/neighbors/detail/verlet_storage.hpp>
#include <vicinal/neighbors/verlet_options.hpp>

namespace vicinal {

/// The rows of a VerletList, skin included, as a handle that kernels capture by value. It stays valid while the list
/// lives and its updates keep their options and shapes. It does not check i or k.
class VerletRows {
 public:
  /// One stored neighbour of a row i. It may lie in the skin, which is_pair() tells.
  struct Entry {
    int j;                            ///< The index of the neighbour.
    Kokkos::Array<int, 3> shift;      ///< The periodic shift, for the coordinates of the last update.
    Kokkos::Array<double, 3> vector;  ///< x[j] - x[i] + shift H
    double square;                    ///< The squared distance.
    /// Unique in the list, and below capacity.points times capacity.width. It lasts until the next rebuild, but differs
    /// from run to run.
    std::int64_t number;
  };

  VerletRows() = default;
  VerletRows(const detail::VerletStorage& list, const VerletStatistics* statistics)
      : list_(list), statistics_(statistics) {}

  /// The number of rows.
  KOKKOS_FUNCTION int size() const { return list_.state->rows; }

  /// The number of stored entries of row i, skin included.
  KOKKOS_FUNCTION int length(int i) const {
    int length = 0;
    each_tile(i, [&](const detail::StoredTile& /*tile*/, int /*row*/, const detail::RowSpan& span) {
      length += span.size;
      return true;
    });
    return length;
  }

  /// Entry k of row i.
  KOKKOS_FUNCTION Entry operator()(int i, int k) const {
    Entry found = {};
    each_tile(i, [&](const detail::StoredTile& tile, int row, const detail::RowSpan& span) {
      if (k < span.size) found = entry(tile, row, span, k);
      k -= span.size;
      return k >= 0;
    });
    return found;
  }

  /// Calls f(entry) for each entry of row i, in order. That is quicker than asking for each by its k.
  template <class F>
  KOKKOS_FUNCTION void each(int i, const F& f) const {
    each_tile(i, [&](const detail::StoredTile& tile, int row, const detail::RowSpan& span) {
      for (int k = 0; k < span.size; ++k) f(entry(tile, row, span, k));
      return true;
    });
  }

  /// Whether an entry of row i is one of the pairs that trim() and the callbacks give.
  KOKKOS_FUNCTION bool is_pair(int i, const Entry& entry) const { return list_.is_pair(i, entry.j, entry.square); }

  /// Lets a kernel see, for example, whether the list was just rebuilt.
  KOKKOS_FUNCTION const VerletStatistics& statistics() const { return *statistics_; }

  /// For the library's own loops: see detail::WalkedRows.
  friend KOKKOS_FUNCTION int live_rows(const VerletRows& rows, std::int64_t output_rows, bool leader) {
    return rows.list_.live_rows(output_rows, leader);
  }

 private:
  /// Calls f(tile, row, span) for the tiles of row i, until that returns false.
  template <class F>
  KOKKOS_FUNCTION void each_tile(int i, const F& f) const {
    if (i >= size()) return;
    const int position = list_.positions[i];
    for (std::uint32_t address = list_.pool.by_position[position];;) {
      const detail::StoredTile tile = list_.pool[address];
      const int row = position - tile.first_row;
      address = tile.next;
      if (!f(tile, row, detail::RowSpan(tile.spans()[row])) || address == detail::TileHeader::no_next) return;
    }
  }

  KOKKOS_FUNCTION Entry entry(const detail::StoredTile& tile, int row, const detail::RowSpan& span, int k) const {
    const auto [j, s, v, square] = list_.entry(tile, row, span.slot(k, tile.entries()[span.begin + k]));
    return {j, {s[0], s[1], s[2]}, {v[0], v[1], v[2]}, square, tile.first_entry + span.begin + k};
  }

  detail::VerletStorage list_;
  const VerletStatistics* statistics_ = nullptr;
};

}  // namespace vicinal
