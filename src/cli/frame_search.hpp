#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "commands.hpp"
#include "pair_table.hpp"
#include "processes.hpp"
#include "share.hpp"

namespace vicinal::cli {

struct FrameResult {
  std::int64_t atoms = 0;
  std::int64_t pairs = 0;
  double sum_distance = 0;
  double seconds = 0;  ///< Of the search alone.
};

/// Searches one frame after another, with one plan and one list that grow as needed.
class FrameSearch {
 public:
  /// Starts Kokkos, which runs until the search is destroyed. Throws if the backend was not built. Collective.
  static std::unique_ptr<FrameSearch> start(const NeighborsArguments& arguments, const Processes& processes);

  /// The same for the k nearest neighbours, in one process.
  static std::unique_ptr<FrameSearch> start_knn(const NeighborsArguments& arguments, const Processes& processes);

  virtual ~FrameSearch() = default;

  /// In lower case, as --backend takes it.
  virtual std::string backend() const = 0;

  /// The result is that of all ranks. Collective.
  virtual FrameResult search(const Share& share) = 0;

  /// This rank's pairs of the last frame.
  virtual NextRow rows() const = 0;
};

}  // namespace vicinal::cli
