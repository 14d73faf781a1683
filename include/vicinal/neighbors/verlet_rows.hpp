#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/neighbors/detail/stored_rows.hpp>
#include <vicinal/neighbors/verlet_options.hpp>

namespace vicinal {

/// The rows of a VerletList, skin included, as a handle that kernels capture by value. It stays valid while the list
/// lives and its updates keep their options and shapes. It does not check i or k.
class VerletRows {
 public:
  struct Entry {
    int j;
    Kokkos::Array<int, 3> shift;      ///< For the coordinates of the last update.
    Kokkos::Array<double, 3> vector;  ///< x[j] - x[i] + shift H
  };

  VerletRows() = default;
  VerletRows(const detail::StoredRows& rows, const VerletStatistics* statistics)
      : snapshot_(rows.snapshot), entries_(rows.entries), statistics_(statistics) {}

  /// The number of rows.
  KOKKOS_FUNCTION int size() const { return snapshot_.state->rows; }

  KOKKOS_FUNCTION int length(int i) const { return i < size() ? *entries_.lengths.at<int>(i) : 0; }

  /// Entry k of row i.
  KOKKOS_FUNCTION Entry operator()(int i, int k) const {
    const int system = snapshot_.system_of(i);
    const detail::SystemCell& cell = snapshot_.systems[system];
    const std::uint32_t tag = *entries_.neighbors.at<std::uint32_t>(i, k);
    const int bits = detail::index_bits(cell.size), j = cell.first + static_cast<int>(tag & ((1U << bits) - 1));
    const detail::Site mine = snapshot_[i], theirs = snapshot_[j];
    detail::Shift s = snapshot_.image(i, mine.entry) - snapshot_.image(j, theirs.entry);
    if (tag >> bits != 0) s = s + entries_.grids[system].decode(static_cast<int>(tag >> bits));
    detail::Vector v = theirs.position - mine.position;
    if (!s.is_zero()) v = v + combine(s, cell.vectors);
    return {j, {s[0], s[1], s[2]}, {v[0], v[1], v[2]}};
  }

  /// Lets a kernel see, for example, whether the list was just rebuilt.
  KOKKOS_FUNCTION const VerletStatistics& statistics() const { return *statistics_; }

 private:
  detail::Snapshot snapshot_;
  detail::Entries entries_;
  const VerletStatistics* statistics_ = nullptr;
};

}  // namespace vicinal
