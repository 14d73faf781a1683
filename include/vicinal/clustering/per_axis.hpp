#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <ranges>

#include <vicinal/core/array.hpp>

namespace vicinal {

/// A real number for each axis: one for all, a list, or a View of either, which every replay reads anew. A list is
/// copied, and a View is not.
struct PerAxis : detail::ArrayArgument {
  static constexpr int most_axes = 16;  ///< The longest list that can be given.

  PerAxis() = default;
  /// One number for all axes.
  template <class Real>
    requires std::floating_point<Real> || std::integral<Real>
  PerAxis(Real number) {
    append(static_cast<double>(number));
  }
  /// A number for each axis, as in `{0.5, 0.5, 2}`.
  PerAxis(std::initializer_list<double> list) {
    for (const double number : list) append(number);
  }
  /// From a std::array, a std::vector or the like.
  template <std::ranges::input_range List>
    requires std::convertible_to<std::ranges::range_value_t<List>, double>
  PerAxis(const List& list) {
    for (const auto& number : list) append(static_cast<double>(number));
  }
  /// Refers to a View on the device, of one number or of one for each axis.
  template <RealView View>
  PerAxis(const View& view) : ArrayArgument{detail::array_of(view)} {}

  double on_host[most_axes] = {};  ///< The numbers that were given on the host.
  std::int64_t listed = 0;  ///< How many numbers were given on the host. Too many are refused where they are used.

 private:
  void append(double number) {
    if (listed < most_axes) on_host[listed] = number;
    ++listed;
  }
};

}  // namespace vicinal
