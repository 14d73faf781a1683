#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include <vicinal/core/detail/array_descriptor.hpp>

/// \file
/// The argument types of vicinal. Each converts from a View in any layout and refers to its memory without owning it,
/// as std::span does. An optional argument is left out by default, and also by passing an unallocated View.

namespace vicinal {

/// A Kokkos execution space, such as Kokkos::Serial or Kokkos::Cuda.
template <class T>
concept ExecutionSpace = Kokkos::is_execution_space_v<T>;

/// A View of float or double.
template <class V>
concept RealView = Kokkos::is_view_v<V> && (std::same_as<typename V::non_const_value_type, float> ||
                                            std::same_as<typename V::non_const_value_type, double>);

/// A View of signed 32- or 64-bit integers.
template <class V>
concept IntegerView = Kokkos::is_view_v<V> && std::signed_integral<typename V::non_const_value_type> &&
                      (sizeof(typename V::value_type) == 4 || sizeof(typename V::value_type) == 8);

/// A View of bool, or of bytes that are zero for false.
template <class V>
concept FlagView =
    Kokkos::is_view_v<V> && std::integral<typename V::non_const_value_type> && (sizeof(typename V::value_type) == 1);

/// A View whose elements are not const.
template <class V>
concept WritableView = Kokkos::is_view_v<V> && !std::is_const_v<typename V::value_type>;

namespace detail {

/// The common part of the argument types below.
struct ArrayArgument {
  Array array;
};

}  // namespace detail

/// An input of float or double.
struct RealsIn : detail::ArrayArgument {
  RealsIn() = default;
  /// Refers to `view`, without copying it or keeping it alive.
  template <RealView View>
  RealsIn(const View& view) : ArrayArgument{detail::array_of(view)} {}
};

/// An output of float or double.
struct RealsOut : detail::ArrayArgument {
  RealsOut() = default;
  /// Refers to `view`, without copying it or keeping it alive.
  template <RealView View>
    requires WritableView<View>
  RealsOut(const View& view) : ArrayArgument{detail::array_of(view)} {}
};

/// An input of 32- or 64-bit integers.
struct IntegersIn : detail::ArrayArgument {
  IntegersIn() = default;
  /// Refers to `view`, without copying it or keeping it alive.
  template <IntegerView View>
  IntegersIn(const View& view) : ArrayArgument{detail::array_of(view)} {}
};

/// An output of 32- or 64-bit integers.
struct IntegersOut : detail::ArrayArgument {
  IntegersOut() = default;
  /// Refers to `view`, without copying it or keeping it alive.
  template <IntegerView View>
    requires WritableView<View>
  IntegersOut(const View& view) : ArrayArgument{detail::array_of(view)} {}
};

/// An input of flags.
struct FlagsIn : detail::ArrayArgument {
  FlagsIn() = default;
  /// Refers to `view`, without copying it or keeping it alive.
  template <FlagView View>
  FlagsIn(const View& view) : ArrayArgument{detail::array_of(view)} {}
};

/// A size that takes any integer type without a cast, such as that of View::extent.
class Size {
 public:
  /// Converts from any integer.
  template <std::integral Integer>
  constexpr Size(Integer number) : value_(static_cast<std::int64_t>(number)) {}
  /// The size as a signed 64-bit integer.
  constexpr operator std::int64_t() const { return value_; }

 private:
  std::int64_t value_;
};

/// A number given on the host, or as a View of one integer, which every replay reads anew.
struct Count : detail::ArrayArgument {
  Count() = default;
  /// A number from the host, which a captured graph freezes.
  template <std::integral Integer>
  Count(Integer number) : on_host(static_cast<std::int64_t>(number)) {}
  /// Refers to a View on the device, without keeping it alive.
  template <IntegerView View>
  Count(const View& view) : ArrayArgument{detail::array_of(view)} {}

  std::optional<std::int64_t> on_host;  ///< The number, if it was given on the host.
};

}  // namespace vicinal
