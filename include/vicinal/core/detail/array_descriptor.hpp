#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <span>

#include <vicinal/core/detail/strided.hpp>
#include <vicinal/core/float16.hpp>

// How every public call describes a View to the compiled library, which so needs no kernel for each type of View.
namespace vicinal::detail {

/// The types of number that kernels can read. Any other is only copied, as bytes.
enum class Storage : int { none, float16, bfloat16, float32, float64, int32, int64 };

template <class T>
constexpr Storage storage_of() {
  if (std::same_as<T, float>) return Storage::float32;
  if (std::same_as<T, double>) return Storage::float64;
  if (std::same_as<T, Float16> || std::same_as<T, Kokkos::Experimental::half_t>) return Storage::float16;
  if (std::same_as<T, BFloat16> || std::same_as<T, Kokkos::Experimental::bhalf_t>) return Storage::bfloat16;
  if (std::signed_integral<T> && sizeof(T) == 4) return Storage::int32;
  if (std::signed_integral<T> && sizeof(T) == 8) return Storage::int64;
  return Storage::none;
}

/// Where an array lives.
struct Placement {
  const char* space = "";
  bool host_can_access = false;
  bool device_can_access = false;
};

template <class MemorySpace>
Placement placement_of() {
  return {MemorySpace::name(), Kokkos::SpaceAccessibility<Kokkos::HostSpace, MemorySpace>::accessible,
          Kokkos::SpaceAccessibility<Kokkos::DefaultExecutionSpace, MemorySpace>::accessible};
}

/// A caller's array of any element type and layout, on the host's side. The axes past its rank have extent 1.
struct Array {
  static constexpr int most_axes = 8;

  char* data = nullptr;
  int element_size = 0;
  Storage storage = Storage::none;
  int rank = -1;  ///< -1 if no View was passed.
  std::int64_t extent[most_axes] = {1, 1, 1, 1, 1, 1, 1, 1};
  std::int64_t byte_stride[most_axes] = {};
  Placement placement = {};

  bool given() const { return data != nullptr; }
  bool wide() const { return element_size == 8; }
  std::span<const std::int64_t> shape() const { return {extent, extent + (rank < 0 ? 0 : rank)}; }

  /// The elements at one place of the first axis.
  std::int64_t row_size() const {
    std::int64_t elements = 1;
    for (int r = 1; r < rank; ++r) elements *= extent[r];
    return elements;
  }

  std::int64_t size() const { return extent[0] * row_size(); }

  /// In elements.
  std::int64_t stride(int axis) const { return byte_stride[axis] == 0 ? 0 : byte_stride[axis] / element_size; }

  /// The first element of each row, for the checks that do not depend on the further axes.
  Array first_column() const {
    return {data, element_size, storage, 1, {extent[0], 1, 1, 1, 1, 1, 1, 1}, {byte_stride[0]}, placement};
  }

  operator Strided() const { return {data, {stride(0), stride(1), stride(2)}, element_size}; }
};

/// Most operations read a View through a Strided, and so take three axes at most.
template <int MostAxes = 3, class View>
Array array_of(const View& view) {
  using Element = typename View::non_const_value_type;
  constexpr int rank = static_cast<int>(View::rank);
  static_assert(rank <= MostAxes, "this View has more axes than vicinal takes here");
  Array array{.data = reinterpret_cast<char*>(const_cast<Element*>(view.data())),
              .element_size = sizeof(Element),
              .storage = storage_of<Element>(),
              .rank = rank,
              .placement = placement_of<typename View::memory_space>()};
  if constexpr (rank > 0) {
    for (int r = 0; r < rank; ++r) {
      array.extent[r] = static_cast<std::int64_t>(view.extent(r));
      array.byte_stride[r] = static_cast<std::int64_t>(view.stride(r) * sizeof(Element));
    }
  }
  return array;
}

template <class View>
Array array_of_any_rank(const View& view) {
  return array_of<Array::most_axes>(view);
}

}  // namespace vicinal::detail
