#include "xyz_comment.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "checks.hpp"
#include "ipi_comment.hpp"
#include "key_values.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

using Pairs = std::vector<KeyValue>;

/// The pair with this key. Programs differ in its letter case, but ASE also writes a user's own `lattice` or
/// `properties` beside the real ones. So the exact spelling wins, and prose under any spelling is passed over.
const KeyValue* find_key(const LineSource& source, const Pairs& pairs, std::string_view key,
                         bool (*is_meant)(const KeyValue&)) {
  for (const bool exact : {true, false}) {
    const KeyValue* found = nullptr;
    for (const KeyValue& pair : pairs) {
      if (!(exact ? pair.key == key : keyword(pair.key) == keyword(key)) || !is_meant(pair)) continue;
      if (found && found->value != pair.value && pair.form != KeyValue::Form::bare) {
        source.fail("the key ", quote(key), " is given twice with different values");
      }
      if (!found) found = &pair;
    }
    if (found) return found;
  }
  return nullptr;
}

// Tells a cell, even a damaged one, from prose such as "lattice=fcc" or "lattice = 4.05".
bool is_meant_as_cell(const KeyValue& lattice) {
  const Words words = split(lattice.value, array_punctuation);
  const auto numbers = std::count_if(words.begin(), words.end(), [](auto word) { return to_real(word).has_value(); });
  return numbers > (lattice.key == "Lattice" && lattice.form != KeyValue::Form::bare ? 0 : 1);
}

bool is_meant_as_columns(const KeyValue& properties) { return split(properties.value, ":").size() > 2; }

Cell read_lattice(const LineSource& source, const KeyValue& lattice) {
  if (lattice.form == KeyValue::Form::unclosed) source.fail("the quote or bracket after Lattice= is not closed");
  std::vector<double> numbers;
  for (const std::string_view word : split(lattice.value, array_punctuation)) {
    numbers.push_back(read_real(source, source.number(), word, "a Lattice entry"));
  }
  if (const std::optional<Cell> cell = cell_from_numbers(numbers)) return *cell;
  source.fail("Lattice needs 9 numbers (or 3 sides, or 3 lengths and 3 angles), but ", quote(lattice.value), " has ",
              numbers.size(), cell_remedy);
}

/// The columns that Properties lists.
class PropertyColumns {
 public:
  struct Column {
    std::string_view name;
    std::size_t first, width;
  };

  PropertyColumns(const LineSource& source, std::string_view properties) {
    constexpr std::int64_t widest = 1 << 24;
    const Words fields = split(properties, ":,;");
    if (fields.size() % 3 != 0) source.fail("Properties must be name:type:count triples, found ", quote(properties));
    for (std::size_t k = 0; k < fields.size(); k += 3) {
      const std::int64_t width = to_integer(fields[k + 2]).value_or(0);
      if (width < 1 || width > widest) {
        source.fail("Properties gives ", quote(fields[k]), " the invalid column count ", quote(fields[k + 2]));
      }
      columns_.push_back({fields[k], count_, static_cast<std::size_t>(width)});
      count_ += columns_.back().width;
    }
  }

  /// The first of `wanted` that is listed, in that spelling or else in any letter case.
  const Column* find(std::initializer_list<std::string_view> wanted) const {
    for (const std::string_view name : wanted) {
      auto found = std::ranges::find(columns_, name, &Column::name);
      if (found == columns_.end()) {
        found = std::ranges::find(columns_, keyword(name), [](const Column& column) { return keyword(column.name); });
      }
      if (found != columns_.end()) return &*found;
    }
    return nullptr;
  }

  std::size_t count() const { return count_; }

 private:
  std::vector<Column> columns_;
  std::size_t count_ = 0;
};

XyzColumns read_properties(const LineSource& source, std::string_view properties) {
  const PropertyColumns columns(source, properties);
  const auto* const x = columns.find({"pos", "positions", "position"});
  if (!x) source.fail("Properties has no pos:R:3 for the positions: ", quote(properties));
  if (x->width != 3) source.fail("Properties gives ", quote(x->name), " ", x->width, " columns instead of 3");
  const auto first_of = [&](std::initializer_list<std::string_view> names) {
    const auto* const column = columns.find(names);
    return column ? std::optional(column->first) : std::nullopt;
  };
  return {.species = first_of({"species", "element", "symbols", "Z", "numbers", "type"}),
          .x = x->first,
          .id = first_of({"id", "ids"}),
          .count = columns.count()};
}

/// Whether the line has "lattice", an equals sign and nine numbers with no word between them, however they are quoted
/// and separated. Text from a web page or a word processor has no-break spaces and curly quotes in such places.
bool has_typeset_lattice(std::string_view line) {
  if (std::ranges::all_of(line, [](unsigned char c) { return c < 0x80; })) return false;
  const std::string text = keyword(line);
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

void read_cell(const LineSource& source, const KeyValue* lattice, XyzComment& comment) {
  if (lattice) {
    const Cell cell = read_lattice(source, *lattice);
    // QUIP writes a molecule with a lattice of zeros.
    if (has_vectors(cell)) comment.cell = cell;
    return;
  }
  if (has_typeset_lattice(source.line())) {
    source.fail("the Lattice cannot be read; write it with plain spaces and straight quotes, as Lattice=\"...\"");
  }
  comment.cell = read_ipi_cell(source);
  if (!comment.cell && comment.pbc != Flags{}) comment.informal_cell = find_informal_cell(source);
  comment.announces_vectors = source.line().find("%PBC") != std::string_view::npos;
}

}  // namespace

XyzComment read_xyz_comment(const LineSource& source, const ReadOptions& options) {
  check_ipi_quantity(source);
  const Pairs pairs = parse_key_values(source.line());
  const KeyValue* const properties = find_key(source, pairs, "Properties", is_meant_as_columns);
  const KeyValue* const lattice = find_key(source, pairs, "Lattice", is_meant_as_cell);
  const KeyValue* const pbc = find_key(source, pairs, "pbc", [](const KeyValue&) { return true; });

  XyzComment comment;
  if (properties) comment.columns = read_properties(source, properties->value);
  comment.pbc = options.pbc ? options.pbc : pbc ? to_flags(pbc->value) : std::nullopt;
  // Once the line is known to be extended XYZ, a damaged value is an error and no longer prose.
  if ((properties || lattice) && pbc && !comment.pbc) {
    source.fail("pbc needs three flags such as \"T T F\", found ", quote(pbc->value));
  }
  comment.is_plane =
      lattice && find_key(source, pairs, "dimensions", [](const KeyValue& pair) { return pair.value == "2"; });
  if (options.cell) return comment;
  try {
    read_cell(source, lattice, comment);
  } catch (const FileError&) {
    if (comment.pbc != Flags{}) throw;
  }
  return comment;
}

}  // namespace vicinal::io::detail
