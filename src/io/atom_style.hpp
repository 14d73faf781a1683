#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace vicinal::io::detail {

/// The layout of a row in the Atoms section of a LAMMPS data file. Three image flags may follow it.
struct AtomStyle {
  /// How readily the style is assumed when the file does not name one.
  enum class Use { usual, rare };

  std::string_view name;
  /// A letter a column: i id, m molecule, t type, q charge, x y z, f 0 or 1, n integer, p positive, r any real. A final
  /// '*' stands for any further columns.
  std::string_view layout;
  /// Those of the header's counts that only some styles can have, such as "bonds angles".
  std::string_view holds = {};
  /// Of a row in the Velocities section, or 0 if that varies.
  std::size_t velocity_columns = 4;
  Use use = Use::rare;

  constexpr std::size_t x() const { return layout.find('x'); }
  constexpr std::size_t type() const { return layout.find('t'); }
  constexpr bool open_ended() const { return layout.ends_with('*'); }
  constexpr std::size_t columns() const { return layout.size() - (open_ended() ? 1 : 0); }

  /// Whether a row may have this many columns.
  constexpr bool allows(std::size_t count) const {
    return open_ended() ? count >= columns() : count == columns() || count == columns() + 3;
  }
};

/// The styles of LAMMPS as of July 2026, and some that it or LIGGGHTS had before. The usual ones come first and
/// the open-ended ones last. A second style of one name is its earlier layout.
std::span<const AtomStyle> atom_styles();

/// The style whose name is the first word of `text`, in any letter case and with any suffix such as /kk. Null if none
/// is.
const AtomStyle* find_atom_style(std::string_view text);

/// All names, for a message.
std::string atom_style_names();

/// Whether `word` can be a type label in place of a type's number.
bool is_type_label(std::string_view word);

}  // namespace vicinal::io::detail
