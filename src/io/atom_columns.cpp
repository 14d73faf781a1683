#include "atom_columns.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "atom_style.hpp"
#include "text.hpp"

namespace vicinal::io::detail {
namespace {

using Styles = std::vector<const AtomStyle*>;

// Among so few, any columns may look like coordinates by chance.
constexpr std::size_t few_atoms = 16;

constexpr std::string_view style_remedy =
    "; name the style with --atom-style, or after the title as in 'Atoms # style', with atomic, charge, molecular, "
    "full, hybrid or another style";

// Reals always pass: a bad coordinate says nothing about the style, and gets its own message later.
bool fits(char kind, std::string_view word, std::int64_t types) {
  const auto within = [&](std::int64_t least, std::int64_t most) {
    const auto value = to_integer(word);
    return value && *value >= least && *value <= most;
  };
  constexpr std::int64_t any = std::numeric_limits<std::int64_t>::max();
  switch (kind) {
    case 't': return within(1, types > 0 ? types : any) || is_type_label(word);
    case 'm':
    case 'n': return within(-any, any);
    case 'f': return within(0, 1);
    case 'p': return to_real(word) > 0.0;
    default: return true;
  }
}

bool fits(const AtomStyle& style, const Words& row, std::int64_t types) {
  const std::size_t checked = style.open_ended() ? style.columns() : row.size();
  for (std::size_t k = 0; k < checked; ++k) {
    if (!fits(k < style.columns() ? style.layout[k] : 'n', row[k], types)) return false;
  }
  return true;
}

bool holds_what_the_header_counts(const AtomStyle& style, const DataHeader& header) {
  const Words held = split(style.holds);
  return std::ranges::all_of(split(find_atom_style("hybrid")->holds), [&](std::string_view count) {
    return header.count(count) == 0 || std::ranges::find(held, count) != held.end();
  });
}

Styles fitting_styles(const LineSource& source, const DataHeader& header, const DataSections& sections) {
  Styles styles;
  for (const AtomStyle& style : atom_styles()) {
    const bool velocities_fit = sections.velocity_columns == 0 || style.velocity_columns == 0 ||
                                sections.velocity_columns == style.velocity_columns;
    if (style.allows(sections.atoms.columns) && velocities_fit && holds_what_the_header_counts(style, header)) {
      styles.push_back(&style);
    }
  }
  const std::int64_t types = header.count("atom types");
  sections.atoms.for_each_row([&](const Words& row, std::int64_t line) {
    std::erase_if(styles, [&](const AtomStyle* style) { return !fits(*style, row, types); });
    if (styles.empty()) {
      source.fail_at(line, "no atom style fits these ", row.size(), " columns and the header's ", types, " atom types",
                     style_remedy);
    }
  });
  return styles;
}

template <class T>
std::size_t count_distinct(std::vector<T> values) {
  std::ranges::sort(values);
  return static_cast<std::size_t>(std::unique(values.begin(), values.end()) - values.begin());
}

/// How much three columns look like coordinates. Those stay in the box and spread over it, and take many values, as
/// charges, radii and flags do not.
struct Likeness {
  bool inside = true;      ///< No atom lies further out than it can drift between two wraps.
  bool all_inside = true;  ///< No atom lies outside at all.
  bool fills = true;       ///< They span a good part of every axis.
  std::size_t places = 0;  ///< The distinct positions.
  std::size_t values = 0;  ///< The distinct values of the column that has the fewest.

