#include "data_sections.hpp"

#include <algorithm>
#include <set>

#include "checks.hpp"

namespace vicinal::io::detail {
namespace {

// A section that has one row for each of something that the header counts.
struct CountedSection {
  std::string_view title;
  std::string_view count;
  std::size_t least_columns;
  bool required;
};

constexpr CountedSection counted_sections[] = {
    {"Atoms", "atoms", 5, true},   {"Velocities", "atoms", 4, false},   {"Bonds", "bonds", 4, true},
    {"Angles", "angles", 5, true}, {"Dihedrals", "dihedrals", 6, true}, {"Impropers", "impropers", 6, true},
};

// Moves to the next row of a section whose rows start with a number. False on the next title or at the end.
bool next_row(LineSource& source) { return source.next_with_content() && !is_letter(trim(source.line())[0]); }

// Calls `visit(row, words)` for each row, and checks the section's shape.
template <class Visit>
void read_counted(LineSource& source, const CountedSection& section, std::int64_t expected, Visit visit) {
  Words words;
  std::int64_t rows = 0;
  for (std::size_t columns = 0; next_row(source); ++rows) {
    if (rows == expected) {
      source.fail("the ", section.title, " section is longer than the ", expected, " ", section.count,
                  " in the header");
    }
    const std::string_view row = without_comment(source.line());
    split(row, words);
    if (rows == 0) columns = words.size();
    if (columns < section.least_columns) fail_columns(source, columns, "this section needs", section.least_columns);
    if (words.size() != columns) fail_columns(source, words.size(), "the section's first row has", columns);
    visit(row, words);
  }
  if (rows < expected) {
    source.fail("the ", section.title, " section is truncated: it has ", rows, " of the ", expected, " ", section.count,
                " in the header");
  }
}

void read_atoms(LineSource& source, const CountedSection& section, std::int64_t expected, AtomsSection& atoms) {
  atoms.title_line = source.number();
  if (const std::size_t hash = source.line().find('#'); hash != std::string_view::npos) {
    atoms.hint = keyword(source.line().substr(hash + 1));
  }
  read_counted(source, section, expected, [&](std::string_view row, const Words& words) {
    atoms.columns = words.size();
    atoms.text.append(row).push_back('\n');
    atoms.lines.push_back(source.number());
  });
}

void read_type_labels(LineSource& source, DataSections& sections) {
  while (next_row(source)) {
    const Words words = split(without_comment(source.line()));
    if (words.size() != 2) fail_columns(source, words.size(), "a type label (number, label) has", 2);
    sections.type_labels[std::string(words[0])] = words[1];
  }
}

// Rows of masses and coefficients may start with a type label. They pass for titles, and are skipped like them.
void skip_section(LineSource& source) {
  do {
    // Stray words can end the header early, and the tilt is the one box line whose loss would go unnoticed.
    if (keyword(without_comment(source.line())).ends_with("xy xz yz")) {
      source.fail("the tilt line ", quote(source.line()), " is malformed or comes after the header");
    }
  } while (next_row(source));
}

}  // namespace

DataSections read_data_sections(LineSource& source, const DataHeader& header) {
  DataSections sections;
  std::set<std::string_view> seen;
  while (!source.line().empty()) {
    const std::string title = keyword(without_comment(source.line()));
    const auto* const section =
        std::find_if(std::begin(counted_sections), std::end(counted_sections),
                     [&](const CountedSection& known) { return keyword(known.title) == title; });
    if (title == "atom type labels") {
      read_type_labels(source, sections);
    } else if (section == std::end(counted_sections)) {
      skip_section(source);
    } else if (!seen.insert(section->title).second) {
      source.fail("a second ", section->title, " section; a data file holds one configuration");
    } else if (title == "atoms") {
      read_atoms(source, *section, header.count("atoms"), sections.atoms);
    } else if (title == "velocities") {
      read_counted(source, *section, header.count("atoms"), [&](std::string_view, const Words& words) {
        sections.velocity_columns = words.size();
        sections.moves_along_z = sections.moves_along_z || to_real(words[3]).value_or(0) != 0;
      });
    } else {
      read_counted(source, *section, header.count(section->count), [](std::string_view, const Words&) {});
    }
  }

  for (const CountedSection& section : counted_sections) {
    if (section.required && header.count(section.count) > 0 && !seen.contains(section.title)) {
      source.fail("the file is truncated: the header counts ", header.count(section.count), " ", section.count,
                  ", but there is no ", section.title, " section");
    }
  }
  return sections;
}

}  // namespace vicinal::io::detail
