#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <vicinal/core/array.hpp>
#include <vicinal/core/error.hpp>

namespace vicinal::detail {

/// The bytes that an array covers, for refusing outputs that share memory.
class Footprint {
 public:
  Footprint() = default;

  /// Strides are in bytes, and not negative.
  Footprint(const void* data, int element_size, int rank, const std::int64_t* extents, const std::int64_t* strides)
      : first_(reinterpret_cast<std::intptr_t>(data)), element_size_(data == nullptr ? 0 : element_size) {
    for (int r = 0; r < rank; ++r) {
      if (extents[r] == 0) element_size_ = 0;
      if (extents[r] > 1) axes_[r] = {strides[r], extents[r] - 1};
    }
  }

  explicit Footprint(const Array& array)
      : Footprint(array.data, array.element_size, array.rank, array.extent, array.byte_stride) {}

  bool empty() const { return element_size_ == 0; }

  /// Refuses an output whose elements share memory. Each axis must step over all that the finer ones span.
  void check_distinct(const char* name) const {
    if (element_size_ == 0) return;
    auto axes = axes_;
    std::ranges::sort(axes, {}, &Axis::stride);
    std::int64_t covered = element_size_;
    for (const Axis& axis : axes) {
      if (axis.steps > 0 && axis.stride < covered) {
        refuse(name, " has strides that make its elements overlap; give each its own memory");
      }
      covered += axis.steps * axis.stride;
    }
  }

  /// Blocks cut from one array may interleave without sharing an element, and then do not overlap.
  bool overlaps(const Footprint& other) const {
    if (element_size_ == 0 || other.element_size_ == 0) return false;
    const std::int64_t ahead = other.first_ - first_;
    if (ahead >= span() || -ahead >= other.span()) return false;
    const auto separates = [&](const Axis& axis) {
      const std::int64_t period = axis.stride;
      if (period == 0) return false;
      const std::int64_t distance = (ahead % period + period) % period;
      return distance >= span(period) && distance + other.span(period) <= period;
    };
    return std::ranges::none_of(axes_, separates) && std::ranges::none_of(other.axes_, separates);
  }

 private:
  struct Axis {
    std::int64_t stride, steps;
  };

  /// From the first byte to past the last, leaving out the axes that step by whole periods.
  std::int64_t span(std::int64_t period = 0) const {
    std::int64_t bytes = element_size_;
    for (const Axis& axis : axes_) bytes += period > 0 && axis.stride % period == 0 ? 0 : axis.steps * axis.stride;
    return bytes;
  }

  std::int64_t first_ = 0;
  std::int64_t element_size_ = 0;  ///< 0 if there is no element.
  std::array<Axis, Array::most_axes> axes_ = {};
};

}  // namespace vicinal::detail
