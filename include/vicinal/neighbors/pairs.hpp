#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

#include <vicinal/core/status.hpp>
#include <vicinal/neighbors/detail/shapes.hpp>
#include <vicinal/neighbors/lists.hpp>

namespace vicinal {

/// Which quantities an allocating form stores beside the indices.
struct PairQuantities {
  bool shifts = false;     ///< The periodic shift S of each pair.
  bool vectors = false;    ///< The vector x[j] - x[i] + S H of each pair.
  bool distances = false;  ///< The length of that vector.
  /// Pairs::counts. With max_neighbors they take the time of all pairs within the cutoff, and not only of those stored.
  bool counts = true;
};

/// Asks for shifts, vectors, distances and counts. It is the default of radius_neighbors() and trim_neighbors().
inline constexpr PairQuantities all_quantities = {.shifts = true, .vectors = true, .distances = true};

/// The result of an allocating form. Pair k is (i(k), j(k), shifts(k)), and row r is the pairs from offsets(r) up to
/// offsets(r + 1). A quantity that was not asked for is unallocated.
template <class Scalar, class MemorySpace>
struct Pairs {
  /// The row-major type of the arrays.
  template <class T>
  using View = Kokkos::View<T, Kokkos::LayoutRight, MemorySpace>;

  View<std::int32_t*> i, j;     ///< (pairs): the row and the neighbour of each pair, in rising order of i.
  View<std::int64_t*> offsets;  ///< (rows + 1): where each row's pairs begin.
  View<std::int64_t*> counts;   ///< By row, before any truncation.
  View<std::int32_t**> shifts;  ///< (pairs, d): the shift S, in cell vectors.
  View<Scalar**> vectors;       ///< (pairs, d): x[j] - x[i] + S H.
  View<Scalar*> distances;      ///< (pairs): the lengths of the vectors.

  /// The number of pairs. Does not synchronise.
  std::int64_t size() const { return static_cast<std::int64_t>(j.extent(0)); }
};

namespace detail {

/// Calls run(output, already_counted) to count the pairs, and again to store them in Views of that size.
template <class Scalar, class Exec, class Run>
Pairs<Scalar, typename Exec::memory_space> collect_pairs(const Exec& exec, const Status& status, std::int64_t rows,
                                                         std::int64_t dimensions, const PairQuantities& wanted,
                                                         const Run& run) {
  Pairs<Scalar, typename Exec::memory_space> pairs;
  const auto allocate = [&]<class View>(View& view, const char* name, auto... extents) {
    const std::string label = std::string("vicinal::pairs::") + name;
    view = View(Kokkos::view_alloc(exec, label, Kokkos::WithoutInitializing), extents...);
  };
  if (wanted.counts) allocate(pairs.counts, "counts", rows);
  allocate(pairs.offsets, "offsets", rows + 1);

  const IntegersOut total = Kokkos::subview(pairs.offsets, rows);
  run(NeighborCounts{pairs.counts, total}, false);
  status.check(exec);
  const std::int64_t size = read_integer(exec, total.array, 0);

  allocate(pairs.i, "i", size);
  allocate(pairs.j, "j", size);
  if (wanted.shifts) allocate(pairs.shifts, "shifts", size, dimensions);
  if (wanted.vectors) allocate(pairs.vectors, "vectors", size, dimensions);
  if (wanted.distances) allocate(pairs.distances, "distances", size);
  run(EdgeList{.i = pairs.i,
               .j = pairs.j,
               .offsets = pairs.offsets,
               .shifts = pairs.shifts,
               .vectors = pairs.vectors,
               .distances = pairs.distances},
      true);
  status.check(exec);
  return pairs;
}

}  // namespace detail
}  // namespace vicinal
