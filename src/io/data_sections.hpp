#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "data_header.hpp"
#include "line_source.hpp"
#include "text.hpp"

namespace vicinal::io::detail {

/// The Atoms section of a data file. It is kept as text, because all rows may be needed to tell what the columns are.
struct AtomsSection {
  std::int64_t title_line = 0;      ///< 0 if there is no such section.
  std::string hint;                 ///< The comment after the title, in lower case.
  std::size_t columns = 0;          ///< The same in every row.
  std::string text;                 ///< The rows without their comments, each ended by a newline.
  std::vector<std::int64_t> lines;  ///< Where each row stands in the file.

  /// Calls `visit(words, line)` for each row.
  template <class Visit>
  void for_each_row(Visit visit) const {
    Words words;
    std::string_view rest = text;
    for (const std::int64_t line : lines) {
      const std::size_t length = rest.find('\n');
      split(rest.substr(0, length), words);
      visit(words, line);
      rest.remove_prefix(length + 1);
    }
  }
};

/// The sections that bear on positions and species.
struct DataSections {
  AtomsSection atoms;
  std::map<std::string, std::string, std::less<>> type_labels;  ///< From a type's number, as written, to its label.
  std::size_t velocity_columns = 0;                             ///< 0 if there is no Velocities section.
  bool moves_along_z = false;                                   ///< Whether any atom has a velocity along z.
};

/// Reads from the first section's title to the end of the file. The per-atom and topology sections must be as long as
/// the header says, which exposes a file that was cut after its atoms.
DataSections read_data_sections(LineSource& source, const DataHeader& header);

}  // namespace vicinal::io::detail
