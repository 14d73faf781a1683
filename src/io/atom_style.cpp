#include "atom_style.hpp"

#include <algorithm>

#include "text.hpp"

namespace vicinal::io::detail {
namespace {

constexpr AtomStyle::Use usual = AtomStyle::Use::usual;
constexpr std::string_view topology = "bonds angles dihedrals impropers";

constexpr AtomStyle all_styles[] = {
    {"atomic", "itxyz", "", 4, usual},
    {"charge", "itqxyz", "", 4, usual},
    {"bond", "imtxyz", "bonds", 4, usual},
    {"angle", "imtxyz", "bonds angles", 4, usual},
    {"molecular", "imtxyz", topology, 4, usual},
    {"full", "imtqxyz", topology, 4, usual},
    {"sphere", "itrpxyz", "", 7, usual},
    {"ellipsoid", "itfpxyz", "ellipsoids", 7, usual},
    {"dipole", "itqxyzrrr", "", 4, usual},
    {"amoeba", "imtqxyz", topology},
    {"apip", "itxyz"},
    {"body", "itfpxyz", "bodies", 7},
    {"bpm/sphere", "imtrpxyz", "bonds", 7},
    {"dielectric", "imtqxyzrrrrrrrr", topology},
    {"dpd", "itrxyz"},
    {"edpd", "itrrxyz"},
    {"electron", "itqnrxyz", "", 5},
    {"granular", "itrpxyz", "", 7},
    {"line", "imtfpxyz", "lines", 7},
    {"mdpd", "itrxyz"},
    {"meso", "itrrrxyz"},
    {"oxdna", "itxyz", "bonds"},
    {"peri", "itppxyz"},
    {"rheo", "itnrxyz"},
    {"rheo/thermal", "itnrrxyz"},
    {"smd", "itmrrrrrrrxyz"},
    {"smd", "itmrrrrxyz"},
    {"sph", "itrrrxyz"},
    {"spin", "itxyzrrrr"},
    {"spin", "itpxyzrrr"},
    {"template", "imnntxyz", topology},
    {"tri", "imtfpxyz", "triangles", 0},
    {"wavepacket", "itqnrnrrxyz", "", 0},
    {"hybrid", "itxyz*", "bonds angles dihedrals impropers ellipsoids lines triangles bodies", 0},
    {"tdpd", "itxyz*"},
};

}  // namespace

std::span<const AtomStyle> atom_styles() { return all_styles; }

const AtomStyle* find_atom_style(std::string_view text) {
  const Words words = split(text, "#,:;=()");
  if (words.empty()) return nullptr;
  // An accelerated variant, such as full/kk, has the layout of its base. Any other suffix makes another style.
  const std::string name = keyword(words[0]);
  const auto* const found = std::ranges::find(all_styles, name.substr(0, name.find("/kk")), &AtomStyle::name);
  return found == std::end(all_styles) ? nullptr : found;
}

std::string atom_style_names() {
  std::string names;
  for (const AtomStyle& style : all_styles) {
    if (&style == find_atom_style(style.name)) names.append(names.empty() ? "" : ", ").append(style.name);
  }
  return names;
}

// LAMMPS takes any word that starts with neither a digit nor an asterisk, but to take -0.5 would hide a wrong style.
bool is_type_label(std::string_view word) {
  return is_letter(word[0]) || (!is_digit(word[0]) && word[0] != '*' && !to_real(word));
}

}  // namespace vicinal::io::detail
