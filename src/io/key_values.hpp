#pragma once

#include <string_view>
#include <vector>

namespace vicinal::io::detail {

/// A key=value pair from the comment line of an XYZ frame.
struct KeyValue {
  /// `enclosed` is in quotes, brackets or braces. `unclosed` opens like that, but has no proper end.
  enum class Form { bare, enclosed, unclosed };

  std::string_view key;
  std::string_view value;  ///< Without its outer quotes, brackets or braces.
  Form form;
};

/// The pairs on a comment line. Any text is accepted, as the line may be prose: words without a value are skipped.
std::vector<KeyValue> parse_key_values(std::string_view line);

}  // namespace vicinal::io::detail
