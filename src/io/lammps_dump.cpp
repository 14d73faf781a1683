#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "checks.hpp"
#include "formats.hpp"
#include "lammps_box.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

constexpr std::string_view item_prefix = "item:";

enum class BoxForm { orthogonal, tilted, general };

/// What the items of a dump frame say before its atoms.
struct DumpHeader {
  std::size_t atoms = 0;
  LammpsBox box;
  std::string column_names;  ///< What follows "ITEM: ATOMS", in lower case.
};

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

/// Reads from the frame's first line, which is the current one, up to and including "ITEM: ATOMS".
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

using Column = std::optional<std::size_t>;

struct DumpColumns {
  std::size_t count = 0;
  Column species, id;
  std::vector<std::size_t> along_z;  ///< The velocity, force and image flag, which are 0 in two dimensions.
  std::size_t dimensions = 3;
  std::array<std::size_t, 3> coordinate{};
  std::array<bool, 3> scaled{};
};

// The column of the first of `wanted` that is among `names`.
Column find_column(const Words& names, std::initializer_list<std::string_view> wanted) {
  for (const std::string_view name : wanted) {
    const auto found = std::find(names.begin(), names.end(), name);
    if (found != names.end()) return static_cast<std::size_t>(found - names.begin());
  }
  return std::nullopt;
}

DumpColumns choose_columns(const LineSource& source, const DumpHeader& header) {
  const Words names = split(header.column_names);
  const Column plain[] = {find_column(names, {"x", "xu"}), find_column(names, {"y", "yu"}),
                          find_column(names, {"z", "zu"})};
  const Column scaled[] = {find_column(names, {"xs", "xsu"}), find_column(names, {"ys", "ysu"}),
                           find_column(names, {"zs", "zsu"})};
  DumpColumns columns{.count = names.size(),
                      .species = find_column(names, {"element", "typelabel", "type"}),
                      .id = find_column(names, {"id"}),
                      .along_z = {},
                      .dimensions = plain[2] || scaled[2] ? 3U : 2U};
  for (const std::string_view name : {"vz", "fz", "iz"}) {
    if (const Column column = find_column(names, {name})) columns.along_z.push_back(*column);
  }
  const auto complete = [&](const Column* set) {
    return std::all_of(set, set + columns.dimensions, [](const Column& column) { return column.has_value(); });
  };

  const bool all_scaled = !complete(plain) && complete(scaled);
  for (std::size_t axis = 0; axis < columns.dimensions; ++axis) {
    columns.scaled[axis] = all_scaled || !plain[axis];
    const Column column = columns.scaled[axis] ? scaled[axis] : plain[axis];
    if (!column) {
      const char name = "xyz"[axis];
      source.fail("'ITEM: ATOMS' names no ", name, ", ", name, "u, ", name, "s or ", name, "su column: found ",
                  quote(header.column_names));
    }
    columns.coordinate[axis] = *column;
  }
  if (!complete(plain) && !complete(scaled) && header.box.tilted()) {
    source.fail("a triclinic dump cannot mix scaled and unscaled coordinates: found ", quote(header.column_names));
  }
  return columns;
}

Vector read_position(const LineSource& source, const Words& words, const DumpColumns& columns, const LammpsBox& box) {
  Vector position{};
  for (std::size_t axis = 0; axis < columns.dimensions; ++axis) {
    position[axis] = read_coordinate(source, source.number(), words[columns.coordinate[axis]], axis);
  }
  const Vector cartesian = box.to_cartesian(position);
  for (std::size_t axis = 0; axis < columns.dimensions; ++axis) {
    if (columns.scaled[axis]) position[axis] = cartesian[axis];
    if (!std::isfinite(position[axis])) source.fail("the ", "xyz"[axis], " coordinate is infinite once scaled");
  }
  return position;
}

/// A dump without a z column comes from a run in two dimensions, or from one in three whose z was not written.
void check_missing_z(const LineSource& source, const LammpsBox& box, const ReadOptions& options) {
  const auto& [a, b, c] = box.cell.vectors;
  const bool is_flat = (box.origin[2] < 0 && box.origin[2] + c[2] > 0) || c[2] < std::min(a[0], b[1]);
  if (options.dimensions.value_or(is_flat ? 2 : 3) == 2) return;
  source.fail(
      "'ITEM: ATOMS' names no z, zu, zs or zsu column, but the system has three dimensions; dump z too, or pass ",
      "--dimensions 2 to take x and y alone");
}

}  // namespace

bool is_dump_item(std::string_view line) {
  line = trim(line);
  return !line.empty() && to_lower(line[0]) == 'i' && keyword(line.substr(0, item_prefix.size())) == item_prefix;
}

void read_lammps_dump(LineSource& source, const ReadOptions& options, Frame& frame) {
  const DumpHeader header = read_dump_header(source);
  const DumpColumns columns = choose_columns(source, header);
  frame.cell = header.box.cell;
  frame.cell_line = header.box.line;
  if (columns.dimensions == 2) check_missing_z(source, header.box, options);

  Words words;
  bool moves_along_z = false;
  for (std::size_t atom = 0; atom < header.atoms; ++atom) {
    next_atom_line(source, atom, header.atoms);
    if (is_dump_item(source.line())) {
      source.fail("the frame is truncated: a new item starts after ", atom, " of ", header.atoms, " atoms");
    }
    split(source.line(), words);
    if (words.size() != columns.count) fail_columns(source, words.size(), "'ITEM: ATOMS' names", columns.count);
    frame.positions.push_back(read_position(source, words, columns, header.box));
    if (columns.species) frame.species.emplace_back(words[*columns.species]);
    if (columns.id) append_id(words[*columns.id], frame);
    moves_along_z = moves_along_z || std::ranges::any_of(columns.along_z, [&](std::size_t column) {
                      return to_real(words[column]).value_or(0) != 0;
                    });
  }
  // Scaled coordinates have six digits by default.
  const double rounding = columns.scaled[2] ? 1e-5 : 1e-12;
  if (columns.dimensions == 2 || (!moves_along_z && header.box.is_two_dimensional(frame.positions, rounding))) {
    frame.dimensions = 2;
  } else if (!moves_along_z) {
    check_thin_box(source, options, header.box, frame.positions);
  }
}

}  // namespace vicinal::io::detail
