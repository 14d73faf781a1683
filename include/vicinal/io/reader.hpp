#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <vicinal/core/error.hpp>
#include <vicinal/io/frame.hpp>
#include <vicinal/io/options.hpp>

namespace vicinal::io {

/// A file that cannot be read. The message is "PATH:LINE: cause", or "PATH: cause" if it could not be opened.
class FileError : public Error {
 public:
  FileError(std::filesystem::path path, std::int64_t line, const std::string& cause);

  /// The path as it was given to the Reader.
  const std::filesystem::path& path() const noexcept { return path_; }

  /// The line at fault, from 1, or 0 if the file could not be opened.
  std::int64_t line() const noexcept { return line_; }

 private:
  std::filesystem::path path_;
  std::int64_t line_;
};

/// The formats that a Reader recognises. `xyz` includes extended XYZ.
enum class Format { xyz, lammps_data, lammps_dump };

/// Streams the frames of a file or a pipe, holding one at a time. docs/file-formats.md gives the conventions.
class Reader {
 public:
  /// Opens the file and recognises its format and compression from the content. Throws FileError, or InvalidArgument
  /// for options that make no sense. What is appended to the file from now on is not read.
  explicit Reader(const std::filesystem::path& path, const ReadOptions& options = {});

  Reader(Reader&&) noexcept;
  Reader& operator=(Reader&&) noexcept;
  ~Reader();

  /// Reads the next frame into `frame`, reusing its memory. At the end, returns false and leaves `frame` as it was.
  /// A range that begins past the last frame is a FileError.
  /// After a FileError, `frame` holds nothing of use and every later call throws the same error.
  bool read(Frame& frame);

  /// The format that was recognised.
  Format format() const;

  /// The fraction of the file's bytes consumed so far. Empty for a pipe.
  std::optional<double> progress() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vicinal::io
