#pragma once

#include <cstdint>

#include <vicinal/io/frame.hpp>

// Requests that make no sense or cannot fit in memory are refused before the work starts, rather than killed in the
// middle of it.
namespace vicinal::cli {

/// Throws InvalidArgument unless the value is positive and finite.
void check_positive(const char* option, double value);

/// The bytes of host memory that this process can still take.
std::int64_t available_memory();

/// A lower bound on the pairs of a full list, found without a search.
double fewest_pairs(const io::Frame& frame, double cutoff);

/// These throw InvalidArgument if it does not.
void check_list_fits(double pairs, std::int64_t bytes_per_pair, std::int64_t memory);
void check_atoms_fit(double atoms);

}  // namespace vicinal::cli
