#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include <vicinal/geometry/cell.hpp>

namespace vicinal::io {

/// The frames `start`, `start + step` and so on, up to but not including `stop`. They count from 0.
struct FrameRange {
  std::int64_t start = 0;                                        ///< The first frame.
  std::int64_t stop = std::numeric_limits<std::int64_t>::max();  ///< The first frame that is not read.
  std::int64_t step = 1;                                         ///< From one frame to the next.

  /// The range of a single frame.
  static constexpr FrameRange only(std::int64_t frame) { return {frame, frame + 1}; }
};

/// What a file leaves unsaid, or says wrongly. Each option holds for all frames, and overrides the file.
struct ReadOptions {
  std::optional<std::array<bool, 3>> pbc = {};  ///< Which cell vectors are periodic.
  /// Replaces the file's cell vectors, and leaves the positions as they are. An axis that is open in the file's own
  /// periodic cell stays open, unless `pbc` says otherwise.
  std::optional<Cell> cell = {};
  std::optional<int> dimensions = {};  ///< 2 or 3. In two dimensions all atoms must have the same z.
  std::string atom_style = {};         ///< Of a LAMMPS data file, such as "full".
  FrameRange frames = {};              ///< Nothing is read past the last of these.
};

}  // namespace vicinal::io
