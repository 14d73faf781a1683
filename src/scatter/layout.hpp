#pragma once

#include <array>
#include <cstdint>
#include <span>

#include <vicinal/core/hardware/macros.hpp>

#include "groups.hpp"

// Where kernels find a value. Each array of a call is seen as (line, entry or group, feature), with any strides. The
// features are all positions on the axes that neither hold the entries nor number the lines.
namespace vicinal::detail::scatter {

/// Up to three axes of an array that count as one. The first moves fastest.
struct Axes {
  std::int64_t extent[3] = {1, 1, 1};

  VICINAL_INLINE std::int64_t size() const { return extent[0] * extent[1] * extent[2]; }
};

/// The coordinates of a flat number on Axes.
template <class Integer>
struct MultiIndex {
  Integer at[3] = {};

  VICINAL_INLINE MultiIndex(const Axes& axes, Integer number) {
    at[0] = number;
    if (axes.extent[1] == 1) return;
    const Integer rest = number / static_cast<Integer>(axes.extent[0]);
    at[0] = number - rest * static_cast<Integer>(axes.extent[0]);
    at[2] = rest / static_cast<Integer>(axes.extent[1]);
    at[1] = rest - at[2] * static_cast<Integer>(axes.extent[1]);
  }

  VICINAL_INLINE std::int64_t offset(const std::int64_t (&stride)[3]) const {
    return at[0] * stride[0] + at[1] * stride[1] + at[2] * stride[2];
  }
};

/// One array of a call. Strides are in bytes.
struct Operand {
  char* data = nullptr;
  Storage storage = Storage::none;
  std::int64_t axis_stride = 0;  ///< From one entry or group to the next.
  std::int64_t line[3] = {};
  std::int64_t feature[3] = {};
};

/// The part that an array plays in an operation. `winners` is the `arg` of a minimum or maximum. A gradient or an
/// output may be by entry or by group.
enum Role { input, gradient, output, winners, roles };

struct Layout {
  Axes lines, features;
  Operand operand[roles];

  VICINAL_INLINE std::int64_t line_offset(Role role, Position line) const {
    return line == 0 ? 0 : MultiIndex<Position>(lines, line).offset(operand[role].line);
  }
};

/// The axes of a call, which all its arrays share. One of them has entries or groups.
struct Frame {
  int rank = 0;
  int axis = 0;
  std::int64_t extent[most_scatter_axes] = {1, 1, 1, 1};  ///< With the entries on the axis.
  bool varies[most_scatter_axes] = {};                    ///< The axes of the lines. The rest are features.

  std::int64_t size() const { return extent[0] * extent[1] * extent[2] * extent[3]; }
};

/// The axes from the fastest to the slowest, given a stride for each.
std::array<int, most_scatter_axes> axes_by_stride(const std::int64_t* strides);

/// Takes an array for each Role, which has no data if it is unused. Features are numbered in the memory order of the
/// first.
Layout layout_of(const Frame& frame, std::span<const Array> arrays);

}  // namespace vicinal::detail::scatter
