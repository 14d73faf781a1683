#include "option_values.hpp"

#include <CLI/Error.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include <vicinal/core/error.hpp>
#include <vicinal/harmonics/options.hpp>

#include "../io/atom_style.hpp"
#include "../io/cell_text.hpp"
#include "../io/text.hpp"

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

io::FrameRange parse_frames(const std::string& text) {
  io::FrameRange range;
  std::size_t begin = 0;
  for (std::int64_t* const part : {&range.start, &range.stop, &range.step}) {
    if (begin > text.size()) break;
    const std::size_t end = std::min(text.find(':', begin), text.size());
    if (end > begin) *part = number_in<std::int64_t>(std::string_view(text).substr(begin, end - begin)).value_or(-1);
    begin = end + 1;
  }
  if (text.empty() || begin <= text.size() || range.start < 0 || range.stop <= range.start || range.step < 1) {
    throw CLI::ValidationError("--frame is '" + text +
                               "', but must be a whole number from 0, or a range that is not empty, such as 10:, :100 "
                               "or 0:100:5");
  }
  return text.find(':') == std::string::npos ? io::FrameRange::only(range.start) : range;
}

std::array<bool, 3> parse_pbc(const std::string& text) {
  if (const auto flags = io::detail::to_flags(text)) return *flags;
  throw CLI::ValidationError("--pbc is '" + text + "', but must be three flags, such as TTF");
}

Cell parse_cell(const std::string& text) {
  std::vector<double> x;
  for (const std::string_view word : io::detail::split(text, io::detail::array_punctuation)) {
    x.push_back(number_in<double>(word).value_or(NAN));
  }
  const bool are_sides = x.size() <= 3, is_plane = x.size() == 2 || x.size() == 4;
  const bool are_valid =
      std::ranges::all_of(x, [&](double number) { return std::isfinite(number) && (!are_sides || number > 0); });
  if (x.size() == 1) x = {x[0], x[0], x[0]};
  if (x.size() == 2) x = {x[0], x[1], 0};
  if (x.size() == 4) x = {x[0], x[1], 0, x[2], x[3], 0, 0, 0, 0};
  std::optional<Cell> cell = are_valid ? io::detail::cell_from_numbers(x) : std::nullopt;
  if (!cell) {
    throw CLI::ValidationError("--cell is '" + text +
                               "', but must be 1, 2 or 3 positive sides, 3 lengths and 3 angles in degrees, or 2 or 3 "
                               "vectors, such as 10,10,12");
  }
  cell->periodic[2] = !is_plane;
  return *cell;
}

std::string parse_atom_style(const std::string& text) {
  if (io::detail::find_atom_style(text)) return text;
  throw CLI::ValidationError("--atom-style is '" + text + "', but must be one of " + io::detail::atom_style_names());
}

std::string parse_output(const std::string& text) { return text == "-" ? "/dev/stdout" : text; }

}  // namespace vicinal::cli
