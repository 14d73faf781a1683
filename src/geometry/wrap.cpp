#include <cstdint>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/hardware/launch.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/geometry/detail/inputs.hpp>
#include <vicinal/geometry/detail/system_cell.hpp>
#include <vicinal/geometry/wrap.hpp>

#include "../core/separate_outputs.hpp"
#include "checked_lattice.hpp"

namespace vicinal::detail {

/// A thread for each point.
struct WrapPoints {
  PointInput set;
  Strided counters;
  Matrix vectors;
  Matrix duals;  ///< By axis of the caller's cell, and zero for an open one.
  Vector origin;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    if (point >= set.live(1)) return;
    const Vector x = set.positions[point];
    const double most = counters.given() && !counters.wide() ? INT32_MAX : 0x1p52;
    Vector cells = {}, counted = {};
    for (int a = 0; a < set.positions.dimensions; ++a) {
      cells[a] = Kokkos::floor(dot(duals[a], x - origin));
      counted[a] = cells[a] + (counters.given() ? static_cast<double>(counters.integer(point, a)) : 0);
      if (!(Kokkos::fabs(counted[a]) <= most)) return;
    }
    if (cells.is_zero()) return;
    const Vector wrapped = x - combine(cells, vectors);
    for (int a = 0; a < set.positions.dimensions; ++a) {
      set.positions.array.set<float, double>(wrapped[a], point, a);
      if (counters.given()) counters.set<std::int32_t, std::int64_t>(static_cast<std::int64_t>(counted[a]), point, a);
    }
  }
};

template <class Exec>
void wrap_points(const Exec& exec, const Array& positions, const Cell& cell, const Array& counters,
                 const WrapOptions& options) {
  const Device device = device_of(exec);
  Points points = {.count = options.count};
  points.positions.array = positions;
  const PointInput set = check_geometry(device, {.points = positions.extent[0]}, nullptr, points, {}, 1).points;
  const int d = set.positions.dimensions;
  if (positions.rank == 1) {
    check_optional(device, "image_counters", counters, {set.extent}, "(n)");
  } else {
    check_optional(device, "image_counters", counters, {set.extent, d}, "(n, d)");
  }
  check_separate_outputs({{"positions", positions}, {"image_counters", counters}}, {});
  const Vector origin = {{options.origin[0], options.origin[1], options.origin[2]}};
  if (!is_finite(origin)) refuse("options.origin is NaN or infinite");

  const Lattice lattice = checked_lattice(cell, d, true);
  const Matrix by_short_vector = dual_vectors(lattice, lattice.cell);
  Matrix duals = {};
  for (int k = 0; k < 3; ++k) {
    for (int a = 0; a < 3; ++a) duals[a] = duals[a] + by_short_vector[k] * lattice.to_cell[k][a];
  }
  launch(Queue<Exec>{exec}, "vicinal::wrap_points", set.most_live,
         WrapPoints{set, counters, lattice.cell, duals, origin});
}

#define VICINAL_INSTANTIATE(Exec) \
  template void wrap_points(const Exec&, const Array&, const Cell&, const Array&, const WrapOptions&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
