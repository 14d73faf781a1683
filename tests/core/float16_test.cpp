#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

#include <vicinal/core/float16.hpp>

#include "support/spaces.hpp"

namespace vicinal::test {

template <class Half>
struct WidenPatterns {
  float* values;
  KOKKOS_FUNCTION void operator()(int bits) const {
    values[bits] = Kokkos::bit_cast<Half>(static_cast<std::uint16_t>(bits));
  }
};

template <class Half>
struct NarrowFloats {
  const float* values;
  int* patterns;
  KOKKOS_FUNCTION void operator()(int k) const { patterns[k] = Kokkos::bit_cast<std::uint16_t>(Half(values[k])); }
};

namespace {

VICINAL_ON_EACH_SPACE(SixteenBitFloats);

static_assert(sizeof(Float16) == 2 && sizeof(BFloat16) == 2);
constexpr int sign_bit = 0x8000;

/// A format as IEEE 754 defines it.
struct HalfFormat {
  int fraction_bits;

  int infinity() const { return 0x7fff >> fraction_bits << fraction_bits; }
  bool is_nan(int bits) const { return bits % sign_bit > infinity(); }

  /// Of a pattern without a sign. That of infinity gives the power of two that follows the largest number.
  double size(int bits) const {
    const int one = 1 << fraction_bits, exponent = bits / one, bias = infinity() / one / 2;
    return std::ldexp(bits % one + (exponent > 0 ? one : 0), std::max(exponent, 1) - bias - fraction_bits);
  }
};

template <class Exec, class Half>
std::vector<int> narrowed(const std::vector<float>& floats) {
  const View<Exec, float*> values("values", floats.size());
  const View<Exec, int*> patterns("patterns", floats.size());
  assign(values, floats);
  Kokkos::parallel_for("test::narrow", Kokkos::RangePolicy<Exec>(0, static_cast<int>(floats.size())),
                       NarrowFloats<Half>{values.data(), patterns.data()});
  return values_of(patterns);
}

template <class Exec, class Half>
void expect_round_trips(HalfFormat format) {
  const View<Exec, float*> device("values", 65536);
  Kokkos::parallel_for("test::widen", Kokkos::RangePolicy<Exec>(0, 65536), WidenPatterns<Half>{device.data()});
  const std::vector<float> values = values_of(device);
  const std::vector<int> back = narrowed<Exec, Half>(values);
  for (int bits = 0; bits < 65536; ++bits) {
    const int size = bits % sign_bit;
    const bool right = format.is_nan(bits)
                           ? std::isnan(values[bits]) && format.is_nan(back[bits])
                           : std::abs(values[bits]) == (size == format.infinity() ? HUGE_VAL : format.size(size)) &&
                                 std::signbit(values[bits]) == (bits >= sign_bit) && back[bits] == bits;
    ASSERT_TRUE(right) << "pattern " << bits << " gives " << values[bits] << ", and then " << back[bits];
  }
}

template <class Exec, class Half>
void expect_rounding(HalfFormat format) {
  constexpr float largest = std::numeric_limits<float>::max();
  std::vector<float> floats;
  std::vector<int> expected;
  const auto add = [&](float value, int bits) {
    floats.insert(floats.end(), {value, -value});
    expected.insert(expected.end(), {bits, bits + sign_bit});
  };
  // Each midpoint between neighbours is a float, as far as that between the largest number and infinity.
  for (int low = 0; low < format.infinity(); ++low) {
    const auto middle = static_cast<float>((format.size(low) + format.size(low + 1)) / 2);
    add(std::nextafter(static_cast<float>(format.size(low)), largest), low);
    add(std::nextafter(middle, 0.0F), low);
    add(middle, low + low % 2);
    add(std::nextafter(middle, largest), low + 1);
  }
  for (double value = format.size(format.infinity()); value < largest; value *= 1.7) {
    add(static_cast<float>(value), format.infinity());
  }
  add(largest, format.infinity());
  const std::vector<int> patterns = narrowed<Exec, Half>(floats);
  for (std::size_t k = 0; k < floats.size(); ++k) ASSERT_EQ(patterns[k], expected[k]) << "from " << floats[k];

  // A payload in the low bits must not round to infinity, nor a full one carry into the sign.
  floats.clear();
  for (const std::uint32_t word : {0x7f800001U, 0xff800001U, 0x7fc00000U, 0x7fffffffU, 0xffffffffU}) {
    floats.push_back(Kokkos::bit_cast<float>(word));
  }
  for (const int bits : narrowed<Exec, Half>(floats)) EXPECT_TRUE(format.is_nan(bits)) << bits;
}

TYPED_TEST(SixteenBitFloats, EveryPatternHasItsValueAndRoundTrips) {
  expect_round_trips<TypeParam, Float16>({10});
  expect_round_trips<TypeParam, BFloat16>({7});
}

TYPED_TEST(SixteenBitFloats, FloatsRoundToNearestEven) {
  expect_rounding<TypeParam, Float16>({10});
  expect_rounding<TypeParam, BFloat16>({7});
}

}  // namespace
}  // namespace vicinal::test
