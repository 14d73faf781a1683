#pragma once

#include <cstddef>
#include <optional>

#include <vicinal/geometry/cell.hpp>

#include "line_source.hpp"

namespace vicinal::io::detail {

/// Where an XYZ atom line holds what. The default is plain XYZ.
struct XyzColumns {
  std::optional<std::size_t> species = 0;
  std::size_t x = 1;
  std::optional<std::size_t> count;  ///< Empty for plain XYZ, where any columns may follow z.
};

/// What the comment line of an XYZ frame says.
struct XyzComment {
  XyzColumns columns;
  std::optional<Cell> cell;
};

/// Interprets the current line's Properties, Lattice and pbc. Prose gives the defaults, even if it uses those words.
XyzComment read_xyz_comment(const LineSource& source);

}  // namespace vicinal::io::detail
