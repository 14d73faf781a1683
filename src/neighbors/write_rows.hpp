#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/neighbors/detail/exact_images.hpp>

#include "list_output.hpp"

// The consumer that stores the pairs in the order in which the traversal finds them. Each row has a fixed range of the
// output, and each tile appends to it. Indices alone are written by a Part of the lanes for each row. With geometry,
// all lanes take one row: they compute its vectors in double into fast memory, and then copy them out.
namespace vicinal::detail {

/// A buffer for shifts and vectors, which lets each output array be written in the order of its own layout.
template <class Lanes>
struct Stage {
  static constexpr int capacity = Tuning<Lanes>::stage;

  double vectors[3 * capacity];
  int shifts[3 * capacity];
};

/// The part of the output that one row may fill.
struct alignas(16) RowSpace {
  std::int64_t first;
  std::int64_t room;
};

/// `Geometry` adds shifts, vectors and distances.
template <bool Geometry>
struct WriteRows {
  static constexpr Record record = Record::slots;

  template <class Lanes>
  struct Scratch {
    RowSpace space[Group<Lanes>::capacity];
    std::conditional_t<Geometry, Stage<Lanes>, NoScratch> stage;
    std::conditional_t<Geometry, TileImages<Lanes>, NoScratch> images;
  };

  /// The threads that store one row. Indices alone are too little work for a whole warp.
  template <class Lanes>
  using RowLanes = std::conditional_t<Geometry, Lanes, typename Lanes::Part>;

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
  VICINAL_INLINE void prepare(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    if constexpr (Geometry) {
      if (list.has_geometry()) scratch.images.prepare(visit);
    }
  }

  template <class Lanes>
  VICINAL_INLINE void add(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, int first_row, int rows,
                          const Hits<Lanes>& hits) const {
    each_on_part<RowLanes<Lanes>, Hits<Lanes>::rows>(rows, [&](int r) VICINAL_HOT {
      const int row = first_row + r;
      const RowSpace space = scratch.space[row];
      const std::int64_t found = Kokkos::min(visit.group.found[row], space.room);
      const int n = static_cast<int>(Kokkos::min<std::int64_t>(hits.count[r], space.room - found));
      const std::uint16_t* const slots = hits.slots[r];
      store(
          visit, scratch, row, space.first + found, n, [&](auto k) { return visit.tile[slots[k]].j; },
          [&](int k) -> decltype(auto) { return image_in_slot(visit, scratch, slots[k]); });
    });
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    if (list.shape != ListShape::padded) return;
    each<Lanes, Group<Lanes>::capacity>(
        visit.rows, [&](int row) { list.put_length(visit.group.index(row), visit.group.found[row], status); });
    if (pads_at_once(visit)) return;
    using Part = typename Lanes::Part;
    each_on_part<Part>(visit.rows, [&](int row) {
      const int stored = static_cast<int>(Kokkos::min(visit.group.found[row], scratch.space[row].room));
      store_padding<Lanes, Geometry, Part>(list, visit.group.index(row), stored,
                                           static_cast<int>(list.capacity) - stored);
    });
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (list.shape != ListShape::padded) return;
    store_padding<Lanes, Geometry>(list, i, 0, static_cast<int>(list.capacity));
    if (Lanes::thread() == 0) list.put_length(i, 0, status);
  }

  /// Stores index(k) and image(k) as entry first + k, for k in [0, n). The indices j go last, so both may read from
  /// there.
  template <class Lanes, class Indices, class Images>
  VICINAL_INLINE void store(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, int row, std::int64_t first, int n,
                            const Indices& index, const Images& image) const {
    const int i = visit.group.index(row);
    if constexpr (Geometry) {
      const Anchor anchor = visit.space.anchor(visit.group.entry[row]);
      for (int done = 0; done < n && list.has_geometry(); done += Stage<Lanes>::capacity) {
        const int count = Kokkos::min(n - done, +Stage<Lanes>::capacity);
        fill_stage(visit, anchor, done, count, image, scratch.stage);
        store_stage(i, first + done, count, scratch.stage);
      }
    }
    if (list.i.given()) store_indices<RowLanes<Lanes>>(list.i, i, first, n, [&](int /*k*/) { return i; });
    store_neighbors<RowLanes<Lanes>>(list.j, i, first, n, pads_at_once(visit) ? static_cast<int>(list.capacity) : n,
                                     index);
  }

 private:
  /// Whether a row's padding is written in the same loop as its indices.
  template <class Lanes>
  VICINAL_INLINE bool pads_at_once(const Visit<Lanes>& visit) const {
    return !Geometry && visit.only_tile && list.shape == ListShape::padded;
  }

  template <class Lanes>
  VICINAL_INLINE static decltype(auto) image_in_slot(const Visit<Lanes>& visit, const Scratch<Lanes>& scratch,
                                                     int slot) {
    if constexpr (Geometry) {
      return scratch.images.at(visit, slot);
    } else {
      return exact_image(visit, visit.tile[slot]);
    }
  }

  template <class Lanes, class Images>
  VICINAL_INLINE void fill_stage(const Visit<Lanes>& visit, const Anchor& anchor, int first, int n, const Images& image,
                                 Stage<Lanes>& stage) const {
    const auto fetch = [&](int k) -> decltype(auto) { return image(first + k); };
    const bool wants_shifts = list.shifts.given();
    const auto put = [&](int k, const Shift& shift, const Vector& vector) {
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) stage.vectors[3 * k + a] = vector[a];
      if (!wants_shifts) return;
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) stage.shifts[3 * k + a] = shift[a];
    };
    each_exact_pair(visit, anchor, n, fetch, put);
    Lanes::sync();
  }

  template <class Lanes>
  VICINAL_INLINE void store_stage(int i, std::int64_t first, int n, const Stage<Lanes>& stage) const {
    Lanes::call([=, this, &stage]() VICINAL_HOT {
      if (list.shifts.given()) {
        store_triples<Lanes, std::int32_t, std::int64_t>(list.shifts, i, first, n, list.dimensions,
                                                         [&](int k) { return stage.shifts[k]; });
      }
      if (list.vectors.given()) {
        store_triples<Lanes, float, double>(list.vectors, i, first, n, list.dimensions,
                                            [&](int k) { return stage.vectors[k]; });
      }
      if (list.distances.given()) {
        store_entries<Lanes, float, double>(list.distances, i, first, 0, n, [&](int k) {
          return length({{stage.vectors[3 * k], stage.vectors[3 * k + 1], stage.vectors[3 * k + 2]}});
        });
      }
    });
    Lanes::sync();
  }
};

}  // namespace vicinal::detail
