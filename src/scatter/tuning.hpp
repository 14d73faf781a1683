#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

// The constants of scatter that were chosen by measurement. Those that cut or share out a group affect the rounding of
// its sum, so none may depend on the thread count or on a plan's capacity.
namespace vicinal::detail::scatter {

inline int knob(const char* name, int usual) { return std::getenv(name) ? std::atoi(std::getenv(name)) : usual; }  // KNOB

/// What a group costs beside its entries, in entries.
inline constexpr int group_cost = 2;

/// The cost between two entries of a plan's directory, and so the least that a task takes, as a power of two.
constexpr int granule_bits(bool warp) { return warp ? 5 : 8; }

/// The cost that a task should take if each entry takes so many threads of a warp, or so many slots on a CPU.
inline std::int64_t task_cost(bool warp, int columns) {
  return warp ? knob("COST", 2048) / columns : std::min(16384, 65536 / columns);
}

/// Tasks are made smaller until there are this many.
constexpr std::int64_t enough_tasks(bool warp) { return warp ? 4096 : 64; }

/// The room for the partial results of long groups. With too many features for it, tasks grow.
constexpr std::int64_t partial_bytes(std::int64_t cost) { return std::min<std::int64_t>(4096 + 64 * cost, 40 << 20); }

/// The loads that each thread of a GPU keeps in flight.
constexpr int loads_in_flight(int values_a_load) { return values_a_load == 1 ? 8 : 4; }

/// How many walks should fit on a multiprocessor, by the bytes of state that each thread holds.
constexpr int walk_resident(std::size_t state_bytes, bool spreads) {
  return state_bytes > 64 ? 16 : spreads && state_bytes > 16 ? 20 : 32;
}

/// The threads that a GPU starts to merge partial states, and the states that each keeps in flight.
inline constexpr std::int64_t merge_threads = 1 << 18;
constexpr int merges_in_flight(std::size_t state_bytes) { return state_bytes > 16 ? 2 : 8; }

/// The steps of each thread of a GPU, in a kernel that goes over entries without regard to groups.
inline constexpr int strand_steps = 32;

/// The elements that a CPU takes at a time there.
inline constexpr int thread_tile = 8192;

/// How many entries ahead a CPU asks for scattered values, and for rows.
inline constexpr int values_ahead = 48, scattered_rows_ahead = 12;

}  // namespace vicinal::detail::scatter
