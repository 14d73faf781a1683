#pragma once

#include <charconv>
#include <string>

namespace vicinal::cli {

/// Appends the shortest text that reads back as the same number, in any locale.
template <class Number>
std::string& append_number(std::string& text, Number number) {
  char digits[32];
  return text.append(digits, std::to_chars(digits, digits + sizeof(digits), number).ptr);
}

template <class Number>
std::string number_text(Number number) {
  std::string text;
  return append_number(text, number);
}

}  // namespace vicinal::cli
