#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <concepts>
#include <cstring>
#include <stdexcept>
#include <vector>

#include <vicinal/core/float16.hpp>

#include "scatter/problem.hpp"

namespace vicinal::test {

/// Calls `visit` with a value of the C++ type.
template <class Visit>
auto with_type(Type type, const Visit& visit) {
  switch (type) {
    case Type::f16: return visit(Float16{});
    case Type::bf16: return visit(BFloat16{});
    case Type::f32: return visit(0.0F);
    case Type::f64: return visit(0.0);
    case Type::i32: return visit(std::int32_t{});
    default: return visit(std::int64_t{});
  }
}

/// Where the elements of an Array lie in a block whose other bytes are poison.
struct Image {
  static constexpr char poison = 0x7b;
  static constexpr std::int64_t guard = 256;

  explicit Image(const Array& array)
      : type(array.type),
        rank(static_cast<int>(array.shape.size())),
        element(with_type(type, [](auto value) { return static_cast<std::int64_t>(sizeof value); })),
        first(guard + (array.layout == Layout::misaligned ? element : 0)) {
    std::int64_t step = array.layout == Layout::permuted ? 2 : 1;
    for (int k = 0; k < rank; ++k) {
      const int axis =
          array.layout == Layout::left ? k : (rank - k - (array.layout == Layout::permuted ? 0 : 1)) % rank;
      extent[axis] = array.shape[axis];
      stride[axis] = step;
      step *= std::max<std::int64_t>(extent[axis], 1);
      step += array.layout == Layout::permuted ? 1 : array.layout == Layout::padded && k == 0 ? 8 : 0;
    }
    bytes = first + step * element + guard;
  }

  std::int64_t size() const { return rank == 0 ? 0 : extent[0] * extent[1] * extent[2] * extent[3]; }

  /// Calls `visit` with the number of each element and the offset of its first byte.
  template <class Visit>
  void for_each(const Visit& visit) const {
    std::int64_t n = 0;
    for (std::int64_t i = 0; i < extent[0]; ++i) {
      for (std::int64_t j = 0; j < extent[1]; ++j) {
        for (std::int64_t k = 0; k < extent[2]; ++k) {
          const std::int64_t row = i * stride[0] + j * stride[1] + k * stride[2];
          for (std::int64_t l = 0; l < extent[3]; ++l) visit(n++, first + (row + l * stride[3]) * element);
        }
      }
    }
  }

  std::vector<char> encode(const Reals& values) const {
    std::vector<char> block(bytes, poison);
    if (values.empty() || rank == 0) return block;
    if (std::ssize(values) != size()) throw std::logic_error("a test's values do not fit their shape");
    with_type(type, [&](auto zero) {
      using T = decltype(zero);
      for_each([&](std::int64_t n, std::int64_t at) {
        const T value(static_cast<std::conditional_t<sizeof(T) == 2, float, T>>(values[n]));
        std::memcpy(block.data() + at, &value, sizeof value);
      });
    });
    return block;
  }

  /// Also expects the poison to be in place.
  Reals decode(std::vector<char> block) const {
    Reals values(size());
    if (rank == 0) return values;
    with_type(type, [&](auto zero) {
      using T = decltype(zero);
      for_each([&](std::int64_t n, std::int64_t at) {
        T value;
        std::memcpy(&value, block.data() + at, sizeof value);
        std::memset(block.data() + at, poison, sizeof value);
        values[n] = static_cast<Real>(static_cast<std::conditional_t<sizeof(T) == 2, float, T>>(value));
      });
    });
    const bool intact = block == std::vector<char>(bytes, poison);
    EXPECT_TRUE(intact) << "written outside an output";
    return values;
  }

  Type type;
  int rank;
  std::int64_t element, first, bytes = 0;
  std::int64_t extent[4] = {1, 1, 1, 1}, stride[4] = {};
};

/// An Array in a memory space. Copies to and from it wait for all work.
template <class Memory>
class DeviceArray {
 public:
  using Bytes = Kokkos::View<char*, Memory>;

  explicit DeviceArray(const Array& array)
      : image_(array), block_(Kokkos::view_alloc("test", Kokkos::WithoutInitializing), image_.bytes) {
    assign(array.values);
  }

  void assign(const Reals& values) {
    uploaded_ = image_.encode(values);
    Kokkos::deep_copy(block_, Kokkos::View<char*, Kokkos::HostSpace>(uploaded_.data(), uploaded_.size()));
  }

  std::vector<char> block() const {
    std::vector<char> copy(block_.size());
    Kokkos::deep_copy(Kokkos::View<char*, Kokkos::HostSpace>(copy.data(), copy.size()), block_);
    return copy;
  }

  Reals values() const { return image_.decode(block()); }
  bool unchanged() const { return block() == uploaded_; }

  /// The elements, if they are contiguous.
  Bytes elements() const { return Bytes(block_.data() + image_.first, image_.size() * image_.element); }

  /// The array as an argument of the library, by way of a View. An empty one has a null pointer.
  template <class Argument>
  Argument as() const {
    if constexpr (std::default_initializable<Argument>) {
      if (image_.rank == 0) return {};
      return image_.type == Type::i32 ? view<Argument, std::int32_t>() : view<Argument, std::int64_t>();
    } else {
      return with_type(image_.type, [this](auto zero) { return this->template view<Argument, decltype(zero)>(); });
    }
  }

 private:
  template <class Argument, class T>
  Argument view() const {
    Kokkos::LayoutStride layout;
    for (int axis = 0; axis < image_.rank; ++axis) {
      layout.dimension[axis] = image_.extent[axis];
      layout.stride[axis] = image_.stride[axis];
    }
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    T* const data = image_.size() == 0 ? nullptr : reinterpret_cast<T*>(block_.data() + image_.first);
    if (image_.rank == 1) return Kokkos::View<T*, Kokkos::LayoutStride, Memory, Unmanaged>(data, layout);
    if (image_.rank == 2) return Kokkos::View<T**, Kokkos::LayoutStride, Memory, Unmanaged>(data, layout);
    if (image_.rank == 3) return Kokkos::View<T***, Kokkos::LayoutStride, Memory, Unmanaged>(data, layout);
    return Kokkos::View<T****, Kokkos::LayoutStride, Memory, Unmanaged>(data, layout);
  }

  Image image_;
  Bytes block_;
  std::vector<char> uploaded_;
};

}  // namespace vicinal::test
