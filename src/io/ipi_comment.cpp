#include "ipi_comment.hpp"

#include <string>
#include <utility>
#include <vector>

#include "cell_text.hpp"
#include "checks.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

/// A word such as positions{angstrom}.
struct UnitTag {
  std::string_view quantity, unit;
};

struct IpiLine {
  std::string_view notation;  ///< "abcabc", "h" or "genh".
  std::vector<double> numbers;
  std::optional<UnitTag> cell, atoms;
};

/// `text` is in lower case.
std::optional<IpiLine> parse_ipi_line(std::string_view text) {
  IpiLine line;
  bool in_numbers = false;
  for (const std::string_view word : split(text, "#:")) {
    if (const auto number = to_real(word)) {
      if (in_numbers) line.numbers.push_back(*number);
      continue;
    }
    const Words parts = split(word, "(){}[]");
    in_numbers = parts.size() == 2 && parts[0] == "cell" && is_among(parts[1], {"abcabc", "h", "genh"});
    if (in_numbers) {
      line.notation = parts[1];
    } else if (word.ends_with('}') && !parts.empty()) {
      (parts[0] == "cell" ? line.cell : line.atoms) = UnitTag{parts[0], parts.size() > 1 ? parts[1] : ""};
    }
  }
  return line.notation.empty() ? std::nullopt : std::optional(line);
}

/// With i-PI's own constant, so that its conversion is undone exactly.
double in_bohr(const LineSource& source, std::string_view unit) {
  constexpr double angstrom = 1.8897261, meter = 1e10 * angstrom;
  constexpr std::pair<std::string_view, double> units[] = {{"", 1},
                                                           {"automatic", 1},
                                                           {"atomic_unit", 1},
                                                           {"bohr", 1},
                                                           {"angstrom", angstrom},
                                                           {"ase", angstrom},
                                                           {"nanometer", 1e-9 * meter},
                                                           {"picometer", 1e-12 * meter},
                                                           {"micrometer", 1e-6 * meter},
                                                           {"meter", meter}};
  for (const auto& [name, bohr] : units) {
    if (name == unit) return bohr;
  }
  source.fail("i-PI's cell comes with the unknown unit of length ", quote(unit), cell_remedy);
}

/// What turns the cell's unit into that of the positions. To i-PI, a quantity without a unit is in bohr.
double cell_scale(const LineSource& source, const IpiLine& line) {
  const std::string_view cell_unit = line.cell ? line.cell->unit : "", atom_unit = line.atoms ? line.atoms->unit : "";
  if (cell_unit == atom_unit) return 1;
  const double cell = in_bohr(source, cell_unit);
  // i-PI never writes such a line. It comes with an input file that names the unit of the positions.
  if (!line.atoms && cell != 1) {
    source.fail("the cell is in ", cell_unit,
                ", but the positions have no unit, which to i-PI means bohr; add positions{", cell_unit,
                "} or positions{atomic_unit} to this line, or give the cell with --cell");
  }
  return cell / in_bohr(source, atom_unit);
}

}  // namespace

std::optional<Cell> read_ipi_cell(const LineSource& source) {
  const std::string text = keyword(source.line());
  const std::optional<IpiLine> line = parse_ipi_line(text);
  if (!line) return std::nullopt;
  const std::size_t count = line->notation == "abcabc" ? 6 : 9;
  const auto written = line->numbers.size() == count ? cell_from_numbers(line->numbers) : std::nullopt;
  if (!written) source.fail("i-PI's CELL needs ", count, " numbers that describe a cell", cell_remedy);

  // The cell vectors are the columns of H, but the rows of GENH.
  const bool transposed = line->notation == "h";
  const double scale = cell_scale(source, *line);
  Cell cell = *written;
  for (int row = 0; row < 3; ++row) {
    for (int a = 0; a < 3; ++a) {
      cell.vectors[row][a] = scale * (transposed ? written->vectors[a][row] : written->vectors[row][a]);
    }
  }
  return cell;
}

void check_ipi_quantity(const LineSource& source) {
  if (source.line().find('{') == std::string_view::npos) return;
  const std::string text = keyword(source.line());
  const std::optional<IpiLine> line = parse_ipi_line(text);
  if (!line || !line->atoms) return;
  const std::string_view quantity = line->atoms->quantity;
  if (quantity.starts_with("pos") || quantity.starts_with("x_centroid")) return;
  source.fail("this frame holds i-PI's ", quote(quantity), ", not positions; pass the trajectory of the positions");
}

}  // namespace vicinal::io::detail
