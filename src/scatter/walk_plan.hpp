#pragma once

#include <cstdint>

#include <vicinal/scatter/detail/compiled.hpp>

#include "feature_tiles.hpp"
#include "groups.hpp"
#include "layout.hpp"

// What the host decides about a walk, whatever its operation.
namespace vicinal::detail::scatter {

/// A checked call.
struct WalkRequest {
  Groups groups;
  Position* arrivals;
  char* partials;
  Layout layout;
  ScatterOptions options;
  Number fill;
};

/// How the tasks of a walk share out cells and features.
struct Tiling : FeatureTiles {
  int cell_bits;
  Position cells;
  int share_bits;    ///< The members that a thread should take of an average piece, as a power of two.
  bool long_groups;  ///< Whether there can be any.
};

Tiling tiling_of(const WalkRequest& request, const WalkTraits& traits);

/// How entries that turn out to be permuted are taken, where that is not by a walk alone.
struct ScatteredPlan {
  char* summaries = nullptr;  ///< For an EmitInOrder.
  std::int64_t blocks = 0;    ///< Of a StreamEntries.

  std::int64_t slabs = 0;  ///< These three are for a ReduceSlab.
  int way_bits = 0;
  Position* done = nullptr;
};

ScatteredPlan scattered_plan_of(const WalkRequest& request, const WalkTraits& traits, const Tiling& tiling);

// These are compiled in one file for each Value.

template <class Exec, class Value>
void walk_reduction(const Exec& exec, Reduction reduction, const WalkRequest& request);

template <class Exec, class Value>
void walk_spread(const Exec& exec, Spread spread, const WalkRequest& request);

}  // namespace vicinal::detail::scatter
