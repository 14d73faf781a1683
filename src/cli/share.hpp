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
/// the id ((a B + b) C + c) n + k. The ranks' shares are equal to within one atom, and made of copies that lie
/// together.
class Share {
 public:
  /// Takes the leader's frame, and fills the others' with what they need of it. The share refers to `frame`. Throws if
  /// the copies are along an open axis, or too many. Collective.
  Share(const Processes& processes, io::Frame& frame, const Repeats& copies);

  /// All of a frame.
  explicit Share(const io::Frame& frame);

  /// After replication.
  const Outline& whole() const { return whole_; }

  std::int64_t size() const { return size_; }

  /// The id of one of the share's atoms. They rise.
  std::int64_t id(std::int64_t index) const;

  /// Calls use(index, id) for each atom.
  template <class Use>
  void for_each(const Use& use) const {
    std::int64_t index = 0;
    for (const Run& run : runs_) {
      for (std::int64_t atom = run.begin; atom < run.end; ++atom) use(index++, atom);
    }
  }

  /// For an id of this share. It has the same bits for any number of ranks.
  Position position(std::int64_t atom) const;

 private:
  struct Run {
    std::int64_t begin, end;
  };

  void repeat(const Processes& processes);
  void add_runs(const Repeats& corner, const Repeats& sides, std::int64_t first, const Run& wanted);

  const std::vector<Position>* positions_;
  std::int64_t first_position_ = 0;  ///< The index in the file's frame at which those begin.
  Repeats copies_ = {1, 1, 1};
  Outline original_, whole_;
  std::vector<Run> runs_;
  std::int64_t size_ = 0;
};

}  // namespace vicinal::cli
