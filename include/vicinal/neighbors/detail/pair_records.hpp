#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <vicinal/geometry/detail/triple.hpp>
#include <vicinal/neighbors/detail/list_follower.hpp>

// How a value finds its pair again. For each entry, a record holds the id of its other point and its vector at the
// rebuild. The records of a row lie together and form a hash table of their own, so a look-up stays in the cache and
// takes constant time in a row of any length. A refresh writes records and values to one buffer, and only reads the
// last sound generation in the other, so a failed rebuild loses nothing.
//
// Wrapping changes shifts but not vectors, so vectors tell the images of one pair apart. An entry takes the value of
// the old image whose vector is nearest, unless the change between the two looks like a lattice vector.
namespace vicinal::detail {

struct PairRecord {
  std::int64_t other_id;
  float components[3];
  std::uint32_t number;
  std::uint32_t next;  ///< In this record's chain.
  std::uint32_t head;  ///< Of the chain of bucket k, if this is record k of its row.

  VICINAL_INLINE Vector vector() const { return {{components[0], components[1], components[2]}}; }
};

struct RecordRange {
  std::uint32_t first, length;
};

struct RowOfRecords {
  PairRecord* records = nullptr;
  std::uint32_t length = 0;

  /// Calls use(record) for each stored image of a point.
  template <class Use>
  VICINAL_INLINE void each_image(std::int64_t id, const Use& use) const {
    if (length == 0) return;
    for (std::uint32_t k = records[bucket_of_id(id, length)].head; k != end_of_chain; k = records[k].next) {
      if (records[k].other_id == id) use(records[k]);
    }
  }

  /// The image of a point whose vector is nearest to this one, or null.
  VICINAL_INLINE const PairRecord* nearest_image(std::int64_t id, const Vector& vector) const {
    const auto square = [&](const PairRecord& image) { return dot(image.vector() - vector, image.vector() - vector); };
    const PairRecord* nearest = nullptr;
    each_image(id, [&](const PairRecord& image) {
      if (nearest == nullptr || square(image) < square(*nearest)) nearest = &image;
    });
    return nearest;
  }

  /// Whether a step from `origin` to an image of the point, forward or back, would shorten the change.
  VICINAL_INLINE bool shortens(const Vector& change, std::int64_t id, const Vector& origin) const {
    bool shorter = false;
    each_image(id, [&](const PairRecord& image) {
      const Vector step = image.vector() - origin;
      shorter = shorter || (!step.is_zero() && 2 * Kokkos::abs(dot(change, step)) >= dot(step, step));
    });
    return shorter;
  }
};

/// What the entries of all lists so far tell about the cell.
struct PairExtremes {
  std::int64_t longest_square;  ///< The bits of a double, which are ordered as it is.
  std::int64_t any_shift;
};

struct PairRecords {
  ListFollower follower;
  PairExtremes* extremes;
  RecordRange* ranges;  ///< (2, points)
  PairRecord* records;  ///< (2, entries)

  PairRecords(Arena& memory, const VerletCapacity& capacity)
      : follower(memory, capacity),
        extremes(memory.take<PairExtremes>(1)),
        ranges(memory.take<RecordRange>(2 * follower.points)),
        records(memory.take<PairRecord>(2 * follower.entries)) {}

  VICINAL_INLINE RowOfRecords row(const EntryGeneration& generation, int i) const {
    const RecordRange range = ranges[generation.side * follower.points + i];
    return {records + generation.side * follower.entries + range.first, range.length};
  }

  /// Is empty if no row had this id.
  VICINAL_INLINE RowOfRecords row_with_id(const EntryGeneration& generation, std::int64_t id) const {
    const int i = follower.rows_by_id(generation).find(id);
    return i < 0 ? RowOfRecords{} : row(generation, i);
  }
};

/// Stands for a flip that was left out.
struct NoFlip {};

/// The fill kernel.
template <class T, class Flip>
struct CarryPairValues {
  PairRecords records;
  T* values;  ///< (2, entries)
  Flip flip;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const ListFollower& follower = records.follower;
    if (!follower.begin_fill(item)) return;
    const int i = static_cast<int>(item);
    const EntryGeneration now = follower.state->next.now, before = follower.state->next.before;
    const T* const from = values + before.side * follower.entries;
    T* const to = values + now.side * follower.entries;
    const std::int64_t id = follower.id_of(i);
    const RowOfRecords row = records.row(now, i), former_row = records.row_with_id(before, id);
    const bool unique = follower.check_unique(i);

    for (std::uint32_t k = 0; k < row.length; ++k) {
      const PairRecord& pair = row.records[k];
      to[pair.number] = T{};
      if (!unique) continue;
      if (const PairRecord* old = former_row.nearest_image(pair.other_id, pair.vector())) {
        if (is_same_image(id, row, pair, former_row, *old, pair.vector())) to[pair.number] = from[old->number];
      } else if (before.half) {
        const RowOfRecords other_row = records.row_with_id(before, pair.other_id);
        const Vector back = Vector{} - pair.vector();
        const PairRecord* const reverse = other_row.nearest_image(id, back);
        if (reverse == nullptr || !is_same_image(id, row, pair, other_row, *reverse, back)) continue;
        if constexpr (std::is_same_v<Flip, NoFlip>) {
          follower.fail(Fault::reversed_pair, i);
        } else {
          to[pair.number] = flip(from[reverse->number]);
        }
      }
    }
  }

 private:
  /// `vector` is the pair's, in the direction of the old record. The two are different images if a lattice vector would
  /// shorten the change between them. Short lattice vectors lead from one stored image to another, and one that leads
  /// to no stored image of the row's own point is longer than any entry.
  VICINAL_INLINE bool is_same_image(std::int64_t id, const RowOfRecords& row, const PairRecord& pair,
                                    const RowOfRecords& old_row, const PairRecord& old, const Vector& vector) const {
    const Vector change = vector - old.vector();
    const PairExtremes& extremes = *records.extremes;
    if (extremes.any_shift != 0 && dot(change, change) > Kokkos::bit_cast<double>(extremes.longest_square))
      return false;
    return !old_row.shortens(change, old.other_id, old.vector()) &&
           !row.shortens(change, pair.other_id, pair.vector()) && !row.shortens(change, id, Vector{});
  }
};

/// Fills both buffers of an array from those of one that is no longer, and the rest with T{}.
template <class T>
struct CopyBothSides {
  T* to;
  const T* from;
  std::int64_t length, from_length;

  VICINAL_INLINE void operator()(std::int64_t k) const {
    for (int side = 0; side < 2; ++side) to[side * length + k] = k < from_length ? from[side * from_length + k] : T{};
  }
};

template <class Exec, class T>
void copy_both_sides(const Exec& exec, const char* label, T* to, std::int64_t length, const T* from = nullptr,
                     std::int64_t from_length = 0) {
  launch(Queue<Exec>{exec}, label, length, CopyBothSides<T>{to, from, length, from_length});
}

}  // namespace vicinal::detail
