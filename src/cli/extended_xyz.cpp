#include "extended_xyz.hpp"

#include <algorithm>
#include <cctype>
#include <string_view>
#include <unordered_set>

#include "../io/cell_text.hpp"
#include "number_text.hpp"

namespace vicinal::cli {
namespace {

std::string_view unquoted(std::string_view name) {
  return name.size() > 2 && name.front() == '"' && name.back() == '"' ? name.substr(1, name.size() - 2) : name;
}

/// In any letter case. X stands for an unknown element.
bool is_element(std::string_view name) {
  constexpr std::string_view symbols =
      " x h he li be b c n o f ne na mg al si p s cl ar k ca sc ti v cr mn fe co ni cu zn ga ge as se br kr rb sr y zr"
      " nb mo tc ru rh pd ag cd in sn sb te i xe cs ba la ce pr nd pm sm eu gd tb dy ho er tm yb lu hf ta w re os ir"
      " pt au hg tl pb bi po at rn fr ra ac th pa u np pu am cm bk cf es fm md no lr rf db sg bh hs mt ds rg cn nh fl"
      " mc lv ts og ";
  std::string word = " ";
  for (const unsigned char c : name) word += static_cast<char>(std::tolower(c));
  return name.size() <= 2 && symbols.find(word + ' ') != std::string_view::npos;
}

bool is_type_number(std::string_view name) {
  return name.size() <= 9 && name.find_first_not_of("0123456789") == std::string_view::npos;
}

/// ASE refuses a file whose `species` are not all elements. OVITO and io::Reader take `type` in their place.
const char* species_property(const std::vector<std::string>& species) {
  std::unordered_set<std::string_view> names;
  for (const std::string& name : species) names.insert(unquoted(name));
  if (std::all_of(names.begin(), names.end(), is_element)) return "species:S:1";
  return std::all_of(names.begin(), names.end(), is_type_number) ? "type:I:1" : "type:S:1";
}

/// Escapes as in a URL whatever some reader takes for a blank, a quote or a comment, or cannot decode.
void append_word(std::string& text, std::string_view name) {
  for (const unsigned char c : name) {
    if (c > ' ' && c <= '~' && c != '"' && c != '#' && c != '%' && c != '\\') {
      text += static_cast<char>(c);
    } else {
      text += {'%', "0123456789ABCDEF"[c / 16], "0123456789ABCDEF"[c % 16]};
    }
  }
}

std::string frame_header(const io::Frame& frame, const std::vector<AtomColumn>& columns) {
  std::string text = number_text(frame.positions.size()) + '\n';
  if (io::detail::has_vectors(frame.cell)) {
    for (int k = 0; k < 9; ++k) append_number(text += k == 0 ? "Lattice=\"" : " ", frame.cell.vectors[k / 3][k % 3]);
    text += "\" ";
  }
  text.append("Properties=").append(species_property(frame.species)).append(":pos:R:3");
  for (const AtomColumn& column : columns) text.append(":").append(column.name).append(":R:1");
  if (!frame.ids.empty()) text += ":id:I:1";
  for (int axis = 0; axis < 3; ++axis) {
    text.append(axis == 0 ? " pbc=\"" : " ").append(frame.cell.periodic[axis] ? "T" : "F");
  }
  return text + (frame.dimensions == 2 ? "\" dimensions=2\n" : "\"\n");
}

}  // namespace

void write_extended_xyz(const io::Frame& frame, const std::vector<AtomColumn>& columns,
                        const std::function<void(const std::string&)>& write) {
  std::string text = frame_header(frame, columns);
  for (std::size_t atom = 0; atom < frame.positions.size(); ++atom) {
    append_word(text, frame.species.empty() ? "X" : unquoted(frame.species[atom]));
    for (const double coordinate : frame.positions[atom]) append_number(text += ' ', coordinate);
    for (const AtomColumn& column : columns) append_number(text += ' ', column.values[atom]);
    if (!frame.ids.empty()) append_number(text += ' ', frame.ids[atom]);
    text += '\n';
    if (text.size() < 1 << 16) continue;
    write(text);
    text.clear();
  }
  write(text);
}

}  // namespace vicinal::cli
