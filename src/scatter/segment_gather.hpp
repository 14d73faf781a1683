#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/hardware/memory_hints.hpp>
#include "iteration_space.hpp"
#include "segments.hpp"
#include "stored.hpp"

// Gives each entry the value of its group, straight from the caller's offsets. The kernel runs over the elements of the
// output (see iteration_space.hpp). Each run finds the group of its first entry by binary search, and moves on from
// there, so the work is balanced however long the groups are.
namespace vicinal::detail::scatter {

/// Checks all offsets, since the gather reads only those that its searches meet.
struct ReportBadOffsets {
  Offsets offsets;
  Status status;

  VICINAL_INLINE void operator()(std::int64_t group) const {
    if (offsets.is_bad(static_cast<Position>(group))) status.record_offender(Fault::bad_segment, group);
  }
};

/// The group of an entry whose number only increases. With bad offsets it gives some valid group, or none.
struct GroupCursor {
  Position passed = 0;  ///< The offsets at or below the entry, so one more than its group.
  Position end = 0;     ///< The first entry past that group.

  /// Moves to an entry at or past `end`. The first search bisects all offsets, and later ones gallop from the last
  /// group.
  template <class Integer>
  VICINAL_INLINE void advance(const Offsets& offsets, Position entry) {
    Position most = offsets.groups + 1, stride = most;
    if (end != 0) ++passed, stride = 0;
    end = no_position;
    VICINAL_ROLLED
    for (; passed < most; stride |= 2 * stride + 1) {
      const Position probe = passed + Kokkos::min(stride, (most - passed) / 2);
      const std::int64_t offset = object_at<Integer>(offsets.array.data + probe * offsets.array.axis_stride);
      if (offset <= entry) {
        passed = probe + 1;
      } else {
        most = probe;
        end = static_cast<Position>(Kokkos::min<std::int64_t>(offset, no_position));
      }
    }
  }
};

/// A Word is one value, or a pack of features.
template <class Word>
struct GatherByOffsets {
  enum Map { out_map, source_map, entry_map };

  Offsets offsets;
  char* source;
  std::int64_t axis_stride;
  char* out;
  Word filler;
  bool fills;  ///< Whether the entries of no group are written.

  /// Kept between the runs of a thread, so that a run can continue the search of the one before.
  mutable GroupCursor cursor = {};
  mutable Position entry = 0;

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const StridedRun& elements) const {
    if (elements.count == 0) return;
    if (elements.first[entry_map] < entry) cursor = {};
    with_stored<std::int64_t>(offsets.array.storage, [&]<class Integer>(Integer) VICINAL_HOT {
      move_to<Integer>(static_cast<Position>(elements.first[entry_map]));
      elements.step[entry_map] == 0 ? copy_features(elements) : repeat_along_entries<Integer>(elements);
    });
  }

 private:
  /// Moves to the entry `next`, and returns whether the cursor had to advance.
  template <class Integer>
  VICINAL_INLINE bool move_to(Position next) const {
    entry = next;
    if (entry < cursor.end) return false;
    cursor.advance<Integer>(offsets, entry);
    return true;
  }

  VICINAL_INLINE bool covered() const { return cursor.passed - 1 < offsets.groups; }

  VICINAL_INLINE Word word_at(std::int64_t offset) const {
    return covered() ? object_at<Word>(source + (cursor.passed - 1) * axis_stride + offset) : filler;
  }

  VICINAL_INLINE void copy_features(const StridedRun elements) const {
    if (!covered() && !fills) return;
    const GatherByOffsets local = *this;
    for (int k = 0; k < elements.count; ++k)
      store_once(local.out + elements.at(out_map, k), local.word_at(elements.at(source_map, k)));
  }

  template <class Integer>
  VICINAL_INLINE void repeat_along_entries(const StridedRun& elements) const {
    const auto step = static_cast<Position>(elements.step[entry_map]);
    Word word = word_at(elements.first[source_map]);
    std::int64_t to = elements.first[out_map];
    VICINAL_ROLLED
    for (int left = elements.count;; to += elements.step[out_map]) {
      if (covered() || fills) store_once(out + to, word);
      if (--left == 0) return;
      if (move_to<Integer>(entry + step)) word = word_at(elements.first[source_map]);
    }
  }
};

}  // namespace vicinal::detail::scatter
