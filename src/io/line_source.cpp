#include "line_source.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "text.hpp"

namespace vicinal::io::detail {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;
constexpr std::size_t longest_line = 64 * mebibyte;
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

}  // namespace

LineSource::LineSource(std::filesystem::path path) : path_(std::move(path)), file_(path_), text_(file_) {
  inspect_start();
}

void LineSource::inspect_start() {
  // A pipe may deliver its first line in pieces.
  while (buffer_.size() < InputFile::block_size && unread().find('\n') == std::string_view::npos) {
    if (!read_block()) break;
  }
  const std::string_view start = unread();
  if (start.find('\n') == std::string_view::npos && start.find('\r') != std::string_view::npos) newline_ = '\r';
}

bool LineSource::read_block() {
  if (exhausted_) return false;
  if (!keep_all_) buffer_.erase(0, std::exchange(begin_, 0));
  if (buffer_.size() >= longest_line) fail_at(number_ + 1, "the line is longer than ", longest_line / mebibyte, " MiB");
  std::string_view block;
  try {
    block = text_.next_block();
  } catch (const std::runtime_error& error) {
    fail_at(number_ + 1, "cannot read the file: ", error.what());
  }
  buffer_.append(block);
  exhausted_ = block.empty();
  return !exhausted_;
}

bool LineSource::next() {
  if (std::exchange(put_back_, false)) return true;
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

bool LineSource::next_with_content() {
  while (next()) {
    if (!is_blank_or_comment(line_)) return true;
  }
  return false;
}

void LineSource::rewind(Keep from_now_on) {
  line_ = {};
  begin_ = 0;
  number_ = consumed_ = 0;
  keep_all_ = from_now_on == Keep::all;
  unterminated_ = put_back_ = false;
}

std::optional<std::int64_t> LineSource::bytes_left() const {
  const auto size = file_.size();
  return size && !text_.compressed() ? std::optional(*size - consumed_) : std::nullopt;
}

std::optional<double> LineSource::progress() const {
  const auto size = file_.size();
  if (!size) return std::nullopt;
  return static_cast<double>(text_.compressed() ? file_.bytes_read() : consumed_) / static_cast<double>(*size);
}

}  // namespace vicinal::io::detail
