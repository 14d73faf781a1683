#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Words and numbers. Nothing here depends on the locale.
namespace vicinal::io::detail {

/// Views into a line, valid for as long as the line is.
using Words = std::vector<std::string_view>;

/// Carriage returns count as blanks, which is all that CRLF needs.
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

/// `text` without blanks at either end.
std::string_view trim(std::string_view text);

/// What comes before the first '#', trimmed.
std::string_view without_comment(std::string_view line);

/// Whether the line has nothing before its first '#'.
bool is_blank_or_comment(std::string_view line);

/// Whether `word` is one of `words`.
inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// Replaces `words` by the words of `line`. This form is for loops over atoms, as it reuses the memory.
void split(std::string_view line, Words& words);

/// The non-empty pieces of `text` between blanks and any of the `separators`.
Words split(std::string_view text, std::string_view separators = {});

/// `text` in lower case with one space between words: the form in which keywords are compared.
std::string keyword(std::string_view text);

/// File text for a message: in quotes, shortened, and with all but printable ASCII escaped.
std::string quote(std::string_view text);

/// The value of a word that is an integer and nothing else.
std::optional<std::int64_t> to_integer(std::string_view word);

/// The value of a word that is a number in the notation of C, Fortran or Mathematica, and nothing else. It may be
/// NaN or infinite.
std::optional<double> to_real(std::string_view word);

}  // namespace vicinal::io::detail
