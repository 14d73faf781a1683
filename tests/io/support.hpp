#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include <vicinal/io.hpp>

namespace vicinal::io::test {

using Points = std::vector<std::array<double, 3>>;
using Names = std::vector<std::string>;
using Ids = std::vector<std::int64_t>;
using Flags = std::array<bool, 3>;

/// A file that lasts as long as the object. Its name gives no hint of the format.
class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view text) { std::ofstream(path_, std::ios::binary) << text; }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() { ::unlink(path_.c_str()); }

  const std::filesystem::path& path() const { return path_; }

 private:
  static inline int made = 0;
  std::filesystem::path path_ =
      testing::TempDir() + "vicinal-io-" + std::to_string(::getpid()) + "-" + std::to_string(made++);
};

/// All frames of a file, read through one reused Frame.
inline std::vector<Frame> read_all(const std::filesystem::path& path, const ReadOptions& options = {}) {
  std::vector<Frame> frames;
  Reader reader(path, options);
  for (Frame frame; reader.read(frame);) frames.push_back(frame);
  return frames;
}

/// All frames of a file that holds `text`.
inline std::vector<Frame> frames_of(std::string_view text, const ReadOptions& options = {}) {
  return read_all(TemporaryFile(text).path(), options);
}

/// The only frame of a file that holds `text`.
inline Frame frame_of(std::string_view text, const ReadOptions& options = {}) {
  const std::vector<Frame> frames = frames_of(text, options);
  EXPECT_EQ(frames.size(), 1U);
  return frames.at(0);
}

/// The cell's vectors and flags, in a form that GoogleTest compares and prints.
inline Points vectors(const Frame& frame) {
  const auto& [a, b, c] = frame.cell.vectors;
  return {std::to_array(a), std::to_array(b), std::to_array(c)};
}
inline Flags periodic(const Frame& frame) { return std::to_array(frame.cell.periodic); }

/// Whether reading `path` fails on `line` with a message that starts with the place and holds `cause`.
inline testing::AssertionResult path_fails(const std::filesystem::path& path, int line, std::string_view cause,
                                           const ReadOptions& options = {}) {
  try {
    read_all(path, options);
  } catch (const FileError& error) {
    const std::string message = error.what();
    const std::string place = path.string() + (line > 0 ? ":" + std::to_string(line) : "") + ": ";
    const bool right = error.path() == path && error.line() == line && message.starts_with(place) &&
                       message.find(cause, place.size()) != std::string::npos;
    return testing::AssertionResult(right) << message;
  }
  return testing::AssertionFailure() << "the file was accepted";
}

/// The same for a file that holds `text`.
inline testing::AssertionResult fails(std::string_view text, int line, std::string_view cause,
                                      const ReadOptions& options = {}) {
  return path_fails(TemporaryFile(text).path(), line, cause, options);
}

/// `text` with every `from` replaced by `to`.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace vicinal::io::test
