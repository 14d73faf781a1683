#include "decompressor.hpp"

namespace vicinal::io::detail {

const char* const Decompressor::formats =
    "; if it is compressed, decompress it, or build vicinal with libarchive to read gzip, bzip2, xz and zstd";

std::string_view Decompressor::next_block() { return file_.next_block(); }

}  // namespace vicinal::io::detail
