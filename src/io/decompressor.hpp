#pragma once

#include <memory>
#include <string_view>

#include "input_file.hpp"

struct archive;

namespace vicinal::io::detail {

/// The content of a file that may be compressed. It is defined in decompressor_libarchive.cpp, or in
/// decompressor_none.cpp in a build without libarchive.
class Decompressor {
 public:
  /// The end of a message that says which compressed files this build reads.
  static const char* const formats;

  explicit Decompressor(InputFile& file) : file_(file) {}

  /// The next bytes, valid until the next call, and none at the end. Throws std::runtime_error for a damaged file.
  std::string_view next_block();

  /// Known once a block has been read.
  bool compressed() const { return compressed_; }

 private:
  InputFile& file_;
  std::shared_ptr<archive> archive_;
  bool compressed_ = false;
};

}  // namespace vicinal::io::detail