  Likeness(const AtomsSection& atoms, LammpsBox box, std::size_t x) {
    std::vector<Vector> points;
    atoms.for_each_row([&](const Words& row, std::int64_t) {
      // A bad coordinate gets its own message later, and must not upset the sorts here.
      const auto value = [&](std::size_t axis) {
        const double number = to_real(row[x + axis]).value_or(0);
        return std::isfinite(number) ? number : 0;
      };
      points.push_back({value(0), value(1), value(2)});
    });
    const bool is_flat = box.is_two_dimensional(points, 1e-12);
    if (box.cell.vectors[2][2] == 0) box.cell.vectors[2][2] = 1;
    const Spread spread = box.spread_of(points);
    places = values = count_distinct(points);
    for (std::size_t axis = 0; axis < (is_flat ? 2 : 3); ++axis) {
      const double outside = std::max(-spread.least[axis], spread.most[axis] - 1);
      inside = inside && outside <= 0.05;
      all_inside = all_inside && outside <= 1e-6;
      fills = fills && spread.extent()[axis] >= 0.25;
      std::vector<double> column(points.size());
      std::ranges::transform(points, column.begin(), [&](const Vector& point) { return point[axis]; });
      values = std::min(values, count_distinct(std::move(column)));
    }
    fills = fills && inside;
  }

