#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/neighbors/detail/exact_images.hpp>

#include "list_output.hpp"

// The consumer that stores the pairs in the order of their tiles. Each row has a fixed range of the output, to which each
// tile appends, and the last tile adds the padding. Indices alone are written by half a warp for each row. With geometry,
// all lanes take one row: they compute its shifts or vectors into fast memory, and then copy those out in the order of
// the array's own layout.
namespace vicinal::detail {

/// The part of the output that one row may fill.
struct alignas(16) RowSpace {
  std::int64_t first;
  std::int64_t room;
};

/// What one tile adds to one row of the output.
struct RowPiece {
  int i;
  std::int64_t first;
  int pairs;
  int entries;  ///< The pairs, and any padding after them.
};

/// `Geometry` adds shifts, vectors and distances.
template <bool Geometry>
struct WriteRows {
  template <class Lanes>
  struct Scratch {
    RowSpace space[Group<Lanes>::capacity];
  };

  template <class Lanes>
  struct GeometrySpare {
    static constexpr int stage_size = Tuning<Lanes>::stage;

    HitLists<Lanes> lists;
    typename TileImages<Lanes>::Memory images;
    Overlay<Lanes, int[3 * stage_size], double[3 * stage_size]> stage;
  };

  template <class Lanes>
  using Spare = std::conditional_t<Geometry, GeometrySpare<Lanes>, HitLists<Lanes, int>>;

  ListOutput list;
  const std::int64_t* starts;  ///< Of the live rows of a packed list.
  Status status;

  template <class Lanes>
  VICINAL_INLINE void begin(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    each<Lanes, Group<Lanes>::capacity>(visit.rows, [&](int row) {
      if (list.shape == ListShape::padded) {
        scratch.space[row] = {0, Kokkos::min(list.capacity, list.max_neighbors)};
      } else {
        const int i = visit.group.index(row);
        const std::int64_t first = Kokkos::min(starts[i], list.capacity);
        scratch.space[row] = {first, Kokkos::min(starts[i + 1], list.capacity) - first};
      }
    });
  }

  template <class Lanes>
  VICINAL_INLINE void add(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, Spare<Lanes>& spare) const {
    const auto index_in = [&tile = visit.tile](int slot) VICINAL_HOT { return tile[slot].j; };
    const auto piece_of = [&](int row, int hits) VICINAL_HOT {
      const RowSpace space = scratch.space[row];
      const std::int64_t found = Kokkos::min(visit.group.found[row], space.room);
      const int pairs = static_cast<int>(Kokkos::min<std::int64_t>(hits, space.room - found));
      const bool pads = visit.last_tile && list.shape == ListShape::padded;
      return RowPiece{visit.group.index(row), space.first + found, pairs, pads ? static_cast<int>(list.capacity - found) : pairs};
    };
    Lanes::call([&]() VICINAL_HOT {
      if constexpr (Geometry) {
        const TileImages<Lanes> images(visit, spare.images, list.vectors.given() || list.distances.given());
        visit.marks.template each_row<Lanes>(
            visit.tile_size, visit.all_rows(), spare.lists, SlotLabel{}, [&](int row, const auto& slots) VICINAL_HOT {
              const RowPiece piece = piece_of(row, slots.size);
              const Anchor anchor = visit.space.anchor(visit.group.entry[row]);
              store_pairs<Lanes>(piece, [&](auto k) VICINAL_HOT { return index_in(slots[k]); });
              store_geometry(piece, anchor, slots, images, spare);
            });
      } else {
        using Half = typename Lanes::Half;
        visit.marks.template each_row<Half>(visit.tile_size, visit.all_rows(), spare, index_in,
                                            [&](int row, const auto& indices) VICINAL_HOT {
          store_pairs<Half>(piece_of(row, indices.size), [&](auto k) VICINAL_HOT { return indices[k]; });
        });
      }
    });
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    if (list.shape != ListShape::padded) return;
    each<Lanes, Group<Lanes>::capacity>(
        visit.rows, [&](int row) { list.put_length(visit.group.index(row), visit.group.found[row], status); });
    // A traversal that stops early never comes to the last tile.
    for (int row = 0; !visit.last_tile && row < visit.rows; ++row) {
      const int stored = static_cast<int>(Kokkos::min(visit.group.found[row], scratch.space[row].room));
      store_padding<Lanes, Geometry>(list, visit.group.index(row), stored, static_cast<int>(list.capacity) - stored);
    }
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (list.shape != ListShape::padded) return;
    store_padding<Lanes, Geometry>(list, i, 0, static_cast<int>(list.capacity));
    if (Lanes::thread() == 0) list.put_length(i, 0, status);
  }

