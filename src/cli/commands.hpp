#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

// The subcommands. Each prints its result on standard output, and throws if it fails.
namespace vicinal::cli {

struct NeighborsArguments {
  std::string file;
  double cutoff = 0;
  std::optional<std::int64_t> frame;
  bool half = false;
  std::string precision = "f64";
  std::string backend;  ///< Empty for the fastest that was built.
  std::array<std::int64_t, 3> replicate = {1, 1, 1};
  bool json = false;
  std::optional<std::string> output;
};

void run_neighbors(const NeighborsArguments& arguments);

void run_info();

}  // namespace vicinal::cli
