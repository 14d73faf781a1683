#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/row_walk.hpp>

#include "list_output.hpp"

// The consumers that turn a walk over stored rows into a list.
namespace vicinal::detail {

struct CountKept {
  template <class Lanes>
  using Scratch = NoScratch;

  Strided counts;
  std::int64_t* sizes;  ///< By live row.
  Status status;

  template <class Lanes>
  VICINAL_INLINE void begin(NoScratch& /*scratch*/, int /*r*/, int /*i*/) const {}

  template <class Lanes, class Chunk>
  VICINAL_INLINE int add(NoScratch& /*scratch*/, int /*r*/, int /*i*/, std::int64_t /*found*/,
                         const Chunk& chunk) const {
    return chunk.each([](int /*place*/, int /*k*/, const StoredPair& /*pair*/) {});
  }

  template <class Lanes>
  VICINAL_INLINE void finish(NoScratch& /*scratch*/, int first, int rows, const std::int64_t* found) const {
    each<Lanes, RowBlock<Lanes>::rows>(rows, [&](int r) {
      ListOutput::put(counts, first + r, found[r], status);
      sizes[first + r] = found[r];
    });
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (Lanes::thread() == 0) ListOutput::put(counts, i, 0, status);
  }
};

/// Stages each chunk's pairs, so that each output is written in its own layout's order. `Real` is wide enough for both
/// the vectors and the distances.
template <class Real>
struct WriteKept {
  template <class Lanes>
  struct Scratch {
    static constexpr int chunk = RowBlock<Lanes>::chunk;

    RowSpace space[RowBlock<Lanes>::rows];
    Real vectors[3 * chunk];
    Real distances[chunk];
    int j[chunk];
    int shifts[3 * chunk];
    std::uint8_t entries[chunk];
  };

  ListOutput list;

  const std::int64_t* starts;  ///< Of the live rows of a packed list.
  Status status;

  template <class Lanes>
  VICINAL_INLINE void begin(Scratch<Lanes>& scratch, int r, int i) const {
    scratch.space[r] = list.space_of(i, starts);
  }

  template <class Lanes, class Chunk>
  VICINAL_INLINE int add(Scratch<Lanes>& scratch, int r, int i, std::int64_t found, const Chunk& chunk) const {
    const bool has_extras = list.shifts.given() || list.distances.given() || list.entries.given();
    const int count = chunk.each([&](int place, int k, const StoredPair& pair) {
      scratch.j[place] = pair.j;
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) scratch.vectors[3 * place + a] = static_cast<Real>(pair.vector[a]);
      if (!has_extras) return;
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) scratch.shifts[3 * place + a] = pair.shift[a];
      scratch.entries[place] = static_cast<std::uint8_t>(k);
      if (list.distances.given()) scratch.distances[place] = static_cast<Real>(Kokkos::sqrt(pair.square));
    });
    Lanes::sync();

    const RowSpace space = scratch.space[r];
    const std::int64_t stored = Kokkos::min(found, space.room), first = space.first + stored;
    const int n = static_cast<int>(Kokkos::min<std::int64_t>(count, space.room - stored));
    store_indices<Lanes>(list.j, i, first, n, [&](int k) { return scratch.j[k]; });
    if (list.i.given()) store_indices<Lanes>(list.i, i, first, n, [&](int /*k*/) { return i; });
    if (list.vectors.given()) {
      store_triples<Lanes, float, double>(list.vectors, i, first, n, list.dimensions,
                                          [&](int k) { return scratch.vectors[k]; });
    }
    if (has_extras) store_extras(scratch, i, first, n, chunk.done);
    return count;
  }

  template <class Lanes>
  VICINAL_INLINE void finish(Scratch<Lanes>& /*scratch*/, int first, int rows, const std::int64_t* found) const {
    if (list.shape != ListShape::padded) return;
    each<Lanes, RowBlock<Lanes>::rows>(rows, [&](int r) { list.put_length(first + r, found[r], status); });
    using Part = typename Lanes::Part;
    each_on_part<Part>(rows, [&](int r) { pad<Part>(first + r, Kokkos::min(found[r], list.capacity)); });
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (list.shape != ListShape::padded) return;
    pad<Lanes>(i, 0);
    if (Lanes::thread() == 0) list.put_length(i, 0, status);
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void pad(std::int64_t i, std::int64_t stored) const {
    store_padding<Lanes, true>(list, i, stored, static_cast<int>(list.capacity - stored));
  }

  template <class Lanes>
  VICINAL_INLINE void store_extras(const Scratch<Lanes>& scratch, int i, std::int64_t first, int n, int done) const {
    if (list.shifts.given()) {
      store_triples<Lanes, std::int32_t, std::int64_t>(list.shifts, i, first, n, list.dimensions,
                                                       [&](int k) { return scratch.shifts[k]; });
    }
    if (list.distances.given()) {
      store_entries<Lanes, float, double>(list.distances, i, first, 0, n, [&](int k) { return scratch.distances[k]; });
    }
    if (list.entries.given())
      store_indices<Lanes>(list.entries, i, first, n, [&](int k) { return done + scratch.entries[k]; });
  }
};

}  // namespace vicinal::detail