  /// Whether these columns are the better coordinates in some respect, and tell the atoms apart no worse.
  bool outdoes(const Likeness& other) const {
    return inside && places >= other.places && values >= other.values &&
           (places > other.places || values > 4 * other.values || (fills && !other.fills) ||
            (all_inside && !other.all_inside && !other.fills));
  }
};

bool has_impossible_charge(const AtomsSection& atoms, const AtomStyle& style) {
  const std::size_t column = style.layout.find('q');
  bool found = false;
  if (column == std::string_view::npos) return false;
  atoms.for_each_row(
      [&](const Words& row, std::int64_t) { found = found || std::abs(to_real(row[column]).value_or(0)) > 8; });
  return found;
}

// For a given number of columns the usual styles agree on the coordinates. Some rare style nearly always fits as well,
// so it casts doubt on a usual one only if its columns look more like coordinates. A rare one must outdo all others,
// on more than a few atoms unless the header counts its bodies, lines or triangles.
const AtomStyle& choose_style(const LineSource& source, const DataHeader& header, const AtomsSection& atoms,
                              const Styles& styles) {
  const AtomStyle& first = *styles.front();
  const Likeness own(atoms, header.box, first.x());
  const bool is_suspect = !own.fills && has_impossible_charge(atoms, first);
  const bool has_evidence = own.places > few_atoms || header.count(first.holds) > 0;
  std::vector<std::size_t> cleared = {first.x()};
  for (const AtomStyle* rival : styles) {
    if (std::ranges::find(cleared, rival->x()) != cleared.end()) continue;
    const Likeness other(atoms, header.box, rival->x());
    const bool in_doubt = first.use == AtomStyle::Use::usual ? other.outdoes(own) || (is_suspect && other.inside)
                                                             : !(has_evidence && own.outdoes(other));
    if (in_doubt) {
      source.fail_at(atoms.title_line, "the atom style is ambiguous: x is column ", first.x() + 1, " in style ",
                     first.name, " but column ", rival->x() + 1, " in style ", rival->name, style_remedy);
    }
    cleared.push_back(rival->x());
  }
  // A hybrid fits any row that is longer than the bare coordinates, that of a damaged file of another style included.
  if (first.open_ended() && atoms.columns > first.columns() && !(own.inside && own.values > few_atoms)) {
    source.fail_at(atoms.title_line, "no usual atom style fits the rows and the header", style_remedy);
  }
  return first;
}

/// LAMMPS has moved the coordinates of some styles, and files of both kinds bear the same name.
const AtomStyle& choose_layout(const LineSource& source, const DataHeader& header, const AtomsSection& atoms,
                               const AtomStyle& named) {
  const auto rank = [&](const AtomStyle& style) {
    const Likeness likeness(atoms, header.box, style.x());
    return std::pair(likeness.places, likeness.inside ? likeness.values : 0);
  };
  const AtomStyle* chosen = nullptr;
  for (const AtomStyle& style : atom_styles()) {
    if (style.name != named.name || !style.allows(atoms.columns)) continue;
    if (!chosen || rank(style) > rank(*chosen)) chosen = &style;
  }
  if (chosen) return *chosen;
  source.fail_at(atoms.lines.front(), "atom style ", named.name, " has ", named.columns(), " columns, or ",
                 named.columns() + 3, " with image flags, but the row has ", atoms.columns);
}

/// Three more columns that are no image flags show that the hint names the wrong style.
void check_image_flags(const LineSource& source, const AtomsSection& atoms, const AtomStyle& style) {
  if (style.open_ended() || atoms.columns == style.columns()) return;
  atoms.for_each_row([&](const Words& row, std::int64_t line) {
    for (const std::string_view flag : std::span(row).last(3)) {
      if (to_integer(flag) || to_real(flag) == 0.0) continue;
      source.fail_at(line, "by the atom style ", style.name, " the last three columns are image flags, but ",
                     quote(flag), " is no integer; pass the right style with --atom-style");
    }
  });
}

std::optional<std::size_t> choose_type_column(const AtomsSection& atoms, Styles styles, const AtomStyle& chosen) {
  std::erase_if(styles, [&](const AtomStyle* style) { return style->x() != chosen.x() || style->use != chosen.use; });
  if (std::ranges::all_of(styles, [&](const AtomStyle* style) { return style->type() == chosen.type(); })) {
    return chosen.type();
  }
  // The type is in the second column, or in the third after a molecule.
  bool same = true, labelled = true;
  atoms.for_each_row([&](const Words& row, std::int64_t) {
    same = same && row[1] == row[2];
    labelled = labelled && is_type_label(row[2]);
  });
  return same || labelled ? std::optional<std::size_t>(2) : std::nullopt;
}

/// The columns that a hint such as "id type x y z" lists, if it has a word for each column before z.
std::optional<AtomColumns> listed_columns(const AtomsSection& atoms) {
  const Words names = split(atoms.hint, "#,");
  const auto x = static_cast<std::size_t>(std::ranges::search(names, Words{"x", "y", "z"}).begin() - names.begin());
  if (x == names.size() || (names.size() != atoms.columns && names.size() + 3 != atoms.columns)) return std::nullopt;
  const auto type = std::ranges::find_if(names, [](std::string_view name) { return name.ends_with("type"); });
  return AtomColumns{x, type == names.end() ? std::nullopt : std::optional<std::size_t>(type - names.begin())};
}

/// The style that the hint names, as in "full" or "atom_style full". Null if there is no hint, or only a sentence.
const AtomStyle* hinted_style(const LineSource& source, const AtomsSection& atoms) {
  const Words words = split(atoms.hint, "#,:;=()");
  const auto label = std::ranges::find_if(words, [](std::string_view word) { return word.ends_with("style"); });
  const bool is_labelled = words.end() - label > 1;
  if (words.empty()) return nullptr;
  if (const AtomStyle* const style = find_atom_style(words[0])) return style;
  if (const AtomStyle* const style = is_labelled ? find_atom_style(label[1]) : nullptr) return style;
  if (words.size() > 2 && !is_labelled) return nullptr;
  source.fail_at(atoms.title_line, "the atom style ", quote(atoms.hint),
                 " is not known; pass --atom-style with a style ",
                 "that has the same columns, or list them as in 'Atoms # id type q x y z'");
}

}  // namespace

AtomColumns find_atom_columns(const LineSource& source, const DataHeader& header, const DataSections& sections,
                              std::string_view given_style) {
  const AtomsSection& atoms = sections.atoms;
  if (const auto listed = given_style.empty() && !find_atom_style(atoms.hint) ? listed_columns(atoms) : std::nullopt) {
    return *listed;
  }
  if (const AtomStyle* const style = given_style.empty() ? hinted_style(source, atoms) : find_atom_style(given_style)) {
    const AtomStyle& layout = choose_layout(source, header, atoms, *style);
    if (given_style.empty()) check_image_flags(source, atoms, layout);
    return {layout.x(), layout.type()};
  }
  const Styles styles = fitting_styles(source, header, sections);
  const AtomStyle& chosen = choose_style(source, header, atoms, styles);
  return {chosen.x(), choose_type_column(atoms, styles, chosen)};
}

}  // namespace vicinal::io::detail
