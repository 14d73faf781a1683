#include "option_values.hpp"

#include <CLI/Error.hpp>
#include <algorithm>
#include <charconv>
#include <optional>

#include <vicinal/core/error.hpp>
#include <vicinal/harmonics/options.hpp>

namespace vicinal::cli {
namespace {

/// Plain decimal only: CLI11 would read 010 as 8, and 3,5 as 35.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  Number value = 0;
  const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
  return result.ec == std::errc{} && result.ptr == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace

double parse_real(const std::string& option, const std::string& text, const char* example) {
  const std::optional<double> real = number_in<double>(text);
  if (!real)
    throw CLI::ValidationError(option + " is '" + text + "', but must be a positive number, such as " + example);
  return *real;
}

std::int64_t parse_whole(const std::string& option, const std::string& text, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> whole = number_in<std::int64_t>(text);
  if (whole && *whole >= least && *whole <= most) return *whole;
  throw CLI::ValidationError(detail::concatenate(option, " is '", text, "', but must be a whole number from ", least,
                                                 most < INT64_MAX ? detail::concatenate(" to ", most) : ""));
}

std::array<std::int64_t, 3> parse_replicate(const std::string& text) {
  std::array<std::int64_t, 3> copies{};
  std::string_view rest = text;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t end = axis < 2 ? std::min(rest.find(','), rest.size()) : rest.size();
    copies[axis] = number_in<std::int64_t>(rest.substr(0, end)).value_or(0);
    if (copies[axis] < 1) {
      throw CLI::ValidationError("--replicate is '" + text +
                                 "', but must be three positive whole numbers, such as 2,2,1");
    }
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return copies;
}

std::vector<int> parse_degrees(const std::string& text) {
  std::vector<int> degrees;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    const int degree = number_in<int>(std::string_view(text).substr(begin, end - begin)).value_or(-1);
    if (degree < 0 || degree > highest_harmonic_degree) {
      throw CLI::ValidationError(detail::concatenate("--degrees is '", text, "', but must be whole numbers from 0 to ",
                                                     highest_harmonic_degree, " with commas between, such as 4,6"));
    }
    if (std::find(degrees.begin(), degrees.end(), degree) != degrees.end()) {
      throw CLI::ValidationError(
          detail::concatenate("--degrees is '", text, "', which has ", degree, " twice; give each degree once"));
    }
    degrees.push_back(degree);
    begin = end + 1;
  }
  return degrees;
}

std::string parse_output(const std::string& text) { return text == "-" ? "/dev/stdout" : text; }

}  // namespace vicinal::cli
