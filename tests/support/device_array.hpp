#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <concepts>
#include <cstring>
#include <stdexcept>
#include <vector>

#include <vicinal/core/float16.hpp>

#include "support/array_format.hpp"

namespace vicinal::test {

inline constexpr std::int64_t guard_bytes = 512;
inline constexpr char huge_poison = 0x7b;   ///< Makes a huge number in every type.
inline constexpr char nan_poison = '\xff';  ///< Makes NaN or -1, so that a stray read shows.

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

/// Whether an array without elements has a null pointer, as an unallocated View has.
enum class WhenEmpty { null, allocated };

/// An array in a memory space, with poison between its elements and in a guard on either side. On the host its values
/// are row-major, whatever the layout. Copies to and from it wait for all work.
template <class Memory>
class DeviceArray {
 public:
  using Bytes = Kokkos::View<char*, Memory>;

  /// An argument that is left out.
  DeviceArray() = default;

  /// Call write() before any other use.
  DeviceArray(Type type, const Shape& shape, Layout layout, char poison = huge_poison,
              WhenEmpty empty = WhenEmpty::null)
      : type_(type),
        shape_(shape),
        strides_(shape.size()),
        element_(with_type(type, [](auto zero) { return static_cast<std::int64_t>(sizeof zero); })),
        first_(guard_bytes + (layout == Layout::misaligned ? element_ : 0)),
        poison_(poison),
        null_(empty == WhenEmpty::null && size_of(shape) == 0) {
    const bool permuted = layout == Layout::permuted, strided = layout == Layout::strided;
    const int rank = static_cast<int>(shape.size()), gap = permuted ? 1 : strided ? 3 : 0;
    const int row_gap = layout == Layout::padded ? 8 : layout == Layout::spaced ? 3 : gap;
    std::int64_t step = permuted || strided ? 2 : 1;
    for (int k = 0; k < rank; ++k) {
      const int axis = layout == Layout::left ? k : permuted ? (rank - k) % rank : rank - 1 - k;
      strides_[axis] = step;
      step = step * std::max<std::int64_t>(shape[axis], 1) + (k == 0 ? row_gap : gap);
    }
    block_ = Bytes(Kokkos::view_alloc("test", Kokkos::WithoutInitializing), first_ + step * element_ + guard_bytes);
  }

  bool given() const { return block_.size() > 0; }
  const Shape& shape() const { return shape_; }

  /// Without values, the elements are poison too.
  template <class Value = double>
  void write(const std::vector<Value>& values = {}) {
    if (!given()) return;
    if (!values.empty() && std::ssize(values) != size_of(shape_)) throw std::logic_error("values do not fit a shape");
    written_.assign(block_.size(), poison_);
    const Value* value = values.data();
    const auto store = [&](auto zero) {
      using T = decltype(zero);
      for_each_element(written_.data() + first_, [&](char* place) {
        const T element(static_cast<Arithmetic<T>>(*value++));
        std::memcpy(place, &element, sizeof element);
      });
    };
    if (!values.empty()) with_type(type_, store);
    Kokkos::deep_copy(block_, HostBytes(written_.data(), written_.size()));
  }

  /// Also expects the poison to be in place.
  template <class Value>
  std::vector<Value> read() const {
    if (!given()) return {};
    std::vector<char> bytes = block();
    std::vector<Value> values(size_of(shape_));
    Value* value = values.data();
    with_type(type_, [&](auto element) {
      using T = decltype(element);
      for_each_element(bytes.data() + first_, [&](char* place) {
        std::memcpy(&element, place, sizeof element);
        std::memset(place, poison_, sizeof element);
        *value++ = static_cast<Value>(static_cast<Arithmetic<T>>(element));
      });
    });
    EXPECT_TRUE(bytes == std::vector<char>(bytes.size(), poison_)) << "written outside an output";
    return values;
  }

  /// All bytes, with the poison.
  std::vector<char> block() const {
    std::vector<char> copy(block_.size());
    if (given()) Kokkos::deep_copy(HostBytes(copy.data(), copy.size()), block_);
    return copy;
  }

  bool unchanged() const { return block() == written_; }

