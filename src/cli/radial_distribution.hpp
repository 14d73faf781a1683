#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <vicinal/io/frame.hpp>

#include "commands.hpp"

namespace vicinal::cli {

/// The mean of the frames' g(r), each normalised with its own atoms and density. docs/command-line.md has the formula.
class RadialDistribution {
 public:
  explicit RadialDistribution(const RdfArguments& arguments);

  /// Throws InvalidArgument for a frame that has no g(r).
  void check(const io::Frame& frame) const;

  /// `counts` has the pairs of a checked frame for each bin, in both directions.
  void add(const io::Frame& frame, const std::vector<std::int64_t>& counts);

  std::int64_t frames() const { return frames_; }

  /// For each bin.
  std::vector<double> g() const;

  /// TSV with a header.
  std::string table() const;

 private:
  /// Over the frames so far.
  struct Sums {
    std::int64_t pairs = 0;
    double pairs_per_atom = 0;
    double g = 0;
  };

  double width_;
  std::optional<double> density_;
  std::int64_t frames_ = 0;
  int dimensions_ = 3;
  std::vector<Sums> bins_;
};

}  // namespace vicinal::cli
