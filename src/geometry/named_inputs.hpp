#pragma once

#include <vicinal/geometry/cells.hpp>
#include <vicinal/geometry/points.hpp>

#include "../core/separate_outputs.hpp"

namespace vicinal::detail {

/// All arrays of the points and cells of a call, which no output may overlap. `queries` is null if there is one set.
inline NamedArrays named_inputs(const Points* queries, const Points& points, const Cells& cells) {
  NamedArrays arrays = {{"cells.vectors", arrays_of(cells).vectors}, {"cells.periodic", arrays_of(cells).periodic}};
#define VICINAL_ADD_POINTS(name, set)                     \
  arrays.add({{name ".positions", (set).positions.array}, \
              {name ".count", (set).count.array},         \
              {name ".owned", (set).owned.array},         \
              {name ".offsets", (set).offsets.array},     \
              {name ".batch", (set).batch.array},         \
              {name ".images", (set).images.array},       \
              {name ".ids", (set).ids.array},             \
              {name ".types", (set).types.array},         \
              {name ".radii", (set).radii.array}})
  VICINAL_ADD_POINTS("points", points);
  if (queries != nullptr) VICINAL_ADD_POINTS("queries", *queries);
#undef VICINAL_ADD_POINTS
  return arrays;
}

}  // namespace vicinal::detail
