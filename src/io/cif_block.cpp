// Takes from a CIF or mmCIF file the cell, the atoms and the symmetry. chemfiles gets only the cell and a table with
// the columns that it needs. It would apply a space group by its name, in the standard setting, which need not be the
// file's, and it does not check that the columns which it reads are there.

#include <algorithm>
#include <map>

#include "checks.hpp"
#include "frame_text.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

/// The one value of a tag, or its values in a loop.
struct CifColumn {
  std::int64_t line = 0;
  std::vector<std::string> values;
};

/// By tag, in lower case and with '_' for '.'.
using CifBlock = std::map<std::string, CifColumn, std::less<>>;

/// Removes the first word from `rest`. One in quotes may hold blanks, and ends at a quote that a blank follows.
std::string_view take_cif_word(std::string_view& rest) {
  const bool is_quoted = rest[0] == '\'' || rest[0] == '"';
  std::size_t end = 1;
  while (end < rest.size() && !(is_blank(rest[end]) && (!is_quoted || (end > 1 && rest[end - 1] == rest[0])))) ++end;
  const std::string_view word = rest.substr(0, end);
  rest = trim(rest.substr(end));
  return word;
}

/// A value that stands between two lines that start with ';'. Only the first line that is not blank is kept.
std::string read_text_field(LineSource& source) {
  std::string first(trim(source.line().substr(1)));
  while (true) {
    if (!source.next()) source.fail("the file is truncated: it ends in a text field");
    if (source.line().starts_with(';')) return first;
    if (first.empty()) first = trim(source.line());
  }
}

/// Reads up to the line that opens the next block.
CifBlock read_cif_block(LineSource& source) {
  CifBlock block;
  std::vector<CifColumn*> columns;
  std::size_t values = 0;
  const auto add = [&](std::string_view value) {
    if (!columns.empty()) columns[values++ % columns.size()]->values.emplace_back(value);
  };
  while (source.next_with_content()) {
    if (source.line().starts_with(';')) {
      add(read_text_field(source));
      continue;
    }
    if (keyword(trim(source.line()).substr(0, 5)) == "data_") {
      source.put_back();
      break;
    }
    for (std::string_view rest = trim(source.line()); !rest.empty() && rest[0] != '#';) {
      const std::string_view word = take_cif_word(rest);
      const bool is_tag = word[0] == '_', is_loop = word.size() == 5 && keyword(word) == "loop_";
      if (is_loop || (is_tag && values > 0)) {
        columns.clear();
        values = 0;
      }
      if (is_tag) {
        std::string tag = keyword(word);
        std::ranges::replace(tag, '.', '_');
        columns.push_back(&(block[tag] = {source.number(), {}}));
      } else if (!is_loop) {
        add(word[0] == '\'' || word[0] == '"' ? word.substr(1, word.size() - 2) : word);
      }
    }
  }
  return block;
}

/// That of the first of these tags which has a value, or null.
const CifColumn* find_column(const CifBlock& block, std::initializer_list<std::string_view> tags) {
  for (const std::string_view tag : tags) {
    if (const auto found = block.find(tag); found != block.end() && !found->second.values.empty())
      return &found->second;
  }
  return nullptr;
}

/// Such as 8.1 for "8.1(2)".
std::string_view without_uncertainty(std::string_view number) { return number.substr(0, number.find('(')); }

void take_cell(const LineSource& source, const CifBlock& block, FrameText& frame) {
  std::vector<double> numbers;
  for (const std::string name : {"length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"}) {
    const CifColumn* const column = find_column(block, {"_cell_" + name});
    const bool is_known = column != nullptr && !is_among(column->values[0], {"?", "."});
    const std::string_view number = is_known ? without_uncertainty(column->values[0]) : name[0] == 'a' ? "90" : "0";
    if (is_known && frame.cell_line == 0) frame.cell_line = column->line;
    numbers.push_back(read_real(source, is_known ? column->line : frame.line, number, "_cell_" + name));
    frame.text += vicinal::detail::concatenate("_cell_", name, ' ', number, '\n');
  }
  frame.cell = crystal_cell(source, frame.cell_line, numbers);
}

