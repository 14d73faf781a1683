// Central forces, against sums over the oracle's pairs.

#include <gmock/gmock.h>

#include <cmath>

#include "follower.hpp"
#include "support/contract.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {

/// A soft repulsion whose strength depends on both points. It is NaN beyond the longest cutoff here, where no term may
/// count.
struct Soft {
  template <class Real>
  KOKKOS_FUNCTION CentralTerm<Real> operator()(int i, int j, Real square) const {
    const Real strength = Real(1 + (i + j) % 3), gap = square > Real(1.22) ? Real(NAN) : 2 - square;
    return {strength * gap * gap, 4 * strength * gap};
  }
};

/// Reads its entry's strength, which must not lie out of bounds.
template <class Exec>
struct ByEntry {
  View<Exec, double*> strengths;

  KOKKOS_FUNCTION CentralTerm<double> operator()(int /*i*/, int /*j*/, double /*square*/, std::int64_t entry) const {
    return {strengths(entry), 0};
  }
  KOKKOS_FUNCTION void operator()(int i, int j, const Kokkos::Array<double, 3>& /*vector*/, double /*square*/,
                                  std::int64_t entry) const {
    strengths(entry) = i + j;
  }
};

/// Notes the largest square that it gets, as a share of its pair's limit, and gives a force as long as the vector.
template <class Exec>
struct WithinRadii {
  View<Exec, double*> radii;
  View<Exec, double> largest;

  KOKKOS_FUNCTION CentralTerm<float> operator()(int i, int j, float square) const {
    const double limit = radii(i) + radii(j);
    Kokkos::atomic_max(largest.data(), square / (limit * limit));
    return {0, -1};
  }
};

template <class Exec>
struct KeepForce {
  View<Exec, double**> forces;

  KOKKOS_FUNCTION void operator()(int i, const Kokkos::Array<double, 3>& force) const {
    for (int a = 0; a < 3; ++a) forces(i, a) += force[a];
  }
};

namespace {

VICINAL_ON_EACH_SPACE(CentralForces);

template <class Exec>
struct CentralResults {
  View<Exec, double**> forces, virial{"virial", 3, 3};
  View<Exec, double> energy{"energy"};

  explicit CentralResults(std::size_t rows) : forces("forces", rows, 3) {}

