#pragma once

#include <cstdint>
#include <vector>

#include <vicinal/core/array.hpp>

namespace vicinal::detail {

/// A View of any value type and rank, as bytes.
struct AnyView {
  Array first_axis;  ///< For the checks that every argument gets.
  std::vector<std::int64_t> extents;
  std::vector<std::int64_t> strides;  ///< In bytes.

  template <class View>
  explicit AnyView(const View& view) {
    first_axis.data = const_cast<typename View::non_const_value_type*>(view.data());
    first_axis.element_size = sizeof(typename View::value_type);
    first_axis.rank = 1;
    first_axis.extent[0] = static_cast<std::int64_t>(view.extent(0));
    first_axis.placement = placement_of<typename View::memory_space>();
    for (int r = 0; r < static_cast<int>(View::rank); ++r) {
      extents.push_back(static_cast<std::int64_t>(view.extent(r)));
      strides.push_back(static_cast<std::int64_t>(view.stride(r)) * first_axis.element_size);
    }
  }
};

}  // namespace vicinal::detail
