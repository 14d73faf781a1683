#pragma once

#include <cstdint>
#include <vector>

// The shape, element type and layout of an array, as values that a test can choose at run time.
namespace vicinal::test {

using Shape = std::vector<std::int64_t>;

inline std::int64_t size_of(const Shape& shape) {
  std::int64_t size = 1;
  for (const std::int64_t extent : shape) size *= extent;
  return size;
}

enum class Type { f16, bf16, f32, f64, i32, i64 };

enum class Layout {
  right,
  left,
  misaligned,  ///< As right, from one element past a 64-byte boundary.
  padded,      ///< As right, with 8 unused elements after each row.
  permuted,    ///< The first axis is the fastest, the others are as in right, and no two elements touch.
  spaced,      ///< As right, with 3 unused elements after each row.
  strided,     ///< As right, with gaps along every axis.
};

}  // namespace vicinal::test
