#pragma once

#include <cstddef>
#include <cstdint>

#include <vicinal/scatter/detail/compiled.hpp>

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
struct Tiling {
  int cell_bits;
  Position cells, tiles;
  Position bundle;  ///< The tiles that a task takes in turn.
  int column_bits;
  bool across;  ///< Whether features lie together. The tiles of one cell are then consecutive tasks.
  bool packed;  ///< Whether a thread moves several features at once: a pack on a GPU, or a row on a CPU.
  int share_bits;  ///< The members that a thread should take of an average piece, as a power of two.
  bool long_groups;  ///< Whether there can be any.
};

struct WalkTraits {
  bool on_host, warp;
  int pack_size;
  std::size_t state_bytes;
  bool spreads, reads_gradients;
};

/// The features that a CPU takes at a time.
inline constexpr int row_slots = 256;

Tiling tiling_of(const WalkRequest& request, const WalkTraits& traits);

// These are compiled in one file for each Value.

template <class Exec, class Value>
void walk_reduction(const Exec& exec, Reduction reduction, const WalkRequest& request);

template <class Exec, class Value>
void walk_spread(const Exec& exec, Spread spread, const WalkRequest& request);

}  // namespace vicinal::detail::scatter
