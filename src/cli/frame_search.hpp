#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include <vicinal/io/frame.hpp>

#include "commands.hpp"

namespace vicinal::cli {

struct FrameResult {
  std::int64_t frame = 0;
  std::int64_t atoms = 0;
  std::int64_t pairs = 0;
  double sum_distance = 0;
  double seconds = 0;  ///< Of the search alone.
};

/// Searches one frame after another, with one plan and one list that grow as needed.
class FrameSearch {
 public:
  /// Starts Kokkos, which runs until the search is destroyed. Throws if the backend was not built.
  static std::unique_ptr<FrameSearch> start(const NeighborsArguments& arguments);

  virtual ~FrameSearch() = default;

  /// In lower case, as --backend takes it.
  virtual std::string backend() const = 0;

  /// The bytes that a list may take.
  virtual std::int64_t memory_for_pairs() const = 0;
  virtual std::int64_t bytes_per_pair() const = 0;

  virtual FrameResult search(const io::Frame& frame) = 0;

  /// Passes the last frame's pairs to `write` as TSV, piece by piece.
  virtual void write_pairs(const std::function<void(const std::string&)>& write) const = 0;
};

}  // namespace vicinal::cli
