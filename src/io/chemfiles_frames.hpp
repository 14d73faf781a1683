#pragma once

#include <memory>

#include <vicinal/io/reader.hpp>

#include "line_source.hpp"

namespace vicinal::io::detail {

/// The frames of a file in one of the formats that chemfiles decodes.
class ChemfilesFrames {
 public:
  virtual ~ChemfilesFrames() = default;

  /// Fills an empty frame, and leaves the cell as the file has it, for settle_cell. A frame that is not `wanted` may
  /// stay empty. False at the end of the file.
  virtual bool next(Frame& frame, bool wanted) = 0;

  /// As Reader::progress.
  virtual std::optional<double> progress() const = 0;
};

/// The source and the options must outlive the result. It is defined in chemfiles_frames.cpp, or in chemfiles_none.cpp,
/// which refuses the file, in a build without chemfiles.
std::unique_ptr<ChemfilesFrames> open_with_chemfiles(LineSource& source, Format format, const ReadOptions& options);

}  // namespace vicinal::io::detail
