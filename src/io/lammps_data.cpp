#include <algorithm>
#include <utility>
#include <vector>

#include "atom_columns.hpp"
#include "atom_style.hpp"
#include "checks.hpp"
#include "data_header.hpp"
#include "data_sections.hpp"
#include "formats.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

void check_unique(const LineSource& source, const std::vector<std::int64_t>& ids, const AtomsSection& atoms) {
  std::vector<std::pair<std::int64_t, std::int64_t>> ids_and_lines(ids.size());
  for (std::size_t k = 0; k < ids.size(); ++k) ids_and_lines[k] = {ids[k], atoms.lines[k]};
  std::sort(ids_and_lines.begin(), ids_and_lines.end());
  const auto same = std::ranges::adjacent_find(ids_and_lines, [](auto a, auto b) { return a.first == b.first; });
  if (same == ids_and_lines.end()) return;
  source.fail_at(same[1].second, "duplicate atom id ", same->first, ", first used on line ", same->second);
}

std::string_view read_species(const LineSource& source, std::int64_t line, std::string_view type,
                              const DataSections& sections) {
  if (!to_integer(type) && !is_type_label(type)) source.fail_at(line, "malformed atom type ", quote(type));
  const auto label = sections.type_labels.find(type);
  return label == sections.type_labels.end() ? type : std::string_view(label->second);
}

}  // namespace

void read_lammps_data(LineSource& source, const ReadOptions& options, Frame& frame) {
  const DataHeader header = read_data_header(source);
  const DataSections sections = read_data_sections(source, header);
  frame.cell = header.box.cell;
  frame.cell_line = header.box.line;
  frame.dimensions = header.has_z_bounds ? 3 : 2;
  if (sections.atoms.lines.empty()) return;

  const AtomColumns columns = find_atom_columns(source, header, sections, options.atom_style);
  sections.atoms.for_each_row([&](const Words& row, std::int64_t line) {
    const auto id = to_integer(row[0]);
    if (!id) source.fail_at(line, "malformed atom id ", quote(row[0]));
    frame.ids.push_back(*id);

    Vector& position = frame.positions.emplace_back();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      position[axis] = read_coordinate(source, line, row[columns.x + axis], axis);
    }
    if (!header.has_z_bounds && position[2] != 0 && !options.cell && options.dimensions != 3) {
      source.fail_at(line, "z is not 0, but the header has no 'zlo zhi' or 'cvec' for the box");
    }
    if (columns.type) frame.species.emplace_back(read_species(source, line, row[*columns.type], sections));
  });
  // A simulation without atom ids writes 0 for each.
  if (std::ranges::all_of(frame.ids, [](std::int64_t id) { return id == 0; })) {
    frame.ids.clear();
  } else {
    check_unique(source, frame.ids, sections.atoms);
  }
  const bool is_flat = !sections.moves_along_z && header.box.is_two_dimensional(frame.positions, 1e-12);
  const bool is_at_zero = std::ranges::all_of(frame.positions, [](const Vector& x) { return x[2] == 0; });
  frame.dimensions = (header.has_z_bounds ? is_flat : is_at_zero) ? 2 : 3;
  if (frame.dimensions == 3 && !sections.moves_along_z) check_thin_box(source, options, header.box, frame.positions);
}

}  // namespace vicinal::io::detail
