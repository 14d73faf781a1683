#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <vector>

#include <vicinal/core/array.hpp>

namespace vicinal::test {

/// A device array whose element size, rank and layout are chosen at run time. It starts out poisoned, and lies between
/// two guards that download() checks.
template <class Exec, class Narrow, class Wide>
class Buffer {
 public:
  static constexpr Wide poison = 77;

  Buffer() = default;
  Buffer(bool wide, bool column_major, const std::vector<std::int64_t>& shape) : wide_(wide), shape_(shape) {
    std::int64_t size = 1;
    for (std::size_t k = 0; k < shape.size(); ++k) {
      const std::size_t axis = column_major ? k : shape.size() - 1 - k;
      strides_[axis] = size;
      size *= std::max<std::int64_t>(shape[axis], 1);
    }
    host_.assign(size + 2 * guard, poison);
  }

  bool given() const { return !host_.empty(); }

  Wide& operator()(std::int64_t i = 0, std::int64_t j = 0, std::int64_t k = 0) {
    return host_[guard + i * strides_[0] + j * strides_[1] + k * strides_[2]];
  }

  /// Copies the array to the device, and returns it as an argument of the library.
  template <class Argument>
  Argument upload() {
    if (!given()) return {};
    return wide_ ? upload<Argument>(wide_device_) : upload<Argument>(narrow_device_);
  }

  void download() {
    if (!given()) return;
    const auto fetch = [&](const auto& device) {
      const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), device);
      std::copy_n(host.data(), host.size(), host_.begin());
    };
    wide_ ? fetch(wide_device_) : fetch(narrow_device_);
    EXPECT_EQ(std::count(host_.begin(), host_.begin() + guard, poison), guard) << "written before an output";
    EXPECT_EQ(std::count(host_.end() - guard, host_.end(), poison), guard) << "written past an output";
  }

 private:
  static constexpr std::int64_t guard = 40;
  template <class T>
  using Flat = Kokkos::View<T*, typename Exec::memory_space>;

  template <class Argument, class T>
  Argument upload(Flat<T>& device) {
    std::vector<T> values(host_.begin(), host_.end());
    device = Flat<T>(Kokkos::view_alloc("test", Kokkos::WithoutInitializing), values.size());
    Kokkos::deep_copy(device, Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size()));

    Kokkos::LayoutStride layout;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      layout.dimension[axis] = shape_[axis];
      layout.stride[axis] = strides_[axis];
    }
    using Space = typename Exec::memory_space;
    T* const first = device.data() + guard;
    if (shape_.empty()) return Kokkos::View<T, Space>(first);
    if (shape_.size() == 1) return Kokkos::View<T*, Space>(first, shape_[0]);
    if (shape_.size() == 2) return Kokkos::View<T**, Kokkos::LayoutStride, Space>(first, layout);
    return Kokkos::View<T***, Kokkos::LayoutStride, Space>(first, layout);
  }

  bool wide_ = false;
  std::vector<std::int64_t> shape_;
  std::int64_t strides_[3] = {};
  std::vector<Wide> host_;
  Flat<Narrow> narrow_device_;
  Flat<Wide> wide_device_;
};

template <class Exec>
using IntegerBuffer = Buffer<Exec, std::int32_t, std::int64_t>;
template <class Exec>
using RealBuffer = Buffer<Exec, float, double>;

}  // namespace vicinal::test
