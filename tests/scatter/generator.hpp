#pragma once

#include "scatter/problem.hpp"
#include "support/random.hpp"

namespace vicinal::test {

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
