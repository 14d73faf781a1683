#pragma once

#include <array>
#include <string>
#include <vector>

namespace vicinal::perf {

extern const char* const scaling_usage;

struct Settings {
  std::array<int, 3> cells = {32, 32, 32};
  bool weak = false;
  bool independent = false;
  std::string backend;
  std::string precision = "f32";
  std::string list = "full";
  int repeats = 11;
  double seconds = 1;
  bool help = false;
};

/// Throws std::invalid_argument.
Settings parse_settings(const std::vector<std::string>& words);

}  // namespace vicinal::perf
