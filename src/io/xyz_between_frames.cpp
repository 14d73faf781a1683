#include "xyz_between_frames.hpp"

#include <algorithm>
#include <string>

#include "cell_text.hpp"
#include "checks.hpp"
#include "informal_cell.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

/// QM9 follows the atoms with their frequencies, two SMILES strings and two InChI strings, a line each.
bool skip_qm9_lines(LineSource& source) {
  return source.next() && source.next() && trim(source.line()).starts_with("InChI=");
}

void refuse_cell_in_comment(const LineSource& source) {
  const std::optional<InformalCell> found = find_informal_cell(source);
  if (!found || found->evidence == InformalCell::Evidence::possible) return;
  source.fail("this comment seems to give a cell, but belongs to no frame; move it to the frame's second line",
              cell_remedy);
}

}  // namespace

bool CellVectorLines::take(const LineSource& source) {
  // This runs for every atom, so most lines are turned away by their first two letters.
  const std::string_view line = trim(source.line());
  if (line.find('_') != std::string_view::npos) take_beside_atom(source);
  if (!is_among(keyword(line.substr(0, 2)), {"ve", "tv", "of"})) return false;
  const Words words = split(without_comment(line));
  const std::string name = keyword(words[0]);
  if (name == "offset") return first_line_ > 0;  // Open Babel's origin, which changes no pair.
  if (!is_among(name, {"tv", "vec1", "vec2", "vec3", "vector1", "vector2", "vector3"})) return false;

  const auto axis = name == "tv" ? std::ranges::count(cell_.periodic, true) : name.back() - '1';
  set_vector(source, axis, std::span(words).subspan(1));
  return true;
}

void CellVectorLines::take_beside_atom(const LineSource& source) {
  const Words words = split(source.line());
  const auto key = std::ranges::find(words, "crystal_vector");
  if (words.end() - key > 1) set_vector(source, to_integer(key[1]).value_or(0) - 1, {key + 2, words.end()});
}

void CellVectorLines::set_vector(const LineSource& source, std::int64_t axis, std::span<const std::string_view> words) {
  if (axis < 0 || axis > 2 || cell_.periodic[axis])
    source.fail("the frame has too many cell vectors: ", quote(trim(source.line())));
  if (words.size() < 3) fail_columns(source, words.size() + 1, "a cell vector needs", 4);
  for (std::size_t a = 0; a < 3; ++a) {
    cell_.vectors[axis][a] = read_real(source, source.number(), words[a], "a cell vector");
  }
  cell_.periodic[axis] = true;
  if (first_line_ == 0) first_line_ = source.number();
}

void CellVectorLines::take_all_that_follow(LineSource& source) {
  while (source.next_nonblank()) {
    if (!take(source)) return source.put_back();
  }
}

bool next_xyz_frame(LineSource& source, const ReadOptions& options) {
  const bool needs_cell = !options.cell && options.pbc != Flags{};
  for (CellVectorLines overridden; source.next_nonblank();) {
    const Words words = split(without_comment(source.line()));
    if (words.empty()) {
      if (needs_cell) refuse_cell_in_comment(source);
      continue;
    }
    if (!needs_cell && overridden.take(source)) continue;
    const bool is_whole = words[0].find_first_not_of("+-0123456789") == std::string_view::npos;
    if (words.size() == 1 && is_whole) return true;

    const std::int64_t number = source.number();
    const std::string found = quote(source.line());
    if (to_real(words[0]) && skip_qm9_lines(source)) continue;
    source.fail_at(number, "expected an atom count, found ", found,
                   number > 1 ? "; does the frame before it have more atoms than its count says?" : "");
  }
  return false;
}

}  // namespace vicinal::io::detail
