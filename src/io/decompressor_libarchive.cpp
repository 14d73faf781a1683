#include <archive.h>

#include <stdexcept>
#include <system_error>

#include "decompressor.hpp"

namespace vicinal::io::detail {
namespace {

la_ssize_t read_from_file(archive* reader, void* file, const void** bytes) {
  try {
    const std::string_view block = static_cast<InputFile*>(file)->next_block();
    *bytes = block.data();
    return static_cast<la_ssize_t>(block.size());
  } catch (const std::system_error& error) {
    archive_set_error(reader, error.code().value(), "%s", error.what());
    return ARCHIVE_FATAL;
  }
}

/// Returns false at the end of the content.
bool succeeded(archive* reader, int result) {
  if (result == ARCHIVE_OK || result == ARCHIVE_EOF) return result == ARCHIVE_OK;
  const char* const cause = archive_error_string(reader);
  throw std::runtime_error(cause != nullptr ? cause : "its compressed data is truncated or damaged");
}

}  // namespace

const char* const Decompressor::formats = ", which may be compressed with gzip, bzip2, xz or zstd";

std::string_view Decompressor::next_block() {
  if (!archive_) {
    archive_.reset(archive_read_new(), archive_read_free);
    for (const auto enable :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_format_raw, archive_read_support_format_empty}) {
      enable(archive_.get());
    }
    archive_entry* content = nullptr;
    succeeded(archive_.get(), archive_read_open(archive_.get(), &file_, nullptr, read_from_file, nullptr));
    if (!succeeded(archive_.get(), archive_read_next_header(archive_.get(), &content))) return {};
    compressed_ = archive_filter_code(archive_.get(), 0) != ARCHIVE_FILTER_NONE;
  }
  const void* bytes = nullptr;
  std::size_t size = 0;
  la_int64_t offset = 0;
  if (!succeeded(archive_.get(), archive_read_data_block(archive_.get(), &bytes, &size, &offset))) return {};
  return {static_cast<const char*>(bytes), size};
}

}  // namespace vicinal::io::detail
