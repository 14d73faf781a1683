#pragma once

#include <functional>
#include <string>
#include <vector>

#include <vicinal/io/frame.hpp>

namespace vicinal::cli {

/// A number for each atom.
struct AtomColumn {
  std::string name;
  std::vector<double> values;
};

/// Passes the frame, with the columns and then any ids after its positions, to `write` as extended XYZ, piece by piece.
void write_extended_xyz(const io::Frame& frame, const std::vector<AtomColumn>& columns,
                        const std::function<void(const std::string&)>& write);

}  // namespace vicinal::cli
