#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vicinal::io::detail {

/// Numbers that follow each other in free text, with the words around them in lower case.
struct NumberRun {
  std::string label;  ///< The word before them, passing over units and words such as "size" and "is". It may be empty.
  std::string after;  ///< The word after them.
  std::string unit;   ///< The unit of length beside them, unless that is the ångström.
  std::vector<double> numbers;
  std::size_t whole = 0;  ///< How many of them are written as integers.
};

/// The runs of a line. Punctuation, and the x of "10 x 10 x 10", do not end a run.
std::vector<NumberRun> find_number_runs(std::string_view line);

}  // namespace vicinal::io::detail
