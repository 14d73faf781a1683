#pragma once

#include <cstdint>
#include <type_traits>

#include <vicinal/neighbors/detail/traversal.hpp>

#include "list_output.hpp"

namespace vicinal::detail {

/// Shifts and vectors on their way out. Passing through here lets each output be written in its own layout's order.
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

/// The consumer that stores each row's pairs as they come. `Geometry` adds shifts, vectors and distances.
template <bool Geometry>
struct WriteRows {
  static constexpr Record record = Record::slots;

  template <class Lanes>
  struct Scratch {
    RowSpace space[Group<Lanes>::capacity];
    std::conditional_t<Geometry, Stage<Lanes>, NoScratch> stage;
  };

  ListOutput list;
  const std::int64_t* starts;  ///< Of the live rows of a packed list.
  Status status;

  template <class Lanes>
  VICINAL_INLINE void begin(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    each<Lanes>(visit.rows, [&](int row) {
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
  VICINAL_INLINE void prepare(const Visit<Lanes>& /*visit*/, Scratch<Lanes>& /*scratch*/) const {}

  template <class Lanes>
  VICINAL_INLINE void add(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, int row, const std::uint16_t* slots,
                          int n) const {
    const RowSpace space = scratch.space[row];
    const std::int64_t found = visit.group.found[row], left = space.room - found;
    if (left <= 0) return;
    store(visit, scratch, row, space.first + found, left < n ? static_cast<int>(left) : n,
          [&](int k) { return visit.tile[slots[k]]; });
  }

  template <class Lanes>
  VICINAL_INLINE void finish(const Visit<Lanes>& visit, Scratch<Lanes>& scratch) const {
    if (list.shape != ListShape::padded) return;
    each<Lanes>(visit.rows, [&](int row) {
      const std::int64_t i = visit.group.index(row), found = visit.group.found[row];
      const std::int64_t wanted = Kokkos::min(found, list.max_neighbors);
      if (wanted > list.capacity) status.record_need(Fault::row_overflow, wanted);
      ListOutput::put(list.lengths, i, Kokkos::min(wanted, list.capacity), status);
      ListOutput::put(list.counts, i, found, status);
    });
    for (int row = 0; row < visit.rows; ++row) {
      const int stored = static_cast<int>(Kokkos::min(visit.group.found[row], scratch.space[row].room));
      store_padding<Lanes, Geometry>(list, visit.group.index(row), stored, static_cast<int>(list.capacity) - stored);
    }
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (list.shape != ListShape::padded) return;
    store_padding<Lanes, Geometry>(list, i, 0, static_cast<int>(list.capacity));
    if (Lanes::thread() != 0) return;
    ListOutput::put(list.lengths, i, 0, status);
    ListOutput::put(list.counts, i, 0, status);
  }

  /// Stores candidate(k) as entry first + k, for k in [0, n). The indices j go last, so `candidate` may read from there.
  template <class Lanes, class Candidates>
  VICINAL_INLINE void store(const Visit<Lanes>& visit, Scratch<Lanes>& scratch, int row, std::int64_t first, int n,
                            const Candidates& candidate) const {
    const int i = visit.group.index(row);
    if constexpr (Geometry) {
      const Anchor anchor = visit.space.anchor(visit.group.entry[row]);
      for (int done = 0; done < n && list.has_geometry(); done += Stage<Lanes>::capacity) {
        const int count = Kokkos::min(n - done, +Stage<Lanes>::capacity);
        const auto next = [&](int k) { return candidate(done + k); };
        if (visit.space.points.array.wide()) {
          fill_stage<double>(visit, anchor, count, next, scratch.stage);
        } else {
          fill_stage<float>(visit, anchor, count, next, scratch.stage);
        }
        store_stage(i, first + done, count, scratch.stage);
      }
    }
    if (list.i.given()) store_indices<Lanes>(list.i, i, first, n, [&](int /*k*/) { return i; });
    store_indices<Lanes>(list.j, i, first, n, [&](int k) { return candidate(k).j; });
  }

 private:
  template <class Scalar, class Lanes, class Candidates>
  VICINAL_INLINE static void fill_stage(const Visit<Lanes>& visit, const Anchor& anchor, int n, const Candidates& candidate,
                                        Stage<Lanes>& stage) {
    const Positions points = visit.space.points;
    each<Lanes>(n, [&](int k) {
      const Candidate other = candidate(k);
      const Vector xj = points.read<Scalar>(other.j);
      Shift shift = {};
      Vector vector = {{xj[0] - anchor.position[0], xj[1] - anchor.position[1], xj[2] - anchor.position[2]}};
      if (!SearchSpace::is_direct(anchor, other)) {
        shift = visit.space.shift(visit.grid, anchor, other);
        vector = pair_vector(anchor.position, xj, shift, visit.grid.lattice.cell);
      }
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        stage.shifts[3 * k + a] = shift[a];
        stage.vectors[3 * k + a] = vector[a];
      }
    });
    Lanes::sync();
  }

  template <class Lanes>
  VICINAL_INLINE void store_stage(int i, std::int64_t first, int n, const Stage<Lanes>& stage) const {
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
    Lanes::sync();
  }
};

}  // namespace vicinal::detail
