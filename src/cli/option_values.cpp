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

/// The pieces between the separators, the empty ones included.
std::vector<std::string_view> fields_of(std::string_view text, char separator) {
  std::vector<std::string_view> fields;
  for (std::size_t begin = 0; begin <= text.size(); begin += fields.back().size() + 1) {
    fields.push_back(text.substr(begin, text.find(separator, begin) - begin));
  }
  return fields;
}

template <class... Parts>
[[noreturn]] void refuse_value(std::string_view option, const std::string& text, const Parts&... expected) {
  throw CLI::ValidationError(detail::concatenate(option, " is '", text, "', but must be ", expected...));
}

}  // namespace

double parse_real(const std::string& option, const std::string& text, const char* example) {
  if (const std::optional<double> real = number_in<double>(text)) return *real;
  refuse_value(option, text, "a positive number, such as ", example);
}

std::int64_t parse_whole(const std::string& option, const std::string& text, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> whole = number_in<std::int64_t>(text);
  if (whole && *whole >= least && *whole <= most) return *whole;
  refuse_value(option, text, "a whole number from ", least, most < INT64_MAX ? detail::concatenate(" to ", most) : "");
}

std::array<std::int64_t, 3> parse_replicate(const std::string& text) {
  const std::vector<std::string_view> fields = fields_of(text, ',');
  std::array<std::int64_t, 3> copies{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    copies[axis] = fields.size() == 3 ? number_in<std::int64_t>(fields[axis]).value_or(0) : 0;
    if (copies[axis] < 1) refuse_value("--replicate", text, "three positive whole numbers, such as 2,2,1");
  }
  return copies;
}

std::vector<int> parse_degrees(const std::string& text) {
  std::vector<int> degrees;
  for (const std::string_view field : fields_of(text, ',')) {
    const int degree = number_in<int>(field).value_or(-1);
    if (degree < 0 || degree > highest_harmonic_degree) {
      refuse_value("--degrees", text, "whole numbers from 0 to ", highest_harmonic_degree,
                   " with commas between, such as 4,6");
    }
    if (std::find(degrees.begin(), degrees.end(), degree) != degrees.end()) {
      throw CLI::ValidationError(
          detail::concatenate("--degrees is '", text, "', which has ", degree, " twice; give each degree once"));
    }
    degrees.push_back(degree);
  }
  return degrees;
}

io::FrameRange parse_frames(const std::string& text) {
  const std::vector<std::string_view> fields = fields_of(text, ':');
  const auto part = [&](std::size_t k, std::int64_t if_absent) {
    return k < fields.size() && !fields[k].empty() ? number_in<std::int64_t>(fields[k]).value_or(-1) : if_absent;
  };
  const io::FrameRange range{part(0, 0), part(1, INT64_MAX), part(2, 1)};
  if (text.empty() || fields.size() > 3 || range.start < 0 || range.stop <= range.start || range.step < 1) {
    refuse_value("--frame", text, "a whole number from 0, or a range that is not empty, such as 10:, :100 or 0:100:5");
  }
  return fields.size() == 1 ? io::FrameRange::only(range.start) : range;
}

std::array<bool, 3> parse_pbc(const std::string& text) {
  if (const auto flags = io::detail::to_flags(text)) return *flags;
  refuse_value("--pbc", text, "three flags, such as TTF");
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
    refuse_value("--cell", text,
                 "1, 2 or 3 positive sides, 3 lengths and 3 angles in degrees, or 2 or 3 vectors, such as 10,10,12");
  }
  cell->periodic[2] = !is_plane;
  return *cell;
}

std::string parse_atom_style(const std::string& text) {
  if (io::detail::find_atom_style(text)) return text;
  refuse_value("--atom-style", text, "one of ", io::detail::atom_style_names());
}

std::string parse_output(const std::string& text) { return text == "-" ? "/dev/stdout" : text; }

}  // namespace vicinal::cli
