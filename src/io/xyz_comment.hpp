#pragma once

#include <cstddef>
#include <optional>

#include <vicinal/io/options.hpp>

#include "cell_text.hpp"
#include "informal_cell.hpp"
#include "line_source.hpp"

namespace vicinal::io::detail {

/// Where an XYZ atom line holds what. The default is plain XYZ.
struct XyzColumns {
  std::optional<std::size_t> species = 0;
  std::size_t x = 1;
  std::optional<std::size_t> id = {};
  std::optional<std::size_t> count = {};  ///< Empty for plain XYZ, where any columns may follow z.
};

/// What the comment line of an XYZ frame says.
struct XyzComment {
  XyzColumns columns;
  std::optional<Flags> pbc;
  std::optional<Cell> cell;                   ///< From extended XYZ or i-PI.
  std::optional<InformalCell> informal_cell;  ///< Only if there is no other.
  bool announces_vectors = false;             ///< Open Babel's %PBC says that the cell follows the atoms.
  bool is_plane = false;                      ///< By the key dimensions=2, which the command writes.
};

/// Interprets the current line. A cell that the options or the line's own flags make needless is never an error.
XyzComment read_xyz_comment(const LineSource& source, const ReadOptions& options);

}  // namespace vicinal::io::detail
