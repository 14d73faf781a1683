#pragma once

#include <cstdint>

#include "../scatter/atomic/sums.hpp"
#include "shifted_edges.hpp"

// The backward of the vectors of edges in any order. The gradient g by an edge's vector is added to the row of its
// point j, taken from that of i, and added S(b) times to row b of its cell. The edges are read in memory order.
//
// A CPU cuts them into a few blocks that depend only on the sizes, and adds each block to its own copy of all rows, in
// order and in double. A GPU has a thread for each edge, and adds atomically in the fixed point of a scatter (see
// scatter/atomic/sums.hpp), which takes two passes. There only the cells have copies, since all edges add to them. A
// last kernel adds up the copies in a fixed order, and writes the outputs.
namespace vicinal::detail {

/// Where the sums lie: all copies of the points' rows, and then those of the cells' rows. An output that is not asked
/// for has no rows. The queries' rows follow those of the positions.
struct SumLayout {
  std::int64_t positions = 0, queries = 0, cell_rows = 0;
  std::int64_t pitch = 0;  ///< Sums in a row: the dimensions, rounded up to whole triples.
  int point_copies = 1, cell_copies = 1;

  VICINAL_INLINE std::int64_t points() const { return positions + queries; }
  VICINAL_INLINE std::int64_t of_points(std::int64_t copy) const { return copy * points() * pitch; }
  VICINAL_INLINE std::int64_t of_cells(std::int64_t copy) const {
    return of_points(point_copies) + copy * cell_rows * pitch;
  }
  VICINAL_INLINE std::int64_t size() const { return of_cells(cell_copies); }
};

/// What each edge adds to which sums.
template <bool Three>
struct EdgeTerms {
  EdgeReader<Three> edges;
  Strided by_vectors, by_distances, vectors;
  SumLayout layout;
  std::int64_t first_query;  ///< The row of i = 0, or -1 if no gradient by the points i is asked for.

  /// Calls add(place, term, in_runs) for each three sums, where `in_runs` says that neighbouring edges mostly have the
  /// same place. The calls are the same for all edges. Those of one that is not live have the term 0.
  template <class Add>
  VICINAL_INLINE void each(std::int64_t edge, const EdgeEnds& ends, std::int64_t of_points, std::int64_t of_cells,
                           const Add& add) const {
    const int d = edges.dimensions();
    const std::int64_t pitch = Three ? 3 : layout.pitch;
    const double radial = ends.live && by_distances.given() ? radial_factor(edge) : 0;
    for (int first = 0; first < d; first += 3) {
      const Vector g = ends.live ? gradient(edge, first, radial) : Vector{};
      if (layout.positions > 0) add(of_points + ends.j * pitch + first, g, false);
      if (first_query >= 0)
        add(of_points + (first_query + ends.i) * pitch + first, Vector{{-g[0], -g[1], -g[2]}}, true);
      if (layout.cell_rows == 0) continue;
      for (int row = 0; row < d; row += 3) {
        const Vector shift = ends.live ? edges.shift(edge, row) : Vector{};
        VICINAL_UNROLL
        for (int b = 0; b < 3; ++b) {
          if (row + b < d) add(of_cells + (ends.system * d + row + b) * pitch + first, g * shift[b], true);
        }
      }
    }
  }

 private:
  /// The gradient by the distance, over the distance. For a zero vector it is 0, unless that gradient is not finite.
  VICINAL_INLINE double radial_factor(std::int64_t edge) const {
    double square = 0;
    for (int first = 0; first < edges.dimensions(); first += 3) {
      square = add_squares(square, edges.reals(vectors, edge, first));
    }
    const double gradient = by_distances.real(edge);
    return square == 0 ? gradient * 0 : gradient / Kokkos::sqrt(square);
  }

  VICINAL_INLINE Vector gradient(std::int64_t edge, int first, double radial) const {
    const Vector g = by_vectors.given() ? edges.reals(by_vectors, edge, first) : Vector{};
    if (!by_distances.given()) return g;
    const Vector v = edges.reals(vectors, edge, first);
    return {{Kokkos::fma(radial, v[0], g[0]), Kokkos::fma(radial, v[1], g[1]), Kokkos::fma(radial, v[2], g[2])}};
  }
};

struct DoubleSums {
  double* sums;

  VICINAL_INLINE double total(std::int64_t place) const { return sums[place]; }
};

/// For a CPU. A task clears one copy, and adds one block of edges to it.
template <bool Three>
struct AddEdgesInOrder {
  EdgeTerms<Three> terms;
  double* sums;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t copy) const {
    const EdgeTerms<Three> own = terms;  // A copy cannot be aliased by the sums, so it can stay in registers.
    const SumLayout& layout = own.layout;
    double* const to = sums;
    const std::int64_t of_points = layout.of_points(copy), of_cells = layout.of_cells(copy);
    for (std::int64_t place = of_points; place < layout.of_points(copy + 1); ++place) to[place] = 0;
    for (std::int64_t place = of_cells; place < layout.of_cells(copy + 1); ++place) to[place] = 0;

    const std::int64_t share = blocks_of(own.edges.size, layout.point_copies);
    const std::int64_t end = Kokkos::min(own.edges.size, (copy + 1) * share);
    for (std::int64_t edge = copy * share; edge < end; ++edge) {
      const EdgeEnds ends = own.edges.ends(edge);
      if (!ends.live) continue;
      own.each(edge, ends, of_points, of_cells, [&](std::int64_t place, const Vector& term, bool) VICINAL_HOT {
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) to[place + a] += term[a];
      });
    }
  }
};

