#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <string>

#include <vicinal/neighbors/detail/request.hpp>

namespace vicinal {

/// Which quantities radius_neighbors stores beside the indices.
struct PairQuantities {
  bool shifts = false;
  bool vectors = false;
  bool distances = false;
};

inline constexpr PairQuantities all_quantities = {.shifts = true, .vectors = true, .distances = true};

/// The result of radius_neighbors: pair k is (i(k), j(k), shifts(k)), and row r is the pairs [offsets(r), offsets(r +
/// 1)). A quantity that was not asked for is unallocated.
template <class Scalar, class MemorySpace>
struct Pairs {
  template <class T>
  using View = Kokkos::View<T, Kokkos::LayoutRight, MemorySpace>;

  View<std::int32_t*> i, j;
  View<std::int64_t*> offsets;
  View<std::int64_t*> counts;  ///< By row, before any truncation.
  View<std::int32_t**> shifts;
  View<Scalar**> vectors;
  View<Scalar*> distances;

  std::int64_t size() const { return static_cast<std::int64_t>(j.extent(0)); }
};

namespace detail {

/// That of a bare View of positions. The positions of Points have no static type, so those give double.
template <class Set>
struct ScalarOf {
  using Type = double;
};
template <RealView Set>
struct ScalarOf<Set> {
  using Type = typename Set::non_const_value_type;
};

/// Reads one integer from the device.
template <class Exec>
std::int64_t fetch_integer(const Exec& exec, const Strided& array, std::int64_t index) {
  const auto fetch = [&]<class T>(T value) -> std::int64_t {
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    Kokkos::deep_copy(exec, Kokkos::View<T, Kokkos::HostSpace, Unmanaged>(&value),
                      Kokkos::View<T, typename Exec::memory_space, Unmanaged>(array.at<T>(index)));
    exec.fence("vicinal::radius_neighbors::fetch");
    return value;
  };
  return array.wide() ? fetch(std::int64_t{}) : fetch(std::int32_t{});
}

/// One more than the last live entry of a batch vector. Whatever is wrong with it is left for the search to report.
template <class Exec>
std::int64_t systems_in_batch(const Exec& exec, const Points& set) {
  const Array& batch = set.batch.array;
  if (!batch.given()) return 1;
  check_placement(device_of(exec), "batch", batch);
  check_optional_scalar(device_of(exec), "count", set.count.array);
  const std::int64_t count =
      set.count.array.given() ? fetch_integer(exec, set.count.array, 0) : set.count.on_host.value_or(batch.extent[0]);
  if (count < 1 || count > batch.extent[0]) return 1;
  return std::clamp<std::int64_t>(fetch_integer(exec, batch, count - 1), 0, INT32_MAX) + 1;
}

template <class Scalar, class Exec>
Pairs<Scalar, typename Exec::memory_space> find_pairs(const Exec& exec, const Points* queries, const Points& points,
                                                      const Cells& cells, const RadiusOptions& options,
                                                      const PairQuantities& wanted) {
  if (options.gate.array.given()) refuse("options.gate is given, but a closed gate leaves no result; use RadiusSearch");
  const Points& row_set = queries != nullptr ? *queries : points;
  const Array& x = row_set.positions.array;
  SearchCapacity capacity{points.positions.array.extent[0], queries != nullptr ? x.extent[0] : 0,
                          systems_implied(queries, points, cells)};
  if (capacity.systems < 0) {
    capacity.systems = std::max(systems_in_batch(exec, points), systems_in_batch(exec, row_set));
  }
  using Search = CompiledSearch<Exec>;
  const Plan<Exec, Search> plan(exec, capacity);

  Pairs<Scalar, typename Exec::memory_space> pairs;
  const auto allocate = [&]<class View>(View& view, const char* name, auto... extents) {
    const std::string label = std::string("vicinal::radius_neighbors::") + name;
    view = View(Kokkos::view_alloc(exec, label, Kokkos::WithoutInitializing), extents...);
  };
  const std::int64_t rows = std::clamp<std::int64_t>(row_set.owned.on_host.value_or(x.extent[0]), 0, x.extent[0]);
  allocate(pairs.counts, "counts", rows);
  allocate(pairs.offsets, "offsets", rows + 1);

  const IntegersOut total = Kokkos::subview(pairs.offsets, rows);
  Search::run(exec, plan, {queries, points, cells, options, NeighborCounts{pairs.counts, total}});
  plan.status().check(exec);
  const std::int64_t size = fetch_integer(exec, total.array, 0);

  allocate(pairs.i, "i", size);
  allocate(pairs.j, "j", size);
  if (wanted.shifts) allocate(pairs.shifts, "shifts", size, x.extent[1]);
  if (wanted.vectors) allocate(pairs.vectors, "vectors", size, x.extent[1]);
  if (wanted.distances) allocate(pairs.distances, "distances", size);
  const EdgeList list{.i = pairs.i,
                      .j = pairs.j,
                      .offsets = pairs.offsets,
                      .shifts = pairs.shifts,
                      .vectors = pairs.vectors,
                      .distances = pairs.distances};
  Search::run(exec, plan, {queries, points, cells, options, list, true});
  plan.status().check(exec);
  return pairs;
}

}  // namespace detail

/// All pairs of `points` within the cutoff, in Views of exactly the right size. Allocates, synchronises `exec`, and
/// throws on any fault. Vectors and distances have the type of a bare View of positions, and are double for Points.
template <ExecutionSpace Exec, PointSet Set>
auto radius_neighbors(const Exec& exec, const Set& points, const Cells& cells, const RadiusOptions& options,
                      const PairQuantities& wanted = all_quantities) {
  using Scalar = typename detail::ScalarOf<Set>::Type;
  return detail::find_pairs<Scalar>(exec, nullptr, detail::points_of(points), cells, options, wanted);
}

/// The same for the neighbours of `queries` among `points`: i is a query and j a point.
template <ExecutionSpace Exec, PointSet Queries, PointSet Set>
auto radius_neighbors(const Exec& exec, const Queries& queries, const Set& points, const Cells& cells,
                      const RadiusOptions& options, const PairQuantities& wanted = all_quantities) {
  using Scalar = std::common_type_t<typename detail::ScalarOf<Queries>::Type, typename detail::ScalarOf<Set>::Type>;
  const Points rows = detail::points_of(queries);
  return detail::find_pairs<Scalar>(exec, &rows, detail::points_of(points), cells, options, wanted);
}

}  // namespace vicinal
