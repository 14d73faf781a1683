#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include <vicinal/analysis.hpp>

#include "support/contract.hpp"
#include "support/spaces.hpp"

namespace vicinal::test::analysis {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using Counts = std::vector<std::int64_t>;

constexpr Cell skewed = {.vectors = {{5, 0, 0}, {1.5, 6, 0}, {-1, 2, 4}}};  // Volume 120, and area 30 in the plane.

/// Points inside a cell, one after another.
struct Gas {
  int size, dimensions;
  Cell cell;
  std::vector<double> x;

  Gas(int points, int d, const Cell& its_cell, unsigned seed = 1) : size(points), dimensions(d), cell(its_cell) {
    std::mt19937 random(seed);
    x.resize(static_cast<std::size_t>(size) * d);
    for (int i = 0; i < size; ++i) {
      for (int row = 0; row < d; ++row) {
        const double fraction = std::uniform_real_distribution<>()(random);
        for (int a = 0; a < d; ++a) x[i * d + a] += fraction * cell.vectors[row][a];
      }
    }
  }

  template <class Exec>
  View<Exec, double**> positions() const {
    const View<Exec, double**> view("positions", size, dimensions);
    assign(view, x);
    return view;
  }

  /// The pairs of the first `rows` points, for a cutoff of at most two cells.
  Counts brute_force(double cutoff, int bins, int rows = -1) const {
    Counts counts(bins);
    for (int image = 0; image < 125; ++image) {
      const int shift[3] = {image % 5 - 2, image / 5 % 5 - 2, image / 25 - 2};
      bool exists = true;
      for (int a = 0; a < 3; ++a) exists = exists && (shift[a] == 0 || (a < dimensions && cell.periodic[a]));
      if (!exists) continue;
      for (int i = 0; i < (rows < 0 ? size : rows); ++i) {
        for (int j = 0; j < size; ++j) {
          if (i == j && shift[0] == 0 && shift[1] == 0 && shift[2] == 0) continue;
          const double r = distance(i, j, shift);
          if (r < cutoff) ++counts[static_cast<int>(r / cutoff * bins)];
        }
      }
    }
    return counts;
  }

