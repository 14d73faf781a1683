#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <vicinal/io/reader.hpp>

#include "line_source.hpp"
#include "symmetry.hpp"

// Cuts a text file into the pieces that chemfiles decodes one at a time. So these formats share the pipes, compression,
// line endings and line numbers of our own. And chemfiles alone would drop a last frame that is cut, lose a cell that
// is given once for all frames, and ignore the symmetry operations of a CIF file.
namespace vicinal::io::detail {

/// The text of one frame, or of all models of an mmCIF block.
struct FrameText {
  std::string text;
  const char* chemfiles_format = "";
  std::int64_t line = 0, cell_line = 0;
  Cell cell = {};           ///< chemfiles would refuse one of zeros, and one that is nearly orthogonal.
  std::string space_group;  ///< Empty for P 1.
  std::vector<SymmetryOperation> operations;
};

/// The name or number of a space group without its quotes, or nothing if it is P 1 or unknown.
std::string unless_p1(std::string_view group);

/// Such as "Na" for "NA".
std::string element_symbol(std::string_view letters);

/// From three lengths and three angles. Lengths that are all 0 or all 1 mean open space. Throws FileError.
Cell crystal_cell(const LineSource& source, std::int64_t line, std::span<const double> numbers);

/// The next data block of a CIF or mmCIF file that has atoms. Throws FileError.
std::optional<FrameText> next_cif_block(LineSource& source);

/// The pieces of a PDB, GRO, Tinker or CIF file.
class FrameCutter {
 public:
  FrameCutter(LineSource& source, Format format, bool needs_cell)
      : source_(source), format_(format), needs_cell_(needs_cell) {}

  /// Empty at the end of the file. Throws FileError.
  std::optional<FrameText> next();

 private:
  std::optional<FrameText> next_pdb();
  void read_cryst1();
  void look_for_late_cell();
  std::optional<FrameText> next_gro();
  std::optional<FrameText> next_tinker();

  LineSource& source_;
  Format format_;
  bool needs_cell_;     ///< False if the options replace the file's cell.
  FrameText pdb_cell_;  ///< The last CRYST1 record, which holds until the next one.
  bool pdb_has_ends_ = false;
};

}  // namespace vicinal::io::detail
