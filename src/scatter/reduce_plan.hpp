#pragma once

#include <cstdint>

#include <vicinal/scatter/detail/compiled.hpp>

#include "feature_tiles.hpp"
#include "groups.hpp"
#include "layout.hpp"

// What the host decides about a walk, whatever its operation.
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

/// How the tasks of a walk share out cells and features.
struct Tiling : FeatureTiles {
  int chunk_bits;
  Position chunks;
  int lane_share_bits;  ///< The members that a thread should take of an average piece, as a power of two.
  bool long_groups;     ///< Whether there can be any.
};

Tiling tiling_of(const ReduceRequest& request, const KernelTraits& traits);

/// How entries that turn out to be permuted are taken, where that is not by a walk alone.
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
