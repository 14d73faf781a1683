#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <vicinal/geometry/cell.hpp>

#include "line_source.hpp"
#include "vector.hpp"

// Plain XYZ has no place for a cell, so programs put it in the comment: as bare numbers (PLUMED, TRAVIS), after a word
// such as "box" or "cell", or with a name for each length or vector (OVITO, Parcas). The same forms also occur in
// prose, so the atoms have the last word.
namespace vicinal::io::detail {

/// A cell that stands in free text.
struct InformalCell {
  enum class Evidence {
    certain,   ///< Nothing else is written like this.
    likely,    ///< It is the cell if the atoms fit in it, and an error if not.
    possible,  ///< It is prose, unless the atoms fill it. Then it is an error, since either reading may be right.
  };

  Cell cell;
  Evidence evidence;
  std::int64_t line;
};

/// The cell on the current line, if there is one. Throws for text that looks like a cell but cannot be read.
std::optional<InformalCell> find_informal_cell(const LineSource& source);

/// Whether the frame with these positions has that cell. Throws where that cannot be told.
bool confirm(const LineSource& source, const InformalCell& found, std::span<const Vector> positions);

}  // namespace vicinal::io::detail