void take_symmetry(const LineSource& source, const CifBlock& block, FrameText& frame) {
  if (const auto* listed = find_column(block, {"_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz"})) {
    for (const std::string& text : listed->values) {
      const std::optional<SymmetryOperation> operation = to_symmetry_operation(text);
      if (!operation) source.fail_at(listed->line, "malformed symmetry operation ", quote(text));
      frame.operations.push_back(*operation);
    }
  }
  for (const std::string_view tag :
       {"_space_group_name_h-m_alt", "_symmetry_space_group_name_h-m", "_space_group_name_hall",
        "_symmetry_space_group_name_hall", "_space_group_it_number", "_symmetry_int_tables_number"}) {
    const CifColumn* const name = find_column(block, {tag});
    if (name != nullptr && frame.space_group.empty()) frame.space_group = unless_p1(name->values[0]);
  }
  if (find_column(block, {"_space_group_symop_magn_operation_xyz"}) != nullptr) frame.space_group = "magnetic";
}

/// The element, or else the letters with which the label starts. Those need not be an element: HO1 may be hydrogen.
std::string species_of(std::string_view text, bool is_element) {
  const std::string letters(text.begin(), std::ranges::find_if_not(text, is_letter));
  return letters.empty() ? "X" : is_element ? element_symbol(letters) : letters;
}

void take_atoms(const LineSource& source, const CifBlock& block, bool is_fractional, FrameText& frame) {
  const std::string prefix = is_fractional ? "_atom_site_fract_" : "_atom_site_cartn_";
  const CifColumn* const elements = find_column(block, {"_atom_site_type_symbol"});
  const CifColumn* const models = is_fractional ? nullptr : find_column(block, {"_atom_site_pdbx_pdb_model_num"});
  const std::array columns = {find_column(block, {prefix + 'x'}), find_column(block, {prefix + 'y'}),
                              find_column(block, {prefix + 'z'}),
                              elements != nullptr ? elements : find_column(block, {"_atom_site_label"})};
  const std::int64_t line = columns[0]->line;
  const std::size_t count = columns[0]->values.size();
  for (const CifColumn* const column : {columns[1], columns[2], columns[3], models != nullptr ? models : columns[0]}) {
    if (column == nullptr) source.fail_at(line, "the atoms need three coordinates, and a type_symbol or a label");
    if (column->values.size() != count) source.fail_at(line, "the table of atoms is truncated: its last row is short");
  }

  frame.text += is_fractional ? "loop_\n_atom_site_label\n_atom_site_fract_x\n_atom_site_fract_y\n_atom_site_fract_z\n"
                              : "loop_\n_atom_site.label\n_atom_site.Cartn_x\n_atom_site.Cartn_y\n_atom_site.Cartn_z\n"
                                "_atom_site.type_symbol\n_atom_site.pdbx_PDB_model_num\n";
  for (std::size_t atom = 0; atom < count; ++atom) {
    frame.text += species_of(columns[3]->values[atom], elements != nullptr);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::string_view number = without_uncertainty(columns[axis]->values[atom]);
      read_coordinate(source, line, number, axis);
      frame.text.append(" ").append(number);
    }
    if (!is_fractional) {
      frame.text += " X " + std::to_string(models != nullptr ? to_integer(models->values[atom]).value_or(1) : 1);
    }
    frame.text += '\n';
  }
  frame.text += "#\n";  // chemfiles knows no other end of an mmCIF loop.
}

}  // namespace

std::optional<FrameText> next_cif_block(LineSource& source) {
  while (source.next_with_content()) {
    FrameText frame;
    frame.line = source.number();
    if (split(without_comment(source.line())).size() > 1)
      source.fail("the name of a block must stand alone on its line");
    const CifBlock block = read_cif_block(source);
    const bool is_fractional = find_column(block, {"_atom_site_fract_x"}) != nullptr;
    if (!is_fractional && find_column(block, {"_atom_site_cartn_x"}) == nullptr) continue;

    frame.chemfiles_format = is_fractional ? "CIF" : "mmCIF";
    frame.text = "data_block\n";
    take_cell(source, block, frame);
    if (!frame.cell.periodic[0]) {
      if (is_fractional) source.fail_at(frame.line, "the block has fractional coordinates, but no cell");
      frame.text = "data_block\n";
    }
    take_symmetry(source, block, frame);
    take_atoms(source, block, is_fractional, frame);
    return frame;
  }
  return std::nullopt;
}

}  // namespace vicinal::io::detail
