#include "frame_text.hpp"

#include <algorithm>

#include "checks.hpp"
#include "formats.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

void append_line(FrameText& frame, std::string_view line) {
  while (!line.empty() && is_blank(line.back())) line.remove_suffix(1);
  frame.text.append(line).push_back('\n');
}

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

/// Keeps the name, the coordinates and the element. Without a residue, chemfiles looks for no bonds and warns of none.
void append_pdb_atom(FrameText& frame, std::string_view line) {
  frame.text.append("ATOM      1 ").append(line.substr(12, 4)).append(14, ' ').append(line.substr(30, 24));
  const std::string_view element = trim(columns(line, 76, 2));
  if (!element.empty() && std::ranges::all_of(element, is_letter)) {
    frame.text.append(24 - element.size(), ' ').append(element);
  }
  frame.text.push_back('\n');
}

}  // namespace

std::string unless_p1(std::string_view group) {
  std::string name;
  for (const std::string_view word : split(group, "'\"")) name.append(name.empty() ? "" : " ").append(word);
  return is_among(keyword(name), {"p 1", "p1", "1", "?", "."}) ? "" : name;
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
    if (record.starts_with("ATOM") || record == "HETATM") {
      check_coordinates(source_, 30);
      if (!has_atoms) atoms.line = source_.number();
      append_pdb_atom(atoms, line);
    } else if (record == "CRYST1") {
      pdb_cell_ = {};
      append_line(pdb_cell_, line.substr(0, 54));
      pdb_cell_.cell_line = source_.number();
      pdb_cell_.space_group = unless_p1(columns(line, 55, 11));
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
  pdb_has_ends_ = true;
  FrameText frame = pdb_cell_;
  frame.text.append(atoms.text).append("END\n");
  frame.chemfiles_format = "PDB";
  frame.line = atoms.line;
  return frame;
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
  const Words box = split(source_.line());
  if (box.size() != 3 && box.size() != 9)
    source_.fail("expected 3 or 9 numbers for the box, found ", quote(source_.line()));
  for (std::size_t k = 0; k < box.size(); ++k) {
    const bool must_be_zero = k == 3 || k == 4 || k == 6;
    if (read_real(source_, frame.cell_line, box[k], "the box") != 0 && must_be_zero) {
      source_.fail("the box must have a along x and b in the xy plane, as GROMACS writes it");
    }
    frame.text.append(box[k]).push_back(k + 1 < box.size() ? ' ' : '\n');
  }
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
    append_line(frame, source_.line());
  } else {
    source_.put_back();
  }
  Words words;
  for (std::size_t atom = 0; atom < count; ++atom) {
    next_atom_line(source_, atom, count);
    split(source_.line(), words);
    if (words.size() < 6) fail_columns(source_, words.size(), "Tinker has at least", 6);
    for (std::size_t axis = 0; axis < 3; ++axis) read_coordinate(source_, source_.number(), words[2 + axis], axis);
    frame.text.append(words[0].data(), words[4].data() + words[4].size()).append(" 0\n");  // Without the bonds.
  }
  return frame;
}

}  // namespace vicinal::io::detail
