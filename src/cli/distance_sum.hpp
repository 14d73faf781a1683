#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cmath>
#include <cstdint>

#include <vicinal/core/error.hpp>

#include "processes.hpp"

// Distances are cut off 96 bits below the largest and added as integers. So their sum is the same in any order, and
// however they are spread over threads and ranks.
namespace vicinal::cli {

/// Counts padding as 0.
template <class Scalar>
struct ListedDistances {
  const Scalar* distances;
  const int* neighbors;  ///< Null if there is no padding.

  KOKKOS_FUNCTION double operator[](std::int64_t pair) const {
    return neighbors != nullptr && neighbors[pair] < 0 ? 0 : distances[pair];
  }
};

template <class Scalar>
struct LargestDistance {
  ListedDistances<Scalar> distances;

  KOKKOS_FUNCTION void operator()(std::int64_t pair, double& largest) const {
    if (distances[pair] > largest) largest = distances[pair];
  }
};

/// Four digits of 24 bits, whose sums have room for 2^39 pairs on a rank.
template <class Scalar>
struct AddDigits {
  ListedDistances<Scalar> distances;
  double scale;  ///< A power of two that brings every distance below 2^48.

  KOKKOS_FUNCTION void operator()(std::int64_t pair, std::int64_t& first, std::int64_t& second, std::int64_t& third,
                                  std::int64_t& fourth) const {
    const double scaled = distances[pair] * scale;
    const auto high = static_cast<std::int64_t>(scaled);
    const auto low = static_cast<std::int64_t>((scaled - static_cast<double>(high)) * 0x1p48);
    first += high >> 24;
    second += high & 0xFFFFFF;
    third += low >> 24;
    fourth += low & 0xFFFFFF;
  }
};

/// Over all ranks. Collective.
template <class Exec, class Scalar>
double sum_of_distances(const Exec& exec, const Processes& processes, const Scalar* values, std::int64_t pairs,
                        const int* neighbors = nullptr) {
  const ListedDistances<Scalar> distances{values, neighbors};
  const Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>> all(exec, 0, pairs);
  double largest = 0;
  Kokkos::parallel_reduce("vicinal::cli::largest_distance", all, LargestDistance<Scalar>{distances},
                          Kokkos::Max<double>(largest));
  exec.fence("vicinal::cli::largest_distance");
  largest = processes.greatest(pairs > 0 ? largest : 0);
  if (std::isinf(largest)) detail::refuse("a distance is too long for f32; use --precision f64");
  if (largest == 0) return 0;

  const int exponent = std::ilogb(largest) + 1;
  std::array<std::int64_t, 5> digits = {};  // The first takes the carries.
  Kokkos::parallel_reduce("vicinal::cli::sum_distances", all,
                          AddDigits<Scalar>{distances, std::ldexp(1.0, 48 - exponent)}, digits[1], digits[2], digits[3],
                          digits[4]);
  exec.fence("vicinal::cli::sum_distances");
  const auto carry = [&] {
    for (std::size_t k = 4; k > 0; --k) {
      digits[k - 1] += digits[k] >> 24;
      digits[k] &= 0xFFFFFF;
    }
  };
  carry();
  processes.reduce(digits, Processes::Reduction::sum);
  carry();
  long double sum = 0;
  for (const std::int64_t digit : digits) sum = sum * 0x1p24L + static_cast<long double>(digit);
  return static_cast<double>(std::ldexp(sum, exponent - 96));
}

}  // namespace vicinal::cli
