#include "key_values.hpp"

#include <algorithm>

#include "cell_text.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

constexpr std::size_t none = std::string_view::npos;
constexpr std::string_view openers = "\"'[{";
constexpr std::string_view closers = "\"']}";

// The length of the enclosed text that starts `text`, with both delimiters. A closer in the middle of a word shows
// that the opener was a stray one, which must not swallow the keys after it.
std::size_t enclosed_length(std::string_view text) {
  const std::size_t kind = openers.find(text[0]);
  if (kind == none) return none;
  std::size_t depth = 1;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == closers[kind]) {
      if (--depth > 0) continue;
      const char after = at + 1 < text.size() ? text[at + 1] : ' ';
      return is_blank(after) || after == '=' || after == ',' || after == ';' ? at + 1 : none;
    } else if (text[at] == openers[kind]) {
      ++depth;
    }
  }
  return none;
}

// Removes the first `length` characters and the blanks after them from `rest`, and returns the former.
std::string_view take(std::string_view& rest, std::size_t length) {
  const std::string_view taken = rest.substr(0, length);
  rest = trim(rest.substr(taken.size()));
  return taken;
}

std::string_view take_enclosed(std::string_view& rest, std::size_t length) {
  return take(rest, length).substr(1, length - 2);
}

std::size_t word_length(std::string_view text) {
  return static_cast<std::size_t>(std::find_if(text.begin(), text.end(), is_blank) - text.begin());
}

std::string_view take_key(std::string_view& rest) {
  if (rest[0] == '"') {
    if (const std::size_t length = enclosed_length(rest); length != none) return take_enclosed(rest, length);
  }
  // At least one character, so that stray punctuation is passed over.
  return take(rest, rest[0] == ',' || rest[0] == ';' ? 1 : rest.find_first_of(" \t=", 1));
}

// A bare value takes in the numbers and flags that follow it. Otherwise `pbc=T T F` would be read as `pbc=T`.
std::string_view take_bare_value(std::string_view& rest) {
  const char* const start = rest.data();
  std::string_view last = take(rest, word_length(rest));
  while (!rest.empty()) {
    std::string_view after = rest;
    const std::string_view word = take(after, word_length(rest));
    const std::string_view item = word.substr(0, word.find(','));
    if (after.starts_with('=') || !(to_real(item) || to_logical(item))) break;
    last = word;
    rest = after;
  }
  return {start, static_cast<std::size_t>(last.data() + last.size() - start)};
}

}  // namespace

std::vector<KeyValue> parse_key_values(std::string_view line) {
  using Form = KeyValue::Form;
  std::vector<KeyValue> pairs;
  for (std::string_view rest = trim(line); !rest.empty();) {
    const std::string_view key = take_key(rest);
    if (!rest.starts_with('=')) continue;
    const bool spaced = rest.size() == 1 || is_blank(rest[1]);
    take(rest, 1);
    if (rest.empty()) break;

    if (const std::size_t length = enclosed_length(rest); length != none) {
      pairs.push_back({key, take_enclosed(rest, length), Form::enclosed});
    } else if (spaced && rest.substr(0, word_length(rest)).find('=') != none) {
      continue;  // In `name= Lattice=...` the value is empty, and the next word is a key.
    } else {
      const Form form = openers.find(rest[0]) == none ? Form::bare : Form::unclosed;
      pairs.push_back({key, take_bare_value(rest), form});
    }
  }
  return pairs;
}

}  // namespace vicinal::io::detail