/// For a GPU. A task takes an edge for each thread. The first pass only raises the `exponents`, and the second adds.
/// Both are one compiled kernel, because they must compute each term with the same bits.
template <bool Three>
struct AddEdgesAtomically {
  EdgeTerms<Three> terms;
  scatter::LargestExponents exponents;
  scatter::FixedPointSums sums;
  bool adds;

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const std::int64_t edge = task * Lanes::threads + Lanes::thread();
    const EdgeEnds ends = edge < terms.edges.size ? terms.edges.ends(edge) : EdgeEnds{};
    const std::int64_t of_cells = terms.layout.of_cells(static_cast<int>(task) % terms.layout.cell_copies);
    terms.each(edge, ends, 0, of_cells, [&](std::int64_t place, Vector term, bool in_runs) VICINAL_HOT {
      Lanes::sync();
      if (in_runs && Lanes::any_thread(!term.is_zero())) term = sum_of_run<Lanes>(place, term);
      if (term.is_zero()) return;
      const int known[3] = {sums.look_up(place), sums.look_up(place + 1), sums.look_up(place + 2)};
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        if (adds) {
          sums.add_atomically(place + a, sums.term(term[a], known[a], edge));
        } else if (const int larger = exponents.term(term[a], known[a], edge); larger != 0) {
          exponents.add_atomically(place + a, larger);
        }
      }
    });
  }

 private:
  /// The last of each run of threads with the same place gets the sum of their terms, and the others get 0.
  template <class Lanes>
  VICINAL_INLINE static Vector sum_of_run(std::int64_t place, Vector term) {
    const int thread = Lanes::thread();
    const bool last = Lanes::from_thread(place, (thread + 1) % Lanes::threads) != place || thread + 1 == Lanes::threads;
    const auto lasts = Lanes::flagged(last);
    VICINAL_UNROLL
    for (int distance = 1; distance < Lanes::threads; distance *= 2) {
      const int other = Kokkos::max(thread - distance, 0);
      const Vector earlier = Lanes::from_thread(term, other);
      const bool same_run = ((lasts & bits_below<typename Lanes::Bits>(thread)) >> other) == 0;
      if (thread >= distance && same_run) term = term + earlier;
    }
    return last ? term : Vector{};
  }
};

struct ClearEdgeSums {
  scatter::LimbSums limbs;
  int* exponents;

  VICINAL_INLINE void operator()(std::int64_t place) const {
    limbs.high[place] = limbs.low[place] = 0;
    exponents[place] = 0;
  }
};

/// The first tasks each write a block of the points' gradients. The others each write a block of the entries of the
/// cells' gradient, whose copies the threads share.
template <class Sums>
struct WriteEdgeSums {
  Sums sums;
  SumLayout layout;
  Strided positions, queries, cells;
  int dimensions;
  std::int64_t side, cell_entries;  ///< Of the cells' gradient.
  int point_block, cell_block;

  VICINAL_INLINE std::int64_t point_tasks() const { return blocks_of(layout.points(), point_block); }
  std::int64_t tasks() const { return point_tasks() + blocks_of(cell_entries, cell_block); }

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    if (task < point_tasks()) {
      const std::int64_t end = Kokkos::min(layout.points(), (task + 1) * point_block);
      for (std::int64_t row = task * point_block + Lanes::thread(); row < end; row += Lanes::threads) write_point(row);
    } else {
      const std::int64_t first = (task - point_tasks()) * cell_block;
      const std::int64_t end = Kokkos::min(cell_entries, first + cell_block);
      for (std::int64_t entry = first; entry < end; ++entry) write_cell_entry<Lanes>(entry);
    }
  }

 private:
  VICINAL_INLINE void write_point(std::int64_t row) const {
    for (int a = 0; a < dimensions; ++a) {
      double total = 0;
      for (int copy = 0; copy < layout.point_copies; ++copy) {
        total += sums.total(layout.of_points(copy) + row * layout.pitch + a);
      }
      if (row < layout.positions) {
        positions.set<float, double>(total, row, a);
      } else {
        queries.set<float, double>(total, row - layout.positions, a);
      }
    }
  }

  template <class Lanes>
  VICINAL_INLINE void write_cell_entry(std::int64_t entry) const {
    const std::int64_t system = entry / (side * side), b = entry / side % side, a = entry % side;
    double total = 0;
    each<Lanes>(a < dimensions && b < dimensions ? layout.cell_copies : 0, [&](int copy) VICINAL_HOT {
      total += sums.total(layout.of_cells(copy) + (system * dimensions + b) * layout.pitch + a);
    });
    total = Lanes::sum(total);
    if (Lanes::thread() == 0) cells.set<float, double>(total, system, b, a);
  }
};

}  // namespace vicinal::detail
