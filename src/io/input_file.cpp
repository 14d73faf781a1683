#include "input_file.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include <vicinal/io/reader.hpp>

namespace vicinal::io::detail {

InputFile::InputFile(const std::filesystem::path& path) : file_(std::fopen(path.c_str(), "rb"), std::fclose) {
  struct stat status = {};
  if (!file_ || fstat(fileno(file_.get()), &status) != 0) {
    throw FileError(path, 0, "cannot open the file: " + std::generic_category().message(errno));
  }
  if (S_ISDIR(status.st_mode)) throw FileError(path, 0, "this is a directory, not a file");
  // Some file systems give the size 0 for content that they make on demand.
  if (S_ISREG(status.st_mode) && status.st_size > 0) size_ = status.st_size;
}

std::string_view InputFile::next_block() {
  const std::size_t wanted = size_ ? std::min(block_size, static_cast<std::size_t>(*size_ - bytes_read_)) : block_size;
  // Unlike fread, read returns what a pipe holds now, so a frame is delivered as soon as it is written.
  ssize_t count = 0;
  do {
    count = ::read(fileno(file_.get()), block_.data(), wanted);
  } while (count < 0 && errno == EINTR);
  if (count < 0) throw std::system_error(errno, std::generic_category());
  bytes_read_ += count;
  return {block_.data(), static_cast<std::size_t>(count)};
}

}  // namespace vicinal::io::detail
