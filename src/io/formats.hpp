#pragma once

#include <vicinal/io/frame.hpp>

#include "line_source.hpp"

// One function a format. Each starts on the frame's first line, with `frame` empty but for `line`, and stops on its
// last line.
namespace vicinal::io::detail {

/// Reads a frame of plain or extended XYZ.
void read_xyz(LineSource& source, Frame& frame);

/// Reads a LAMMPS data file, which is one frame.
void read_lammps_data(LineSource& source, Frame& frame);

/// Reads a frame of a LAMMPS text dump.
void read_lammps_dump(LineSource& source, Frame& frame);

}  // namespace vicinal::io::detail
