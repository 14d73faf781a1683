#pragma once

#include <vicinal/io/frame.hpp>
#include <vicinal/io/options.hpp>

#include "line_source.hpp"

// One function a format. Each starts on the frame's first line, with `frame` empty but for `line`, and stops on its
// last line. It leaves the cell and the dimensions as the file has them, for settle_cell.
namespace vicinal::io::detail {

/// Reads a frame of plain or extended XYZ.
void read_xyz(LineSource& source, const ReadOptions& options, Frame& frame);

/// Reads a LAMMPS data file, which is one frame.
void read_lammps_data(LineSource& source, const ReadOptions& options, Frame& frame);

/// Reads a frame of a LAMMPS text dump.
void read_lammps_dump(LineSource& source, const ReadOptions& options, Frame& frame);

/// Whether `line` starts with "ITEM:".
bool is_dump_item(std::string_view line);

/// Whether `line` has the three lengths and three angles that may follow the first line of a Tinker frame.
bool is_tinker_cell(std::string_view line);

/// Applies the options to the cell and the dimensions that the file gave, opens z in two dimensions, and checks the
/// result. Throws FileError.
void settle_cell(const LineSource& source, const ReadOptions& options, Frame& frame);

}  // namespace vicinal::io::detail
