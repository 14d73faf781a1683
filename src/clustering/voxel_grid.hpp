#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <vicinal/clustering/per_axis.hpp>
#include <vicinal/core/detail/strided.hpp>

// The arithmetic of a voxel grid, which the host's checks and the kernels share.
namespace vicinal::detail {

/// A PerAxis after the host has checked it. One number for all axes is repeated, or has stride 0.
struct AxisNumbers {
  Strided array;
  double on_host[PerAxis::most_axes] = {};
  bool listed = false;

  VICINAL_INLINE bool given() const { return listed || array.given(); }
  VICINAL_INLINE double operator[](int axis) const { return listed ? on_host[axis] : array.real(axis); }
};

struct VoxelAxis {
  /// The most voxels, in all systems together.
  static constexpr std::int64_t limit = std::int64_t{1} << 62;

  double start, end, size;
  bool half_open;
  bool in_float;
  std::int64_t voxels = 0;

  /// The axis of a grid that has these numbers, which in float are rounded first.
  VICINAL_INLINE static VoxelAxis of(double start, double end, double size, bool half_open, bool in_float) {
    const auto rounded = [&](double value) -> double {
      if (!in_float) return value;
      // Without `volatile`, g++ 12 packs two of these round trips into a vector, and then drops the rounding.
      const volatile auto narrow = static_cast<float>(value);
      return narrow;
    };
    return {rounded(start), rounded(end), rounded(size), half_open, in_float};
  }

  /// How many voxels a coordinate lies past the start.
  VICINAL_INLINE double quotient(double x) const {
    if (in_float) return (static_cast<float>(x) - static_cast<float>(start)) / static_cast<float>(size);
    return (x - start) / size;
  }

  /// Sets `voxels`, and divides `room`, which starts as the limit for one system, by them. False if the axis is wrong
  /// or does not fit.
  VICINAL_INLINE bool divide(std::int64_t& room) {
    const double span = quotient(end);
    if (!(size > 0 && Kokkos::isfinite(size) && start <= end && span <= static_cast<double>(limit))) return false;
    voxels = static_cast<std::int64_t>(half_open ? Kokkos::ceil(span) : span) + (half_open ? 0 : 1);
    if (voxels == 0 && start < end) voxels = 1;  // The span underflowed.
    room /= Kokkos::max<std::int64_t>(voxels, 1);
    return room > 0;
  }

  VICINAL_INLINE bool holds(double x) const { return x >= start && (half_open ? x < end : x <= end); }

  /// For a coordinate that the axis holds. One just below an open end may round up to it.
  VICINAL_INLINE std::int64_t voxel_of(double x) const {
    return Kokkos::min(static_cast<std::int64_t>(quotient(x)), voxels - 1);
  }
};

}  // namespace vicinal::detail
