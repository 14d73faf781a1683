#pragma once

#include <optional>
#include <variant>

#include <vicinal/core/detail/plan.hpp>
#include <vicinal/geometry/cells.hpp>
#include <vicinal/geometry/points.hpp>
#include <vicinal/neighbors/lists.hpp>
#include <vicinal/neighbors/options.hpp>

// The seam between the public templates and the kernels, which the library holds ready compiled.
namespace vicinal::detail {

using AnyOutput = std::variant<PaddedList, CsrList, EdgeList, NeighborCounts>;

struct BoundingBox;

template <class Exec>
struct SearchRequest;

template <class Exec>
struct CompiledSearch {
  using Capacity = SearchCapacity;
  static constexpr const char* label = "vicinal::radius_search::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);

  /// With `already_counted`, the plan's last run put out a total for the same request, so its bins and row sizes hold.
  static void run(const Exec& exec, const SearchRequest<Exec>& request, const AnyOutput& output,
                  bool already_counted = false);
};

/// A search that has not run yet.
template <class Exec>
struct SearchRequest {
  const Plan<Exec, CompiledSearch<Exec>>& plan;
  std::optional<Points> queries;  ///< None if there is one set.
  Points points;
  Cells cells;
  RadiusOptions options;
  const BoundingBox* bounds =
      nullptr;  ///< Where points with listed images are certain to stand, in a cell given on the host.
};

}  // namespace vicinal::detail
