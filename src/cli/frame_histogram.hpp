#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <vicinal/io/frame.hpp>

#include "commands.hpp"

namespace vicinal::cli {

/// Runs a PairHistogram on one frame after another, on the backend that the arguments choose.
class FrameHistogram {
 public:
  /// Starts Kokkos, which runs until the histogram is destroyed. Throws if the backend was not built.
  static std::unique_ptr<FrameHistogram> start(const RdfArguments& arguments);

  virtual ~FrameHistogram() = default;

  /// For each bin, the frame's pairs as a full list has them: in both directions.
  virtual std::vector<std::int64_t> count(const io::Frame& frame) = 0;
};

}  // namespace vicinal::cli
