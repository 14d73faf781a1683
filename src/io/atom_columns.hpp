#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "data_header.hpp"
#include "data_sections.hpp"
#include "line_source.hpp"

namespace vicinal::io::detail {

/// The columns to read from the Atoms section.
struct AtomColumns {
  std::size_t x = 0;
  std::optional<std::size_t> type;  ///< Empty if two columns could hold the type, and they differ.
};

/// The columns of the style that the user or else the section's hint names. Without either, those of the styles that
/// fit the header, the sections and all rows. Throws where the place of the coordinates is in doubt. The section must
/// have rows.
AtomColumns find_atom_columns(const LineSource& source, const DataHeader& header, const DataSections& sections,
                              std::string_view given_style);

}  // namespace vicinal::io::detail
