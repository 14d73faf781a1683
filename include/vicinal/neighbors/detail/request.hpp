#pragma once

#include <variant>

#include <vicinal/core/detail/plan.hpp>
#include <vicinal/geometry/cells.hpp>
#include <vicinal/geometry/detail/capacity.hpp>
#include <vicinal/geometry/points.hpp>
#include <vicinal/neighbors/lists.hpp>
#include <vicinal/neighbors/options.hpp>

// The seam between the public templates and the kernels, which the library holds ready compiled.
namespace vicinal::detail {

struct SearchRequest {
  const Points* queries;  ///< Null if there is one set.
  const Points& points;
  const Cells& cells;
  const RadiusOptions& options;
  std::variant<PaddedList, CsrList, EdgeList, NeighborCounts> output;

  /// The plan's last run put out a total for the same input, so its bins and row sizes still hold.
  bool already_counted = false;
};

template <class Exec>
struct CompiledSearch {
  using Capacity = SearchCapacity;
  static constexpr const char* label = "vicinal::radius_search::workspace";

  static void lay_out(Carver& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Carver memory, const Capacity& capacity);
  static void run(const Exec& exec, const Plan<Exec, CompiledSearch>& plan, const SearchRequest& request);
};

}  // namespace vicinal::detail
