#pragma once

#include <vicinal/core/array.hpp>
#include <vicinal/scatter/detail/tensor.hpp>

// The argument types of scatter. Like those of core/array.hpp, each converts from a View in any layout and refers to
// its memory without owning it. These go up to rank 4.
namespace vicinal {

/// A View of rank 1 to 4 of float, double, signed 32- or 64-bit integers, Float16, BFloat16, or Kokkos's 16-bit floats.
template <class V>
concept ValueView = Kokkos::is_view_v<V> && (V::rank >= 1 && V::rank <= detail::most_tensor_axes) &&
                    detail::storage_of<typename V::non_const_value_type>() != detail::Storage::none;

/// A View of rank 1 to 4 of signed 32- or 64-bit integers.
template <class V>
concept IndexView = ValueView<V> && IntegerView<V>;

/// An input of values.
struct ValuesIn : detail::TensorArgument {
  template <ValueView View>
  ValuesIn(const View& view) : TensorArgument{detail::tensor_of(view)} {}

  /// Such as the vectors of a list.
  ValuesIn(const RealsOut& values)
      : TensorArgument{detail::tensor_of(values.array, detail::Storage::float32, detail::Storage::float64)} {}
};

/// An output of values.
struct ValuesOut : detail::TensorArgument {
  template <ValueView View>
    requires WritableView<View>
  ValuesOut(const View& view) : TensorArgument{detail::tensor_of(view)} {}
};

/// An input of indices or offsets.
struct IndicesIn : detail::TensorArgument {
  IndicesIn() = default;
  template <IndexView View>
  IndicesIn(const View& view) : TensorArgument{detail::tensor_of(view)} {}

  /// Such as a member of a list.
  template <class Integers>
    requires std::same_as<Integers, IntegersIn> || std::same_as<Integers, IntegersOut>
  IndicesIn(const Integers& integers)
      : TensorArgument{detail::tensor_of(integers.array, detail::Storage::int32, detail::Storage::int64)} {}
};

/// An output of positions or counts.
struct IndicesOut : detail::TensorArgument {
  IndicesOut() = default;
  template <IndexView View>
    requires WritableView<View>
  IndicesOut(const View& view) : TensorArgument{detail::tensor_of(view)} {}
};

}  // namespace vicinal
