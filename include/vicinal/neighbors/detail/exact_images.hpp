#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/neighbors/detail/visit.hpp>

// The shifts and the exact vectors of a tile's pairs. What does not depend on the row is worked out once for each
// candidate. The numbers of a row come by axis, since each thread of a warp stores along one:
//
//   TileImages(visit, memory, wants_vectors)   without wants_vectors, only shifts may be asked for
//   of(row, slots, size)                       the Row of the pairs with those slots, which has the rest
//   has_shifts()                               whether any shift may be other than zero
//   with_shifts(use)                           if so, calls use(along), where along(axis)(k) is a part of the k-th
//   with_vectors(use)                          the same for the vectors of any row
namespace vicinal::detail {

/// Turns a function for each axis, along(axis)(k), into one that returns the whole vector k.
template <class Along>
VICINAL_INLINE auto all_axes(const Along& along) {
  return [x = along(0), y = along(1), z = along(2)](auto k) VICINAL_HOT { return Vector{{x(k), y(k), z(k)}}; };
}

/// Reads the anchors of a group's rows. Returns whether any of them, or any candidate, may have a shift.
template <class Lanes>
VICINAL_INLINE bool read_anchors(const Visit<Lanes>& visit, Anchor* anchors, bool with_positions) {
  int codes = 0;
  each<Lanes, Group<Lanes>::capacity>(visit.rows, [&](int row) VICINAL_HOT {
    anchors[row] = visit.space.anchor(visit.group.entry[row], with_positions);
    codes |= visit.group.entry[row] & 1;
  });
  each<Lanes>(visit.tile_size, [&](int slot) { codes |= visit.tile.code[slot]; });
  return Lanes::any_thread(codes != 0);
}

/// The shift of a candidate for a row that binning did not move.
template <class Lanes>
VICINAL_INLINE Shift shift_in_tile(const Visit<Lanes>& visit, int slot) {
  return visit.space.shift(visit.grid, Anchor{}, visit.tile[slot]);
}

/// For a CPU, which keeps each candidate's position and shift, and works out those of a row a pack at a time.
template <class Lanes>
class CachedImages {
  static constexpr int capacity = Tile<Lanes>::capacity;

 public:
  struct Memory {
    Anchor anchors[Group<Lanes>::capacity];
    Quad<int> shift[capacity];
    alignas(cache_line) double position[capacity][4], real_shift[capacity][4];
    alignas(cache_line) double vectors[3][Tile<Lanes>::room];  ///< Of one row, as are the next.
    alignas(cache_line) int shifts[3][Tile<Lanes>::room];

    VICINAL_INLINE static void put(double* to, const Vector& v) {
      VICINAL_UNROLL
      for (int a = 0; a < 4; ++a) to[a] = a < 3 ? v[a] : 0;
    }
    VICINAL_INLINE void set(int slot, const Vector& x, const Shift& s) {
      put(position[slot], x);
      shift[slot] = {{s[0], s[1], s[2], 0}};
      put(real_shift[slot], as_vector(s));
    }
  };

  /// For a memory whose anchors and slots have been set.
  VICINAL_INLINE CachedImages(const Matrix& cell, Memory& memory, bool shifted)
      : cell_(cell), memory_(memory), shifted_(shifted) {}

  VICINAL_INLINE CachedImages(const Visit<Lanes>& visit, Memory& memory, bool wants_vectors)
      : cell_(visit.grid.lattice.cell), memory_(memory), shifted_(read_anchors(visit, memory.anchors, wants_vectors)) {
    const Positions points = visit.space.points;
    for (int slot = 0; wants_vectors && slot < visit.tile_size; ++slot)
      Memory::put(memory.position[slot], points[visit.tile[slot].j]);

    // The candidates of one bin follow each other, and share their shift unless binning moved them.
    Shift shift = {};
    for (int slot = 0, shared_code = 0; shifted_ && slot < visit.tile_size; ++slot) {
      if (const int code = visit.tile.code[slot]; code != shared_code) {
        shift = shift_in_tile(visit, slot);
        shared_code = (code & 1) == 0 ? code : -1;
      }
      memory.shift[slot] = {{shift[0], shift[1], shift[2], 0}};
      if (wants_vectors) Memory::put(memory.real_shift[slot], as_vector(shift));
    }
  }

