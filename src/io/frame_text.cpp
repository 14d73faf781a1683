#include "frame_text.hpp"

#include <algorithm>
#include <utility>

#include "cell_text.hpp"
#include "checks.hpp"
#include "formats.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

/// What stands in the columns from `first`, counted from 0, as far as the line has them.
std::string_view columns(std::string_view line, std::size_t first, std::size_t count = std::string_view::npos) {
  return line.substr(std::min(first, line.size()), count);
}

/// chemfiles takes a blank field for 0.
void check_coordinates(const LineSource& source, std::size_t first_column) {
  if (source.line().size() < first_column + 24) source.fail("the line is truncated: ", quote(source.line()));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    read_coordinate(source, source.number(), trim(source.line().substr(first_column + 8 * axis, 8)), axis);
  }
}

bool is_pdb_atom(std::string_view record) { return record.starts_with("ATOM") || record == "HETATM"; }

/// The species goes where the name is. Without a residue, chemfiles looks for no bonds and warns of none.
void append_pdb_atom(FrameText& frame, std::string_view line) {
  const std::string_view element = trim(columns(line, 76, 2));
  std::string name(line.substr(12, 4));
  if (!element.empty() && std::ranges::all_of(element, is_letter)) name = element_symbol(element);
  name.resize(18, ' ');
  frame.text.append("ATOM      1 ").append(name).append(line.substr(30, 24)).push_back('\n');
}

std::vector<double> cell_numbers(const LineSource& source, const Words& words) {
  std::vector<double> numbers;
  for (const std::string_view word : words) numbers.push_back(read_real(source, source.number(), word, "the cell"));
  return numbers;
}

/// The box has the diagonal first, and then perhaps the other entries by rows.
Cell gro_cell(const LineSource& source) {
  std::vector<double> box = cell_numbers(source, split(source.line()));
  if (box.size() != 3 && box.size() != 9)
    source.fail("expected 3 or 9 numbers for the box, found ", quote(source.line()));
  box.resize(9);
  for (double& length : box) length *= 10;
  return {.vectors = {{box[0], box[3], box[4]}, {box[5], box[1], box[6]}, {box[7], box[8], box[2]}}};
}

}  // namespace

std::string unless_p1(std::string_view group) {
  std::string name;
  for (const std::string_view word : split(group, "'\"")) name.append(name.empty() ? "" : " ").append(word);
  return is_among(keyword(name), {"p 1", "p 1 1", "p1", "1", "?", "."}) ? "" : name;
}

std::string element_symbol(std::string_view letters) {
  std::string symbol = keyword(letters);
  symbol[0] = static_cast<char>(symbol[0] - 'a' + 'A');
  return symbol;
}

Cell crystal_cell(const LineSource& source, std::int64_t line, std::span<const double> numbers) {
  if ((numbers[0] == 0 || numbers[0] == 1) && numbers[1] == numbers[0] && numbers[2] == numbers[0]) return {};
  const std::optional<Cell> cell = cell_from_numbers(numbers);
  if (!cell) source.fail_at(line, "no cell has these lengths and angles");
  return *cell;
}

std::optional<FrameText> FrameCutter::next() {
  switch (format_) {
    case Format::pdb: return next_pdb();
    case Format::gro: return next_gro();
    case Format::tinker: return next_tinker();
    default: return next_cif_block(source_);
  }
}

std::optional<FrameText> FrameCutter::next_pdb() {
  FrameText atoms;
  bool has_ended = false, is_model = false;
  while (!has_ended && source_.next()) {
    const std::string_view line = source_.line(), record = trim(line.substr(0, 6));
    const bool has_atoms = !atoms.text.empty();
    if (is_pdb_atom(record)) {
      if (has_atoms && pdb_cell_.cell_line > atoms.line && !is_model) {
        source_.fail("atoms follow a second cell, but the last frame has no END");
      }
      check_coordinates(source_, 30);
      if (!has_atoms) atoms.line = source_.number();
      append_pdb_atom(atoms, line);
    } else if (record == "CRYST1") {
      read_cryst1();
    } else if (record == "MODEL") {
      if (has_atoms) source_.fail("a MODEL begins before the last one has ended with ENDMDL");
      is_model = true;
    } else if (record == "END" || record == "ENDMDL") {
      has_ended = has_atoms;
      is_model = false;
    }
  }
  // Many programs leave out the END of a single frame.
  if (!has_ended && (is_model || (pdb_has_ends_ && !atoms.text.empty()))) {
    source_.fail("the file is truncated: its last frame has no ENDMDL or END");
  }
  if (atoms.text.empty()) return std::nullopt;
  if (!std::exchange(pdb_has_ends_, true) && pdb_cell_.cell_line == 0 && needs_cell_) look_for_late_cell();
  FrameText frame = pdb_cell_;
  frame.text.append(atoms.text).append("END\n");
  frame.chemfiles_format = "PDB";
  frame.line = atoms.line;
  return frame;
}

