#include <algorithm>
#include <limits>
#include <memory>

#include "checks.hpp"
#include "formats.hpp"
#include "lammps_box.hpp"
#include "text.hpp"
#include "vector.hpp"
#include "xyz_between_frames.hpp"
#include "xyz_comment.hpp"

namespace vicinal::io::detail {
namespace {

void drop_comment(Words& words) {
  words.erase(std::find_if(words.begin(), words.end(), [](auto word) { return word[0] == '#'; }), words.end());
}

// Makes one word of each string in double quotes that holds blanks.
void join_quoted(Words& words) {
  for (auto first = words.begin(); first != words.end(); ++first) {
    if (!first->starts_with('"') || (first->size() > 1 && first->ends_with('"'))) continue;
    const auto last = std::find_if(first + 1, words.end(), [](auto word) { return word.ends_with('"'); });
    if (last == words.end()) return;
    *first = std::string_view(std::to_address(first->begin()), std::to_address(last->end()));
    words.erase(first + 1, last + 1);
  }
}

// Splits the current line, and makes sure that it has the columns that will be read.
void split_atom_line(const LineSource& source, const XyzColumns& columns, Words& words) {
  split(source.line(), words);
  if (!columns.count) {
    drop_comment(words);
    if (words.size() < 4) fail_columns(source, words.size(), "an XYZ atom (species x y z) needs", 4);
  } else if (words.size() != *columns.count) {
    join_quoted(words);
    drop_comment(words);
    if (words.size() != *columns.count) fail_columns(source, words.size(), "Properties lists", *columns.count);
  }
}

/// Notices the columns "id type x y z" in plain XYZ, which would otherwise be read as "species x y z" and one more.
class LeadingIds {
 public:
  void add(const Words& words) {
    possible_ = possible_ && words.size() > 4 && to_integer(words[0]) && to_integer(words[1]);
    has_fraction_ = has_fraction_ || (possible_ && !to_integer(words[2]) && !to_integer(words[4]));
  }

  bool found() const { return possible_ && has_fraction_; }

 private:
  bool possible_ = true, has_fraction_ = false;
};

void read_atom_lines(LineSource& source, const XyzColumns& columns, std::size_t count, Frame& frame,
                     CellVectorLines& vector_lines) {
  Words words;
  LeadingIds leading_ids;
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  for (std::size_t atom = 0; atom < count; ++atom) {
    next_atom_line(source, atom, count);
    if (vector_lines.take(source)) continue;
    split_atom_line(source, columns, words);
    // Plain XYZ may be ragged, but a last line that is shorter than all others was cut, perhaps within z.
    if (!frame.positions.empty() && atom + 1 == count && words.size() < fewest) {
      fail_columns(source, words.size(), "the lines before it have", fewest);
    }
    fewest = std::min(fewest, words.size());
    leading_ids.add(words);

    Vector& position = frame.positions.emplace_back();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      position[axis] = read_coordinate(source, source.number(), words[columns.x + axis], axis);
    }
    if (columns.species) frame.species.emplace_back(words[*columns.species]);
    if (columns.id) append_id(words[*columns.id], frame);
  }
  if (!columns.count && leading_ids.found()) {
    source.fail_at(frame.line + 1,
                   "the atom lines start with two integers, so x may be the second or the third column; ",
                   "name the columns on this line, as in Properties=id:I:1:type:I:1:pos:R:3");
  }
}

}  // namespace

void read_xyz(LineSource& source, const ReadOptions& options, Frame& frame) {
  const std::size_t count = read_atom_count(source, without_comment(source.line()));
  if (!source.next()) {
    // The empty comment of an empty last frame cannot be told from a trailing blank line, so it may be missing.
    if (count == 0) return;
    source.fail("the file is truncated: it ends before the frame's comment line");
  }
  const std::int64_t comment_line = source.number();
  const XyzComment comment = read_xyz_comment(source, options);
  CellVectorLines vector_lines;
  read_atom_lines(source, comment.columns, count, frame, vector_lines);
  // Looking past the atoms makes a pipe wait for the next frame, so it is done only while the cell is still in doubt.
  const bool needs_cell = !options.cell && comment.pbc != Flags{};
  if (needs_cell && !comment.cell) vector_lines.take_all_that_follow(source);

  if (comment.cell) {
    frame.cell = *comment.cell;
    frame.cell_line = comment_line;
  } else if (vector_lines.first_line() > 0) {
    frame.cell = vector_lines.cell();
    frame.cell_line = vector_lines.first_line();
  } else if (comment.informal_cell && confirm(source, *comment.informal_cell, frame.positions)) {
    frame.cell = comment.informal_cell->cell;
    frame.cell_line = comment_line;
  } else if (needs_cell && !options.pbc && (comment.pbc || comment.announces_vectors)) {
    source.fail_at(comment_line, "pbc makes an axis periodic, but there is no Lattice; add one", cell_remedy);
  }
  if (comment.pbc) std::ranges::copy(*comment.pbc, frame.cell.periodic);
  if (comment.is_plane && !frame.cell.periodic[2] && lie_at_one_height(frame.positions)) frame.dimensions = 2;
}

}  // namespace vicinal::io::detail