  double distance(int i, int j, const int (&shift)[3]) const {
    double square = 0;
    for (int a = 0; a < dimensions; ++a) {
      double part = x[j * dimensions + a] - x[i * dimensions + a];
      for (int row = 0; row < 3; ++row) part += shift[row] * cell.vectors[row][a];
      square += part * part;
    }
    return std::sqrt(square);
  }
};

std::vector<double> textbook_g(const Counts& counts, double cutoff, int points, double density, int dimensions) {
  const auto ball = [&](std::size_t edge) {
    const double r = cutoff * static_cast<double>(edge) / static_cast<double>(counts.size());
    return std::numbers::pi * r * r * (dimensions == 2 ? 1 : 4 * r / 3);
  };
  std::vector<double> g(counts.size());
  for (std::size_t k = 0; k < g.size(); ++k) {
    g[k] = static_cast<double>(counts[k]) / (points * density * (ball(k + 1) - ball(k)));
  }
  return g;
}

template <class Call>
std::string refusal_of(const Call& call) {
  try {
    call();
  } catch (const InvalidArgument& error) {
    return error.what();
  }
  return "nothing was refused";
}

VICINAL_ON_EACH_SPACE(PairHistograms);
VICINAL_ON_EACH_SPACE(RadialDistributions);

TYPED_TEST(PairHistograms, MatchBruteForce) {
  const TypeParam exec;
  const PairHistogram histogram(exec, {.points = 70, .bins = 40});
  Cell slab = skewed;
  slab.periodic[1] = false;
  for (const Cell& cell : {skewed, slab}) {
    for (const int dimensions : {1, 2, 3}) {
      for (const auto& [points, bins] : {std::pair{70, 17}, {1, 40}, {0, 3}, {33, 1}}) {
        const Gas gas(points, dimensions, cell);
        const View<TypeParam, std::int64_t*> counts("counts", bins);
        histogram(exec, gas.positions<TypeParam>(), cell, {.cutoff = 6.5}, counts);
        histogram.status().check(exec);
        EXPECT_EQ(values_of(counts), gas.brute_force(6.5, bins)) << points << " points, d = " << dimensions;
      }
    }
  }
}

TYPED_TEST(PairHistograms, PutAnEdgeInTheBinAboveIt) {
  const TypeParam exec;
  const View<TypeParam, std::int64_t*> counts("counts", 2);
  const PairHistogram histogram(exec, {.points = 4, .bins = 2});
  histogram(exec, list_of<TypeParam, float>({0, 0, 49, 147}), {}, {.cutoff = 98}, counts);
  EXPECT_EQ(values_of(counts), (Counts{2, 4}));
}

TYPED_TEST(PairHistograms, CountTheRowsOfOwnedPointsIntoAnyView) {
  const TypeParam exec;
  const Gas gas(50, 3, skewed);
  const auto x = gas.positions<TypeParam>();
  const View<TypeParam, int**> table("table", 9, 2);
  const PairHistogram histogram(exec, {.points = 50, .bins = 9});
  histogram(exec, Points{.positions = x, .owned = 20}, skewed, {.cutoff = 4}, Kokkos::subview(table, Kokkos::ALL, 1));
  std::vector<int> expected;
  for (const std::int64_t count : gas.brute_force(4, 9, 20))
    expected.insert(expected.end(), {0, static_cast<int>(count)});
  EXPECT_EQ(values_of(table), expected);
}

// With 1.5 million bins, a plan has fewer copies of the histogram than there are threads.
TYPED_TEST(PairHistograms, GiveOneAnswerForAnyThreads) {
  const Gas gas(400, 3, skewed);
  const auto x = gas.positions<TypeParam>();
  const View<TypeParam, std::int64_t*> counts("counts", 5);
  const Counts expected = gas.brute_force(3, 5);
  for (const int capacity : {5, 1'500'000}) {
    const PairHistogram histogram(TypeParam(), {.points = 400, .bins = capacity});
    for (const int threads : {1, 7, 2}) {
      histogram(with_threads<TypeParam>(threads), x, skewed, {.cutoff = 3}, counts);
      EXPECT_EQ(values_of(counts), expected) << threads << " threads";
    }
  }
}

TYPED_TEST(PairHistograms, KeepTheContractOnTheCallersMemory) {
  using Plan = PairHistogram<TypeParam>;
  const auto exec = new_instance<TypeParam>();
  const auto x = Gas(200, 3, skewed).positions<TypeParam>();
  const auto live = list_of<TypeParam, int>({200});
  const auto cell = list_of<TypeParam, Cell>({skewed});
  const View<TypeParam, std::int64_t*> counts("counts", 30);
  const PairHistogramCapacity capacity{.points = 200, .bins = 30};
  const View<TypeParam, char*> memory("memory", Plan::bytes_needed(capacity) + 1);
  Kokkos::deep_copy(memory, char{0x5a});
  Plan first(exec, capacity, Kokkos::subview(memory, std::pair<std::size_t, std::size_t>(1, memory.size())));
  const Plan histogram = std::move(first);

  const Gas later(200, 3, Cell::cubic(4), 2);
  const auto run = [&](const Plan& plan) { plan(exec, Points{.positions = x, .count = live}, cell, {3.5}, counts); };
  const auto change = [&] {
    assign(x, later.x);
    assign(live, {150});
    assign(cell, {later.cell});
  };
  const auto run_fresh = [&] {
    const Plan larger(exec, {.points = 900, .bins = 70});
    run(larger);
    exec.fence();
  };
  expect_contract(exec, {[&] { run(histogram); }, change, run_fresh}, Outputs(counts));
  histogram.status().check(exec);
  EXPECT_EQ(values_of(counts), Gas(150, 3, later.cell, 2).brute_force(3.5, 30));
}

TYPED_TEST(PairHistograms, RecordFaultsAndRecover) {
  const TypeParam exec;
  const auto x = list_of<TypeParam, double>({0, 1, NAN});
  const auto counts = list_of<TypeParam, std::int64_t>({7, 7});
  const PairHistogram histogram(exec, {.points = 3, .bins = 2});
  histogram(exec, x, {}, {.cutoff = 3}, counts);
  EXPECT_EQ(histogram.status().read(exec).offender(Fault::non_finite_coordinate), 2);
  EXPECT_EQ(values_of(counts), (Counts{0, 0}));

  histogram.status().clear(exec);
  assign(x, {0, 1, 2});
  histogram(exec, x, {}, {.cutoff = 3}, counts);
  histogram.status().check(exec);
  EXPECT_EQ(values_of(counts), (Counts{4, 2}));
}

TYPED_TEST(PairHistograms, RefuseWhatTheyWouldIgnore) {
  const TypeParam exec;
  const auto x = list_of<TypeParam, double>({0, 1});
  const auto integers = list_of<TypeParam, int>({0, 2});
  const View<TypeParam, std::int64_t*> counts("counts", 4), many("many", 5), none("none", 0);
  const PairHistogram histogram(exec, {.points = 2, .bins = 4});
  const auto refusal = [&](const Points& points, const IntegersOut& out, const Cells& cells = {}, double cutoff = 2) {
    return refusal_of([&] { histogram(exec, points, cells, {.cutoff = cutoff}, out); });
  };
  EXPECT_THAT(refusal({.positions = x, .offsets = integers}, counts), HasSubstr("points.offsets is given"));
  EXPECT_THAT(refusal({.positions = x, .batch = integers}, counts), HasSubstr("points.batch is given"));
  EXPECT_THAT(refusal({.positions = x, .ids = integers}, counts), HasSubstr("points.ids is given"));
  EXPECT_THAT(refusal({.positions = x, .types = integers}, counts), HasSubstr("points.types is given"));
  EXPECT_THAT(refusal({.positions = x, .radii = x}, counts), HasSubstr("points.radii is given"));
  EXPECT_THAT(refusal({.positions = x, .ghost_width = 1}, counts), HasSubstr("ghosts reach only 1"));
  EXPECT_THAT(refusal({x}, counts, list_of<TypeParam, Cell>({skewed, skewed})), HasSubstr("cells holds 2"));
  EXPECT_THAT(refusal({x}, counts, {}, 0), HasSubstr("cutoff is 0"));
  EXPECT_THAT(refusal({x}, {}), HasSubstr("counts is missing"));
  EXPECT_THAT(refusal({x}, none), HasSubstr("at least one bin"));
  EXPECT_THAT(refusal({x}, many), HasSubstr("capacity.bins = 4"));
  EXPECT_THAT(refusal({list_of<TypeParam, double>({0, 1, 2})}, counts), HasSubstr("capacity.points = 2"));
  EXPECT_THAT(refusal({.positions = x, .count = Kokkos::subview(counts, 1)}, counts), HasSubstr("counts overlaps"));
  EXPECT_THAT(refusal_of([] { PairHistogram<TypeParam>::bytes_needed({.points = 2}); }),
              HasSubstr("capacity.bins is 0"));
}

TYPED_TEST(RadialDistributions, MatchTheTextbookInTwoAndThreeDimensions) {
  for (const auto& [dimensions, volume] : {std::pair{2, 30.0}, {3, 120.0}}) {
    const Gas gas(60, dimensions, skewed);
    const Counts counts = gas.brute_force(6.5, 13);
    for (const auto density : {std::optional<double>(), std::optional(0.3)}) {
      const RadialDistribution rdf =
          radial_distribution(TypeParam(), gas.positions<TypeParam>(), skewed, {6.5, 13, density});
      EXPECT_EQ(rdf.counts(), counts);
      const std::vector<double> g = textbook_g(counts, 6.5, 60, density.value_or(60 / volume), dimensions);
      EXPECT_THAT(rdf.g(), Pointwise(DoubleNear(1e-12), g));
    }
  }
}

TYPED_TEST(RadialDistributions, ThrowForBadFrames) {
  const TypeParam exec;
  const auto refusal = [&](const Gas& gas, const Cell& cell) {
    return refusal_of([&] { radial_distribution(exec, gas.positions<TypeParam>(), cell, {.cutoff = 2}); });
  };
  EXPECT_THAT(refusal(Gas(5, 3, skewed), {}), HasSubstr("set options.density"));
  EXPECT_THAT(refusal(Gas(5, 1, skewed), skewed), HasSubstr("positions has shape (5, 1)"));
  EXPECT_THAT(refusal(Gas(0, 3, skewed), skewed), HasSubstr("at least one point"));

  Gas broken(5, 3, skewed);
  broken.x[4] = NAN;
  EXPECT_THROW(radial_distribution(exec, broken.positions<TypeParam>(), skewed, {.cutoff = 2}), DeviceFault);

  RadialDistribution rdf({.cutoff = 2, .bins = 3});
  const View<TypeParam, std::int64_t**> table("table", 3, 2);
  const auto column = Kokkos::subview(table, Kokkos::ALL, 0);
  EXPECT_THAT(refusal_of([&] { rdf.add(exec, column, {1, skewed}); }), HasSubstr("counts has stride 2"));
}

TEST(RadialDistributionOnHost, WeighsAllFramesTheSame) {
  RadialDistribution rdf({.cutoff = 4, .bins = 2});
  rdf.add(Counts{10, 40}, {.points = 10, .cell = Cell::cubic(5)});
  rdf.add(Counts{6, 2}, {.points = 2, .cell = skewed});
  const auto one = textbook_g({10, 40}, 4, 10, 10 / 125.0, 3), two = textbook_g({6, 2}, 4, 2, 2 / 120.0, 3);
  EXPECT_EQ(rdf.frames(), 2);
  EXPECT_EQ(rdf.r(), (std::vector<double>{1, 3}));
  EXPECT_EQ(rdf.counts(), (Counts{16, 42}));
  EXPECT_EQ(rdf.coordination(), (std::vector<double>{2, 4.5}));
  EXPECT_THAT(rdf.g(), Pointwise(DoubleNear(1e-12), {(one[0] + two[0]) / 2, (one[1] + two[1]) / 2}));
}

TEST(RadialDistributionOnHost, RefusesAndStaysUnchanged) {
  const auto refused_options = [](const RadialDistributionOptions& options) {
    return refusal_of([&] { return RadialDistribution(options); });
  };
  EXPECT_THAT(refused_options({}), HasSubstr("options.cutoff is 0"));
  EXPECT_THAT(refused_options({.cutoff = 1, .bins = most_histogram_bins + 1}), HasSubstr("options.bins is"));
  EXPECT_THAT(refused_options({.cutoff = 1, .density = -1}), HasSubstr("options.density is -1"));

  RadialDistribution rdf({.cutoff = 4, .bins = 2});
  EXPECT_THAT(refusal_of([&] { return rdf.g(); }), HasSubstr("no frame"));
  rdf.add(Counts{2, 4}, {3, skewed});
  const auto refusal = [&](const Counts& counts, const CountedFrame& frame) {
    return refusal_of([&] { rdf.add(counts, frame); });
  };
  EXPECT_THAT(refusal({2}, {3, skewed}), HasSubstr("counts has 1 bins"));
  EXPECT_THAT(refusal({2, -4}, {3, skewed}), HasSubstr("counts(1) is -4"));
  EXPECT_THAT(refusal({2, 4}, {0, skewed}), HasSubstr("frame.points is 0"));
  EXPECT_THAT(refusal({2, 4}, {3, skewed, 4}), HasSubstr("must be 2 or 3"));
  EXPECT_THAT(refusal({2, 4}, {3, skewed, 2}), HasSubstr("the frames before it have 3"));
  EXPECT_THAT(refusal({2, 4}, {3}), HasSubstr("open along a"));
  EXPECT_THAT(refusal({2, 4}, {3, Cell::orthogonal(1, 1, 0)}), HasSubstr("the density is inf"));
  EXPECT_EQ(rdf.frames(), 1);
  EXPECT_EQ(rdf.counts(), (Counts{2, 4}));
}

}  // namespace
}  // namespace vicinal::test::analysis
