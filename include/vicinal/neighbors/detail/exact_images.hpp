#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/neighbors/detail/visit.hpp>

// The shifts and the exact vectors of a tile's pairs. What does not depend on the row is worked out once for each
// candidate: on a CPU all of it, and on a GPU, whose fast memory is scarce, only the shift, packed into one word.
namespace vicinal::detail {

template <class Lanes>
class TileImages {
  static constexpr bool cached = Tuning<Lanes>::cache_images;
  static constexpr int capacity = Tile<Lanes>::capacity, field_bits = 10;

  struct Cache {
    Shift shift[capacity];
    Vector position[capacity], offset[capacity];
  };
  struct Packed {
    int shift[capacity];
  };

 public:
  using Memory = std::conditional_t<cached, Cache, Packed>;

  /// Without `wants_vectors`, only shifts may be asked for.
  VICINAL_INLINE TileImages(const Visit<Lanes>& visit, Memory& memory, [[maybe_unused]] bool wants_vectors)
      : visit_(visit), memory_(memory) {
    const SearchSpace& space = visit.space;
    int codes = 0;
    each<Lanes>(visit.tile_size, [&](int slot) { codes |= visit.tile.code[slot]; });
    shifted_ = Lanes::any_thread(codes != 0);
    if constexpr (cached) {
      for (int slot = 0; wants_vectors && slot < visit.tile_size; ++slot) {
        memory.position[slot] = space.points[visit.tile[slot].j];
      }
    }
    bool fit = true;
    each<Lanes>(shifted_ ? visit.tile_size : 0, [&](int slot) VICINAL_HOT {
      const Shift shift = space.shift(visit.grid, Anchor{}, visit.tile[slot]);
      if constexpr (cached) {
        memory.shift[slot] = shift;
        if (wants_vectors) memory.offset[slot] = shift.is_zero() ? Vector{} : combine(shift, visit.grid.lattice.cell);
      } else {
        const int word = memory.shift[slot] = field(shift, 0) | field(shift, 1) | field(shift, 2);
        fit = fit && (unpack(word) - shift).is_zero();
      }
    });
    all_fit_ = !Lanes::any_thread(!fit);
    Lanes::sync();
  }

  /// Whether a row may have a shift other than zero.
  VICINAL_INLINE bool has_shifts(const Anchor& row) const { return shifted_ || row.moved; }

  /// Calls use(k, shift) for the pair of a row with each slots[k], for k in [0, n), spread over the threads.
  template <class Slots, class Use>
  VICINAL_INLINE void each_shift(const Anchor& row, const Slots& slots, int n, const Use& use) const {
    const Shift image = row.image;
    if (shifted_ && all_fit_) {
      each_fetched<Lanes>(
          n, [&](int k) VICINAL_HOT { return stored_shift(slots(k)); },
          [&](int k, const Shift& shift) VICINAL_HOT { use(k, shift + image); });
    } else {
      each<Lanes>(n, [&](int k) VICINAL_HOT { use(k, shift_of(slots(k)) + image); });
    }
  }

  /// The same for the vectors.
  template <class Slots, class Use>
  VICINAL_INLINE void each_vector(const Anchor& row, const Slots& slots, int n, const Use& use) const {
    const Vector own = row.position;
    const auto each_with = [&](const auto& offset) VICINAL_HOT {
      const auto each_from = [&](const auto& position) VICINAL_HOT {
        each_fetched<Lanes>(
            n, [&](int k) VICINAL_HOT { return position(slots(k)); },
            [&](int k, const Vector& other) VICINAL_HOT { use(k, pair_vector(own, other, offset(slots(k)))); });
      };
      const Positions& points = visit_.space.points;
      if constexpr (cached) {
        each_from([&](int slot) VICINAL_HOT { return memory_.position[slot]; });
      } else if (points.array.wide()) {
        each_from([&](int slot) VICINAL_HOT { return points.read<double>(visit_.tile[slot].j); });
      } else {
        each_from([&](int slot) VICINAL_HOT { return points.read<float>(visit_.tile[slot].j); });
      }
    };
    if (!has_shifts(row)) return each_with([](int /*slot*/) VICINAL_HOT { return Vector{}; });
    if constexpr (cached) {
      if (!row.moved) return each_with([&](int slot) VICINAL_HOT { return memory_.offset[slot]; });
    }
    const Matrix cell = visit_.grid.lattice.cell;
    each_with([&](int slot) VICINAL_HOT { return combine(shift_of(slot) + row.image, cell); });
  }

 private:
  VICINAL_INLINE static int field(const Shift& shift, int a) { return (shift[a] & ((1 << field_bits) - 1)) << a * field_bits; }

  VICINAL_INLINE static Shift unpack(int word) {
    const auto part = [&](int a) { return word << (32 - (a + 1) * field_bits) >> (32 - field_bits); };
    return {{part(0), part(1), part(2)}};
  }

  VICINAL_INLINE Shift stored_shift(int slot) const {
    if constexpr (cached) {
      return memory_.shift[slot];
    } else {
      return unpack(memory_.shift[slot]);
    }
  }

  /// For a row that binning did not move.
  VICINAL_INLINE Shift shift_of(int slot) const {
    if (!shifted_) return {};
    return cached || all_fit_ ? stored_shift(slot) : visit_.space.shift(visit_.grid, Anchor{}, visit_.tile[slot]);
  }

  const Visit<Lanes>& visit_;
  const Memory& memory_;
  bool shifted_, all_fit_;
};

}  // namespace vicinal::detail
