#pragma once

#include <algorithm>
#include <cstdint>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/geometry/cells.hpp>
#include <vicinal/geometry/points.hpp>

namespace vicinal::detail {

/// The sizes that a plan was made for.
struct BinCapacity {
  std::int64_t points = 0;
  std::int64_t queries = 0;
  std::int64_t systems = 1;
};

/// Throws InvalidArgument for a size that is negative or past its limit.
void check_capacity(const BinCapacity& capacity);

/// How many systems the shapes of the arguments imply, or -1 if only a batch vector could tell.
std::int64_t systems_implied(const Points* queries, const Points& points, const Cells& cells);

/// One more than the last live entry of a batch vector. Whatever is wrong with it is left for the search to report.
template <class Exec>
std::int64_t systems_in_batch(const Exec& exec, const Points& set) {
  const Array& batch = set.batch.array;
  if (!batch.given()) return 1;
  check_placement(device_of(exec), "batch", batch);
  check_optional_scalar(device_of(exec), "count", set.count.array);
  const std::int64_t count =
      set.count.array.given() ? read_integer(exec, set.count.array, 0) : set.count.on_host.value_or(batch.extent[0]);
  if (count < 1 || count > batch.extent[0]) return 1;
  return std::clamp<std::int64_t>(read_integer(exec, batch, count - 1), 0, INT32_MAX) + 1;
}

/// How many systems the arguments hold. Synchronises `exec` if only a batch vector can tell.
template <class Exec>
std::int64_t count_systems(const Exec& exec, const Points* queries, const Points& points, const Cells& cells) {
  if (const std::int64_t systems = systems_implied(queries, points, cells); systems >= 0) return systems;
  return std::max(systems_in_batch(exec, points), queries != nullptr ? systems_in_batch(exec, *queries) : 1);
}

}  // namespace vicinal::detail
