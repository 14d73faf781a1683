#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vicinal::io::detail {

/// A key=value pair from the comment line of an XYZ frame.
struct KeyValue {
  /// `enclosed` is in quotes, brackets or braces. `unclosed` opens like that, but has no proper end.
  enum class Form { bare, enclosed, unclosed };

  std::string key;         ///< In lower case.
  std::string_view value;  ///< Without its outer quotes, brackets or braces.
  Form form;
};

/// The pairs on a comment line. Any text is accepted, as the line may be prose: words without a value are skipped.
std::vector<KeyValue> parse_key_values(std::string_view line);

/// The value of T, true, .true., yes, 1 and their opposites, in any letter case.
std::optional<bool> to_logical(std::string_view word);

}  // namespace vicinal::io::detail
