#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <vicinal/io/frame.hpp>

#include "commands.hpp"
#include "extended_xyz.hpp"

namespace vicinal::cli {

struct OrderResult {
  std::vector<AtomColumn> columns;  ///< Such as q4, q6, w4, w6.
  std::int64_t pairs = 0;
  std::int64_t isolated = 0;  ///< The atoms without bonds.
  double seconds = 0;         ///< Of the search and the order parameters.
};

/// Finds the order parameters of one frame after another.
class FrameOrder {
 public:
  /// Starts Kokkos, which runs until this is destroyed. Throws if the backend was not built.
  static std::unique_ptr<FrameOrder> start(const OrderArguments& arguments, const Processes& processes);

  virtual ~FrameOrder() = default;

  /// In lower case, as --backend takes it.
  virtual std::string backend() const = 0;

  virtual OrderResult compute(const io::Frame& frame) = 0;
};

}  // namespace vicinal::cli
