#include "dump_header.hpp"

#include <algorithm>
#include <optional>

#include "checks.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

constexpr std::string_view item_prefix = "item:";

enum class BoxForm { orthogonal, tilted, general };

void next_header_line(LineSource& source) {
  if (!source.next_with_content()) source.fail("the file is truncated: it ends before the frame's 'ITEM: ATOMS'");
}

// Removes `start` from the front of `text` if it is there as whole words.
bool consume(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start) || (text.size() > start.size() && text[start.size()] != ' ')) return false;
  text = trim(text.substr(start.size()));
  return true;
}

void read_boundaries(const LineSource& source, std::string_view text, Cell& cell) {
  const Words flags = split(text);
  const auto is_flag = [](std::string_view flag) {
    return flag == "pp" || flag == "p" || (flag.size() <= 2 && flag.find_first_not_of("fsm") == std::string_view::npos);
  };
  if (!flags.empty() && (flags.size() != 3 || !std::all_of(flags.begin(), flags.end(), is_flag))) {
    source.fail("expected three boundary flags such as 'pp pp ff', found ", quote(text));
  }
  // Older dumps have no flags, and LAMMPS's default is periodic.
  for (std::size_t axis = 0; axis < 3; ++axis) cell.periodic[axis] = flags.empty() || flags[axis][0] == 'p';
}

LammpsBox read_box(LineSource& source, std::string_view description) {
  const BoxForm form = consume(description, "abc origin") ? BoxForm::general
                       : consume(description, "xy xz yz") ? BoxForm::tilted
                                                          : BoxForm::orthogonal;
  LammpsBox box;
  box.line = source.number();
  read_boundaries(source, description, box.cell);

  const std::size_t width = form == BoxForm::general ? 4 : form == BoxForm::tilted ? 3 : 2;
  double rows[3][4] = {};
  std::int64_t lines[3] = {};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    next_header_line(source);
    lines[axis] = source.number();
    const Words words = split(without_comment(source.line()));
    if (words.size() != width) fail_columns(source, words.size(), "this kind of BOX BOUNDS has", width);
    for (std::size_t k = 0; k < width; ++k) rows[axis][k] = read_real(source, lines[axis], words[k], "a box bound");
  }

  if (form == BoxForm::general) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      std::copy_n(rows[axis], 3, box.cell.vectors[axis]);
      box.origin[axis] = rows[axis][3];
    }
    return box;
  }
  // The bounds enclose the tilted cell, so the overhang of the tilts comes off them.
  const double xy = rows[0][2], xz = rows[1][2], yz = rows[2][2];
  const Vector below = {std::min({0.0, xy, xz, xy + xz}), std::min(0.0, yz), 0};
  const Vector above = {std::max({0.0, xy, xz, xy + xz}), std::max(0.0, yz), 0};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    box.set_bounds(source, lines[axis], axis, rows[axis][0] - below[axis], rows[axis][1] - above[axis]);
  }
  box.set_tilt({xy, xz, yz});
  return box;
}

}  // namespace

bool is_dump_item(std::string_view line) {
  line = trim(line);
  return !line.empty() && to_lower(line[0]) == 'i' && keyword(line.substr(0, item_prefix.size())) == item_prefix;
}

DumpHeader read_dump_header(LineSource& source) {
  std::optional<std::size_t> atoms;
  std::optional<LammpsBox> box;
  // TIMESTEP, TIME, UNITS and the items of other writers have values that are of no use here.
  for (bool in_unused_item = false;; next_header_line(source)) {
    if (!is_dump_item(source.line())) {
      if (in_unused_item) continue;
      source.fail("expected 'ITEM:', found ", quote(source.line()),
                  atoms || box ? "" : "; does the frame before it have more atoms than its count says?");
    }
    const std::string text = keyword(trim(source.line()).substr(item_prefix.size()));
    std::string_view item = text;
    in_unused_item = false;

    if (consume(item, "number of atoms")) {
      if (atoms) source.fail("a new frame starts, but the one before it is truncated: it has no 'ITEM: ATOMS'");
      next_header_line(source);
      atoms = read_atom_count(source, trim(source.line()));
    } else if (consume(item, "box bounds")) {
      box = read_box(source, item);
    } else if (consume(item, "atoms")) {
      if (!atoms) source.fail("the frame has no 'ITEM: NUMBER OF ATOMS'");
      if (!box) source.fail("the frame has no 'ITEM: BOX BOUNDS'");
      return {.atoms = *atoms, .box = *box, .column_names = std::string(item)};
    } else if (consume(item, "number of") && !source.unterminated()) {
      source.fail("this is not a dump of atoms: found ", quote(source.line()));
    } else {
      in_unused_item = true;
    }
  }
}

}  // namespace vicinal::io::detail
