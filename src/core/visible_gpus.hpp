#pragma once

#include <cstdlib>
#include <numeric>
#include <sstream>
#include <vector>

namespace vicinal::detail {

/// The CUDA ordinals that Kokkos may use, of so many: those that KOKKOS_VISIBLE_DEVICES lists, or else all.
inline std::vector<int> gpus_visible_to_kokkos(int count) {
  std::vector<int> ordinals;
  const char* const variable = std::getenv("KOKKOS_VISIBLE_DEVICES");
  if (variable == nullptr) {
    ordinals.resize(count);
    std::iota(ordinals.begin(), ordinals.end(), 0);
    return ordinals;
  }
  std::istringstream list(variable);
  for (int ordinal = 0; list >> ordinal; list.ignore()) {
    if (ordinal >= 0 && ordinal < count) ordinals.push_back(ordinal);
  }
  return ordinals;
}

}  // namespace vicinal::detail
