#pragma once

#include <array>

#include <vicinal/core/array.hpp>
#include <vicinal/geometry/cell.hpp>

namespace vicinal {

/// The options of wrap_points().
struct WrapOptions {
  std::array<double, 3> origin = {};  ///< The corner of the cell.
  Count count = {};                   ///< How many points to wrap, such as the owned ones. The default is all.
};

namespace detail {

template <class Exec>
void wrap_points(const Exec& exec, const Array& positions, const Cell& cell, const Array& counters,
                 const WrapOptions& options);

}  // namespace detail

/// Enqueues the move of each of `positions` (n, d) into the cell, up to rounding. The optional `image_counters` (n, d)
/// count the cell vectors taken off, so positions(k) + image_counters(k) H stays where it was. A point that is not
/// finite, or whose counter would overflow, is left as it is. Does not allocate or synchronise.
template <ExecutionSpace Exec>
void wrap_points(const Exec& exec, const RealsOut& positions, const Cell& cell, const IntegersOut& image_counters = {},
                 const WrapOptions& options = {}) {
  detail::wrap_points(exec, positions.array, cell, image_counters.array, options);
}

}  // namespace vicinal
