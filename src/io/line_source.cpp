#include "line_source.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>
#include <utility>

#include "text.hpp"

namespace vicinal::io::detail {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t block_size = mebibyte / 4;
constexpr std::size_t largest_buffer = 64 * mebibyte;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

struct Signature {
  std::string_view start;
  std::string_view cause;
};

constexpr Signature signatures[] = {
    {"\x1f\x8b", "the file is compressed with gzip; decompress it, or pipe it in through zcat"},
    {"BZh", "the file is compressed with bzip2; decompress it, or pipe it in through bzcat"},
    {"\xfd\x37zXZ", "the file is compressed with xz; decompress it, or pipe it in through xzcat"},
    {"\x28\xb5\x2f\xfd", "the file is compressed with zstd; decompress it, or pipe it in through zstdcat"},
    {"PK\x03\x04", "the file is a compressed zip archive; unpack it"},
    {"\xff\xfe\0\0"sv, "the file is UTF-32 text; save it as UTF-8"},
    {"\xff\xfe", "the file is UTF-16 text; save it as UTF-8"},
    {"\xfe\xff", "the file is UTF-16 text; save it as UTF-8"},
};

std::string last_system_error() { return std::generic_category().message(errno); }

}  // namespace

LineSource::LineSource(std::filesystem::path path) : path_(std::move(path)), buffer_(block_size) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path_, ignored)) fail("this is a directory, not a file");
  file_.reset(std::fopen(path_.c_str(), "rb"));
  if (!file_) fail("cannot open the file: ", last_system_error());
  inspect_start();
}

void LineSource::inspect_start() {
  // A pipe may deliver its first line in pieces.
  while (end_ < block_size && unread().find('\n') == std::string_view::npos) {
    if (!read_block()) break;
  }
  const std::string_view start = unread();
  for (const Signature& signature : signatures) {
    if (start.starts_with(signature.start)) fail_at(1, signature.cause);
  }
  if (start.substr(0, 256).find('\0') != std::string_view::npos) {
    fail_at(1, "the file is binary or UTF-16; only ASCII or UTF-8 text can be read");
  }
  if (start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos) newline_ = '\r';
}

bool LineSource::read_block() {
  if (exhausted_) return false;
  if (!keep_all_ && begin_ > 0) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }
  if (end_ == buffer_.size()) {
    if (end_ >= largest_buffer) fail_at(number_ + 1, "the line is longer than ", largest_buffer / mebibyte, " MiB");
    buffer_.resize(2 * end_);
  }
  // Unlike fread, read returns what a pipe holds now, so a frame is delivered as soon as it is written.
  ssize_t count = 0;
  do {
    count = ::read(fileno(file_.get()), buffer_.data() + end_, buffer_.size() - end_);
  } while (count < 0 && errno == EINTR);
  if (count < 0) fail_at(number_ + 1, "cannot read the file: ", last_system_error());
  end_ += static_cast<std::size_t>(count);
  exhausted_ = count == 0;
  return !exhausted_;
}

bool LineSource::next() {
  line_ = {};
  std::size_t length = unread().find(newline_);
  while (length == std::string_view::npos) {
    const std::size_t searched = unread().size();
    if (!read_block()) break;
    length = unread().find(newline_, searched);
  }
  if (unread().empty()) return false;

  unterminated_ = length == std::string_view::npos;
  line_ = unread().substr(0, length);
  const std::size_t taken = line_.size() + (unterminated_ ? 0 : 1);
  begin_ += taken;
  consumed_ += static_cast<std::int64_t>(taken);
  ++number_;
  // On any line, because frames are often joined with cat.
  if (line_.starts_with(byte_order_mark)) line_.remove_prefix(byte_order_mark.size());
  return true;
}

bool LineSource::next_nonblank() {
  while (next()) {
    if (!trim(line_).empty()) return true;
  }
  return false;
}

void LineSource::rewind() {
  line_ = {};
  begin_ = 0;
  number_ = consumed_ = 0;
  keep_all_ = unterminated_ = false;
}

std::optional<std::int64_t> LineSource::bytes_left() const {
  // Asked afresh each time, as a running simulation may still be adding frames.
  struct stat status = {};
  if (fstat(fileno(file_.get()), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return std::nullopt;
  return std::max<std::int64_t>(status.st_size - consumed_, 0);
}

std::optional<double> LineSource::progress() const {
  const auto left = bytes_left();
  if (!left) return std::nullopt;
  return static_cast<double>(consumed_) / static_cast<double>(consumed_ + *left);
}

}  // namespace vicinal::io::detail