void FrameCutter::read_cryst1() {
  pdb_cell_ = {};
  pdb_cell_.cell_line = source_.number();
  if (!needs_cell_) return;
  // Large numbers touch each other, so the columns count, unless the numbers stand apart elsewhere.
  const std::string_view line = source_.line();
  Words words = split(columns(line, 6));
  words.resize(6);
  std::string_view group = columns(line, 55, 11);
  if (std::ranges::all_of(words, [](std::string_view word) { return to_real(word).has_value(); })) {
    const auto end = static_cast<std::size_t>(words[5].data() + words[5].size() - line.data());
    group = columns(line, end + 1, 11);
  } else {
    for (std::size_t k = 0; k < 6; ++k)
      words[k] = trim(k < 3 ? columns(line, 6 + 9 * k, 9) : columns(line, 12 + 7 * k, 7));
  }
  pdb_cell_.cell = crystal_cell(source_, source_.number(), cell_numbers(source_, words));
  pdb_cell_.space_group = unless_p1(group);
}

/// Some programs write each cell after its atoms.
void FrameCutter::look_for_late_cell() {
  while (source_.next()) {
    const std::string_view record = trim(source_.line().substr(0, 6));
    if (record == "CRYST1") read_cryst1();
    if (!is_pdb_atom(record) && record != "MODEL") continue;
    if (pdb_cell_.cell_line == 0) return source_.put_back();
    source_.fail_at(pdb_cell_.cell_line,
                    "the first CRYST1 stands between two frames, and could belong to either; move ",
                    "each before its atoms", cell_remedy);
  }
}

std::optional<FrameText> FrameCutter::next_gro() {
  // The title may be blank, and so may the last lines of the file.
  if (!source_.next()) return std::nullopt;
  const bool has_title = !trim(source_.line()).empty();
  FrameText frame;
  frame.chemfiles_format = "GRO";
  frame.line = source_.number();
  if (!source_.next_nonblank()) {
    if (has_title) source_.fail("the file is truncated: it ends after the title of a frame");
    return std::nullopt;
  }
  if (!has_title && !to_integer(trim(source_.line()))) {  // That blank line stood between two frames.
    frame.line = source_.number();
    source_.next();
  }
  const std::size_t count = read_atom_count(source_, trim(source_.line()));
  frame.text = vicinal::detail::concatenate("title\n", count, '\n');
  for (std::size_t atom = 0; atom < count; ++atom) {
    next_atom_line(source_, atom, count);
    check_coordinates(source_, 20);
    frame.text.append("    1     ").append(source_.line().substr(10, 34)).push_back('\n');
  }
  if (!source_.next_nonblank()) source_.fail("the file is truncated: it ends before the box");
  frame.cell_line = source_.number();
  if (needs_cell_) frame.cell = gro_cell(source_);
  frame.text += "1 1 1\n";
  return frame;
}

std::optional<FrameText> FrameCutter::next_tinker() {
  if (!source_.next_nonblank()) return std::nullopt;
  FrameText frame;
  frame.chemfiles_format = "Tinker";
  frame.line = source_.number();
  const std::size_t count = read_atom_count(source_, split(source_.line())[0]);
  if (count == 0) source_.fail("the frame has no atoms");
  frame.text = vicinal::detail::concatenate(count, '\n');
  next_atom_line(source_, 0, count);
  if (is_tinker_cell(source_.line())) {
    frame.cell_line = source_.number();
    if (needs_cell_) frame.cell = crystal_cell(source_, frame.cell_line, cell_numbers(source_, split(source_.line())));
  } else {
    source_.put_back();
  }
  Words words;
  for (std::size_t atom = 0; atom < count; ++atom) {
    next_atom_line(source_, atom, count);
    split(source_.line(), words);
    if (words.size() < 6) fail_columns(source_, words.size(), "Tinker has at least", 6);
    for (std::size_t axis = 0; axis < 3; ++axis) read_coordinate(source_, source_.number(), words[2 + axis], axis);
    for (std::size_t k = 0; k < 5; ++k) frame.text.append(words[k]).push_back(' ');
    frame.text += "0\n";  // A type, and no bonds.
  }
  return frame;
}

}  // namespace vicinal::io::detail