 private:
  template <class Part, class Indices>
  VICINAL_INLINE void store_pairs(const RowPiece& piece, const Indices& index) const {
    if (list.i.given()) store_indices<Part, true>(list.i, piece.i, piece.first, piece.pairs, [i = piece.i](int /*k*/) { return i; });
    store_neighbors<Part>(list.j, piece.i, piece.first, piece.pairs, piece.entries, index);
  }

  template <class Lanes, class Slots>
  VICINAL_INLINE void store_geometry(const RowPiece& piece, const Anchor& anchor, const Slots& slots,
                                     const TileImages<Lanes>& images, GeometrySpare<Lanes>& spare) const {
    constexpr int stage_size = GeometrySpare<Lanes>::stage_size;
    const bool stages_shifts = list.shifts.given() && images.has_shifts(anchor);
    int done = 0;
    VICINAL_ROLLED
    for (; done < piece.pairs; done += stage_size) {
      const int pairs = Kokkos::min(piece.pairs - done, +stage_size), entries = Kokkos::min(piece.entries - done, +stage_size);
      const auto slot = [&](int k) VICINAL_HOT { return slots[done + k]; };
      // The stage takes the padding too, as far as it reaches, so that the output is written in whole lines.
      const auto put_in = [](auto* stage) VICINAL_HOT {
        return [stage](int k, const auto& triple) VICINAL_HOT {
          VICINAL_UNROLL
          for (int a = 0; a < 3; ++a) stage[3 * k + a] = triple[a];
        };
      };
      const auto pad = [&](auto* stage) VICINAL_HOT {
        each<Lanes>(3 * (entries - pairs), [&](int k) { stage[3 * pairs + k] = 0; });
        Lanes::sync();
      };
      if (stages_shifts) {
        int* const stage = spare.stage.first;
        images.each_shift(anchor, slot, pairs, put_in(stage));
        pad(stage);
        store_triples<Lanes, std::int32_t, std::int64_t, true>(list.shifts, piece.i, piece.first + done, entries,
                                                               list.dimensions, [=](int k) { return stage[k]; });
        Lanes::sync();
      }
      if (list.vectors.given() || list.distances.given()) {
        double* const stage = spare.stage.second;
        images.each_vector(anchor, slot, pairs, put_in(stage));
        pad(stage);
        store_lengths<Lanes>(piece.i, piece.first + done, entries, [=](int k) { return stage[k]; });
        Lanes::sync();
      }
    }
    const auto zero = [](int /*k*/) { return 0.0; };
    if (const int from = stages_shifts ? done : 0; list.shifts.given() && from < piece.entries) {
      store_triples<Lanes, std::int32_t, std::int64_t, true>(list.shifts, piece.i, piece.first + from, piece.entries - from,
                                                             list.dimensions, zero);
    }
    if (done < piece.entries) store_lengths<Lanes>(piece.i, piece.first + done, piece.entries - done, zero);
  }

  /// Stores the vectors and distances of n entries, whose components are part(3 k + axis).
  template <class Lanes, class Parts>
  VICINAL_INLINE void store_lengths(int i, std::int64_t first, int n, const Parts& part) const {
    if (list.vectors.given()) store_triples<Lanes, float, double, true>(list.vectors, i, first, n, list.dimensions, part);
    if (list.distances.given()) {
      store_entries<Lanes, float, double>(list.distances, i, first, 0, n, [=](int k) VICINAL_HOT {
        return length({{part(3 * k), part(3 * k + 1), part(3 * k + 2)}});
      });
    }
  }
};

}  // namespace vicinal::detail
