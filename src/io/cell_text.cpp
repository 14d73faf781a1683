#include "cell_text.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "text.hpp"

namespace vicinal::io::detail {
namespace {

// A right angle gives exactly 0, so that an orthogonal cell stays one.
double cosine_of_degrees(double angle) { return std::sin((90 - angle) * std::numbers::pi / 180); }

std::optional<Cell> cell_from_lengths_and_angles(std::span<const double> numbers) {
  const auto lengths = numbers.first(3), angles = numbers.last(3);
  if (!std::ranges::all_of(lengths, [](double length) { return length > 0; }) ||
      !std::ranges::all_of(angles, [](double angle) { return angle > 0 && angle < 180; })) {
    return std::nullopt;
  }
  const double cos_alpha = cosine_of_degrees(angles[0]), cos_beta = cosine_of_degrees(angles[1]),
               cos_gamma = cosine_of_degrees(angles[2]), sin_gamma = std::sqrt(1 - cos_gamma * cos_gamma);
  const double y = (cos_alpha - cos_beta * cos_gamma) / sin_gamma, z_squared = 1 - cos_beta * cos_beta - y * y;
  if (!(z_squared > 1e-12)) return std::nullopt;
  const double b = lengths[1], c = lengths[2];
  return Cell{{{lengths[0], 0, 0}, {b * cos_gamma, b * sin_gamma, 0}, {c * cos_beta, c * y, c * std::sqrt(z_squared)}},
              {true, true, true}};
}

}  // namespace

std::optional<Cell> cell_from_numbers(std::span<const double> numbers) {
  if (numbers.size() == 3) return Cell::orthogonal(numbers[0], numbers[1], numbers[2]);
  if (numbers.size() == 6) return cell_from_lengths_and_angles(numbers);
  if (numbers.size() != 9) return std::nullopt;
  Cell cell = Cell::cubic(0);
  for (std::size_t k = 0; k < 9; ++k) cell.vectors[k / 3][k % 3] = numbers[k];
  return cell;
}

bool has_vectors(const Cell& cell) {
  return std::ranges::any_of(cell.vectors, [](const auto& v) { return v[0] != 0 || v[1] != 0 || v[2] != 0; });
}

std::optional<bool> to_logical(std::string_view word) {
  const std::string name = keyword(word);
  if (is_among(name, {"t", "true", ".true.", "yes", "1"})) return true;
  if (is_among(name, {"f", "false", ".false.", "no", "0"})) return false;
  return std::nullopt;
}

std::optional<Flags> to_flags(std::string_view text) {
  Words words = split(text, array_punctuation);
  if (words.size() == 1) {
    const std::string_view word = words[0];
    const bool letters = word.size() == 3 && !to_logical(word);
    words = letters ? Words{word.substr(0, 1), word.substr(1, 1), word.substr(2, 1)} : Words(3, word);
  }
  if (words.size() != 3) return std::nullopt;
  Flags flags{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto flag = to_logical(words[axis]);
    if (!flag) return std::nullopt;
    flags[axis] = *flag;
  }
  return flags;
}

}  // namespace vicinal::io::detail
