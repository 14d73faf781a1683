#pragma once

#include <vicinal/io/reader.hpp>

#include "commands.hpp"
#include "progress.hpp"

namespace vicinal::cli {

/// Reads the frames that --frame selects, and shows the progress.
class Frames {
 public:
  /// Refuses a file that standard output writes to.
  explicit Frames(const SearchArguments& arguments);

  /// Returns false after the last. Throws if there was none.
  bool next(io::Frame& frame);

  /// For a job on a single frame, which has been read: throws if another is selected too. `job` begins the message.
  void refuse_further_frames(const char* job);

  io::Format format() const { return reader_.format(); }

  Progress progress;

 private:
  const SearchArguments& arguments_;
  io::Reader reader_;
};

}  // namespace vicinal::cli
