#include <algorithm>
#include <limits>
#include <memory>

#include "checks.hpp"
#include "formats.hpp"
#include "text.hpp"
#include "vector.hpp"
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

}  // namespace

void read_xyz(LineSource& source, Frame& frame) {
  const std::string_view count_word = without_comment(source.line());
  if (split(count_word).size() != 1) {
    source.fail("expected the atom count of a new frame, found ", quote(source.line()),
                "; does the frame before it have more atoms than its count says?");
  }
  const std::size_t count = read_atom_count(source, count_word);
  if (!source.next()) {
    // The empty comment of an empty last frame cannot be told from a trailing blank line, so it may be missing.
    if (count == 0) return;
    source.fail("the file is truncated: it ends before the frame's comment line");
  }
  const auto [columns, cell] = read_xyz_comment(source);
  if (cell) {
    frame.cell = *cell;
    frame.cell_line = source.number();
  }

  Words words;
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  for (std::size_t atom = 0; atom < count; ++atom) {
    next_atom_line(source, atom, count);
    split_atom_line(source, columns, words);
    // Plain XYZ may be ragged, but a last line that is shorter than all others was cut, perhaps within z.
    if (atom > 0 && atom + 1 == count && words.size() < fewest) {
      fail_columns(source, words.size(), "the lines before it have", fewest);
    }
    fewest = std::min(fewest, words.size());

    Vector& position = frame.positions.emplace_back();
    for (std::size_t axis = 0; axis < 3; ++axis) {
      position[axis] = read_coordinate(source, source.number(), words[columns.x + axis], axis);
    }
    if (columns.species) frame.species.emplace_back(words[*columns.species]);
  }
}

}  // namespace vicinal::io::detail
