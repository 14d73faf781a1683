#include "text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

namespace vicinal::io::detail {
namespace {

template <class IsSeparator>
void append_words(std::string_view text, IsSeparator is_separator, Words& words) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t start = at;
    while (at < text.size() && !is_separator(text[at])) ++at;
    if (at > start) words.emplace_back(text.data() + start, at - start);
  }
}

// std::from_chars takes no plus sign.
std::string_view without_plus(std::string_view word) {
  return word.size() > 1 && word[0] == '+' && word[1] != '-' ? word.substr(1) : word;
}

// Fortran writes 1.0D+00, and drops the letter when the exponent needs three digits: 1.0-100. Mathematica
// writes 1.0*^-6.
std::optional<std::string> respell_exponent(std::string_view mantissa, std::string_view exponent) {
  if (to_lower(exponent[0]) == 'd') {
    exponent.remove_prefix(1);
  } else if (exponent.starts_with("*^")) {
    exponent.remove_prefix(2);
  } else if (exponent.size() != 4 || mantissa.find('.') == std::string_view::npos) {
    return std::nullopt;
  }
  if (!to_integer(exponent) || std::any_of(mantissa.begin(), mantissa.end(), is_letter)) return std::nullopt;
  return std::string(mantissa).append("e").append(exponent);
}

// std::from_chars gives no value for a number beyond the range of double.
double out_of_range_value(std::string_view word) {
  const bool tiny = word.find('-', 1) != std::string_view::npos;
  return std::copysign(tiny ? 0.0 : std::numeric_limits<double>::infinity(), word[0] == '-' ? -1.0 : 1.0);
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view without_comment(std::string_view line) { return trim(line.substr(0, line.find('#'))); }

void split(std::string_view line, Words& words) {
  words.clear();
  append_words(line, [](char c) { return is_blank(c); }, words);
}

Words split(std::string_view text, std::string_view separators) {
  Words words;
  append_words(text, [=](char c) { return is_blank(c) || separators.find(c) != std::string_view::npos; }, words);
  return words;
}

bool is_blank_or_comment(std::string_view line) { return without_comment(line).empty(); }

std::string keyword(std::string_view text) {
  std::string result;
  for (const char c : trim(text)) {
    if (!is_blank(c)) {
      result += to_lower(c);
    } else if (result.back() != ' ') {
      result += ' ';
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 48;
  constexpr std::string_view hex = "0123456789abcdef";
  text = trim(text);
  std::string result = "'";
  for (const char c : text.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= ' ' && byte <= '~') {
      result += c;
    } else {
      result += {'\\', 'x', hex[byte / 16U], hex[byte % 16U]};
    }
  }
  return result + (text.size() > longest ? "...'" : "'");
}

std::optional<std::int64_t> to_integer(std::string_view word) {
  word = without_plus(word);
  std::int64_t value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || stop != word.data() + word.size()) return std::nullopt;
  return value;
}

std::optional<double> to_real(std::string_view word) {
  word = without_plus(word);
  double value = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error == std::errc::invalid_argument) return std::nullopt;
  const auto used = static_cast<std::size_t>(stop - word.data());
  if (used == word.size()) return error == std::errc{} ? value : out_of_range_value(word);
  const auto respelled = respell_exponent(word.substr(0, used), word.substr(used));
  return respelled ? to_real(*respelled) : std::nullopt;
}

}  // namespace vicinal::io::detail
