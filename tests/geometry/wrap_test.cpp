#include <gmock/gmock.h>

#include <cmath>

#include <vicinal/vicinal.hpp>

#include "support/generator.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(Wrapping);

template <class Exec, class T>
using SharedRows =
    Kokkos::View<T**, std::conditional_t<detail::runs_on_host<Exec>, Kokkos::HostSpace, Kokkos::SharedSpace>>;

TYPED_TEST(Wrapping, CountsTheCellsThatItTakesOff) {
  const TypeParam exec;
  for (int seed = 0; seed < seed_count(20); ++seed) {
    Generator random(seed);
    const int d = random.integer(1, 3);
    Cell cell = random.cell(d, 1, 5);
    if (seed % 2 == 0) random.shear(cell, d);
    const std::array origin = {random.real(-3, 3), random.real(-3, 3), random.real(-3, 3)};
    constexpr int n = 20;
    const SharedRows<TypeParam, double> x("x", n, d);
    const SharedRows<TypeParam, int> counters("counters", n, d);
    std::vector<Position> inside(n, origin), cells(n);
    for (int k = 0; k < n; ++k) {
      Position moved = {};
      for (int b = 0; b < d; ++b) {
        counters(k, b) = 5;
        if (!cell.periodic[b]) continue;
        const double fraction = random.real(0.01, 0.99);
        cells[k][b] = random.integer(-9, 9);
        for (int a = 0; a < d; ++a) {
          inside[k][a] += fraction * cell.vectors[b][a];
          moved[a] += cells[k][b] * cell.vectors[b][a];
        }
      }
      for (int a = 0; a < d; ++a) x(k, a) = inside[k][a] + moved[a];
    }
    const double last = x(n - 1, 0);
    wrap_points(exec, x, cell, counters, {.origin = origin, .count = n - 1});
    exec.fence();
    EXPECT_EQ(x(n - 1, 0), last);
    for (int k = 0; k < (n - 1) * d; ++k) {
      EXPECT_NEAR(x(k / d, k % d), inside[k / d][k % d], 1e-9) << "seed " << seed;
      EXPECT_EQ(counters(k / d, k % d), 5 + cells[k / d][k % d]) << "seed " << seed;
    }
  }
}

TYPED_TEST(Wrapping, LeavesWhatItCannotCount) {
  const TypeParam exec;
  const SharedRows<TypeParam, float> x("x", 3, 1);
  const SharedRows<TypeParam, int> counters("counters", 3, 1);
  x(0, 0) = INFINITY;
  x(1, 0) = x(2, 0) = 5;
  counters(1, 0) = INT32_MAX - 1;
  wrap_points(exec, x, Cell::cubic(2), counters);
  exec.fence();
  EXPECT_THAT(std::span(x.data(), 3), ::testing::ElementsAre(INFINITY, 5, 1));
  EXPECT_THAT(std::span(counters.data(), 3), ::testing::ElementsAre(0, INT32_MAX - 1, 2));

  EXPECT_THROW(wrap_points(exec, x, Cell::cubic(2), SharedRows<TypeParam, int>("short", 2, 1)), InvalidArgument);
  EXPECT_THROW(wrap_points(exec, x, Cell::cubic(NAN)), InvalidArgument);
}

}  // namespace
}  // namespace vicinal::test
