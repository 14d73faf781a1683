// The forms of a reduction, and the contract. random_test.cpp compares the pairs that callbacks see with the oracle.

#include <gmock/gmock.h>

#include <vicinal/neighbors.hpp>

#include "support/contract.hpp"
#include "support/generator.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {

using Vector = Kokkos::Array<double, 3>;

struct Pull {
  KOKKOS_FUNCTION Vector operator()(int /*i*/, int j, const Vector& r, double square) const {
    return {r[0] * square, r[1] * j, r[2]};
  }
};

struct Square {
  KOKKOS_FUNCTION double operator()(int /*i*/, int /*j*/, const Vector& /*r*/, double square) const { return square; }
};

struct IsPair {
  KOKKOS_FUNCTION bool operator()(int /*i*/, int /*j*/, const Vector& /*r*/, double /*square*/) const { return true; }
};

/// A sum of the user's own, whose zero is not all zeros.
struct Nearest {
  double square = 1e9;
  std::int64_t j = -1;

  KOKKOS_FUNCTION void operator+=(const Nearest& other) {
    if (other.square < square) *this = other;
  }
  KOKKOS_FUNCTION Nearest operator()(int /*i*/, int other, const Vector& /*r*/, double to_other) const {
    return {to_other, other};
  }
};

template <class Exec>
struct StoreNearest {
  View<Exec, std::int64_t*> nearest;
  KOKKOS_FUNCTION void operator()(int i, const Nearest& sum) const { nearest(i) = sum.j; }
};

namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

VICINAL_ON_EACH_SPACE(Callbacks);

/// A gas with a dense clump, whose rows take several tiles and chunks, and with some ghosts.
template <class Exec>
struct Gas {
  static constexpr int n = 2400, owned = 2300;

  void fill(unsigned seed) {
    Generator random(seed);
    problem.points.positions.resize(n);
    for (int k = 0; Position& p : problem.points.positions) {
      const double side = k++ < 1100 ? 1.4 : 12;
      p = {random.real(0, side), random.real(0, side), random.real(0, side)};
    }
    assign(x, {&problem.points.positions[0][0], &problem.points.positions[0][0] + x.size()});
  }

  Exec exec = new_instance<Exec>();
  Problem problem{.points = {.owned = owned}, .cells = {Cell::cubic(12)}, .cutoff = 1};
  View<Exec, double**> x{"x", n, 3}, pulls{"pulls", n, 3};
  View<Exec, double> total{"total"};
  Points points{.positions = x, .owned = owned};
};

TYPED_TEST(Callbacks, EachFormOfResultMatchesTheOracle) {
  Gas<TypeParam> gas;
  gas.fill(0);
  const Answer answer = brute_force(gas.problem);
  const auto check = [&](const auto& source) {
    const View<TypeParam, std::int64_t*> nearest("nearest", gas.n);
    Kokkos::deep_copy(gas.pulls, 77);
    Kokkos::deep_copy(nearest, 77);
    reduce_neighbors(gas.exec, source, Pull{}, gas.pulls);
    reduce_neighbors(gas.exec, source, Square{}, gas.total);
    reduce_neighbors(gas.exec, source, Nearest{}, StoreNearest<TypeParam>{nearest});

    const auto pulls = values_of(gas.pulls);
    const auto found = values_of(nearest);
    double total = 0;
    for (int i = 0; i < gas.n; ++i) {
      const Row& row = answer.rows[i];
      Position pull{};
      for (const auto& [j, shift, r, d] : row) {
        pull = {pull[0] + r[0] * d * d, pull[1] + r[1] * static_cast<double>(j), pull[2] + r[2]};
        total += d * d;
      }
      for (int a = 0; a < 3; ++a) ASSERT_NEAR(pulls[3 * i + a], pull[a], 1e-7) << "row " << i;
      ASSERT_EQ(found[i], i >= gas.owned ? 77 : row.empty() ? -1 : std::ranges::min(row, {}, &Neighbor::distance).j);
    }
    EXPECT_NEAR(values_of(gas.total)[0], total, 1e-11 * total);
    reduce_neighbors(gas.exec, source, IsPair{}, gas.total);
    EXPECT_EQ(values_of(gas.total)[0], answer.size());
  };
  const RadiusSearch search(gas.exec, {gas.n});
  check(search.pairs(gas.points, gas.problem.cells[0], {.cutoff = 1}));
  check(make_verlet_list(gas.exec, gas.points, gas.problem.cells[0], {.cutoff = 1, .skin = 0.1}));
}

TYPED_TEST(Callbacks, KeepTheContract) {
  for (const bool over_bins : {true, false}) {
    Gas<TypeParam> gas;
    gas.fill(0);
    gas.points.owned = 150;
    const Cell cell = gas.problem.cells[0];
    const auto run = [&](const RadiusSearch<TypeParam>& search, VerletList<TypeParam>&& list) {
      const auto reduce = [&](const auto& source) {
        reduce_neighbors(gas.exec, source, Pull{}, gas.pulls);
        reduce_neighbors(gas.exec, source, Square{}, gas.total);
      };
      if (over_bins) return reduce(search.pairs(gas.points, cell, {.cutoff = 1}));
      list.update(gas.exec, gas.points, cell, {.cutoff = 1, .skin = 0.1});
      reduce(list);
    };
    const RadiusSearch search(gas.exec, {gas.n});
    VerletList list(gas.exec, {gas.n, 1200});
    expect_contract(gas.exec,
                    {[&] { run(search, std::move(list)); }, [&] { gas.fill(1); },
                     [&] { run({gas.exec, {50000}}, {gas.exec, {3000, 1300}}); }},
                    Outputs(gas.pulls, gas.total));
  }
}

TYPED_TEST(Callbacks, MisuseIsRefusedOrReported) {
  Gas<TypeParam> gas;
  gas.fill(0);
  const auto refused = [](const char* text) { return ThrowsMessage<InvalidArgument>(HasSubstr(text)); };
  const View<TypeParam, double*> few("few", 10);
  const View<TypeParam, double**> narrow("narrow", gas.n, 2);
  EXPECT_THAT([&] { reduce_neighbors(gas.exec, gas.x, {}, {1}, Square{}, few); }, refused("room for 10 rows"));
  EXPECT_THAT([&] { reduce_neighbors(gas.exec, gas.x, {}, {1}, Pull{}, narrow); }, refused("(rows, N) = (any, 3)"));
  EXPECT_THAT([&] { reduce_neighbors(gas.exec, gas.x, {}, {.cutoff = 1, .max_neighbors = 3}, Pull{}, gas.pulls); },
              refused("max_neighbors"));

  const View<TypeParam, int> count("count");
  assign(count, {11});
  const Points points{.positions = gas.x, .count = count};
  EXPECT_THAT([&] { reduce_neighbors(gas.exec, points, {}, {1}, Square{}, few); },
              ThrowsMessage<DeviceFault>(HasSubstr("at least 11")));
  const auto list = make_verlet_list(gas.exec, points, {}, {.cutoff = 1});
  reduce_neighbors(gas.exec, list, Square{}, few);
  EXPECT_EQ(list.status().read(gas.exec).needed(Fault::too_few_rows), 11);
}

}  // namespace
}  // namespace vicinal::test
