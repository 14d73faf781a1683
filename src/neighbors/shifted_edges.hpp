#pragma once

#include <cstdint>

#include <vicinal/core/status.hpp>
#include <vicinal/geometry/detail/pair_test.hpp>

// Edges (i, j, S) in any order, and the kernel that computes their vectors and distances, with a thread for each edge.
//
// Points may have any number of dimensions, which kernels take three at a time, with zeros past the last. Each kernel
// is also compiled for `Three` dimensions exactly, where those loops vanish.
namespace vicinal::detail {

/// An edge is live unless it is padding or has a fault.
struct EdgeEnds {
  std::int64_t i, j, system;
  bool live, padding;
};

template <bool Three>
struct EdgeReader {
  Strided i, j, shifts, batch;
  bool real_shifts;
  std::int64_t size;
  std::int64_t queries, points;  ///< The bounds of i and of j.
  std::int64_t systems;
  int any_dimensions;
  Status status;

  VICINAL_INLINE int dimensions() const { return Three ? 3 : any_dimensions; }

  /// Records any fault.
  VICINAL_INLINE EdgeEnds ends(std::int64_t edge) const {
    const std::int64_t from = i.integer(edge), to = j.integer(edge);
    if (!is_below(from, queries) || !is_below(to, points)) [[unlikely]] {
      const bool padding = from >= -1 && from < queries && to >= -1 && to < points;
      if (!padding) status.record_offender(Fault::bad_edge, edge);
      return {0, 0, 0, false, padding};
    }
    if (!batch.given()) return {from, to, 0, true, false};
    const std::int64_t system = batch.integer(to);
    if (is_below(system, systems)) return {from, to, system, true, false};
    status.record_offender(Fault::batch_out_of_range, to);
    return {0, 0, 0, false, false};
  }

  /// The three axes from `first` on, of one row of an array.
  VICINAL_INLINE Vector reals(const Strided& array, std::int64_t row, int first) const {
    return load<float, double>(array, array.offset(row, first), array.stride[1], first);
  }

  VICINAL_INLINE Vector shift(std::int64_t edge, int first) const {
    if (real_shifts) return reals(shifts, edge, first);
    return load<std::int32_t, std::int64_t>(shifts, shifts.offset(edge, first), shifts.stride[1], first);
  }

  VICINAL_INLINE Vector cell_row(const Strided& cells, std::int64_t system, int row, int first) const {
    return load<float, double>(cells, cells.offset(system, row, first), cells.stride[2], first);
  }

 private:
  VICINAL_INLINE static bool is_below(std::int64_t index, std::int64_t bound) {
    return static_cast<std::uint64_t>(index) < static_cast<std::uint64_t>(bound);
  }

  template <class Narrow, class Wide>
  VICINAL_INLINE Vector load(const Strided& array, std::int64_t offset, std::int64_t step, int first) const {
    const int axes = dimensions() - first;
    const auto three = [&](const auto* from) VICINAL_HOT {
      return Vector{{double(from[0]), axes > 1 ? double(from[step]) : 0, axes > 2 ? double(from[2 * step]) : 0}};
    };
    if (array.wide()) return three(static_cast<const Wide*>(array.data) + offset);
    return three(static_cast<const Narrow*>(array.data) + offset);
  }
};

/// Continues a sum of squares, in the order of dot().
VICINAL_INLINE double add_squares(double square, const Vector& v) {
  return Kokkos::fma(v[2], v[2], Kokkos::fma(v[1], v[1], Kokkos::fma(v[0], v[0], square)));
}

template <bool Three>
struct MeasureEdges {
  EdgeReader<Three> edges;
  Strided queries, positions, cells;
  Strided vectors, distances;
  double padding_length;

  VICINAL_INLINE void operator()(std::int64_t edge) const {
    const EdgeEnds ends = edges.ends(edge);
    const double nan = Kokkos::Experimental::quiet_NaN_v<double>;
    double square = 0;
    for (int first = 0; first < edges.dimensions(); first += 3) {
      Vector v = ends.padding ? Vector{{first == 0 ? padding_length : 0, 0, 0}} : Vector{{nan, nan, nan}};
      if (ends.live) {
        v = pair_vector(edges.reals(queries, ends.i, first), edges.reals(positions, ends.j, first),
                        cells.given() ? offset(edge, ends.system, first) : Vector{});
      }
      square = add_squares(square, v);
      if (!vectors.given()) continue;
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) {
        if (first + a < edges.dimensions()) vectors.set<float, double>(v[a], edge, first + a);
      }
    }
    if (distances.given()) distances.set_real(edge, ends.padding ? padding_length : Kokkos::sqrt(square));
  }

 private:
  /// S H, as combine() rounds it. A cell vector whose shift is 0 may hold anything, as that of an open axis does.
  VICINAL_INLINE Vector offset(std::int64_t edge, std::int64_t system, int first) const {
    Vector sum = {};
    for (int row = 0; row < edges.dimensions(); row += 3) {
      const Vector shift = edges.shift(edge, row);
      VICINAL_UNROLL
      for (int b = 0; b < 3; ++b) {
        if (row + b >= edges.dimensions()) break;
        const Vector h = edges.cell_row(cells, system, row + b, first);
        VICINAL_UNROLL
        for (int a = 0; a < 3; ++a) sum[a] = Kokkos::fma(shift[b], choose(shift[b] != 0, h[a], 0.0), sum[a]);
      }
    }
    return sum;
  }
};

}  // namespace vicinal::detail
