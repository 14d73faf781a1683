#pragma once

#include <optional>

#include <vicinal/geometry/cell.hpp>

#include "line_source.hpp"

// i-PI writes comment lines such as "# CELL(abcABC): 5 5 5 90 90 90 positions{angstrom} cell{atomic_unit}".
namespace vicinal::io::detail {

/// The cell on the current line in the unit of the positions, or nothing if the line is not i-PI's.
std::optional<Cell> read_ipi_cell(const LineSource& source);

/// Refuses a frame in which i-PI stored velocities or forces, which look like positions.
void check_ipi_quantity(const LineSource& source);

}  // namespace vicinal::io::detail
