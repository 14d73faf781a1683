#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/core/hardware/memory_hints.hpp>
#include "box.hpp"
#include "segments.hpp"
#include "stored.hpp"

// Gives each entry the value of its group, straight from offsets.
namespace vicinal::detail::scatter {

/// The gather itself reads only the offsets that its searches meet.
struct ReportBadOffsets {
  Offsets offsets;
  Status status;

  VICINAL_INLINE void operator()(std::int64_t group) const {
    if (offsets.is_bad(static_cast<Position>(group))) status.record_offender(Fault::bad_segment, group);
  }
};

/// The group of an entry. Bad offsets give some group, or none.
struct GroupCursor {
  Position passed = 0;  ///< The offsets at or below the entry, so one more than its group.
  Position end = 0;     ///< The first entry past that group.

  /// For an entry at or past `end`. A first search halves all offsets, and a later one begins with strides that double.
  template <class Integer>
  VICINAL_INLINE void advance(const Offsets& offsets, Position entry) {
    Position most = offsets.groups + 1, stride = most;
    if (end != 0) ++passed, stride = 0;
    end = no_position;
    VICINAL_ROLLED
    for (; passed < most; stride |= 2 * stride + 1) {
      const Position probe = passed + Kokkos::min(stride, (most - passed) / 2);
      const std::int64_t offset = object_at<Integer>(offsets.array.data + probe * offsets.array.along);
      if (offset <= entry) {
        passed = probe + 1;
      } else {
        most = probe;
        end = static_cast<Position>(Kokkos::min<std::int64_t>(offset, no_position));
      }
    }
  }
};

/// Each strand searches for its own groups, so long ones need no sharing out.
template <class Word>
struct GatherByOffsets {
  enum Track { out_track, source_track, entry_track };

  Offsets offsets;
  char* source;
  std::int64_t along;
  char* out;
  Word filler;
  bool fills;  ///< Whether the entries of no group are written.

  /// A strand goes on from the last of its task, if it can.
  mutable GroupCursor cursor = {};
  mutable Position entry = 0;

  VICINAL_INLINE bool needed() const { return true; }

  template <class Lanes>
  VICINAL_INLINE void run(const Strand& strand) const {
    if (strand.count == 0) return;
    if (strand.first[entry_track] < entry) cursor = {};
    with_stored<std::int64_t>(offsets.array.storage, [&]<class Integer>(Integer) VICINAL_HOT {
      move_to<Integer>(static_cast<Position>(strand.first[entry_track]));
      strand.step[entry_track] == 0 ? copy_features(strand) : repeat_along_entries<Integer>(strand);
    });
  }

 private:
  /// Says whether that is another group.
  template <class Integer>
  VICINAL_INLINE bool move_to(Position next) const {
    entry = next;
    if (entry < cursor.end) return false;
    cursor.advance<Integer>(offsets, entry);
    return true;
  }

  VICINAL_INLINE bool covered() const { return cursor.passed - 1 < offsets.groups; }

  VICINAL_INLINE Word word_at(std::int64_t offset) const {
    return covered() ? object_at<Word>(source + (cursor.passed - 1) * along + offset) : filler;
  }

  VICINAL_INLINE void copy_features(const Strand strand) const {
    if (!covered() && !fills) return;
    const GatherByOffsets local = *this;
    for (int k = 0; k < strand.count; ++k)
      store_once(local.out + strand.at(out_track, k), local.word_at(strand.at(source_track, k)));
  }

  template <class Integer>
  VICINAL_INLINE void repeat_along_entries(const Strand& strand) const {
    const auto step = static_cast<Position>(strand.step[entry_track]);
    Word word = word_at(strand.first[source_track]);
    std::int64_t to = strand.first[out_track];
    VICINAL_ROLLED
    for (int left = strand.count;; to += strand.step[out_track]) {
      if (covered() || fills) store_once(out + to, word);
      if (--left == 0) return;
      if (move_to<Integer>(entry + step)) word = word_at(strand.first[source_track]);
    }
  }
};

}  // namespace vicinal::detail::scatter
