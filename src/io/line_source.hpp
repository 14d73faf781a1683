#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include <vicinal/io/reader.hpp>

#include "decompressor.hpp"
#include "input_file.hpp"

namespace vicinal::io::detail {

/// The lines of a text file or a pipe, read in blocks. It knows the place, so errors are raised through it.
class LineSource {
 public:
  /// Opens the file, and reads its first block.
  explicit LineSource(std::filesystem::path path);

  /// Moves to the next line. False at the end of the file.
  bool next();

  /// Moves to the next line that is not blank. False at the end of the file.
  bool next_nonblank();

  /// Moves to the next line that is neither blank nor a comment. False at the end of the file.
  bool next_with_content();

  /// Makes the next move stay on the current line, for a reader that had to look one line too far.
  void put_back() { put_back_ = true; }

  /// What stays in memory. At first all text does, so that a pipe can be rewound too.
  enum class Keep { all, line };

  /// Goes back to before the first line. After Keep::line, that is no longer possible.
  void rewind(Keep from_now_on);

  /// At most so many bytes from the start of the content, before any line past the first block has been read.
  std::string_view first_bytes(std::size_t most = 256) const { return std::string_view(buffer_).substr(0, most); }

  const std::filesystem::path& path() const { return path_; }

  /// The current line without its newline, valid until the next move.
  std::string_view line() const { return line_; }

  /// The current line's number, from 1.
  std::int64_t number() const { return number_; }

  /// Whether the file stops in the current line, without a newline.
  bool unterminated() const { return unterminated_; }

  /// The bytes after the current line. Empty for a pipe or a compressed file.
  std::optional<std::int64_t> bytes_left() const;

  /// The fraction of the bytes up to the end of the current line. Empty for a pipe.
  std::optional<double> progress() const;

  /// Throws a FileError for the given line.
  template <class... Parts>
  [[noreturn]] void fail_at(std::int64_t line_number, const Parts&... parts) const {
    throw FileError(path_, line_number, vicinal::detail::concatenate(parts...));
  }

  /// Throws a FileError for the current line.
  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    fail_at(number_, parts...);
  }

 private:
  std::string_view unread() const { return std::string_view(buffer_).substr(begin_); }
  bool read_block();
  void inspect_start();

  std::filesystem::path path_;
  InputFile file_;
  Decompressor text_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::string_view line_;
  std::int64_t number_ = 0;
  std::int64_t consumed_ = 0;
  char newline_ = '\n';
  bool keep_all_ = true;
  bool exhausted_ = false;
  bool unterminated_ = false;
  bool put_back_ = false;
};

}  // namespace vicinal::io::detail
