#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include <vicinal/io/reader.hpp>

#include "commands.hpp"
#include "progress.hpp"

namespace vicinal::cli {

/// Reads every frame, or the one that --frame names.
class Frames {
 public:
  Frames(const SearchArguments& arguments, Progress& progress)
      : arguments_(arguments), progress_(progress), reader_(arguments.file) {}

  /// Returns false after the last. Throws if there was none.
  bool next(io::Frame& frame);

  /// Of the frame that was read last.
  std::int64_t number() const { return read_ - 1; }

  io::Reader& reader() { return reader_; }

 private:
  const SearchArguments& arguments_;
  Progress& progress_;
  io::Reader reader_;
  std::int64_t read_ = 0;
};

/// Runs `work`, and adds the frame's place in the file to its errors.
void locate_errors(const std::string& file, const io::Frame& frame, std::int64_t number,
                   const std::function<void()>& work);

}  // namespace vicinal::cli
