#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/attributes.hpp>
#include <vicinal/neighbors/detail/pair_rules.hpp>

// Applies exclusions to the marks of a tile. The candidates go into a hash table by their "names", which are the phases
// of their ids or else their indices, and each exclusion of each row looks up its slots there. So the cost is the sum
// of the candidates and the exclusions, and not their product.
namespace vicinal::detail {

/// Slots whose names have the same hash are chained.
template <class Lanes>
struct NameTable {
  static constexpr int bits = Lanes::threads > 1 ? 8 : 12;

  int first[1 << bits];  ///< Or -1.
  std::int16_t next[Tile<Lanes>::capacity];

  VICINAL_INLINE static unsigned hash(int name) { return static_cast<unsigned>(name) * 0x9e3779b9U >> (32 - bits); }
};

/// Entries by index are checked for their reverses beforehand. For ids, only a candidate tells which row to look in.
template <class Lanes>
VICINAL_INLINE void check_mutual(const Visit<Lanes>& visit, const ExclusionRules& exclusions, int row, int slot) {
  const int i = visit.group.index(row), j = visit.tile[slot].j;
  if (exclusions.rows == nullptr || j >= *exclusions.rows || exclusions.lists(j, i)) return;
  const Vector vector = visit.space.vector(visit.grid, visit.space.anchor(visit.group.entry[row]), visit.tile[slot]);
  if (within_cutoff(dot(vector, vector), visit.space.cutoff))
    exclusions.status.record_offender(Fault::one_sided_exclusion, i);
}

/// With `has_names`, the attributes hold the candidates' names already.
template <class Lanes>
VICINAL_INLINE void drop_excluded(const Visit<Lanes>& visit, const ExclusionRules& exclusions,
                                  Attributes<Lanes>& attributes, bool has_names, NameTable<Lanes>& table) {
  const Strided& ids = exclusions.ids;
  const auto length_of = [&](int i) {
    const ExclusionRules::Range range = exclusions.range(i);
    prefetch(exclusions.entries.data, exclusions.entries.offset(i, range.begin) * exclusions.entries.element_size);
    return static_cast<int>(Kokkos::min<std::int64_t>(range.end - range.begin, warp_threads));
  };
  const auto name_of = [&](std::int64_t entry) {
    return ids.given() ? PortableLanes::bits(phase_of(entry)) : static_cast<int>(entry);
  };
  if (has_names) {
    Lanes::sync();
    attributes.read_rows(visit, length_of);
    Lanes::sync();
  } else {
    attributes.read(visit, [&](int j) { return name_of(ids.given() ? ids.integer(j) : j); }, length_of);
  }
  int longest = 0;
  each<Lanes, Group<Lanes>::capacity>(visit.rows,
                                      [&](int row) { longest = Kokkos::max(longest, attributes.by_row[row]); });
  longest = Lanes::greatest(longest);
  if (longest == 0) return;

  each<Lanes>(1 << table.bits, [&](int k) { table.first[k] = -1; });
  Lanes::sync();
  each_in_step<Lanes>(visit.tile_size, [&](int slot) {
    table.next[slot] =
        static_cast<std::int16_t>(exchange_in_scratch(&table.first[table.hash(attributes.by_slot[slot])], slot));
  });
  Lanes::sync();

  // Each row gets a power of two of the threads, enough for most rows to be done in one step.
  const int bits = Lanes::threads == 1 ? 0 : Kokkos::Experimental::bit_width_builtin(unsigned(longest - 1));
  // The threads go through these loops in step: see each_in_step.
  VICINAL_ROLLED
  for (int first_row = 0; first_row < visit.rows; first_row += Lanes::threads >> bits) {
    const int row = first_row + (Lanes::thread() >> bits), i = visit.group.index(Kokkos::min(row, visit.rows - 1));
    const ExclusionRules::Range range = row < visit.rows ? exclusions.range(i) : ExclusionRules::Range{};
    VICINAL_ROLLED
    for (std::int64_t k = range.begin + (Lanes::thread() & ((1 << bits) - 1)); Lanes::any_thread(k < range.end);
         k += 1 << bits) {
      const std::int64_t entry = k < range.end ? exclusions.entries.integer(i, k) : -1;
      const int name = name_of(entry);
      const auto match_from = [&](int slot) {
        while (slot >= 0 && attributes.by_slot[slot] != name) slot = table.next[slot];
        return slot;
      };
      for (int slot = match_from(entry == -1 ? -1 : table.first[table.hash(name)]); Lanes::any_thread(slot >= 0);) {
        if (slot >= 0 && (!ids.given() || ids.integer(visit.tile[slot].j) == entry)) {
          visit.marks.drop(visit.tile_size, row, slot);
          if (ids.given()) check_mutual(visit, exclusions, row, slot);
        }
        Lanes::sync();
        slot = match_from(slot >= 0 ? table.next[slot] : -1);
      }
    }
  }
  Lanes::sync();
}

}  // namespace vicinal::detail
