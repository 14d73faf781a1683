#include "data_header.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "checks.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

// A header line is some values and then a keyword.
struct HeaderLine {
  Words values;
  std::string name;
};

// The three keywords of each kind are in the order of the axes.
constexpr std::array<std::string_view, 3> bound_names = {"xlo xhi", "ylo yhi", "zlo zhi"};
constexpr std::array<std::string_view, 3> vector_names = {"avec", "bvec", "cvec"};

std::optional<std::size_t> axis_of(const std::array<std::string_view, 3>& names, std::string_view name) {
  const auto axis = static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  return axis < 3 ? std::optional(axis) : std::nullopt;
}

HeaderLine parse(std::string_view line) {
  line = without_comment(line);
  Words words = split(line);
  const auto name =
      std::find_if(words.begin(), words.end(), [](auto word) { return is_letter(word[0]) && !to_real(word); });
  if (name == words.end()) return {words, ""};
  return {Words(words.begin(), name), keyword(line.substr(static_cast<std::size_t>(name->data() - line.data())))};
}

Vector read_values(const LineSource& source, const HeaderLine& line, std::size_t count) {
  if (line.values.size() != count) source.fail("expected ", count, " numbers before ", quote(line.name));
  Vector values{};
  for (std::size_t k = 0; k < count; ++k) values[k] = read_real(source, source.number(), line.values[k], "the box");
  return values;
}

// False if the line is not about the box.
bool read_box_line(const LineSource& source, const HeaderLine& line, LammpsBox& box) {
  if (const auto axis = axis_of(bound_names, line.name)) {
    const Vector bounds = read_values(source, line, 2);
    box.set_bounds(source, source.number(), *axis, bounds[0], bounds[1]);
    box.cell.periodic[*axis] = true;
  } else if (const auto row = axis_of(vector_names, line.name)) {
    std::copy_n(read_values(source, line, 3).begin(), 3, box.cell.vectors[*row]);
    box.cell.periodic[*row] = true;
  } else if (line.name == "xy xz yz") {
    box.set_tilt(read_values(source, line, 3));
  } else if (line.name == "abc origin") {
    box.origin = read_values(source, line, 3);
  } else {
    return false;
  }
  if (box.line == 0) box.line = source.number();
  return true;
}

// Any keyword passes, since packages add counts of their own.
void read_count_line(const LineSource& source, const HeaderLine& line, DataHeader& header) {
  if (line.values.size() != 1 || line.name.empty()) source.fail("malformed header line ", quote(source.line()));
  const std::int64_t count = line.name == "atoms" ? static_cast<std::int64_t>(read_atom_count(source, line.values[0]))
                                                  : to_integer(line.values[0]).value_or(-1);
  if (count < 0) source.fail("malformed count in the header line ", quote(source.line()));
  header.counts[line.name] = count;
}

}  // namespace

bool is_data_header_line(std::string_view line) {
  const auto [values, name] = parse(line);
  return !values.empty() && (name == "atoms" || name == "bonds" || name == "angles" || name.ends_with(" types") ||
                             axis_of(bound_names, name) || axis_of(vector_names, name));
}

DataHeader read_data_header(LineSource& source) {
  DataHeader header;
  while (source.next_with_content()) {
    const HeaderLine line = parse(source.line());
    if (line.values.empty()) {
      // Words before any header line are more of the title. After one, they open the first section.
      if (header.counts.empty() && header.box.line == 0) continue;
      break;
    }
    if (!read_box_line(source, line, header.box)) read_count_line(source, line, header);
  }

  const std::string_view ends = source.line().empty() ? "the file is truncated: it ends" : "the header ends";
  if (!header.counts.contains("atoms")) source.fail(ends, " without an 'N atoms' line (line 1 is only a title)");
  // LAMMPS falls back on a unit box, which is of use only for z in two dimensions.
  for (std::size_t axis = 0; axis < 2; ++axis) {
    if (!header.box.cell.periodic[axis]) {
      source.fail(ends, " without '", bound_names[axis], "' or '", vector_names[axis], "' for the box");
    }
  }
  header.has_z_bounds = std::exchange(header.box.cell.periodic[2], true);
  if (!header.has_z_bounds) {
    header.box.cell.vectors[2][2] = 1;
    header.box.origin[2] = -0.5;
  }
  return header;
}

}  // namespace vicinal::io::detail
