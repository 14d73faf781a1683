#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>

#include "checks.hpp"
#include "dump_header.hpp"
#include "formats.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

using Column = std::optional<std::size_t>;

struct DumpColumns {
  std::size_t count = 0;
  Column species;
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
                      .dimensions = plain[2] || scaled[2] ? 3U : 2U};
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

Vector read_position(const LineSource& source, const Words& words, const DumpColumns& columns, const Box& box) {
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

}  // namespace

void read_lammps_dump(LineSource& source, Frame& frame) {
  const DumpHeader header = read_dump_header(source);
  const DumpColumns columns = choose_columns(source, header);
  frame.cell = header.box.cell;
  frame.cell_line = header.box.line;
  // LAMMPS marks z as periodic in two dimensions too, yet makes no images along it.
  if (columns.dimensions == 2) frame.cell.periodic[2] = false;
  check_cell(source, frame.cell_line, frame.cell);

  Words words;
  for (std::size_t atom = 0; atom < header.atoms; ++atom) {
    next_atom_line(source, atom, header.atoms);
    if (is_dump_item(source.line())) {
      source.fail("the frame is truncated: a new item starts after ", atom, " of ", header.atoms, " atoms");
    }
    split(source.line(), words);
    if (words.size() != columns.count) fail_columns(source, words.size(), "'ITEM: ATOMS' names", columns.count);
    frame.positions.push_back(read_position(source, words, columns, header.box));
    if (columns.species) frame.species.emplace_back(words[*columns.species]);
  }
}

}  // namespace vicinal::io::detail