  /// The elements, if they are contiguous.
  Bytes elements() const { return Bytes(block_.data() + first_, size_of(shape_) * element_); }

  /// The array as an argument of the library, by way of a View of at most this rank.
  template <class Argument, int MostRank = 3>
  Argument as() const {
    if constexpr (std::default_initializable<Argument>) {
      if (!given()) return {};
    }
    if (!given() || std::ssize(shape_) > MostRank) throw std::logic_error("an array does not fit an argument");
    return with_type(type_, [this](auto zero) { return this->template view<Argument, decltype(zero), 0, MostRank>(); });
  }

 private:
  using HostBytes = Kokkos::View<char*, Kokkos::HostSpace>;

  /// The 16-bit types convert only to and from float.
  template <class T>
  using Arithmetic = std::conditional_t<sizeof(T) == 2, float, T>;

  template <class Visit>
  void for_each_element(char* place, const Visit& visit, std::size_t axis = 0) const {
    if (shape_.empty()) return visit(place);
    const std::int64_t extent = shape_[axis], step = strides_[axis] * element_;
    const bool last = axis + 1 == shape_.size();
    for (std::int64_t k = 0; k < extent; ++k) {
      last ? visit(place + k * step) : for_each_element(place + k * step, visit, axis + 1);
    }
  }

  template <class Data>
  using ViewOf =
      Kokkos::View<Data, std::conditional_t<std::is_pointer_v<Data>, Kokkos::LayoutStride, Kokkos::LayoutRight>,
                   Memory>;

  /// `Data` gains a star for each axis. No View of a higher rank is compiled for elements that `Argument` does not
  /// take.
  template <class Argument, class Data, int Rank, int MostRank>
  Argument view() const {
    constexpr bool fits = std::convertible_to<ViewOf<Data>, Argument>;
    if constexpr (Rank == 0 || (fits && Rank < MostRank)) {
      if (std::ssize(shape_) > Rank) return view<Argument, Data*, Rank + 1, MostRank>();
    }
    if constexpr (fits) {
      typename ViewOf<Data>::array_layout layout;
      if constexpr (Rank > 0) {
        std::copy_n(shape_.begin(), Rank, layout.dimension);
        std::copy_n(strides_.begin(), Rank, layout.stride);
      }
      auto* const data = reinterpret_cast<typename ViewOf<Data>::value_type*>(block_.data() + first_);
      return ViewOf<Data>(null_ ? nullptr : data, layout);
    } else {
      throw std::logic_error("an argument does not take this type of array");
    }
  }

  Type type_ = Type::f64;
  Shape shape_, strides_;
  std::int64_t element_ = 0, first_ = 0;  ///< In bytes: the size of an element, and the place of the first.
  char poison_ = huge_poison;
  bool null_ = false;
  Bytes block_;
  std::vector<char> written_;
};

/// A DeviceArray of 32- or 64-bit numbers with a copy on the host, for tests that go element by element.
template <class Exec, class Value>
class Buffer {
 public:
  Buffer() = default;

  /// Every element starts out as 77.
  Buffer(bool wide, bool column_major, const Shape& shape)
      : values(size_of(shape), 77),
        array_(std::integral<Value> ? (wide ? Type::i64 : Type::i32) : (wide ? Type::f64 : Type::f32), shape,
               column_major ? Layout::left : Layout::right, huge_poison, WhenEmpty::allocated) {}

  bool given() const { return array_.given(); }

  template <class... Index>
  Value& operator()(Index... index) {
    std::int64_t place = 0;
    [[maybe_unused]] std::size_t axis = 0;
    ((place = place * array_.shape()[axis++] + index), ...);
    return values.at(place);
  }

  /// Copies the values to the device, and returns the array as an argument of the library.
  template <class Argument>
  Argument upload() {
    array_.write(values);
    return array_.template as<Argument>();
  }

  void download() { values = array_.template read<Value>(); }

  std::vector<Value> values;  ///< Row-major.

 private:
  DeviceArray<typename Exec::memory_space> array_;
};

template <class Exec>
using IntegerBuffer = Buffer<Exec, std::int64_t>;
template <class Exec>
using RealBuffer = Buffer<Exec, double>;

}  // namespace vicinal::test