  /// Each pair may be off by `tolerance`.
  void expect_those_of(const Problem& problem, double tolerance) const {
    const Answer answer = brute_force(problem);
    const auto found = values_of(forces), found_virial = values_of(virial);
    double total = 0, tensor[9] = {};
    for (std::size_t i = 0; i < forces.extent(0); ++i) {
      const Row row = i < answer.rows.size() ? answer.rows[i] : Row{};
      Position force{};
      for (const auto& [j, shift, r, d] : row) {
        const auto term = Soft{}(static_cast<int>(i), static_cast<int>(j), d * d);
        total += term.energy / 2;
        for (int a = 0; a < 3; ++a) force[a] -= term.force * r[a];
        for (int k = 0; k < 9; ++k) tensor[k] += term.force * r[k / 3] * r[k % 3] / 2;
      }
      for (int a = 0; a < 3; ++a) ASSERT_NEAR(found[3 * i + a], force[a], tolerance * double(row.size())) << i;
    }
    EXPECT_NEAR(values_of(energy)[0], total, tolerance * double(answer.size()));
    for (int k = 0; k < 9; ++k) EXPECT_NEAR(found_virial[k], tensor[k], tolerance * double(answer.size())) << k;
  }
};

TYPED_TEST(CentralForces, MatchTheOracleInBothPrecisions) {
  for_seeds<Generator>(0, 30, [&](int seed, Generator& random) {
    Form form = random.form();
    Problem problem = seed % 3 == 0   ? random.problem(form, 1, 700, 2, 5)
                      : seed % 3 == 1 ? random.problem(form, 1, 6, 0.2, 1.5)
                                      : random.problem(form, 5, 25, 1, 50);
    problem.queries.reset();
    problem.max_neighbors.reset();
    problem.half = false;
    if (seed % 2 == 0) random.add_filters(problem, form);
    Follower<TypeParam> follower(problem, 0.3, 5000, form);
    follower.update(problem);
    const CentralResults<TypeParam> results(problem.points.positions.size() + 2);
    Kokkos::deep_copy(results.forces, 77);
    central_forces(follower.exec, follower.list, Soft{}, results.forces, {results.energy, results.virial});
    results.expect_those_of(problem, 1e-9);
    central_forces(follower.exec, follower.list, MixedPrecision{Soft{}}, results.forces,
                   {results.energy, results.virial});
    results.expect_those_of(problem, 5e-5);

    Kokkos::deep_copy(results.forces, 0);
    central_forces(follower.exec, follower.list, Soft{}, KeepForce<TypeParam>{results.forces});
    results.expect_those_of(problem, 5e-5);
    EXPECT_THAT(follower.faults(), ::testing::IsEmpty());
  });
}

TYPED_TEST(CentralForces, APotentialReadsItsEntryInAListThatIsFull) {
  const Problem problem{on_a_line({0, 0.1, 0.2, 1.1}), {Cell{}}, 0.95};
  Follower<TypeParam> follower(problem, 0.5, 3);
  follower.update(problem);
  const ByEntry<TypeParam> potential{View<TypeParam, double*>("strengths", 12)};
  const CentralResults<TypeParam> results(4);
  for_each_neighbor(follower.exec, follower.list, potential);
  central_forces(follower.exec, follower.list, potential, results.forces, {.energy = results.energy});
  EXPECT_EQ(values_of(results.energy)[0], 1 + 2 + 3 + 5);
}

TYPED_TEST(CentralForces, FloatsStayBelowEachPairsLimitAndResolveSmallSpheres) {
  const TypeParam exec;
  // Pairs within rounding of their limit, well inside it, and in the skin, far from one large sphere.
  const auto x = list_of<TypeParam, double>({0, 1 - 1e-9, 700.1, 700.8, 900, 901.1, 2000});
  const WithinRadii<TypeParam> potential{list_of<TypeParam, double>({0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 50}),
                                         View<TypeParam, double>("largest")};
  const auto list =
      make_verlet_list(exec, Points{.positions = x, .radii = potential.radii}, {}, {.cutoff = 100, .skin = 0.2});
  const CentralResults<TypeParam> results(7);
  central_forces(exec, list, MixedPrecision{potential}, results.forces);
  EXPECT_LT(values_of(potential.largest)[0], 1);
  EXPECT_NEAR(values_of(results.forces)[0], 1, 1e-6);
  EXPECT_NEAR(values_of(results.forces)[6], 0.7, 1e-6);
  EXPECT_EQ(values_of(results.forces)[12], 0);
}

TEST(InverseDistance, IsWithinAFewUnitsOfTheLastPlace) {
  for (int k = -3000; k < 3000; ++k) {
    const double wide = std::pow(1.2345, k);
    const auto narrow = static_cast<float>(std::pow(1.0271, k));
    ASSERT_NEAR(inverse_distance(wide) * std::sqrt(wide), 1, 0x1p-51) << wide;
    ASSERT_NEAR(inverse_distance(narrow) * std::sqrt(double{narrow}), 1, 0x1p-22) << narrow;
  }
  EXPECT_EQ(inverse_distance(0.0), INFINITY);
  EXPECT_EQ(inverse_distance(0.0F), INFINITY);
}

TYPED_TEST(CentralForces, KeepTheContract) {
  const auto exec = new_instance<TypeParam>();
  constexpr int n = 1500;
  const View<TypeParam, double**> x("x", n, 3);
  const CentralResults<TypeParam> results(n);
  const auto fill = [&](unsigned seed) {
    const Problem problem = gas(n, 6, seed);
    assign(x, {&problem.points.positions[0][0], &problem.points.positions[0][0] + x.size()});
  };
  const auto step = [&](VerletList<TypeParam>&& list) {
    // A cell this wide has its bins in a hash table, where their order depends on timing.
    list.update(exec, x, Cell::cubic(6000), {.cutoff = 1, .skin = 0.1, .rebuild = Rebuild::force});
    central_forces(exec, list, MixedPrecision{Soft{}}, results.forces, {results.energy, results.virial});
  };
  fill(0);
  VerletList list(exec, {n, 48});
  expect_contract(exec, {[&] { step(std::move(list)); }, [&] { fill(1); }, [&] { step({exec, {50000, 20}}); }},
                  Outputs(results.forces, results.energy, results.virial));
  EXPECT_NO_THROW(list.status().check(exec));
}

TYPED_TEST(CentralForces, MisuseIsRefused) {
  using ::testing::HasSubstr;
  const auto refused = [](const char* text) { return ::testing::ThrowsMessage<InvalidArgument>(HasSubstr(text)); };
  Problem problem = gas(10, 3);
  Follower<TypeParam> follower(problem, 0.1, 10);
  follower.update(problem);
  const auto run = [&](std::size_t rows, std::size_t columns, const ForceTotals& totals = {}) {
    central_forces(follower.exec, follower.list, Soft{}, View<TypeParam, double**>("forces", rows, columns), totals);
  };
  EXPECT_THAT([&] { run(9, 3); }, refused("room for 9 rows"));
  EXPECT_THAT([&] { run(10, 2); }, refused("(rows, 3)"));
  EXPECT_THAT([&] { run(10, 3, {.virial = View<TypeParam, double*>("virial", 6)}); }, refused("totals.virial"));
  problem.half = true;
  follower.update(problem);
  EXPECT_THAT([&] { run(10, 3); }, refused("needs a full list"));
}

}  // namespace
}  // namespace vicinal::test
