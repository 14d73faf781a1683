#include "atom_style.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "text.hpp"

namespace vicinal::io::detail {
namespace {

using Styles = std::vector<const AtomStyle*>;

constexpr std::string_view remedy =
    "; name the style after the title, as in 'Atoms # style' with atomic, charge, "
    "molecular, full, hybrid or another style";

const AtomStyle* hinted_style(std::string_view hint) {
  const Words words = split(hint, "#,");
  if (words.empty()) return nullptr;
  // An accelerated variant, such as full/kk, has the layout of its base.
  const std::string_view base = words[0].substr(0, words[0].rfind('/'));
  for (const AtomStyle& style : atom_styles) {
    if (style.name == words[0] || style.name == base) return &style;
  }
  return nullptr;
}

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

Styles fitting_styles(const LineSource& source, const DataHeader& header, const AtomsSection& atoms) {
  Styles styles;
  for (const AtomStyle& style : atom_styles) {
    if (style.allows(atoms.columns)) styles.push_back(&style);
  }
  const std::int64_t types = header.count("atom types");
  atoms.for_each_row([&](const Words& row, std::int64_t line) {
    std::erase_if(styles, [&](const AtomStyle* style) { return !fits(*style, row, types); });
    if (styles.empty()) {
      source.fail_at(line, "no atom style fits these ", row.size(), " columns and the header's ", types, " atom types",
                     remedy);
    }
  });
  return styles;
}

// Whether the three columns from `x` on stay in the box and spread over it, as charges, radii and flags do not.
bool fills_box(const AtomsSection& atoms, const Box& box, std::size_t x) {
  constexpr double slack = 0.05, least_spread = 0.25;
  Vector least = {1, 1, 1}, most = {0, 0, 0};
  bool inside = true;
  atoms.for_each_row([&](const Words& row, std::int64_t) {
    const auto value = [&](std::size_t axis) { return to_real(row[x + axis]).value_or(0); };
    const Vector fractions = box.to_fractions({value(0), value(1), value(2)});
    for (std::size_t axis = 0; axis < 3; ++axis) {
      inside = inside && std::abs(fractions[axis] - 0.5) <= 0.5 + slack;
      least[axis] = std::min(least[axis], fractions[axis]);
      most[axis] = std::max(most[axis], fractions[axis]);
    }
  });
  return inside && std::min({most[0] - least[0], most[1] - least[1], most[2] - least[2]}) >= least_spread;
}

// For a given number of columns the usual styles agree on the coordinates. Some rare style nearly always fits as well,
// so it casts doubt only if it places the atoms in the box and the usual ones do not.
const AtomStyle& choose_style(const LineSource& source, const DataHeader& header, const AtomsSection& atoms,
                              const Styles& styles) {
  const AtomStyle& first = *styles.front();
  const bool usual = first.use == AtomStyle::Use::usual;
  for (const AtomStyle* rival : styles) {
    if (rival->x() == first.x()) continue;
    if (usual && fills_box(atoms, header.box, first.x())) break;
    if (usual && !fills_box(atoms, header.box, rival->x())) continue;
    source.fail_at(atoms.title_line, "the atom style is ambiguous: x is column ", first.x() + 1, " in style ",
                   first.name, " but column ", rival->x() + 1, " in style ", rival->name, remedy);
  }
  // A hybrid fits anything, a damaged file of another style included.
  if (first.open_ended()) source.fail_at(atoms.title_line, "the rows fit no usual atom style", remedy);
  return first;
}

std::optional<std::size_t> choose_type_column(const DataHeader& header, const AtomsSection& atoms, Styles styles,
                                              const AtomStyle& chosen) {
  std::erase_if(styles, [&](const AtomStyle* style) { return style->x() != chosen.x() || style->use != chosen.use; });
  // Only the styles with molecules can hold bonds, and theirs are the ones with the type in the third column.
  const auto has_molecules = [](const AtomStyle* style) { return style->type() == 2; };
  if (std::none_of(styles.begin(), styles.end(), has_molecules)) return 1;
  if (std::all_of(styles.begin(), styles.end(), has_molecules) || header.count("bonds") > 0) return 2;

  bool same = true, labelled = true;
  atoms.for_each_row([&](const Words& row, std::int64_t) {
    same = same && row[1] == row[2];
    labelled = labelled && is_type_label(row[2]);
  });
  return same || labelled ? std::optional<std::size_t>(2) : std::nullopt;
}

}  // namespace

bool is_type_label(std::string_view word) { return is_letter(word[0]); }

AtomColumns find_atom_columns(const LineSource& source, const DataHeader& header, const AtomsSection& atoms) {
  if (const AtomStyle* const style = hinted_style(atoms.hint)) {
    if (!style->allows(atoms.columns)) {
      source.fail_at(atoms.lines.front(), "atom style ", style->name, " has ", style->columns(), " columns, or ",
                     style->columns() + 3, " with image flags, but the row has ", atoms.columns);
    }
    return {style->x(), style->type()};
  }
  const Styles styles = fitting_styles(source, header, atoms);
  const AtomStyle& chosen = choose_style(source, header, atoms, styles);
  return {chosen.x(), choose_type_column(header, atoms, styles, chosen)};
}

}  // namespace vicinal::io::detail