  struct Row {
    const CachedImages& tile;
    const Anchor& anchor;
    const std::uint16_t* slots;
    int size;

    VICINAL_INLINE bool has_shifts() const { return tile.shifted_; }

    template <class Use>
    VICINAL_INLINE void with_shifts(const Use& use) const {
      using Packs = typename Lanes::template Packs<int>;
      Memory& memory = tile.memory_;
      const Shift image = anchor.image;
      const std::uint16_t* const list = slots;
      for (std::int64_t k = 0, n = has_shifts() ? size : 0; k < n; k += Packs::width) {
        typename Packs::Pack shift[4];
        Packs::load_rows([&](int lane) VICINAL_HOT { return memory.shift[list[k + lane]].word; }, shift);
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) Packs::store(memory.shifts[a] + k, shift[a] + image[a]);
      }
      use(by_axis(memory.shifts));
    }

    template <class Use>
    VICINAL_INLINE void with_vectors(const Use& use) const {
      has_shifts() ? make_vectors<true>() : make_vectors<false>();
      use(by_axis(tile.memory_.vectors));
    }

   private:
    template <class Parts>
    VICINAL_INLINE static auto by_axis(const Parts* parts) {
      return [parts](int a) { return [part = parts[a]](auto k) { return part[k]; }; };
    }

    template <bool Shifted>
    VICINAL_INLINE void make_vectors() const {
      using Packs = typename Lanes::template Packs<double>;
      using Pack = typename Packs::Pack;
      Memory& memory = tile.memory_;
      const Vector own = anchor.position, image = as_vector(anchor.image);
      const Matrix cell = tile.cell_;
      const std::uint16_t* const list = slots;
      for (std::int64_t k = 0, n = size; k < n; k += Packs::width) {
        Pack position[4], shift[4];
        Packs::load_rows([&](int lane) VICINAL_HOT { return memory.position[list[k + lane]]; }, position);
        if constexpr (Shifted) {
          Packs::load_rows([&](int lane) VICINAL_HOT { return memory.real_shift[list[k + lane]]; }, shift);
          VICINAL_UNROLL
          for (int a = 0; a < 3; ++a) shift[a] = shift[a] + Pack(image[a]);
        }
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) {
          Pack offset = 0.0;
          if constexpr (Shifted) {  // As combine() rounds it.
            offset = Lanes::multiply_add(shift[1], Pack(cell[1][a]), shift[0] * Pack(cell[0][a]));
            offset = Lanes::multiply_add(shift[2], Pack(cell[2][a]), offset);
          }
          Packs::store(memory.vectors[a] + k, pair_vector(Pack(own[a]), position[a], offset));
        }
      }
    }
  };

  VICINAL_INLINE Row of(int row, const std::uint16_t* slots, int size) const {
    return {*this, memory_.anchors[row], slots, size};
  }

 private:
  const Matrix& cell_;
  Memory& memory_;
  bool shifted_;
};

/// For a warp, whose fast memory is scarce. It keeps only each candidate's shift, packed into one word.
template <class Lanes>
class PackedImages {
  static constexpr int field_bits = 10;

 public:
  struct Memory {
    Anchor anchors[Group<Lanes>::capacity];
    int shift[Tile<Lanes>::capacity];
  };

