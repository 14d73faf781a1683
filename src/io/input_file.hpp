#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace vicinal::io::detail {

/// The bytes of a file or a pipe. A file ends where it ended when it was opened, so that a program whose output is
/// appended to its input never reads that output.
class InputFile {
 public:
  static constexpr std::size_t block_size = 1 << 18;

  /// Throws FileError.
  explicit InputFile(const std::filesystem::path& path);

  /// The next bytes, valid until the next call, and none at the end. Throws std::system_error.
  std::string_view next_block();

  /// Empty for a pipe.
  std::optional<std::int64_t> size() const { return size_; }

  std::int64_t bytes_read() const { return bytes_read_; }

 private:
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::optional<std::int64_t> size_;
  std::int64_t bytes_read_ = 0;
  std::vector<char> block_ = std::vector<char>(block_size);
};

}  // namespace vicinal::io::detail
