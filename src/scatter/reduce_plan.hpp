#pragma once

#include <cstdint>

#include <vicinal/scatter/detail/compiled.hpp>

#include "feature_tiles.hpp"
#include "groups.hpp"
#include "layout.hpp"

// What the host decides about a Scatter's reduction before launching it. This depends on the operation only through its
// KernelTraits, so it is compiled once.
namespace vicinal::detail::scatter {

/// A checked call.
struct ReduceRequest {
  Groups groups;
  Position* arrivals;
  char* partials;
  Layout layout;
  ScatterOptions options;
  Number fill;
};

/// How the tasks of ReduceGroups divide the chunks and the features.
struct Tiling : FeatureTiles {
  int chunk_bits;
  Position chunks;
  int lane_share_bits;  ///< Log2 of the members that a lane should take of an average piece.
  bool long_groups;     ///< Whether a line has enough entries for a group of several pieces.
};

Tiling tiling_of(const ReduceRequest& request, const KernelTraits& traits);

/// The kernels that replace or follow ReduceGroups if the device finds the entries permuted. Zero or null means unused.
struct PermutedPlan {
  char* summaries = nullptr;  ///< For an EmitInOrder.
  std::int64_t blocks = 0;    ///< Of a StreamEntries.

  std::int64_t slabs = 0;  ///< These three are for a ReduceSlab.
  int lane_bits = 0;
  Position* done = nullptr;
};

PermutedPlan permuted_plan_of(const ReduceRequest& request, const KernelTraits& traits, const Tiling& tiling);

// These are compiled in one file for each Value.

template <class Exec, class Value>
void enqueue_reduction(const Exec& exec, Reduction reduction, const ReduceRequest& request);

template <class Exec, class Value>
void enqueue_spread(const Exec& exec, Spread spread, const ReduceRequest& request);

}  // namespace vicinal::detail::scatter
