#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <vicinal/core/hardware/lanes_portable.hpp>

// Points in fast memory, laid out for gathers. Each has three coordinates and an index.
namespace vicinal::detail {

/// An integer as wide as a float or a double.
template <class Real>
using WordOf = std::conditional_t<sizeof(Real) == 4, std::int32_t, std::int64_t>;

/// One record a point, which is one load. A CPU transposes them into packs.
template <class Real, int Capacity, int Threads>
struct StagedPoints {
  struct alignas(4 * sizeof(Real)) Record {
    Real part[4];
  } records[Capacity];

  template <class Coordinates>
  VICINAL_INLINE void set(int slot, const Coordinates& x, int index) {
    records[slot] = {{x[0], x[1], x[2], Kokkos::bit_cast<Real>(WordOf<Real>{index})}};
  }

  VICINAL_INLINE void set_index(int slot, int index) {
    records[slot].part[3] = Kokkos::bit_cast<Real>(WordOf<Real>{index});
  }

  template <class Coordinates>
  VICINAL_INLINE int get(int slot, Coordinates& x) const {
    const Record record = records[slot];
    x = {{record.part[0], record.part[1], record.part[2]}};
    return static_cast<int>(Kokkos::bit_cast<WordOf<Real>>(record.part[3]));
  }
};

/// A warp loads at most 16 bytes a thread, and records of 32 would leave half of its banks idle.
template <int Capacity, int Threads>
  requires(Threads > 1)
struct StagedPoints<double, Capacity, Threads> {
  struct alignas(16) Two {
    double x, y;
  } plane[Capacity];
  double z[Capacity];
  int indices[Capacity];

  template <class Coordinates>
  VICINAL_INLINE void set(int slot, const Coordinates& x, int index) {
    plane[slot] = {x[0], x[1]};
    z[slot] = x[2];
    indices[slot] = index;
  }

  template <class Coordinates>
  VICINAL_INLINE int get(int slot, Coordinates& x) const {
    const Two two = plane[slot];
    x = {{two.x, two.y, z[slot]}};
    return indices[slot];
  }
};

}  // namespace vicinal::detail
