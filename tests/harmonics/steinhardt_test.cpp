// steinhardt_order as a function. tests/cli/test_order.py has the crystals and an independent oracle.

#include <algorithm>
#include <cmath>
#include <vector>

#include <vicinal/harmonics.hpp>

#include "scatter/refusal.hpp"
#include "support/spaces.hpp"

namespace vicinal::test::harmonic {
namespace {

VICINAL_ON_EACH_SPACE(Steinhardt);

/// The six bonds of a simple cubic crystal and a zero vector, in the rows that `starts` give.
template <class Exec>
struct CubicBonds {
  View<Exec, double**> vectors{"vectors", 7, 3};
  View<Exec, int*> offsets;

  explicit CubicBonds(const std::vector<int>& starts, double first = 2) : offsets("offsets", starts.size()) {
    assign(vectors, {first, 0, 0, -2, 0, 0, 0, 2, 0, 0, -2, 0, 0, 0, 2, 0, 0, -2, 0, 0, 0});
    assign(offsets, starts);
  }

  auto order(const std::vector<int>& degrees, double shortest_bond = 0) const {
    return steinhardt_order(Exec(), {vectors, {}, offsets}, degrees, {shortest_bond});
  }
};

TYPED_TEST(Steinhardt, KeepsTheOrderOfTheDegreesAndGivesAnEmptyRowZeros) {
  const auto order = CubicBonds<TypeParam>({0, 0, 7}).order({6, 4});
  const std::vector<double> q = {0, 0, 0.3535533906, 0.7637626158}, w = {0, 0, 0.0131606007, 0.1593173731};
  const auto found_q = values_of(order.q), found_w = values_of(order.w);
  for (std::size_t k = 0; k < q.size(); ++k) {
    EXPECT_NEAR(found_q.at(k), q[k], 1e-9);
    EXPECT_NEAR(found_w.at(k), w[k], 1e-9);
  }
}

TYPED_TEST(Steinhardt, CountsOnlyBondsPastTheShortest) {
  const CubicBonds<TypeParam> bonds({0, 7}, 1);
  EXPECT_EQ(values_of(bonds.order({4}).bonds).at(0), 6);
  EXPECT_EQ(values_of(bonds.order({4}, 1).bonds).at(0), 5);
}

TYPED_TEST(Steinhardt, TakesPaddedRowsOverSeveralBlocks) {
  constexpr int rows = 900;  // More than any backend holds at degree 200.
  const View<TypeParam, double***> vectors("vectors", rows, 2, 3);
  const View<TypeParam, int*> lengths("lengths", rows);
  std::vector<double> coordinates;
  std::vector<int> live;
  for (int row = 0; row < rows; ++row) {
    coordinates.insert(coordinates.end(), {1, 0, 0, 0, row % 7 == 2 ? 1 : NAN, 0});
    live.push_back(std::min(row % 7, 3) % 3);
  }
  assign(vectors, coordinates);
  assign(lengths, live);
  const auto q = values_of(steinhardt_order(TypeParam(), {vectors, {}, {}, lengths}, {200, 1}).q);
  const double by_length[] = {0, 1, std::sqrt(0.5)};
  for (std::size_t row = 0; row < rows; ++row) ASSERT_NEAR(q[2 * row + 1], by_length[live[row]], 1e-14) << row;
}

TYPED_TEST(Steinhardt, TakesNoRows) { EXPECT_EQ(CubicBonds<TypeParam>({0}).order({4}).q.extent(0), 0U); }

TYPED_TEST(Steinhardt, RefusesBadArguments) {
  const CubicBonds<TypeParam> bonds({0, 7});
  const View<TypeParam, float**> floats("floats", 7, 3);
  const View<TypeParam, double**> flat("flat", 7, 2);
  EXPECT_TRUE(refuses("degrees", [&] { bonds.order({}); }));
  EXPECT_TRUE(refuses("degrees", [&] { bonds.order({4, -1}); }));
  EXPECT_TRUE(refuses("degrees", [&] { bonds.order({highest_harmonic_degree + 1}); }));
  EXPECT_TRUE(refuses("vectors", [&] { steinhardt_order(TypeParam(), {floats, {}, bonds.offsets}, {4}); }));
  EXPECT_TRUE(refuses("vectors", [&] { steinhardt_order(TypeParam(), {flat, {}, bonds.offsets}, {4}); }));
  EXPECT_TRUE(refuses("offsets", [&] { steinhardt_order(TypeParam(), {bonds.vectors}, {4}); }));
  EXPECT_TRUE(refuses("shortest_bond", [&] { bonds.order({4}, NAN); }));
}

TYPED_TEST(Steinhardt, ThrowsFaults) {
  EXPECT_THROW(CubicBonds<TypeParam>({0, 8}).order({4}), DeviceFault);
  EXPECT_THROW(CubicBonds<TypeParam>({0, 5, 4}).order({4}), DeviceFault);
  EXPECT_THROW(CubicBonds<TypeParam>({0, 7}, NAN).order({4}), DeviceFault);
  EXPECT_THROW(CubicBonds<TypeParam>({0, 7}, INFINITY).order({4}), DeviceFault);
}

}  // namespace
}  // namespace vicinal::test::harmonic
