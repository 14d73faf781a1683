#pragma once

#include <cstddef>
#include <string>

#include "lammps_box.hpp"
#include "line_source.hpp"

namespace vicinal::io::detail {

/// What the items of a dump frame say before its atoms.
struct DumpHeader {
  std::size_t atoms = 0;
  LammpsBox box;
  std::string column_names;  ///< What follows "ITEM: ATOMS", in lower case.
};

/// Whether `line` starts with "ITEM:".
bool is_dump_item(std::string_view line);

/// Reads from the frame's first line, which is the current one, up to and including "ITEM: ATOMS".
DumpHeader read_dump_header(LineSource& source);

}  // namespace vicinal::io::detail
