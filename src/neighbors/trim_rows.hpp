#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/row_walk.hpp>

#include "list_output.hpp"

// The consumers that turn a walk over stored rows (row_walk.hpp) into a list. CountKept counts the entries that are
// within the cutoff, and WriteKept stores them. Each row is on one Part of the lanes.
namespace vicinal::detail {

struct CountKept {
  static constexpr int resident = walk_warps.count;
  template <class Lanes>
  using Scratch = NoScratch;

  Strided counts;
  std::int64_t* sizes;  ///< By live row.
  Status status;

  VICINAL_INLINE int open(int /*i*/) const { return 0; }

  template <class Lanes, class Row>
  VICINAL_INLINE void take(NoScratch& /*scratch*/, int /*opened*/, const Row& row, bool live, int longest) const {
    using Part = typename Lanes::Part;
    int count = 0;
    row.each(0, longest, [&](const StoredPair& /*pair*/) { ++count; });
    Part::fold(count, [](int& sum, int other) { sum += other; });
    if (!live || Part::thread() != 0) return;
    ListOutput::put(counts, row.index(), count, status);
    sizes[row.index()] = count;
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (Lanes::thread() == 0) ListOutput::put(counts, i, 0, status);
  }
};

/// Stages the pairs of a chunk of each row, so that each output is written in its own layout's order. Rows that follow
/// each other in a packed list go out as one run.
///
/// A `Lean` writer is for the usual list of indices and float vectors, and needs less than half the fast memory.
template <bool Lean>
struct WriteKept {
  static constexpr int resident = Lean ? walk_warps.lean_write : walk_warps.write;

  template <class Lanes>
  struct Scratch {
    static constexpr int parts = Lanes::threads == 1 ? 1 : 4, chunk = Tuning<Lanes>::stage, capacity = parts * chunk;

    struct Run {
      std::int64_t first;
      int row, size;
    } runs[parts];

    std::conditional_t<Lean, float, double> vectors[3 * capacity];
    unsigned j[capacity];  ///< Times `parts`, plus the Part.
    std::uint8_t entries[Lean ? 1 : capacity];
    int shifts[Lean ? 1 : 3 * capacity];
  };

  ListOutput list;
  const std::int64_t* starts;  ///< Of the live rows of a packed list.
  Status status;

  struct RowRange {
    std::int64_t begin, end;
  };

  VICINAL_INLINE RowRange open(int i) const {
    return list.shape == ListShape::packed ? RowRange{starts[i], starts[i + 1]} : RowRange{0, list.capacity};
  }

  template <class Lanes, class Row>
  VICINAL_INLINE void take(Scratch<Lanes>& scratch, const RowRange& range, const Row& row, bool live,
                           int longest) const {
    using Part = typename Lanes::Part;
    constexpr int chunk = Scratch<Lanes>::chunk;
    const std::int64_t first = Kokkos::min(range.begin, list.capacity);
    const int room = live ? static_cast<int>(Kokkos::min(range.end, list.capacity) - first) : 0;
    const bool one_run =
        Part::parts > 1 && list.shape == ListShape::packed && longest <= chunk && !Lanes::any_thread(room > chunk);
    const auto low = static_cast<unsigned>(first);
    const int offset = one_run ? static_cast<int>(low - Lanes::broadcast(int(low))) : Part::part() * chunk;

    int found = 0;
    VICINAL_ROLLED
    for (int done = 0; done < longest; done += chunk) {
      const int stored = Kokkos::min(found, room), left = room - stored;
      const auto stage = [&](const StoredPair& pair, int place) VICINAL_HOT {
        if (place < left) put(scratch, offset + place, pair, done);
      };
      const int count = row.each_in_order(done, Kokkos::min(done + chunk, longest), stage);
      found += count;

      const int size = Kokkos::min(count, left), run = one_run ? Lanes::greatest(offset + size) : size;
      if (Part::thread() == 0) scratch.runs[Part::part()] = {first + stored, row.index(), run};
      Lanes::sync();
      VICINAL_ROLLED
      for (int p = 0; p < (one_run ? 1 : Part::parts); ++p) store_staged(scratch, p, done);
      Lanes::sync();
    }
    if (live && list.shape == ListShape::padded) finish_padded<Lanes, Part>(row.index(), found);
  }

  template <class Lanes>
  VICINAL_INLINE void skip(std::int64_t i) const {
    if (list.shape == ListShape::padded) finish_padded<Lanes>(i, 0);
  }

 private:
  template <class Lanes>
  VICINAL_INLINE void put(Scratch<Lanes>& scratch, int place, const StoredPair& pair, int done) const {
    using Real = std::remove_extent_t<decltype(scratch.vectors)>;
    scratch.j[place] = static_cast<unsigned>(pair.j) * Scratch<Lanes>::parts + Lanes::Part::part();
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) scratch.vectors[3 * place + a] = static_cast<Real>(pair.vector[a]);
    if constexpr (!Lean) {
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) scratch.shifts[3 * place + a] = pair.shift[a];
      scratch.entries[place] = static_cast<std::uint8_t>(pair.entry - done);
    }
  }

  template <class Lanes>
  VICINAL_INLINE void store_staged(const Scratch<Lanes>& scratch, int part, int done) const {
    constexpr unsigned parts = Scratch<Lanes>::parts;
    const std::int64_t first = scratch.runs[part].first;
    const int i = scratch.runs[part].row, n = scratch.runs[part].size, at = part * Scratch<Lanes>::chunk;
    const auto* const vectors = scratch.vectors + std::int64_t{3} * at;
    store_indices<Lanes, true>(list.j, i, first, n, [&](int k) { return scratch.j[at + k] / parts; });
    if (list.i.given())
      store_indices<Lanes, true>(list.i, i, first, n,
                                 [&](int k) { return i - part + static_cast<int>(scratch.j[at + k] % parts); });
    if (list.vectors.given()) {
      store_triples<Lanes, float, double, true>(list.vectors, i, first, n, list.dimensions,
                                                [&](int k) { return vectors[k]; });
    }
    if constexpr (!Lean) {
      if (list.shifts.given()) {
        store_triples<Lanes, std::int32_t, std::int64_t, true>(list.shifts, i, first, n, list.dimensions,
                                                               [&](int k) { return scratch.shifts[3 * at + k]; });
      }
      if (list.distances.given()) {
        store_entries<Lanes, float, double, true>(list.distances, i, first, 0, n, [&](int k) {
          const double* const v = vectors + std::int64_t{3} * k;
          return length({{v[0], v[1], v[2]}});
        });
      }
      if (list.entries.given()) {
        store_indices<Lanes, true>(list.entries, i, first, n, [&](int k) { return done + scratch.entries[at + k]; });
      }
    }
  }

  template <class Lanes, class Part = Lanes>
  VICINAL_INLINE void finish_padded(std::int64_t i, std::int64_t found) const {
    const std::int64_t stored = Kokkos::min(found, list.capacity);
    store_padding<Lanes, true, Part>(list, i, stored, static_cast<int>(list.capacity - stored));
    if (Part::thread() == 0) list.put_length(i, found, status);
  }
};

}  // namespace vicinal::detail
