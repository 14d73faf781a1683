#pragma once

#include <cstdint>

#include <vicinal/core/detail/lanes.hpp>
#include <vicinal/core/detail/tuning.hpp>
#include <vicinal/neighbors/detail/stored_rows.hpp>

namespace vicinal::detail {

/// What the entries of one stored row have in common.
struct alignas(16) RowHead {
  Vector position;
  int index_mask;
  int base;  ///< Added to a masked entry, gives its point.
  int first_point;
  int end_point;
  int length;
  int system;
  Shift image;
  bool plain;  ///< Whether an entry without tag bits or a moved point has no shift.
  std::int64_t begin;
};

/// A few consecutive rows, and a chunk of the entries of each, in fast memory. Copying them here together keeps many
/// loads in flight, and reads a list of either layout along its memory.
template <class Lanes>
struct RowBlock {
  static constexpr int rows = Tuning<Lanes>::block_rows;
  static constexpr int chunk = Tuning<Lanes>::stage;

  RowHead head[rows];
  int words[rows][chunk + 32 / rows];  // The extra puts the rows on different banks of shared memory.
  std::int64_t found[rows];            ///< Pairs in earlier chunks.

  /// Takes up the rows from `first` on, and returns the length of the longest.
  VICINAL_INLINE int open(const StoredRows& stored, int first, int count) {
    int longest = 0;
    each<Lanes, rows>(count, [&](int r) {
      head[r] = read_head(stored, first + r);
      found[r] = 0;
      longest = Kokkos::max(longest, head[r].length);
    });
    Lanes::sync();
    return Lanes::greatest(longest);
  }

  VICINAL_INLINE int size(int r, int done) const { return Kokkos::min(head[r].length - done, +chunk); }

  /// Copies the chunk that follows the first `done` entries of each row.
  VICINAL_INLINE void load(const Entries& entries, int first, int count, int done) {
    const Strided& from = entries.neighbors;
    Lanes::sync();
    if (from.wide() || from.stride[1] != 1) {
      constexpr int across = Lanes::threads == 1 ? 1 : rows;
      for (int r = Lanes::thread() % across; r < count; r += across) {
        copy_strided(entries, first + r, r, done, Lanes::thread() / across, Lanes::threads / across);
      }
    } else {
      for (int r = 0; r < count; ++r) {
        if constexpr (Lanes::threads == 1) prefetch_next_block(from, first + r, head[r]);
        Lanes::template copy_soon<chunk>(words[r], from.at<int>(first + r) + head[r].begin + done, size(r, done));
      }
    }
    Lanes::await_copies();
  }

 private:
  /// A CPU's own prefetcher loses the trail at the gaps between padded rows.
  VICINAL_INLINE static void prefetch_next_block(const Strided& from, int i, const RowHead& like) {
    const auto next = reinterpret_cast<std::uintptr_t>(from.data) + sizeof(int) * from.offset(i + rows);
    for (int k = 0; k < Kokkos::min(like.length + 16, +chunk); k += 16) {
      prefetch(reinterpret_cast<const void*>(next + sizeof(int) *
                                                        k));  // NOLINT(performance-no-int-to-ptr): may lie past the end
    }
  }

  VICINAL_INLINE void copy_strided(const Entries& entries, int i, int r, int done, int first, int step) {
    const Strided& from = entries.neighbors;
    const int n = size(r, done);
    const std::int64_t begin = head[r].begin + done;
    if (!from.wide()) {
      for (int k = first; k < n; k += step) Lanes::copy_soon(&words[r][k], from.at<int>(i, begin + k));
      return;
    }
    VICINAL_UNROLL_BY_4
    for (int k = first; k < n; k += step) {
      const std::int64_t entry = *from.at<std::int64_t>(i, begin + k);
      const auto index = static_cast<std::uint64_t>(entry & entries.index_mask);
      words[r][k] = entry == -1 ? -1 : static_cast<int>(Kokkos::min<std::uint64_t>(index, INT32_MAX));
    }
  }

  VICINAL_INLINE static RowHead read_head(const StoredRows& stored, int i) {
    const Entries& entries = stored.entries;
    std::int64_t begin = 0, end = entries.extent;
    if (entries.chosen != nullptr && !entries.chosen[i]) {
      end = 0;
    } else if (entries.offsets.given()) {
      begin = entries.offsets.integer(i);
      end = entries.offsets.integer(i + 1);
    } else if (entries.lengths.given()) {
      end = entries.lengths.integer(i);
    }

    const Site site = stored.snapshot[i];
    const int system = stored.snapshot.system_of(i);
    const SystemCell& cell = stored.snapshot.systems[system];
    const bool tags = entries.shift_source == ShiftSource::tag;
    const auto caller_mask = entries.neighbors.wide() ? -1 : static_cast<int>(entries.index_mask);
    if (begin < 0 || end < begin || end > entries.extent || end - begin > 1 << 30) {
      stored.status.record_offender(Fault::bad_row_length, i);
      begin = end = 0;
    }
    return {.position = site.position,
            .index_mask = tags ? static_cast<int>((1U << index_bits(cell.size)) - 1) : caller_mask,
            .base = tags ? cell.first : 0,
            .first_point = cell.first,
            .end_point = cell.first + cell.size,
            .length = static_cast<int>(end - begin),
            .system = system,
            .image = stored.snapshot.image(i, site.entry),
            .plain = (site.entry & 1) == 0 && (tags || entries.shift_source == ShiftSource::none),
            .begin = begin};
  }
};

}  // namespace vicinal::detail
