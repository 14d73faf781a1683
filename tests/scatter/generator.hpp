#pragma once

#include <initializer_list>
#include <random>

#include "scatter/problem.hpp"

namespace vicinal::test {

/// Gives the same draws with any standard library, so that a seed names one case.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::int64_t below(std::int64_t end) { return static_cast<std::int64_t>(engine_() >> 1) % end; }
  double real(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(engine_() >> 11) * 0x1p-53;
  }
  bool chance(double probability) { return real() < probability; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

 private:
  std::mt19937_64 engine_;
};

/// How the entries fall into groups.
enum class Profile {
  even,
  skewed,  ///< Sizes fall off as a power.
  sparse,  ///< Most groups are empty.
  giant,   ///< One group has nine entries in ten.
};

/// A grouping and the sources that it fits.
struct Scene {
  Groups groups;
  Shape entries;
  std::optional<int> axis = {};  ///< For Options.
};

/// A grouping of `count` groups a line. `shape` is that of an index, also for offsets.
Groups random_groups(Random& random, Kind kind, const Shape& shape, int axis, std::int64_t count, Profile profile);

/// A source of at most about this many elements, of any rank, with a grouping of any form.
Scene random_scene(Random& random, Kind kind, std::int64_t elements);

/// Values that suit the operation. Skipped entries hold NaN or the largest integer.
Call random_call(Random& random, const Scene& scene, Op op, Type type, Options options = {});

/// The same with any options and layouts, and perhaps in place.
Call varied_call(Random& random, const Scene& scene, Op op, Type type);

}  // namespace vicinal::test
