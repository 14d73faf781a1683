#include "recognise.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "data_header.hpp"
#include "formats.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

using namespace std::string_view_literals;

/// The path as one word of a shell.
std::string shell_word(const std::filesystem::path& path) {
  std::string word = path.native().starts_with('-') ? "'./" : "'";
  for (const char letter : path.native()) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

/// The command is `before`, the path, and `after`.
[[noreturn]] void fail_with_conversion(const LineSource& source, std::string_view format, std::string_view before,
                                       std::string_view after) {
  source.fail_at(0, "this is ", format, ", which vicinal does not read; convert it with: ", before, ' ',
                 shell_word(source.path()), ' ', after);
}

/// Empty for text.
std::optional<Format> binary_format(const LineSource& source) {
  const std::string_view start = source.first_bytes();
  const auto has = [&](std::size_t offset, std::string_view bytes) {
    return start.size() >= offset && start.substr(offset).starts_with(bytes);
  };
  const auto is_dcd_at = [&](std::size_t offset) { return has(offset, "CORD") && start.find('\0') < offset; };
  if (is_dcd_at(4) || is_dcd_at(8)) return Format::dcd;  // After a record marker of 4 or 8 bytes.
  if (has(0, "\0\0\x07\xcb"sv)) return Format::xtc;      // 1995
  if (has(0, "\0\0\x07\xc9"sv)) return Format::trr;      // 1993
  if (has(0, "CDF\x02")) return Format::netcdf;

  if (has(0, "CDF\x01") || has(0, "CDF\x05") || has(0, "\x89HDF")) {
    fail_with_conversion(source, "HDF5, or NetCDF without 64-bit offsets", "nccopy -k 64-bit-offset", "converted.nc");
  }
  if (has(0, "- of Ulm"))
    fail_with_conversion(source, "a trajectory of ASE", "ase convert -i traj", "converted.extxyz");
  if (has(0, "SQLite format 3")) {
    fail_with_conversion(source, "a database like ASE's", "ase convert -i db", "converted.extxyz");
  }
  if (has(0, "\xdf\x65\xdf\x65\xdf\x65\xdf\x65")) {
    fail_with_conversion(source, "a GSD file of HOOMD-blue",
                         "python -c \"import sys, ovito.io as io; io.export_file(io.import_file(sys.argv[1]), "
                         "sys.argv[2], 'xyz', columns=['Particle Type', 'Position.X', 'Position.Y', 'Position.Z'], "
                         "multiple_frames=True)\"",
                         "converted.extxyz");
  }
  if (start.find('\0') != std::string_view::npos) {
    source.fail_at(1, "the file is binary or UTF-16, but must be ASCII or UTF-8 text", Decompressor::formats);
  }
  return std::nullopt;
}

bool are_reals(std::span<const std::string_view> words) {
  return std::ranges::all_of(words, [](std::string_view word) { return to_real(word).has_value(); });
}

bool has_reals(std::string_view line, std::size_t count) {
  const Words words = split(without_comment(line));
  return words.size() == count && are_reals(words);
}

/// A residue's number, its name and the atom's, and the atom's number fill 20 columns. The coordinates follow.
bool is_gro_atom(std::string_view line) {
  return line.size() >= 44 && to_integer(trim(line.substr(0, 5))) &&
         std::ranges::any_of(line.substr(5, 10), is_letter) && to_integer(trim(line.substr(15, 5))) &&
         line.find('.', 15) > 20;
}

/// A number, a name, the coordinates and a type. The bonded atoms follow.
bool is_tinker_atom(std::string_view line) {
  const Words words = split(line);
  return words.size() >= 6 && to_integer(words[0]) && !to_real(words[1]) && are_reals(std::span(words).subspan(2, 3)) &&
         to_integer(words[5]);
}

/// For the formats whose first line may be a number, like that of XYZ.
std::optional<Format> format_by_three_lines(LineSource& source) {
  std::array<std::string, 3> lines;
  for (std::string& line : lines) line = source.next() ? source.line() : "";
  source.rewind(LineSource::Keep::all);

  const Words first = split(lines[0]), third = split(lines[2]);
  const bool reads_as_xyz = has_reals(lines[0], 1) && third.size() >= 4 && are_reals(std::span(third).subspan(1, 3));
  if (to_integer(trim(lines[1])) && is_gro_atom(lines[2]) && !reads_as_xyz) return Format::gro;
  // The comment of an XYZ file may look like an atom, so that line alone tells only where there is no second atom.
  const bool has_one_atom = !first.empty() && first[0] == "1" && is_tinker_atom(lines[1]) && split(lines[1])[0] == "1";
  const bool has_atoms = is_tinker_atom(lines[2]) && (is_tinker_atom(lines[1]) || is_tinker_cell(lines[1]));
  if (!first.empty() && to_integer(first[0]) && (has_one_atom || has_atoms)) {
    return Format::tinker;
  }
  if ((has_reals(lines[1], 1) || has_reals(lines[1], 3)) && has_reals(lines[2], 3)) {
    fail_with_conversion(source, "a POSCAR or an XDATCAR of VASP",
                         source.path().filename().native().find("XDATCAR") == std::string::npos
                             ? "ase convert -i vasp"
                             : "ase convert -i vasp-xdatcar",
                         "converted.extxyz");
  }
  return std::nullopt;
}

// Whether the next line that is neither blank nor a comment belongs to the header of a LAMMPS data file.
bool data_header_follows(LineSource& source) {
  return source.next_with_content() && is_data_header_line(source.line());
}

Format text_format(LineSource& source) {
  if (const auto format = format_by_three_lines(source)) return *format;
  if (!source.next_with_content()) source.fail_at(1, "the file is empty");
  const std::int64_t first_number = source.number();
  const std::string first(source.line());
  if (is_dump_item(first)) return Format::lammps_dump;
  if (is_data_header_line(first)) return Format::lammps_data;

  // The title of a data file may be a number, and the comment of an XYZ file may read "3 atoms", so the line after
  // those two decides.
  if (to_real(without_comment(first))) {
    return source.next() && data_header_follows(source) ? Format::lammps_data : Format::xyz;
  }
  // A few lines, because the header may open with counts that only some LAMMPS package knows.
  for (int tries = 0; tries < 8; ++tries) {
    if (data_header_follows(source)) return Format::lammps_data;
  }
  if (keyword(first).starts_with("data_")) return Format::cif;
  if (is_among(trim(std::string_view(first).substr(0, 6)),
               {"HEADER", "TITLE", "COMPND", "AUTHOR", "EXPDTA", "REMARK", "CRYST1", "MODEL", "ATOM", "HETATM",
                "SEQRES", "SOURCE", "KEYWDS", "HELIX", "SHEET", "SSBOND", "ORIGX1", "SCALE1"})) {
    return Format::pdb;
  }
  source.fail_at(first_number, "unknown format: expected an atom count (XYZ), 'ITEM:' (LAMMPS dump), a title and a ",
                 "header (LAMMPS data), or the start of a PDB, GRO, CIF or Tinker file, found ", quote(first));
}

}  // namespace

bool is_tinker_cell(std::string_view line) { return has_reals(line, 6); }

Format recognise(LineSource& source) {
  const std::optional<Format> binary = binary_format(source);
  const Format format = binary ? *binary : text_format(source);
  source.rewind(LineSource::Keep::line);
  return format;
}

}  // namespace vicinal::io::detail
