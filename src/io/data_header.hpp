#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "lammps_box.hpp"
#include "line_source.hpp"

namespace vicinal::io::detail {

/// What a LAMMPS data file says before its first section.
struct DataHeader {
  std::map<std::string, std::int64_t, std::less<>> counts;  ///< By keyword, such as "atoms" or "bond types".
  LammpsBox box;
  bool has_z_bounds = false;  ///< If not, the box has LAMMPS's default of -0.5 to 0.5.

  /// The count for a keyword, or 0.
  std::int64_t count(std::string_view name) const {
    const auto found = counts.find(name);
    return found == counts.end() ? 0 : found->second;
  }
};

/// Whether `line` is a header line that marks a file as LAMMPS data.
bool is_data_header_line(std::string_view line);

/// Reads from the title, which is the current line, and stops on the first section's title or at the end of the file.
DataHeader read_data_header(LineSource& source);

}  // namespace vicinal::io::detail
