#include "xml_text.hpp"

#include <bit>

namespace vicinal::cli {
namespace {

/// The length of the first character, or 0 if that is not UTF-8, is a control character, or is barred from XML.
std::size_t printable_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > bytes.size()) return 0;

  std::uint32_t code = lead & (0x7FU >> length);
  for (std::size_t k = 1; k < length; ++k) {
    const auto next = static_cast<unsigned char>(bytes[k]);
    if ((next & 0xC0U) != 0x80) return 0;
    code = code << 6 | (next & 0x3FU);
  }
  constexpr std::uint32_t least[] = {0xA0, 0x800, 0x10000};  // A lower code is overlong, or a control character.
  const bool barred = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
  return code < least[length - 2] || barred ? 0 : length;
}

}  // namespace

std::string xml_text(std::string_view bytes, std::size_t longest) {
  std::string text;
  for (std::size_t characters = 0; !bytes.empty(); ++characters) {
    if (characters == longest) return text + "&#x2026;";
    const std::size_t length = printable_length(bytes);
    switch (bytes[0]) {
      case '&': text += "&amp;"; break;
      case '<': text += "&lt;"; break;
      case '>': text += "&gt;"; break;
      default: text += length > 0 ? bytes.substr(0, length) : "&#xFFFD;";
    }
    bytes.remove_prefix(length > 0 ? length : 1);
  }
  return text;
}

}  // namespace vicinal::cli
