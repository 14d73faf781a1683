// Takes from a CIF or mmCIF file the cell, the table of atoms and the symmetry. chemfiles gets only the first two: it
// would apply a space group by its name, in the standard setting, which need not be the file's.

#include <algorithm>

#include "checks.hpp"
#include "frame_text.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

/// Adds the operations among the values on a line. One with blanks stands in quotes.
void append_operations(const LineSource& source, std::string_view values, std::vector<SymmetryOperation>& operations) {
  for (values = trim(values); !values.empty() && values[0] != '#';) {
    const bool is_quoted = values[0] == '\'' || values[0] == '"';
    const std::size_t end = is_quoted ? values.find(values[0], 1) : values.find_first_of(" \t");
    const std::string_view value = values.substr(0, end).substr(is_quoted ? 1 : 0);
    if (value.find(',') != std::string_view::npos) {
      const std::optional<SymmetryOperation> operation = to_symmetry_operation(value);
      if (!operation) source.fail("malformed symmetry operation ", quote(value));
      operations.push_back(*operation);
    }
    values = end == std::string_view::npos ? "" : trim(values.substr(end + 1));
  }
}

/// Moves to the last line of a text field, which is a value that stands between two lines that start with ';'.
void skip_text_field(LineSource& source) {
  do {
    if (!source.next()) source.fail("the file is truncated: it ends in a text field");
  } while (!source.line().starts_with(';'));
}

/// One tag with its value, or one loop with its tags and values.
struct CifItem {
  std::vector<std::string> tags;  ///< In lower case, and with '_' for '.'.
  std::string text, first_value;
  std::int64_t line = 0;
  std::vector<SymmetryOperation> operations;

  bool has(std::initializer_list<std::string_view> wanted) const {
    return std::ranges::any_of(tags, [&](const std::string& tag) { return is_among(tag, wanted); });
  }
};

std::string_view first_word(std::string_view line) { return line.substr(0, line.find_first_of(" \t")); }

/// Empty at the start of a block, whose line is left to be read, and at the end of the file.
std::optional<CifItem> next_item(LineSource& source) {
  CifItem item;
  bool takes_tags = true, is_loop = false;
  while (source.next_with_content()) {
    const bool is_text_field = source.line().starts_with(';');
    if (is_text_field) skip_text_field(source);
    const std::string_view line = is_text_field ? "?" : trim(source.line());
    std::string word = keyword(first_word(line));
    const bool is_tag = word.starts_with('_');
    if (word.starts_with("data_") || (word == "loop_" && item.line > 0) || (is_tag && !takes_tags)) {
      source.put_back();
      break;
    }
    if (item.line == 0) item.line = source.number();
    item.text.append(line).push_back('\n');
    is_loop = is_loop || word == "loop_";
    const std::string_view values = is_tag || word == "loop_" ? without_comment(line.substr(word.size())) : line;
    if (is_tag) {
      std::ranges::replace(word, '.', '_');
      item.tags.push_back(word);
    }
    takes_tags = is_loop && takes_tags && values.empty();
    if (item.first_value.empty()) item.first_value = values;
    if (item.has({"_symmetry_equiv_pos_as_xyz", "_space_group_symop_operation_xyz"})) {
      append_operations(source, values, item.operations);
    }
  }
  return item.line > 0 ? std::optional(std::move(item)) : std::nullopt;
}

/// The element, the coordinates and the model of each atom, one atom a line. chemfiles does not check that other
/// columns which it reads are there.
std::string mmcif_atoms(const LineSource& source, const CifItem& table) {
  std::string text = "loop_\n";
  std::vector<std::size_t> columns;
  for (const std::string_view name : {"type_symbol", "label", "Cartn_x", "Cartn_y", "Cartn_z", "pdbx_PDB_model_num"}) {
    const auto column = std::ranges::find(table.tags, "_atom_site_" + keyword(name == "label" ? "type_symbol" : name));
    if (column == table.tags.end() && name.starts_with("pdbx")) continue;
    if (column == table.tags.end()) source.fail_at(table.line, "the table of atoms has no column ", name);
    columns.push_back(static_cast<std::size_t>(column - table.tags.begin()));
    text.append("_atom_site.").append(name).push_back('\n');
  }
  const Words words = split(table.text);
  const std::size_t width = table.tags.size(), header = 1 + width;
  if (words.size() <= header || (words.size() - header) % width != 0) {
    source.fail_at(table.line, "the table of atoms is truncated: its values are no whole rows of ", width);
  }
  for (std::size_t row = header; row < words.size(); row += width) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      read_coordinate(source, table.line, words[row + columns[2 + axis]], axis);
    for (const std::size_t column : columns) text.append(words[row + column]).push_back(' ');
    text.back() = '\n';
  }
  return text + "#\n";
}

}  // namespace

std::optional<FrameText> next_cif_block(LineSource& source) {
  while (source.next_with_content()) {
    FrameText block;
    block.line = source.number();
    block.text = "data_block\n";
    std::string atoms;
    while (std::optional<CifItem> item = next_item(source)) {
      if (item->has({"_atom_site_cartn_x"}) && !item->has({"_atom_site_fract_x"})) {
        block.chemfiles_format = "mmCIF";
        atoms = mmcif_atoms(source, *item);
      } else if (item->has({"_atom_site_fract_x"})) {
        block.chemfiles_format = "CIF";
        atoms = std::move(item->text);
      } else if (item->has({"_cell_length_a", "_cell_length_b", "_cell_length_c", "_cell_angle_alpha",
                            "_cell_angle_beta", "_cell_angle_gamma"})) {
        if (block.cell_line == 0) block.cell_line = item->line;
        block.text.append(item->tags[0]).append(" ").append(item->first_value).push_back('\n');
      } else if (!item->operations.empty()) {
        block.operations = std::move(item->operations);
      } else if (block.space_group.empty() && item->has({"_symmetry_space_group_name_h-m", "_space_group_name_h-m_alt",
                                                         "_space_group_name_hall", "_symmetry_space_group_name_hall",
                                                         "_symmetry_int_tables_number", "_space_group_it_number"})) {
        block.space_group = unless_p1(item->first_value);
      }
    }
    if (atoms.empty()) continue;
    block.text.append(atoms);
    return block;
  }
  return std::nullopt;
}

}  // namespace vicinal::io::detail
