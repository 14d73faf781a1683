#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <vicinal/io/frame.hpp>

#include "processes.hpp"

namespace vicinal::cli {

using Position = std::array<double, 3>;
using Repeats = std::array<std::int64_t, 3>;

/// What every rank knows of a whole frame.
struct Outline {
  Cell cell;
  std::int64_t atoms = 0;
  Position low = {}, high = {};  ///< The corners of the box around the atoms.
};

/// The atoms with which a rank starts, of a frame that is repeated along its cell vectors. Copy (a, b, c) of atom k has
/// the id ((a B + b) C + c) n + k. Each rank gets a range of ids, and the ranges are equal to within one atom.
class Share {
 public:
  /// Takes the leader's frame, and fills the others' with what they need of it. The share refers to `frame`. Throws if
  /// the copies are along an open axis, or too many. Collective.
  Share(const Processes& processes, io::Frame& frame, const Repeats& copies = {1, 1, 1});

  /// After replication.
  const Outline& whole() const { return whole_; }

  /// The share has the ids from first() up to first() + size().
  std::int64_t first() const { return first_; }
  std::int64_t size() const { return size_; }

  /// For an id of this share. It has the same bits for any number of ranks.
  Position position(std::int64_t atom) const;

 private:
  void repeat(const Processes& processes);

  const std::vector<Position>& positions_;
  std::int64_t first_position_ = 0;  ///< The index in the file's frame at which those begin.
  Repeats copies_;
  Outline original_, whole_;
  std::int64_t first_ = 0, size_ = 0;
};

}  // namespace vicinal::cli
