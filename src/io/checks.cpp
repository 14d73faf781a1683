#include "checks.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "text.hpp"
#include "vector.hpp"

namespace vicinal::io::detail {
namespace {

constexpr std::int64_t most_atoms = std::int64_t{1} << 30;

// "0 0\n" in a two-dimensional dump.
constexpr std::int64_t shortest_atom_line = 4;

// Dependent unit vectors span a few times 1e-16 after rounding, and no usable cell comes near this.
constexpr double least_span = 1e-12;

// The area or volume that two or three unit vectors span.
double span(const std::vector<Vector>& units) {
  const Vector normal = cross(units[0], units[1]);
  return units.size() == 2 ? std::sqrt(dot(normal, normal)) : std::abs(dot(normal, units[2]));
}

}  // namespace

double read_real(const LineSource& source, std::int64_t line, std::string_view word, std::string_view what) {
  const auto value = to_real(word);
  if (!value) source.fail_at(line, "malformed number ", quote(word), " for ", what);
  if (!std::isfinite(*value)) {
    source.fail_at(line, what, " is ", std::isnan(*value) ? "NaN" : "infinite", " (", quote(word), ")");
  }
  return *value;
}

double read_coordinate(const LineSource& source, std::int64_t line, std::string_view word, std::size_t axis) {
  static constexpr std::string_view names[] = {"the x coordinate", "the y coordinate", "the z coordinate"};
  return read_real(source, line, word, names[axis]);
}

std::size_t read_atom_count(const LineSource& source, std::string_view word) {
  const auto count = to_integer(word);
  const bool beyond_64_bits = !count && !word.empty() && std::all_of(word.begin(), word.end(), is_digit);
  if (beyond_64_bits || count > most_atoms) {
    source.fail("the atom count ", quote(word), " is above the limit of ", most_atoms, " (2^30)");
  }
  if (!count || *count < 0) source.fail("expected an atom count, found ", quote(word));
  // The last line may lack its newline.
  if (const auto left = source.bytes_left(); left && *count * shortest_atom_line > *left + 1) {
    source.fail("the file is truncated or the count is wrong: ", *count, " atoms cannot fit in the ", *left,
                " bytes that follow");
  }
  return static_cast<std::size_t>(*count);
}

void next_atom_line(LineSource& source, std::size_t index, std::size_t count) {
  if (!source.next_with_content()) source.fail("the file is truncated: it ends after ", index, " of ", count, " atoms");
}

void fail_columns(const LineSource& source, std::size_t found, std::string_view authority, std::size_t expected) {
  const std::string_view cause = found > expected        ? "the line is too long"
                                 : source.unterminated() ? "the file is truncated"
                                                         : "the line is truncated or out of place";
  source.fail(cause, ": ", quote(source.line()), " has ", found, found == 1 ? " column" : " columns", ", but ",
              authority, " ", expected);
}

bool is_singular(const Cell& cell) {
  std::vector<Vector> units;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (!cell.periodic[axis]) continue;
    const auto& [x, y, z] = cell.vectors[axis];
    const double length = std::hypot(x, y, z);
    if (length == 0) return true;
    units.push_back({x / length, y / length, z / length});
  }
  return units.size() > 1 && !(span(units) >= least_span);
}

void append_id(std::string_view word, Frame& frame) {
  if (frame.ids.size() + 1 != frame.positions.size()) return;
  // Programs that keep all columns as reals write 7.0 or 7e+00.
  const std::optional<std::int64_t> id = to_integer(word);
  const double real = id ? 0 : to_real(word).value_or(0.5);
  if (real == std::trunc(real) && std::abs(real) < 0x1p53) {
    frame.ids.push_back(id.value_or(static_cast<std::int64_t>(real)));
  } else {
    frame.ids.clear();
  }
}

void check_cell(const LineSource& source, std::int64_t line, const Cell& cell) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto& [x, y, z] = cell.vectors[axis];
    const double length = std::hypot(x, y, z);
    if (!std::isfinite(length)) source.fail_at(line, "cell vector ", "abc"[axis], " is not finite");
    if (cell.periodic[axis] && length == 0) {
      source.fail_at(line, "the periodic cell is singular: vector ", "abc"[axis],
                     " is zero; give the cell with --cell, or open that axis with --pbc");
    }
  }
  if (is_singular(cell))
    source.fail_at(line, "the periodic cell is singular: its periodic vectors are linearly dependent");
}

}  // namespace vicinal::io::detail
