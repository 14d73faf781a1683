#pragma once

#include <vicinal/geometry/detail/triple.hpp>

#include "incoming_edges.hpp"
#include "sum_virials.hpp"

// Turns gradients by edge into forces and virials by point. A task takes a block of points, each on one Part of the
// lanes. A point adds the gradients of its own edges, and subtracts those of the edges that end at it. So each sum has
// one writer, and needs no atomics.
namespace vicinal::detail {

enum class Virials { none, by_system, by_point };

struct GradientArrays {
  EdgeRows rows;
  IncomingEdges incoming;
  Column j;
  Triple<Column> gradients, vectors;
  Strided forces, point_virial;
  RowVirials row_virials;
  int dimensions;
};

/// Also checks a caller's reverse index. Testing it edge by edge would triple the scattered reads. Instead each (edge,
/// end point) is hashed once from either side, and the difference of the totals, `imbalance`, must be 0. One wrong
/// entry, or one swap, always shows.
template <class Real, Virials Wanted>
struct SumGradients : GradientArrays {
  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    using Part = typename Lanes::Part;
    const auto stored = static_cast<Index>(rows.stored());
    std::uint64_t imbalance = 0;
    rows.each_row<Part>(task, [&](std::int64_t point) {
      const Range own = range_of(rows.start, point), arriving = range_of(incoming.start, point);
      Sums sums = {};
      imbalance += add_own<Part>(own, sums);
      if (Wanted != Virials::none && row_virials.given()) {
        write_tensor<Part>(sums.virial, [&](int a, int b, double w) { row_virials.part(a, b)[point] = w; });
      }
      imbalance -= add_incoming<Part>(arriving, stored, sums) * hash(static_cast<Index>(point));
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        const double force = Part::sum(sums.force[a]);
        if (Part::thread() == 0 && a < dimensions) forces.set<float, double>(force, point, a);
      }
      if (Wanted != Virials::by_point) return;
      write_tensor<Part>(sums.virial,
                         [&](int a, int b, double w) { point_virial.set<float, double>(w / 2, point, a, b); });
    });
    imbalance = Lanes::sum(imbalance);
    if (Lanes::thread() == 0) Kokkos::atomic_add(&rows.state->imbalance, imbalance);
  }

 private:
  /// An edge or a point. Unsigned, so that one comparison tests its range.
  using Index = std::uint32_t;
  static constexpr Index padding = UINT32_MAX, too_large = padding - 1;

  struct Range {
    Index begin, end;
  };

  struct Sums {
    Vector force;
    Matrix virial;
  };

  VICINAL_INLINE static Range range_of(const std::int64_t* start, std::int64_t point) {
    return {static_cast<Index>(start[point]), static_cast<Index>(start[point + 1])};
  }

  /// How many edges a thread loads together, if it reads so many arrays of reals for each. Past the end of a row it
  /// loads the last edge again, since a branch would make each load wait for the one before.
  template <class Part, int Arrays>
  static constexpr int together = Part::threads == 1 ? 1 : edge_tuning::edges_in_flight(Arrays * sizeof(Real));

  /// Returns the hashes.
  template <class Part>
  VICINAL_INLINE std::uint64_t add_own(const Range& row, Sums& sums) const {
    constexpr int n = together < Part, Wanted == Virials::none ? 1 : 2 > ;
    std::uint64_t hashes = 0;
    Index offender = padding;
    VICINAL_ROLLED
    for (Index first = row.begin + Part::thread(); first < row.end; first += n * Part::threads) {
      Triple<Real> g[n], v[n] = {};
      Index ends[n];
      VICINAL_UNROLL
      for (int u = 0; u < n; ++u) {
        g[u] = load(gradients, nth<Part>(first, u, row));
        if (Wanted != Virials::none) v[u] = load(vectors, nth<Part>(first, u, row));
      }
      load_indices<Part>(j, first, row, ends);
      VICINAL_UNROLL
      for (int u = 0; u < n; ++u) {
        const Index edge = first + u * Part::threads;
        if (edge >= row.end) break;
        if (ends[u] < static_cast<Index>(rows.points)) {
          hashes += hash(edge) * hash(ends[u]);
          sums.force = sums.force + as_vector(g[u]);
          if (Wanted != Virials::none) add_virial(v[u], g[u], sums.virial);
        } else if (ends[u] != padding && edge < offender) {
          offender = edge;
        }
      }
    }
    if (offender != padding) rows.status.record_offender(Fault::bad_edge, offender);
    return hashes;
  }

  /// Returns the hashes, without the factor of their common end point.
  template <class Part>
  VICINAL_INLINE std::uint64_t add_incoming(const Range& row, Index stored, Sums& sums) const {
    constexpr int n = together < Part, Wanted == Virials::by_point ? 2 : 1 > ;
    std::uint64_t hashes = 0;
    VICINAL_ROLLED
    for (Index first = row.begin + Part::thread(); first < row.end; first += n * Part::threads) {
      Triple<Real> g[n], v[n] = {};
      Index edges[n];
      load_indices<Part>(incoming.edges, first, row, edges);
      VICINAL_UNROLL
      for (int u = 0; u < n; ++u) {
        g[u] = load(gradients, Kokkos::min(edges[u], stored - 1));
        if (Wanted == Virials::by_point) v[u] = load(vectors, Kokkos::min(edges[u], stored - 1));
      }
      VICINAL_UNROLL
      for (int u = 0; u < n; ++u) {
        if (first + u * Part::threads >= row.end || edges[u] >= stored) continue;
        hashes += hash(edges[u]);
        sums.force = sums.force - as_vector(g[u]);
        if (Wanted == Virials::by_point) add_virial(v[u], g[u], sums.virial);
      }
    }
    return hashes;
  }

  template <class Part>
  VICINAL_INLINE static Index nth(Index first, int u, const Range& row) {
    return u == 0 ? first : Kokkos::min<Index>(first + u * Part::threads, row.end - 1);
  }

  VICINAL_INLINE static Triple<Real> load(const Triple<Column>& columns, Index edge) {
    return {{columns[0].at<Real>(edge), columns[1].at<Real>(edge), columns[2].at<Real>(edge)}};
  }

  template <class Part, int N>
  VICINAL_INLINE static void load_indices(const Column& column, Index first, const Range& row, Index (&values)[N]) {
    if (column.wide) {
      VICINAL_UNROLL
      for (int u = 0; u < N; ++u) {
        const auto value = column.at<std::int64_t>(nth<Part>(first, u, row));
        values[u] = value >= -1 && value <= INT32_MAX ? static_cast<Index>(value) : too_large;
      }
    } else {
      VICINAL_UNROLL
      for (int u = 0; u < N; ++u) values[u] = column.at<Index>(nth<Part>(first, u, row));
    }
  }

  VICINAL_INLINE static void add_virial(const Triple<Real>& v, const Triple<Real>& g, Matrix& virial) {
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      VICINAL_UNROLL
      for (int b = 0; b < 3; ++b) virial[a][b] -= double(v[a]) * double(g[b]);
    }
  }

  template <class Part, class Write>
  VICINAL_INLINE void write_tensor(const Matrix& tensor, const Write& write) const {
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      VICINAL_UNROLL
      for (int b = 0; b < 3; ++b) {
        const double sum = Part::sum(tensor[a][b]);
        if (Part::thread() == 0 && a < dimensions && b < dimensions) write(a, b, sum);
      }
    }
  }

  /// Differs for all indices, and is never 0.
  VICINAL_INLINE static std::uint64_t hash(Index index) {
    const Index bits = (index + 1) * 0x9e3779b1U;
    return static_cast<Index>((bits ^ bits >> 15) * 0x85ebca77U);
  }
};

}  // namespace vicinal::detail
