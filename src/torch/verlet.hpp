#pragma once

#include <cstdint>

namespace vicinal::torch {

/// Frees the Verlet list of that key, if there is one.
void forget_verlet_list(std::int64_t key);

}  // namespace vicinal::torch
