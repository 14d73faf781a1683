#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "data_header.hpp"
#include "data_sections.hpp"
#include "line_source.hpp"

namespace vicinal::io::detail {

/// The layout of a row in the Atoms section. Three image flags may follow it.
struct AtomStyle {
  /// How readily the style is assumed when the file does not name one.
  enum class Use { usual, rare };

  std::string_view name;
  /// A letter a column: i id, m molecule, t type, x y z, f 0 or 1, n integer, p positive, r any real. A final '*'
  /// stands for any further columns.
  std::string_view layout;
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

/// The styles of LAMMPS.
inline constexpr AtomStyle atom_styles[] = {
    {"atomic", "itxyz", AtomStyle::Use::usual},
    {"charge", "itrxyz", AtomStyle::Use::usual},
    {"bond", "imtxyz", AtomStyle::Use::usual},
    {"angle", "imtxyz", AtomStyle::Use::usual},
    {"molecular", "imtxyz", AtomStyle::Use::usual},
    {"full", "imtrxyz", AtomStyle::Use::usual},
    {"sphere", "itrpxyz", AtomStyle::Use::usual},
    {"ellipsoid", "itfpxyz", AtomStyle::Use::usual},
    {"dipole", "itrxyzrrr", AtomStyle::Use::usual},
    {"body", "itfpxyz"},
    {"bpm/sphere", "imtrpxyz"},
    {"dielectric", "imtrxyzrrrrrrrr"},
    {"dpd", "itrxyz"},
    {"edpd", "itrrxyz"},
    {"electron", "itrnrxyz"},
    {"hybrid", "itxyz*"},
    {"line", "imtfpxyz"},
    {"mdpd", "itrxyz"},
    {"peri", "itppxyz"},
    {"smd", "itmrrrrrrrxyz"},
    {"sph", "itrrrxyz"},
    {"spin", "itxyzrrrr"},
    {"tdpd", "itxyz*"},
    {"tri", "imtfpxyz"},
    {"wavepacket", "itrnrnrrxyz"},
};

/// The columns to read from the Atoms section.
struct AtomColumns {
  std::size_t x = 0;
  std::optional<std::size_t> type;  ///< Empty if two columns could hold the type, and they differ.
};

/// The columns of the style that the section's hint names, or else of the styles that fit all its rows and the header.
/// Throws where the place of the coordinates is in doubt. The section must have rows.
AtomColumns find_atom_columns(const LineSource& source, const DataHeader& header, const AtomsSection& atoms);

/// Whether `word` can be a type label in place of a type's number.
bool is_type_label(std::string_view word);

}  // namespace vicinal::io::detail
