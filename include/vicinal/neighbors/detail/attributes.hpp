#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/visit.hpp>

namespace vicinal::detail {

inline constexpr float phase_circle = 0x1p23F;

/// A hash of an id, as a whole number below phase_circle. One multiplication would leave ids in some even steps close
/// together.
VICINAL_INLINE float phase_of(std::int64_t id) {
  const std::uint64_t spread = static_cast<std::uint64_t>(id) * 0x9e3779b97f4a7c15U;
  return static_cast<float>(static_cast<int>((spread ^ spread >> 32) * 0xda942042e4dd58b5U >> 41));
}

/// What a rule needs to know of each candidate and each row. The rules of a search use it one after another.
template <class Lanes>
struct Attributes {
  alignas(cache_line) int by_slot[Tile<Lanes>::room];
  int by_row[Group<Lanes>::capacity];

  /// Calls of_point(j) and of_row(i), which return 32 bits.
  template <class OfPoint, class OfRow>
  VICINAL_INLINE void read(const Visit<Lanes>& visit, const OfPoint& of_point, const OfRow& of_row) {
    read_rows(visit, of_row);
    each_fetched<Lanes, 7>(
        visit.tile_size, [&](int slot) VICINAL_HOT { return of_point(visit.tile[slot].j); },
        [&](int slot, auto value) VICINAL_HOT { by_slot[slot] = Kokkos::Experimental::bit_cast_builtin<int>(value); });
    pad(visit.tile_size);
  }

  template <class OfRow>
  VICINAL_INLINE void read_rows(const Visit<Lanes>& visit, const OfRow& of_row) {
    each<Lanes, Group<Lanes>::capacity>(visit.rows + visit.rows % 2, [&](int row) VICINAL_HOT {
      by_row[row] = Kokkos::Experimental::bit_cast_builtin<int>(of_row(visit.group.index(row)));
    });
  }

  VICINAL_INLINE void pad(int size) {
    each<Lanes>(Marks<Lanes>::padded(size) - size, [&](int k) { by_slot[size + k] = 0; });
    Lanes::sync();
  }

  VICINAL_INLINE auto reals(int slot) const { return Lanes::from_bits(Lanes::load(by_slot + slot)); }
  VICINAL_INLINE float real_of_row(int row) const { return PortableLanes::from_bits(by_row[row]); }
};

}  // namespace vicinal::detail
