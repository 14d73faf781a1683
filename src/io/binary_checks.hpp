#pragma once

#include <cstdint>
#include <fstream>
#include <vector>

#include "line_source.hpp"

// What chemfiles 0.10 takes on trust in a binary file. Without these checks it would read past its buffers in a damaged
// one, such as a trajectory that ends in zeros after a crash, or scale lengths wrongly. Each throws FileError.
namespace vicinal::io::detail {

/// Refuses a title with another count of lines than its size allows.
void check_dcd_title(const LineSource& source);

/// Refuses lengths in nanometres, which Amber's convention does not allow.
void check_netcdf_units(const LineSource& source);

/// Follows an XTC file frame by frame.
class XtcChecker {
 public:
  explicit XtcChecker(const LineSource& source) : source_(source), file_(source.path(), std::ios::binary) {}

  /// Moves past the next frame. If it is `wanted`, checks that its compressed bits describe exactly its atoms.
  void next(bool wanted);

 private:
  std::int64_t read_integer();
  [[noreturn]] void fail() const;

  const LineSource& source_;
  std::ifstream file_;
  std::int64_t step_ = -1, atoms_ = -1;
  std::vector<char> bytes_;
};

}  // namespace vicinal::io::detail
