#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include <vicinal/core/detail/footprint.hpp>

namespace vicinal::test {
namespace {

/// A small array of rank 2 at a random place, and each byte that it covers.
struct Placed {
  detail::Footprint footprint;
  std::set<std::int64_t> bytes;

  Placed(const char* memory, std::mt19937& random) {
    const auto below = [&](unsigned end) { return static_cast<std::int64_t>(random() % end); };
    const int size = below(2) == 0 ? 1 : 2;
    const std::int64_t first = below(24), extents[] = {below(4), 1 + below(3)}, strides[] = {4 * below(4), below(5)};
    footprint = {memory + first, size, 2, extents, strides};
    for (std::int64_t k = 0; k < extents[0] * extents[1] * size; ++k) {
      bytes.insert(first + k % size + k / size % extents[1] * strides[1] + k / size / extents[1] * strides[0]);
    }
  }
};

TEST(Footprint, MissesNoSharedByteAndLetsBlocksInterleave) {
  const char memory[128] = {};
  std::mt19937 random(1);
  int interleaved = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    const Placed a(memory, random), b(memory, random);
    const bool overlaps = a.footprint.overlaps(b.footprint);
    ASSERT_EQ(overlaps, b.footprint.overlaps(a.footprint));
    if (overlaps) continue;
    ASSERT_TRUE(std::ranges::none_of(a.bytes, [&](std::int64_t byte) { return b.bytes.contains(byte); })) << trial;
    if (a.bytes.empty() || b.bytes.empty()) continue;
    interleaved += *a.bytes.begin() < *b.bytes.rbegin() && *b.bytes.begin() < *a.bytes.rbegin() ? 1 : 0;
  }
  EXPECT_GT(interleaved, 100);
}

}  // namespace
}  // namespace vicinal::test
