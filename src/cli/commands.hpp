#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include <vicinal/io/options.hpp>

// The subcommands. Each prints its result on standard output, and throws if it fails.
namespace vicinal::cli {

class Processes;

/// What every subcommand that searches a file takes.
struct SearchArguments {
  std::string file;
  double cutoff = std::numeric_limits<double>::infinity();
  std::optional<std::int64_t> k;  ///< For the nearest neighbours, in place of all within the cutoff.
  bool half = false;
  io::ReadOptions reading;
  std::string backend;  ///< Empty for the fastest that works here.
  std::optional<int> device;
};

struct NeighborsArguments : SearchArguments {
  bool ids = false;  ///< Whether the pairs name atoms by the ids in the file.
  std::string precision = "f64";
  std::array<std::int64_t, 3> replicate = {1, 1, 1};
  bool json = false;
  std::optional<std::string> output;
};

/// Collective, unless there is a k. The other subcommands are for one process.
void run_neighbors(const NeighborsArguments& arguments, const Processes& processes);

struct RdfArguments : SearchArguments {
  static constexpr int most_bins = 1'000'000;

  int bins = 200;
  std::optional<double> density;  ///< In place of each frame's own.
  std::optional<std::string> output;
  std::optional<std::string> plot;
};

void run_rdf(const RdfArguments& arguments, const Processes& processes);

struct OrderArguments : SearchArguments {
  std::vector<int> degrees = {4, 6};
  bool json = false;
  std::optional<std::string> output;
};

void run_order(const OrderArguments& arguments, const Processes& processes);

struct SampleArguments : SearchArguments {
  std::int64_t count = 0;
  bool ids = false;
};

void run_sample(const SampleArguments& arguments, const Processes& processes);

void run_info();

}  // namespace vicinal::cli