  VICINAL_INLINE PackedImages(const Visit<Lanes>& visit, Memory& memory, bool wants_vectors)
      : visit_(visit), memory_(memory), shifted_(read_anchors(visit, memory.anchors, wants_vectors)) {
    bool fit = true;
    each<Lanes>(shifted_ ? visit.tile_size : 0, [&](int slot) VICINAL_HOT {
      const Shift shift = shift_in_tile(visit, slot);
      memory.shift[slot] = field(shift, 0) | field(shift, 1) | field(shift, 2);
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) fit = fit && unsigned(shift[a] + (1 << (field_bits - 1))) < 1 << field_bits;
    });
    all_fit_ = !Lanes::any_thread(!fit);
    Lanes::sync();
  }

  struct Row {
    const PackedImages& tile;
    const Anchor& anchor;
    const std::uint16_t* slots;
    int size;

    VICINAL_INLINE bool has_shifts() const { return tile.shifted_; }

    template <class Use>
    VICINAL_INLINE void with_shifts(const Use& use) const {
      const auto use_with = [&](const auto& part) VICINAL_HOT {
        use([&](int a) VICINAL_HOT {
          return [&, a, own = anchor.image[a]](auto k) VICINAL_HOT { return part(slots[k], a) + own; };
        });
      };
      if (tile.all_fit_) return use_with([&](int slot, int a) VICINAL_HOT { return tile.stored_shift(slot, a); });
      use_with([&](int slot, int a) VICINAL_HOT {
        const Shift shift = shift_in_tile(tile.visit_, slot);
        return a == 0 ? shift[0] : a == 1 ? shift[1] : shift[2];
      });
    }

    template <class Use>
    VICINAL_INLINE void with_vectors(const Use& use) const {
      // Both of these give a function of the slot for each axis.
      const auto use_with = [&](const auto& positions, const auto& offsets) VICINAL_HOT {
        use([&](int a) VICINAL_HOT {
          return [&, own = anchor.position[a], position = positions(a), offset = offsets(a)](auto k) VICINAL_HOT {
            const int slot = slots[k];
            return pair_vector<double>(own, position(slot), offset(slot));
          };
        });
      };
      const auto offsets_of = [&](const auto& shift) VICINAL_HOT {
        return [&, shift](int a) VICINAL_HOT {
          const Matrix& cell = tile.visit_.grid.lattice.cell;
          return [shift, image = anchor.image, column = Vector{{cell[0][a], cell[1][a], cell[2][a]}}](int slot)
                     VICINAL_HOT {
                       return dot(as_vector(shift(slot) + image), column);  // One part of combine().
                     };
        };
      };
      const auto use_positions = [&](const auto& positions) VICINAL_HOT {
        if (!has_shifts()) return use_with(positions, [](int /*a*/) { return [](int /*slot*/) { return 0.0; }; });
        use_with(positions, offsets_of([&](int slot) VICINAL_HOT {
                   return Shift{{tile.stored_shift(slot, 0), tile.stored_shift(slot, 1), tile.stored_shift(slot, 2)}};
                 }));
      };
      const Positions& points = tile.visit_.space.points;
      if (!tile.all_fit_ || static_cast<std::uint64_t>(points.array.stride[0]) > UINT32_MAX / 8) {
        const auto positions = [&](int a) VICINAL_HOT {
          return [&, a](int slot)
                     VICINAL_HOT { return a < points.dimensions ? points.array.real(tile.visit_.tile[slot].j, a) : 0; };
        };
        use_with(positions, offsets_of([&](int slot) VICINAL_HOT { return shift_in_tile(tile.visit_, slot); }));
      } else if (points.array.wide()) {
        use_positions(gathered<double>());
      } else {
        use_positions(gathered<float>());
      }
    }

   private:
    /// The positions in the caller's array. Past its last dimension, all points share one of the cell's zeros.
    template <class Scalar>
    VICINAL_INLINE auto gathered() const {
      return [&visit = tile.visit_](int a) VICINAL_HOT {
        const Positions& points = visit.space.points;
        const bool exists = a < points.dimensions;
        const char* const axis = exists ? reinterpret_cast<const char*>(points.array.template at<Scalar>(0, a))
                                        : reinterpret_cast<const char*>(&visit.grid.lattice.cell[2]);
        const unsigned stride = exists ? static_cast<unsigned>(points.array.stride[0] * sizeof(Scalar)) : 0;
        return [&, axis, stride](int slot) VICINAL_HOT -> double {
          return *reinterpret_cast<const Scalar*>(axis + std::uint64_t{stride} * unsigned(visit.tile[slot].j));
        };
      };
    }
  };

  VICINAL_INLINE Row of(int row, const std::uint16_t* slots, int size) const {
    return {*this, memory_.anchors[row], slots, size};
  }

 private:
  VICINAL_INLINE static int field(const Shift& shift, int a) {
    return (shift[a] & ((1 << field_bits) - 1)) << a * field_bits;
  }

  VICINAL_INLINE int stored_shift(int slot, int a) const {
    return memory_.shift[slot] << (32 - (a + 1) * field_bits) >> (32 - field_bits);
  }

  const Visit<Lanes>& visit_;
  const Memory& memory_;
  bool shifted_, all_fit_;
};

template <class Lanes>
using TileImages = std::conditional_t<Lanes::threads == 1, CachedImages<Lanes>, PackedImages<Lanes>>;

}  // namespace vicinal::detail
