#pragma once

#include <functional>
#include <string>

#include <vicinal/io/reader.hpp>

#include "commands.hpp"
#include "progress.hpp"

namespace vicinal::cli {

/// Reads the frames that --frame selects, and shows the progress.
class Frames {
 public:
  /// Refuses a file that standard output writes to.
  Frames(const SearchArguments& arguments, Progress& progress);

  /// Returns false after the last. Throws if there was none.
  bool next(io::Frame& frame);

  /// For a job on a single frame, which has been read: throws if another is selected too. `job` begins the message.
  void refuse_further_frames(const char* job);

  io::Format format() const { return reader_.format(); }

 private:
  const SearchArguments& arguments_;
  Progress& progress_;
  io::Reader reader_;
};

/// Runs `work`, and adds the frame's place in the file to its errors.
void locate_errors(const std::string& file, const io::Frame& frame, const std::function<void()>& work);

}  // namespace vicinal::cli
