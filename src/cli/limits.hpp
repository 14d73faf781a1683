#pragma once

#include <cstdint>

#include "commands.hpp"
#include "processes.hpp"
#include "share.hpp"

// Requests that make no sense or cannot fit in memory are refused before the work starts, rather than killed in the
// middle of it.
namespace vicinal::cli {

/// Throws InvalidArgument unless the value is positive and finite.
void check_positive(const char* option, double value);

/// The same for the cutoff, which a search for the nearest may lack.
void check_reach(const SearchArguments& arguments);

/// The bytes of host memory that this process can still take. The ranks on a node get equal parts.
std::int64_t available_memory(const Processes& processes);

/// A lower bound on the pairs of a full list, found without a search.
double fewest_pairs(const Outline& frame, double cutoff);

/// These throw InvalidArgument if it does not. The pairs and the points are this rank's, and the atoms those of all.
void check_list_fits(double pairs, std::int64_t bytes_per_pair, std::int64_t memory, const Processes& processes,
                     const char* remedy);
void check_atoms_fit(double atoms, const Processes& processes);
void check_ghosts_fit(std::int64_t points, std::int64_t allocated, const Processes& processes);

}  // namespace vicinal::cli
