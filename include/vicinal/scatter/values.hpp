#pragma once

#include <vicinal/core/array.hpp>

/// \file
/// The argument types of scatter. Like those of core/array.hpp, each converts from a View in any layout and refers to
/// its memory without owning it. These go up to rank 4.

namespace vicinal {
namespace detail {

inline constexpr int most_scatter_axes = 4;

}  // namespace detail

/// A View of rank 1 to 4 of float, double, signed 32- or 64-bit integers, Float16, BFloat16, or Kokkos's 16-bit floats.
template <class V>
concept ValueView = Kokkos::is_view_v<V> && (V::rank >= 1 && V::rank <= detail::most_scatter_axes) &&
                    detail::storage_of<typename V::non_const_value_type>() != detail::Storage::none;

/// A View of rank 1 to 4 of signed 32- or 64-bit integers.
template <class V>
concept IndexView = ValueView<V> && IntegerView<V>;

/// An input of values.
struct ValuesIn : detail::ArrayArgument {
  /// Refers to `view`, without copying it or keeping it alive.
  template <ValueView View>
  ValuesIn(const View& view) : ArrayArgument{detail::array_of_any_rank(view)} {}

  /// Reads the output of another operation, such as the vectors of a list.
  ValuesIn(const RealsOut& values) : ArrayArgument{values.array} {}
};

/// An output of values.
struct ValuesOut : detail::ArrayArgument {
  /// Refers to `view`, without copying it or keeping it alive.
  template <ValueView View>
    requires WritableView<View>
  ValuesOut(const View& view) : ArrayArgument{detail::array_of_any_rank(view)} {}
};

/// An input of indices or offsets.
struct IndicesIn : detail::ArrayArgument {
  IndicesIn() = default;
  /// Refers to `view`, without copying it or keeping it alive.
  template <IndexView View>
  IndicesIn(const View& view) : ArrayArgument{detail::array_of_any_rank(view)} {}

  /// Reads an argument of another operation, such as the offsets of a list.
  template <class Integers>
    requires std::same_as<Integers, IntegersIn> || std::same_as<Integers, IntegersOut>
  IndicesIn(const Integers& integers) : ArrayArgument{integers.array} {}
};

/// An output of positions or counts.
struct IndicesOut : detail::ArrayArgument {
  IndicesOut() = default;
  /// Refers to `view`, without copying it or keeping it alive.
  template <IndexView View>
    requires WritableView<View>
  IndicesOut(const View& view) : ArrayArgument{detail::array_of_any_rank(view)} {}
};

}  // namespace vicinal
