#pragma once

#include <cstdint>

#include <vicinal/core/detail/scan.hpp>
#include <vicinal/core/status.hpp>
#include <vicinal/geometry/detail/inputs.hpp>

#include <vicinal/distributed/detail/field.hpp>

#include "ghost_sizes.hpp"
#include "routes.hpp"

// The kernels that choose which owned points are copied as ghosts, and to which targets (see Routes). A thread for each
// point finds its zones. A task then takes a block of points, and counts its copies for each target. A scan turns the
// counts into starts, and a second pass lists the copies. So they are ordered by target and then by point, whatever the
// timing, and the copies for one rank are contiguous.
namespace vicinal::detail {

/// Routes in device memory, with the scratch whose size follows theirs.
struct RouteTable {
  Triple<double*> boundaries = {};
  Shift boundary_count = {};
  Triple<std::uint32_t*> masks = {};
  Shift* shifts = nullptr;
  int* first_target = nullptr;
  int targets = 0, chunks = 0;

  int most_tasks = 1;
  std::int64_t* counts = nullptr;      ///< By target and then task. The scan turns each count into a start.
  std::int64_t* first_copy = nullptr;  ///< By neighbour, and one more.
  Scan scan;

  RouteTable() = default;
  RouteTable(Arena& memory, const Routes& routes, bool warp)
      : shifts(memory.take<Shift>(std::ssize(routes.shifts))),
        first_target(memory.take<int>(std::ssize(routes.first_target))),
        targets(static_cast<int>(routes.shifts.size())),
        chunks(routes.chunks()),
        most_tasks(Kokkos::clamp((1 << 17) / (targets + 1), 1, most_even_tasks(warp))),
        counts(memory.take<std::int64_t>(std::int64_t{targets} * most_tasks + 1)),
        first_copy(memory.take<std::int64_t>(std::ssize(routes.first_target))),
        scan(memory, std::int64_t{targets} * most_tasks, warp) {
    for (int a = 0; a < 3; ++a) {
      boundary_count[a] = static_cast<int>(routes.boundaries[a].size());
      boundaries[a] = memory.take<double>(boundary_count[a]);
      masks[a] = memory.take<std::uint32_t>(std::ssize(routes.masks[a]));
    }
  }

  VICINAL_INLINE int zone_of(int axis, double u) const {
    int zone = 0;
    VICINAL_ROLLED
    for (int k = 0; k < boundary_count[axis]; ++k) zone += boundaries[axis][k] <= u ? 1 : 0;
    return zone;
  }

  VICINAL_INLINE static std::uint64_t packed(const Shift& zones) {
    return (std::uint64_t(zones[2]) << zone_bits | std::uint64_t(zones[1])) << zone_bits | std::uint64_t(zones[0]);
  }

  VICINAL_INLINE std::uint32_t mask_of(std::uint64_t zones, int chunk) const {
    const auto along = [&](int a) {
      return masks[a][(zones >> zone_bits * a & ((1 << zone_bits) - 1)) * chunks + chunk];
    };
    return along(0) & along(1) & along(2);
  }

 private:
  static constexpr int zone_bits = 21;  ///< Each rank adds four edges at most.
};

/// Gives each owned point the image that lies in the subdomain, and its zones.
struct LocateOwned {
  Positions positions;
  Axes axes;
  RouteTable routes;
  Region region;
  Shift* images;
  std::uint64_t* zones;
  Status status;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    const Vector x = positions[point];
    const Vector u = axes.coordinates(x);
    Vector wraps = {}, image = {};
    Shift zone = region.core_zone;
    bool inside = true;
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (region.core_lower[a] < u[a] && u[a] < region.core_upper[a]) continue;
      if (axes.basis.periodic[a]) wraps[a] = Kokkos::floor(u[a] + (0.5 - region.centre[a]));
      const double wrapped = u[a] - wraps[a];
      inside &= region.lower[a] <= wrapped && wrapped <= region.upper[a];
      zone[a] = routes.zone_of(a, wrapped);
    }
    images[point] = {};
    zones[point] = routes.packed(zone);
    double terms = magnitude(x);
    bool in_range = terms <= region.longest;
    if (!wraps.is_zero()) {
      image = Vector{} - combine(wraps, axes.basis.vectors);
      terms += dot({{Kokkos::fabs(wraps[0]), Kokkos::fabs(wraps[1]), Kokkos::fabs(wraps[2])}}, axes.weight);
      in_range = terms <= region.longest && magnitude(image) <= largest_shift;
      if (in_range) images[point] = as_shift(image);
    }
    if (inside && in_range) return;
    status.record_offender(!is_finite(x) ? Fault::non_finite_coordinate
                           : in_range    ? Fault::outside_subdomain
                                         : Fault::coordinate_out_of_range,
                           point);
  }
};

