#pragma once

#include <cstdint>
#include <optional>

#include <vicinal/core/error.hpp>

namespace vicinal::detail {

/// The limit as the kernels take it.
inline std::int64_t check_max_pairs(const std::optional<std::int64_t>& max_pairs,
                                    const std::optional<std::int64_t>& max_neighbors = std::nullopt) {
  if (max_pairs && *max_pairs < 0) refuse("options.max_pairs is ", *max_pairs, ", but must not be negative");
  if (max_pairs && max_neighbors) {
    refuse("options has both max_neighbors and max_pairs, but truncated rows must see all their pairs; leave one out");
  }
  return max_pairs.value_or(INT64_MAX);
}

}  // namespace vicinal::detail
