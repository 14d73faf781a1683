#pragma once

#include <vicinal/geometry/detail/triple.hpp>

#include "edge_rows.hpp"

// Finds the reverse (j, i, -S) of each edge (i, j, S). Each row gets a hash table from (j, S) to the edge, with two
// slots for each edge, and the tables lie end to end as the rows do. One kernel fills them, and a second looks each
// edge up in the table of row j. In both a task takes a block of rows, with threads over a row's edges.
//
// The time is linear in the edges, however long and in whatever order the rows are. Timing decides which slot an edge
// gets, but not what is found.
namespace vicinal::detail {

/// The arguments that both kernels share.
struct EdgeTables : EdgeRows {
  /// From the top: the key's tag (32 bits), whether the row has the edge twice (1), and the edge (31).
  using Slot = std::uint64_t;
  static constexpr Slot vacant = UINT64_MAX, repeated = Slot{1} << 31;

  VICINAL_INLINE static std::int64_t edge_in(Slot slot) { return static_cast<std::int64_t>(slot % repeated); }

  /// Unsigned, so that any shift can be negated.
  struct Key {
    std::int64_t j;
    Triple<std::uint64_t> shift;

    /// j, and whether there is a shift. Most edges have none, and then a look-up need not read the list to compare.
    VICINAL_INLINE Slot tag() const { return static_cast<Slot>(2 * j + (shift.is_zero() ? 0 : 1)); }
  };

  Slot* slots;
  Strided shifts;
  int dimensions = 0;  ///< 0 without shifts.

  EdgeTables(Arena& memory, const EdgeCapacity& most)
      : EdgeRows(memory, most), slots(memory.take<Slot>(2 * most.edges)) {}

  VICINAL_INLINE Key key_of(std::int64_t edge) const {
    Key key = {j.integer(edge), {}};
    const auto read = [&]<class Index>(Index /*type*/) {
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        if (a < dimensions) key.shift[a] = static_cast<std::uint64_t>(*shifts.at<Index>(edge, a));
      }
    };
    shifts.wide() ? read(std::int64_t{}) : read(std::int32_t{});
    return key;
  }

  VICINAL_INLINE bool holds(Slot slot, const Key& key) const {
    return slot >> 32 == key.tag() && (key.shift.is_zero() || (key_of(edge_in(slot)).shift - key.shift).is_zero());
  }

  VICINAL_INLINE static std::uint32_t first_slot(const Key& key, std::uint32_t size) {
    auto hash = static_cast<std::uint32_t>(key.j * 0x9e3779b1U + key.shift[0] * 0x85ebca77U +
                                           key.shift[1] * 0xc2b2ae3dU + key.shift[2] * 0x27d4eb2fU);
    hash = (hash ^ hash >> 15) * 0x2c1b3c6dU;
    return static_cast<std::uint32_t>(std::uint64_t{hash} * size >> 32);
  }

  VICINAL_INLINE static std::uint32_t next_slot(std::uint32_t at, std::uint32_t size) {
    return at + 1 < size ? at + 1 : 0;
  }
};

struct FillEdgeTables : EdgeTables {
  template <class Lanes>
  struct Scratch {
    Slot slots[Lanes::threads > 1 ? edge_tuning::staged_slots : 1];
  };

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    each_row<Lanes>(task, [&](std::int64_t point) {
      const std::int64_t begin = start[point], end = start[point + 1], size = 2 * (end - begin);
      Slot* const home = slots + 2 * begin;
      Slot* const table = Lanes::threads > 1 && size <= edge_tuning::staged_slots ? scratch.slots : home;
      for (std::int64_t at = Lanes::thread(); at < size; at += Lanes::threads) table[at] = vacant;
      Lanes::sync();
      for (std::int64_t edge = begin + Lanes::thread(); edge < end; edge += Lanes::threads) {
        insert<Lanes>(table, static_cast<std::uint32_t>(size), edge);
      }
      Lanes::sync();
      if (table != home) each<Lanes>(static_cast<int>(size), [&](int at) { home[at] = table[at]; });
    });
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void insert(Slot* table, std::uint32_t size, std::int64_t edge) const {
    const Key key = key_of(edge);
    if (!is_point(key.j)) {
      if (key.j != -1) status.record_offender(Fault::bad_edge, edge);
      return;
    }
    for (std::uint32_t at = first_slot(key, size);; at = next_slot(at, size)) {
      const Slot other = claim<Lanes>(table + at, key.tag() << 32 | edge);
      if (other == vacant) return;
      if (!holds(other, key)) continue;
      Kokkos::atomic_or(table + at, +repeated);
      return status.record_offender(Fault::bad_edge, Kokkos::min(edge, edge_in(other)));
    }
  }

  /// Takes a slot if it is vacant, and returns what it held.
  template <class Lanes>
  VICINAL_INLINE static Slot claim(Slot* slot, Slot entry) {
    if (Lanes::threads > 1) return Kokkos::atomic_compare_exchange(slot, +vacant, entry);
    const Slot held = *slot;
    if (held == vacant) *slot = entry;
    return held;
  }
};

/// Each task looks up the edges of a block of rows, and pads its share of the tail.
struct MatchEdges : EdgeTables {
  Strided reverse;
  std::int64_t task_count;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    using Part = typename Lanes::Part;
    each_row<Part>(task, [&](std::int64_t point) {
      const std::int64_t begin = start[point], end = start[point + 1];
      // A CPU would wait for each slot in turn, since it cannot predict how a probe ends.
      for (std::int64_t edge = begin; Lanes::threads == 1 && edge < end; ++edge) {
        const Lookup lookup = lookup_for(point, edge);
        prefetch(lookup.table + first_slot(lookup.key, lookup.size));
      }
      for (std::int64_t edge = begin + Part::thread(); edge < end; edge += Part::threads) {
        reverse.set_integer(edge, reverse_of(point, edge));
      }
    });
    const std::int64_t share = blocks_of(capacity - stored(), task_count), first = stored() + task * share;
    each<Lanes>(static_cast<int>(Kokkos::min(share, capacity - first)),
                [&](int k) { reverse.set_integer(first + k, -1); });
  }

 private:
  /// What to look for, and where. There is no table if the edge ends at no point.
  struct Lookup {
    Key key;
    const Slot* table;
    std::uint32_t size;
  };

  VICINAL_INLINE Lookup lookup_for(std::int64_t point, std::int64_t edge) const {
    const Key own = key_of(edge), key = {point, Triple<std::uint64_t>{} - own.shift};
    if (!is_point(own.j)) return {key, nullptr, 0};
    const std::int64_t begin = start[own.j], end = start[own.j + 1];
    return {key, slots + 2 * begin, static_cast<std::uint32_t>(2 * (end - begin))};
  }

  VICINAL_INLINE std::int64_t reverse_of(std::int64_t point, std::int64_t edge) const {
    const auto [key, table, size] = lookup_for(point, edge);
    if (table == nullptr) return -1;
    for (std::uint32_t at = first_slot(key, size); size > 0 && table[at] != vacant; at = next_slot(at, size)) {
      if (holds(table[at], key)) return (table[at] & repeated) == 0 ? edge_in(table[at]) : -1;
    }
    status.record_offender(Fault::missing_reverse, edge);
    return -1;
  }
};

}  // namespace vicinal::detail
