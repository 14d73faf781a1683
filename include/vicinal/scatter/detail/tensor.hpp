#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>

#include <vicinal/core/array.hpp>
#include <vicinal/core/float16.hpp>

namespace vicinal::detail {

/// How the elements of an array are stored.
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

inline constexpr int most_tensor_axes = 4;

/// A View of numbers of rank 4 or less. The axes past its rank have extent 1.
struct Tensor {
  char* data = nullptr;
  Storage storage = Storage::none;
  int rank = -1;  ///< -1 if no View was passed.
  std::int64_t extent[most_tensor_axes] = {1, 1, 1, 1};
  std::int64_t stride[most_tensor_axes] = {};  ///< In bytes.
  Placement placement;
};

template <class View>
Tensor tensor_of(const View& view) {
  using Element = typename View::non_const_value_type;
  Tensor tensor;
  tensor.data = reinterpret_cast<char*>(const_cast<Element*>(view.data()));
  tensor.storage = storage_of<Element>();
  tensor.rank = static_cast<int>(View::rank);
  tensor.placement = placement_of<typename View::memory_space>();
  for (int r = 0; r < tensor.rank; ++r) {
    tensor.extent[r] = static_cast<std::int64_t>(view.extent(r));
    tensor.stride[r] = static_cast<std::int64_t>(view.stride(r) * sizeof(Element));
  }
  return tensor;
}

inline Tensor tensor_of(const Array& array, Storage narrow, Storage wide) {
  Tensor tensor;
  tensor.data = static_cast<char*>(array.data);
  tensor.storage = array.wide() ? wide : narrow;
  tensor.rank = array.rank;
  tensor.placement = array.placement;
  for (int r = 0; r < tensor.rank; ++r) {
    tensor.extent[r] = array.extent[r];
    tensor.stride[r] = array.stride[r] * array.element_size;
  }
  return tensor;
}

/// The common part of scatter's argument types.
struct TensorArgument {
  Tensor tensor;
};

}  // namespace vicinal::detail
