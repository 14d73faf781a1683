#pragma once

#include <array>
#include <cstdint>

#include <vicinal/io/frame.hpp>

namespace vicinal::cli {

/// Repeats a frame along its cell vectors. Copy (a, b, c) of atom k becomes atom ((a B + b) C + c) n + k. The species
/// are dropped.
void replicate(io::Frame& frame, const std::array<std::int64_t, 3>& copies);

}  // namespace vicinal::cli
