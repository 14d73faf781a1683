#pragma once

#include <vicinal/core/detail/radix_sort.hpp>
#include <vicinal/geometry/detail/inputs.hpp>

// The kernels that make the keys of a spatial sort, with a thread for each system and then for each point. A key has
// three 32-bit words. From the most significant, they are the segment, which keeps systems, ghosts and unused points
// apart, and the two halves of the point's Morton code.
namespace vicinal::detail {

/// The place of a position on a Morton curve through cubic bins, which repeats after 2^21 of them along each axis. It
/// needs no bounding box, so outliers and empty space change nothing. Each rounding is spelled out, so that all
/// backends agree.
VICINAL_INLINE std::uint64_t morton_code(const Lattice& lattice, const Vector& x, double inverse_width) {
  // The 512 bins to either side of the origin share the upper half of their codes.
  constexpr std::int64_t origin = (1 << 20) + 512;
  Vector along = {{dot(lattice.frame[0], x), dot(lattice.frame[1], x), dot(lattice.frame[2], x)}};
  std::uint64_t code = 0;
  VICINAL_UNROLL
  for (int a = 2; a >= 0; --a) {
    if (a < lattice.periodic_axes && !(along[a] >= 0 && along[a] < lattice.triangle[a][a])) {
      const double wrap = Kokkos::floor(along[a] / lattice.triangle[a][a]);
      VICINAL_UNROLL
      for (int b = 0; b <= a; ++b) along[b] = Kokkos::fma(-wrap, lattice.triangle[a][b], along[b]);
    }
    const double bin = Kokkos::floor(along[a] * inverse_width);
    std::uint64_t bits = (origin + (Kokkos::fabs(bin) < 0x1p62 ? static_cast<std::int64_t>(bin) : 0)) & 0x1fffff;
    bits = (bits | bits << 32) & 0x001f00000000ffff;
    bits = (bits | bits << 16) & 0x001f0000ff0000ff;
    bits = (bits | bits << 8) & 0x100f00f00f00f00f;
    bits = (bits | bits << 4) & 0x10c30c30c30c30c3;
    bits = (bits | bits << 2) & 0x1249249249249249;
    code |= bits << a;
  }
  return code;
}

/// The scratch of a spatial sort. The lower half of each code goes straight into `sort`.
struct SortMemory {
  struct State {
    int live, owned;
    int spread;  ///< Whether the upper halves differ, and so need sorting.
    int failed;
  };

  /// A bad cell is only reported if its system has a point.
  struct System {
    Lattice lattice;
    CheckResult cell_check;
  };

  State* state;
  System* systems;
  std::uint32_t* upper;
  std::uint32_t* segment;  ///< Rises with each system, at the first ghost, and after the last live point.
  RadixSort sort;

  SortMemory(Arena& memory, const BinCapacity& capacity, bool warp)
      : state(memory.take<State>(1)),
        systems(memory.take<System>(capacity.systems)),
        upper(memory.take<std::uint32_t>(capacity.points)),
        segment(memory.take<std::uint32_t>(capacity.points)),
        sort(memory, capacity.points, warp) {}
};

/// The arguments that the kernels which make the keys share.
struct Keying {
  SortMemory memory;
  GeometryInput input;
  Status status;

  VICINAL_INLINE void reject(Fault fault, std::int64_t offender) const {
    status.record_offender(fault, offender);
    Kokkos::atomic_store(&memory.state->failed, 1);
  }
};

struct ReadSortCounts : Keying {
  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    const PointInput& set = input.points;
    *memory.state = {set.live(input.systems), set.rows(input.systems), 0, 0};
    if (!set.counts_are_valid()) reject(Fault::bad_count, 0);
  }
};

struct ReadSortSystems : Keying {
  VICINAL_INLINE void operator()(std::int64_t system) const {
    const PointInput& set = input.points;
    if (!set.offsets_are_valid(static_cast<int>(system))) reject(Fault::bad_offsets, system);
    SortMemory::System found = {input.cells.grid.lattice, {}};
    if (!input.cells.is_on_host()) {
      const int dimensions = set.positions.dimensions;
      const Cell cell = input.cells.read(static_cast<int>(system), dimensions);
      found.cell_check = found.lattice.set(cell, dimensions, input.cutoff, set.images.given());
    }
    memory.systems[system] = found;
  }
};

struct MakeSortKeys : Keying {
  double inverse_width;

  VICINAL_INLINE void operator()(std::int64_t point) const {
    const bool live = point < memory.state->live;
    const int system = live ? system_of(point) : input.systems;
    const std::uint64_t code = live ? code_of(point, system) : home;
    memory.sort.input.items[point] = static_cast<int>(point);
    memory.sort.input.keys[point] = static_cast<std::uint32_t>(code);
    memory.upper[point] = static_cast<std::uint32_t>(code >> 32);
    memory.segment[point] = system + (live && point < memory.state->owned ? 0 : 1);
    if ((code ^ home) >> 32 != 0 && Kokkos::atomic_load(&memory.state->spread) == 0) {
      Kokkos::atomic_store(&memory.state->spread, 1);
    }
  }

 private:
  static constexpr std::uint64_t home = std::uint64_t{7} << 60;  ///< Has the upper half of the origin's code.

  VICINAL_INLINE int system_of(std::int64_t point) const {
    const CheckResult batch = input.points.check_batch(static_cast<int>(point), input.systems);
    if (!batch.ok) reject(batch.fault, point);
    return batch.ok ? input.points.system_of(static_cast<int>(point), input.systems) : 0;
  }

  VICINAL_INLINE std::uint64_t code_of(std::int64_t point, int system) const {
    const PointInput& set = input.points;
    const SortMemory::System& own = memory.systems[system];
    Vector x = set.positions[point];
    if (!is_finite(x)) reject(Fault::non_finite_coordinate, point);
    if (!own.cell_check.ok) reject(own.cell_check.fault, system);
    if (set.images.given()) x = x + combine(set.image(point), own.lattice.cell);
    return morton_code(own.lattice, x, inverse_width);
  }
};

}  // namespace vicinal::detail
