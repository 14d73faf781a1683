#include "xyz_comment.hpp"

#include <algorithm>
#include <array>

#include "checks.hpp"
#include "key_values.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

using Flags = std::array<bool, 3>;

const KeyValue* find_key(const LineSource& source, const std::vector<KeyValue>& pairs, std::string_view key) {
  const KeyValue* found = nullptr;
  for (const KeyValue& pair : pairs) {
    if (pair.key != key) continue;
    if (found && found->value != pair.value && pair.form != KeyValue::Form::bare) {
      source.fail("the key ", quote(key), " is given twice with different values");
    }
    if (!found) found = &pair;
  }
  return found;
}

// The elements of an array in any of its notations, row after row.
Words items(const KeyValue& pair) { return split(pair.value, ",;[]{}\"'"); }

// Tells a cell, even a damaged one, from prose such as "lattice=fcc" or "lattice = 4.05".
bool is_meant_as_cell(const KeyValue& lattice) {
  const Words words = items(lattice);
  const auto numbers = std::count_if(words.begin(), words.end(), [](auto word) { return to_real(word).has_value(); });
  return numbers > (lattice.form == KeyValue::Form::bare ? 1 : 0);
}

Cell read_lattice(const LineSource& source, const KeyValue& lattice) {
  if (lattice.form == KeyValue::Form::unclosed) source.fail("the quote or bracket after Lattice= is not closed");
  const Words words = items(lattice);
  if (words.size() != 9 && words.size() != 3) {
    source.fail("Lattice needs 9 numbers (or 3 for a box), but ", quote(lattice.value), " has ", words.size());
  }
  Cell cell;
  for (std::size_t k = 0; k < words.size(); ++k) {
    cell.vectors[words.size() == 3 ? k : k / 3][k % 3] =
        read_real(source, source.number(), words[k], "a Lattice entry");
  }
  return cell;
}

// Three flags, one flag for all axes, or three letters in one word.
std::optional<Flags> to_flags(const KeyValue& pbc) {
  Words words = items(pbc);
  if (words.size() == 1) {
    const std::string_view word = words[0];
    const bool letters = word.size() == 3 && !to_logical(word);
    words = letters ? Words{word.substr(0, 1), word.substr(1, 1), word.substr(2, 1)} : Words(3, word);
  }
  if (words.size() != 3) return std::nullopt;
  Flags flags{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto flag = to_logical(words[axis]);
    if (!flag) return std::nullopt;
    flags[axis] = *flag;
  }
  return flags;
}

XyzColumns read_properties(const LineSource& source, std::string_view properties) {
  constexpr std::int64_t widest = 1 << 24;
  const Words fields = split(properties, ":,;");
  if (fields.size() % 3 != 0) source.fail("Properties must be name:type:count triples, found ", quote(properties));

  std::optional<std::size_t> x, name_column, number_column;
  std::size_t column = 0;
  for (std::size_t k = 0; k < fields.size(); k += 3) {
    const std::string name = keyword(fields[k]);
    const std::int64_t width = to_integer(fields[k + 2]).value_or(0);
    if (width < 1 || width > widest) {
      source.fail("Properties gives ", quote(fields[k]), " the invalid column count ", quote(fields[k + 2]));
    }
    if (name == "pos" || (!x && (name == "positions" || name == "position"))) {
      if (width != 3) source.fail("Properties gives ", quote(fields[k]), " ", width, " columns instead of 3");
      x = column;
    } else if (name == "species" || (!name_column && (name == "element" || name == "symbols"))) {
      name_column = column;
    } else if (!number_column && (name == "z" || name == "numbers" || name == "type")) {
      number_column = column;
    }
    column += static_cast<std::size_t>(width);
  }
  if (!x) source.fail("Properties has no pos:R:3 for the positions: ", quote(properties));
  return {.species = name_column ? name_column : number_column, .x = *x, .count = column};
}

/// Whether the line has "lattice", an equals sign and nine numbers with no word between them, however they are quoted
/// and separated. Text from a web page or a word processor has no-break spaces and curly quotes in such places.
bool shows_a_cell(std::string_view line) {
  std::string text(line);
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  const std::size_t key = text.find("lattice");
  if (key == std::string::npos) return false;
  const std::size_t first = key + std::string_view("lattice").size();
  const std::size_t end = std::min(text.find_first_of("abcfghijklmnopqrstuvwxyz", first), text.size());
  int numbers = 0;
  for (std::size_t at = text.find_first_of("0123456789", text.find('=', first)); at < end; ++numbers) {
    at = text.find_first_of("0123456789", text.find_first_not_of("0123456789.+-de", at));
  }
  return numbers >= 9;
}

}  // namespace

XyzComment read_xyz_comment(const LineSource& source) {
  const std::vector<KeyValue> pairs = parse_key_values(source.line());
  const KeyValue* const properties = find_key(source, pairs, "properties");
  const KeyValue* const lattice = find_key(source, pairs, "lattice");
  const KeyValue* const pbc = find_key(source, pairs, "pbc");
  // Once the line is known to be extended XYZ, a damaged value is an error and no longer prose.
  const bool extended =
      (properties && split(properties->value, ":").size() > 2) || (lattice && is_meant_as_cell(*lattice));

  XyzComment comment;
  if (extended && properties) comment.columns = read_properties(source, properties->value);
  const std::optional<Flags> flags = pbc ? to_flags(*pbc) : std::nullopt;
  if (extended && pbc && !flags) source.fail("pbc needs three flags such as \"T T F\", found ", quote(pbc->value));

  if (extended && lattice) {
    Cell cell = read_lattice(source, *lattice);
    std::copy_n(flags.value_or(Flags{true, true, true}).begin(), 3, cell.periodic);
    check_cell(source, source.number(), cell);
    comment.cell = cell;
  } else if (shows_a_cell(source.line())) {
    source.fail("the Lattice cannot be read; write it with plain spaces and straight quotes, as Lattice=\"...\"");
  } else if (flags.value_or(Flags{}) != Flags{}) {
    source.fail("pbc makes an axis periodic, but there is no Lattice to give the cell");
  }
  return comment;
}

}  // namespace vicinal::io::detail
