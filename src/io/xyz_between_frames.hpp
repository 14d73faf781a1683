#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <vicinal/io/options.hpp>

#include "line_source.hpp"

// What programs write between the last atom of an XYZ frame and the count of the next.
namespace vicinal::io::detail {

/// Collects lines that each give a periodic cell vector: "VEC1 x y z" from ASE and AMS, "Tv x y z" from Gaussian and
/// MOPAC, and "Vector1 x y z" from Open Babel. Some programs count them among the atoms.
class CellVectorLines {
 public:
  /// Takes the current line if it is such a one.
  bool take(const LineSource& source);

  /// Takes those after the current line, and leaves the first other line to the next move.
  void take_all_that_follow(LineSource& source);

  /// Periodic along the vectors that were given.
  const Cell& cell() const { return cell_; }

  /// 0 if there was none.
  std::int64_t first_line() const { return first_line_; }

 private:
  /// XMakemol puts "crystal_vector 1 x y z" behind an atom.
  void take_beside_atom(const LineSource& source);
  void set_vector(const LineSource& source, std::int64_t axis, std::span<const std::string_view> words);

  Cell cell_;
  std::int64_t first_line_ = 0;
};

/// Moves to the atom count of the next frame, past comments and the three lines with which QM9 ends a molecule. False
/// at the end of the file. Refuses any other text, since it may be a cell or further atoms.
bool next_xyz_frame(LineSource& source, const ReadOptions& options);

}  // namespace vicinal::io::detail
