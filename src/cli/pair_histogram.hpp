#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <vicinal/io/frame.hpp>

#include "commands.hpp"

namespace vicinal::cli {

/// Counts the pairs of one frame after another by their distance, without storing them.
class PairHistogram {
 public:
  /// Starts Kokkos, which runs until the histogram is destroyed. Throws if the backend was not built.
  static std::unique_ptr<PairHistogram> start(const RdfArguments& arguments);

  virtual ~PairHistogram() = default;

  /// For each bin, the frame's pairs as a full list has them: in both directions.
  virtual std::vector<std::int64_t> count(const io::Frame& frame) = 0;
};

}  // namespace vicinal::cli
