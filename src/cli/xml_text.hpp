#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace vicinal::cli {

/// Any bytes as the text of an XML element. Control characters and whatever is not UTF-8 become U+FFFD. After `longest`
/// characters, an ellipsis stands for the rest.
std::string xml_text(std::string_view bytes, std::size_t longest = SIZE_MAX);

}  // namespace vicinal::cli