/// Where the periodic image of each copy is written: into its packed row if it goes to another rank, and straight to
/// the ghost if it stays on this one.
struct CopyImages {
  char* packed = nullptr;
  std::int64_t row_bytes = 0, sent = 0;
  Shift* own = nullptr;

  VICINAL_INLINE Shift& operator[](int copy) const {
    return copy < sent ? *reinterpret_cast<Shift*>(packed + copy * row_bytes) : own[copy - sent];
  }
};

/// Counts the copies of a task's points or, with `Lists`, writes them. The threads take consecutive points, and the
/// targets are handled one mask at a time, whatever the number of threads.
template <bool Lists>
struct ListCopies {
  template <class Lanes>
  struct Scratch {
    int next[Routes::chunk];
  };

  RouteTable routes;
  GhostSizes sizes;  ///< Used if it has targets.
  const std::uint64_t* zones;
  int owned, tasks;
  const Shift* images = nullptr;
  Copies copies = {};
  CopyImages copy_images = {};

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task, Scratch<Lanes>& scratch) const {
    const std::int64_t block = blocks_of(owned, std::int64_t{tasks} * Lanes::threads) * Lanes::threads;
    const std::int64_t end = Kokkos::min<std::int64_t>((task + 1) * block, owned);
    for (int chunk = 0; chunk < routes.chunks; ++chunk) {
      const int first_target = chunk * Routes::chunk,
                targets = Kokkos::min(routes.targets - first_target, +Routes::chunk);
      const auto entry = [&](std::int64_t bit) -> std::int64_t& {
        return routes.counts[(first_target + bit) * tasks + task];
      };
      each<Lanes, Routes::chunk>(targets,
                                 [&](int bit) { scratch.next[bit] = Lists ? static_cast<int>(entry(bit)) : 0; });
      Lanes::sync();
      for (std::int64_t base = task * block; base < end; base += Lanes::threads) {
        const std::int64_t point = base + Lanes::thread();
        std::uint32_t mask = point < end ? routes.mask_of(zones[point], chunk) : 0;
        if (sizes.targets != nullptr && mask != 0) mask = sizes.needed_by(point, first_target, mask);
        Lanes::sync();
        if (Lists && chunk == 0 && point < end) copies.last[point] = -1;
        add_copies<Lanes>(static_cast<int>(point), mask, first_target, scratch.next);
      }
      if (!Lists) each<Lanes, Routes::chunk>(targets, [&](int bit) { entry(bit) = scratch.next[bit]; });
      Lanes::sync();
    }
  }

 private:
  /// Goes through the targets that any thread has in its `mask`, lowest first, and numbers the copies for each in the
  /// order of the threads. next[bit] is the next free copy of a target.
  template <class Lanes>
  VICINAL_INLINE void add_copies(int point, std::uint32_t mask, int first_target, int* next) const {
    if (!Lanes::any_thread(mask != 0)) return;
    const bool writes = Lists && mask != 0;
    const Shift image = writes ? images[point] : Shift{};
    int last = writes && first_target > 0 ? copies.last[point] : -1;
    do {
      const int bit = Lanes::least(static_cast<int>(Kokkos::Experimental::countr_zero_builtin(mask)));
      const bool goes = (mask >> bit & 1) != 0;
      mask &= ~(1U << bit);
      const Tally tally = Lanes::tally(goes);
      const int copy = next[bit] + tally.before;
      Lanes::sync();
      if (Lanes::thread() == 0) next[bit] = copy + tally.total;
      Lanes::sync();
      if (!Lists || !goes) continue;
      copies.point[copy] = point;
      copies.earlier[copy] = last;
      copy_images[copy] = image + routes.shifts[first_target + bit];
      last = copy;
    } while (Lanes::any_thread(mask != 0));
    if (writes) copies.last[point] = last;
  }
};

struct CopyStarts {
  using Value = std::int64_t;
  std::int64_t* counts;
  std::int64_t entries;

  VICINAL_INLINE std::int64_t size() const { return entries; }
  VICINAL_INLINE std::int64_t read(std::int64_t entry) const { return counts[entry]; }
  VICINAL_INLINE void write(std::int64_t entry, std::int64_t sum) const { counts[entry] = sum; }
};

struct NeighborStarts {
  RouteTable routes;
  int tasks;

  VICINAL_INLINE void operator()(std::int64_t neighbor) const {
    routes.first_copy[neighbor] = routes.counts[std::int64_t{routes.first_target[neighbor]} * tasks];
  }
};

}  // namespace vicinal::detail
