#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <concepts>
#include <cstring>

#include <vicinal/harmonics/arguments.hpp>

#include "harmonics/call.hpp"

namespace vicinal::test::harmonic {

enum class Role { real_input, integer_input, output };

/// An Array in a memory space. Around and between its elements lies poison: NaN or -1 for an input, so that a stray
/// read shows, and a huge number for an output, which starts out as poison too.
template <class Memory>
class DeviceArray {
 public:
  using Bytes = Kokkos::View<char*, Memory>;

  DeviceArray(const Array& array, Role role)
      : shape_(array.shape), strides_(array.shape), wide_(array.wide), role_(role), element_(array.wide ? 8 : 4) {
    const int rank = static_cast<int>(shape_.size());
    std::int64_t step = array.layout == Layout::strided ? 2 : 1;
    for (int k = 0; k < rank; ++k) {
      const int axis = array.layout == Layout::left ? k : rank - 1 - k;
      strides_[axis] = step;
      step *= std::max<std::int64_t>(shape_[axis], 1);
      step += array.layout == Layout::strided || (array.layout == Layout::spaced && k == 0) ? 3 : 0;
    }
    first_ = guard + (array.layout == Layout::shifted ? element_ : 0);
    image_.assign(first_ + step * element_ + guard, role == Role::output ? '\x7b' : '\xff');
    device_ = Bytes(Kokkos::view_alloc("test", Kokkos::WithoutInitializing), image_.size());
    assign(array.values);
  }

  void assign(const Doubles& values) {
    const double* value = values.data();
    if (role_ == Role::integer_input) {
      wide_ ? store<std::int64_t>(value) : store<std::int32_t>(value);
    } else if (role_ == Role::real_input) {
      wide_ ? store<double>(value) : store<float>(value);
    }
    Kokkos::deep_copy(device_, HostBytes(image_.data(), image_.size()));
  }

  /// The elements of an output, once all work has finished. Checks that no other byte has changed.
  Doubles download() const {
    std::string bytes(image_.size(), '\0');
    Kokkos::deep_copy(HostBytes(bytes.data(), bytes.size()), device_);
    Doubles values;
    if (role_ == Role::output) values = wide_ ? take<double>(bytes.data()) : take<float>(bytes.data());
    EXPECT_TRUE(bytes == image_) << "written outside the outputs";
    return values;
  }

  /// Of a contiguous array.
  Bytes elements() const { return Bytes(device_.data() + first_, size_of(shape_) * element_); }

  template <class Argument>
  Argument as() const {
    if constexpr (std::same_as<Argument, IntegersIn> || std::same_as<Argument, Count>) {
      return wide_ ? view<Argument, std::int64_t, 0, 2>() : view<Argument, std::int32_t, 0, 2>();
    } else {
      constexpr int most = std::same_as<Argument, DerivativesOut> ? 5 : 3;
      return wide_ ? view<Argument, double*, 1, most>() : view<Argument, float*, 1, most>();
    }
  }

 private:
  using HostBytes = Kokkos::View<char*, Kokkos::HostSpace>;
  static constexpr std::int64_t guard = 512;

  /// Calls `visit` with the place of each element in row-major order.
  template <class T, class Visit>
  void walk(T* place, const Visit& visit, std::size_t axis = 0) const {
    if (shape_.empty()) return visit(place);
    const std::int64_t extent = shape_[axis], stride = strides_[axis];
    const bool last = axis + 1 == shape_.size();
    for (std::int64_t k = 0; k < extent; ++k)
      last ? visit(place + k * stride) : walk(place + k * stride, visit, axis + 1);
  }

  template <class T>
  void store(const double* value) {
    walk(reinterpret_cast<T*>(image_.data() + first_), [&](T* place) { *place = static_cast<T>(*value++); });
  }

  /// Reads the elements, and puts the poison back.
  template <class T>
  Doubles take(char* bytes) const {
    Doubles values(size_of(shape_));
    double* value = values.data();
    T poison{};
    std::memcpy(&poison, image_.data(), sizeof poison);
    walk(reinterpret_cast<T*>(bytes + first_), [&](T* place) {
      *value++ = *place;
      *place = poison;
    });
    return values;
  }

  /// An array without elements has null data.
  template <class Argument, class Data, int Rank, int MostRank>
  Argument view() const {
    if constexpr (Rank < MostRank) {
      if (std::ssize(shape_) > Rank) return view<Argument, Data*, Rank + 1, MostRank>();
    }
    using View = Kokkos::View<Data, std::conditional_t<Rank == 0, Kokkos::LayoutRight, Kokkos::LayoutStride>, Memory>;
    auto* const data = size_of(shape_) == 0 ? nullptr : reinterpret_cast<typename View::value_type*>(elements().data());
    if constexpr (Rank == 0) {
      return View(data);
    } else {
      Kokkos::LayoutStride layout;
      for (int axis = 0; axis < Rank; ++axis) {
        layout.dimension[axis] = shape_[axis];
        layout.stride[axis] = strides_[axis];
      }
      return View(data, layout);
    }
  }

  Shape shape_, strides_;
  bool wide_;
  Role role_;
  std::int64_t element_, first_ = 0;
  std::string image_;
  Bytes device_;
};

}  // namespace vicinal::test::harmonic
