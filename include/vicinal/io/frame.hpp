#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <vicinal/geometry/cell.hpp>

namespace vicinal::io {

/// One configuration from a structure file, in ångström if the format has a unit, and else with the file's numbers.
struct Frame {
  std::vector<std::array<double, 3>> positions;  ///< Cartesian, in file order, not wrapped, image flags not applied.
  std::vector<std::string> species;              ///< Each atom's element or type. Empty if the file does not tell.
  Cell cell;                                     ///< Open space if the file gives none.
  std::int64_t line = 0;                         ///< The frame's first line, from 1, or 0 in a binary file.
  std::int64_t cell_line = 0;                    ///< The first line that gives the cell, or 0 if there is none.
  std::vector<std::int64_t> ids;                 ///< Each atom's id. Empty if the file gives none.
  int dimensions = 3;                            ///< In two dimensions z is open, and the same for all atoms.
  std::int64_t number = 0;                       ///< The frame's place in the file, from 0.
};

}  // namespace vicinal::io
