#pragma once

#include <array>
#include <string>
#include <vector>

namespace vicinal::perf {

extern const char* const scaling_usage;

/// What one measurement runs. `scaling_usage` explains the fields.
struct Case {
  std::string system = "liquid";
  std::string method = "full";
  std::array<int, 3> cells = {20, 20, 20};
  bool balance = false;
  bool independent = false;
  int rebuild_every = 0;
  int sort_every = 10;
  int warm_up = 100;
  int steps = 100;
  int repeats = 3;
};

struct Settings {
  std::vector<Case> cases = {Case{}};
  std::string backend;
  bool help = false;
};

/// Throws std::invalid_argument.
Settings parse_settings(const std::vector<std::string>& words);

}  // namespace vicinal::perf
