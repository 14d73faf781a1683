#pragma once

#include <cstdint>
#include <span>

#include <vicinal/core/array.hpp>

namespace vicinal::detail {

/// A View of any value type and of rank 1 or more, as bytes.
struct AnyView {
  static constexpr int most_axes = 8;

  Array first_axis;  ///< For the checks that every argument gets.
  int rank = 0;
  std::int64_t extents[most_axes] = {};
  std::int64_t strides[most_axes] = {};  ///< In bytes.

  AnyView() = default;

  template <class View>
    requires Kokkos::is_view_v<View>
  explicit AnyView(const View& view) : rank(static_cast<int>(View::rank)) {
    first_axis.data = const_cast<typename View::non_const_value_type*>(view.data());
    first_axis.element_size = sizeof(typename View::value_type);
    first_axis.rank = 1;
    first_axis.extent[0] = static_cast<std::int64_t>(view.extent(0));
    first_axis.placement = placement_of<typename View::memory_space>();
    for (int r = 0; r < rank; ++r) {
      extents[r] = static_cast<std::int64_t>(view.extent(r));
      strides[r] = static_cast<std::int64_t>(view.stride(r)) * first_axis.element_size;
    }
  }

  explicit AnyView(const Array& array) : first_axis(array), rank(array.rank) {
    for (int r = 0; r < rank; ++r) {
      extents[r] = array.extent[r];
      strides[r] = array.stride[r] * array.element_size;
    }
    first_axis.rank = 1;
    first_axis.extent[1] = first_axis.extent[2] = 1;
  }

  char* data() const { return static_cast<char*>(first_axis.data); }
  int element_size() const { return first_axis.element_size; }
  std::span<const std::int64_t> shape() const { return {extents, extents + rank}; }

  /// Values a row.
  std::int64_t width() const {
    std::int64_t values = 1;
    for (int r = 1; r < rank; ++r) values *= extents[r];
    return values;
  }
};

}  // namespace vicinal::detail
