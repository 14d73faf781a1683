// The numbers themselves: against known values, the oracle, identities and finite differences.

#include <cmath>
#include <numbers>

#include "harmonics/generator.hpp"
#include "harmonics/runner.hpp"

namespace vicinal::test::harmonic {
namespace {

VICINAL_ON_EACH_BACKEND(Accuracy, HarmonicsTest);

// From mpmath's spherharm at 60 digits.
TEST(HarmonicsOracle, HasTheValuesOfMpmath) {
  const struct {
    int l, m;
    Vector vector;
    Real value;
  } known[] = {{3, -2, {2, 3, 6}, 0.3033877898981339533L},     {20, 20, {1, 0, 0}, 0.9044821450934909844L},
               {20, -7, {2, 3, 6}, 0.06849197671613643206L},   {64, 0, {2, 3, 6}, -0.4002610622939255221L},
               {64, -63, {-6, 3, 2}, -0.2139102561089418046L}, {90, 90, {1, 0, 0}, 1.307975670740857841L},
               {90, 41, {2, -3, -6}, 0.2026006360532010478L},  {150, -100, {6, 2, -3}, 0.1220357244602285727L},
               {150, 0, {1, 2, 100}, -1.750787103221236738L},  {150, 1, {1, 2, 1000}, 0.5134927821430543548L},
               {150, 0, {1, 2, 1e4}, 4.892776157950445919L},   {150, -1, {1, 2, -1e5}, -0.01041661953523818296L},
               {150, 0, {1, 2, 1e6}, 4.894161580802365032L},   {150, 0, {1, 2, -1e8}, 4.894161719354461135L},
               {200, 0, {1, 2, 1000}, 5.368631377773406369L},  {200, 77, {2, 3, 6}, 0.4435393433821966193L},
               {200, -200, {6, 3, 1}, -0.176876489819945229L}};
  for (const auto& [l, m, vector, value] : known) {
    EXPECT_LT(std::abs(exact_harmonics(vector, l)[0][harmonic_slot(l, m)].value - value), 1e-14L) << l << ' ' << m;
  }
}

TEST(HarmonicsOracle, HasTheDerivativesOfMpmath) {
  constexpr int size = harmonic_count(150), slot = harmonic_slot(150, 41);
  const Exact exact = exact_harmonics({2, 3, 6}, 150, {}, 2);
  EXPECT_LT(std::abs(exact[1][slot].value - 5.947570586552667723L), 1e-14L);
  EXPECT_LT(std::abs(exact[1][2 * size + slot].value + 3.838768951640008013L), 1e-14L);
  EXPECT_LT(std::abs(exact[2][size + slot].value - 3.102271383023842924L), 1e-14L);
  EXPECT_LT(std::abs(exact[2][8 * size + slot].value - 37.39432577529229329L), 1e-14L);
}

/// Compares the elements from `first` on.
void expect_run_of(const Doubles& actual, std::size_t first, const Doubles& expected, double tolerance = 5e-7) {
  for (std::size_t k = 0; k < expected.size(); ++k) EXPECT_NEAR(actual.at(first + k), expected[k], tolerance) << k;
}

TEST_P(Accuracy, HasTheConventionsOfSphericart) {
  const Results results = run(evaluation({{2, 3, 6}}, 3, true, 1)).results;
  expect_run_of(results.at("values"), 0,
                {0.2820947917738781, 0.2094010765298228, 0.4188021530596456, 0.1396007176865485, 0.1337814404806627,
                 0.4013443214419882, 0.3797571908142588, 0.2675628809613255, -0.05574226686694281, 0.01548219332169035,
                 0.303387789898134, 0.5236705515729884, 0.2154195739149937, 0.349113701048659, -0.1264115791242225,
                 -0.07913121031086181},
                2e-15);
  const Doubles& gradients = results.at("gradients");
  expect_run_of({gradients[3], gradients[19], gradients[35]}, 0, {0.0641023703663, -0.0085469827155, -0.017093965431},
                1e-12);
}

TEST_P(Accuracy, HasTheConventionsOfE3nn) {
  const HarmonicsOptions component{false, HarmonicsNormalization::component, PolarAxis::y};
  const HarmonicsOptions plain{true, HarmonicsNormalization::norm, PolarAxis::y};
  for (const bool wide : {false, true}) {
    expect_run_of(result(evaluation({{0, 1, 0}}, 2, wide), "values"), 4, {0, 0, -0.31539157, 0, -0.54627422});
    expect_run_of(result(evaluation({{0, 1, 0}}, 2, wide, 0, component), "values"), 4, {0, 0, 2.23606798, 0, 0});
    expect_run_of(result(evaluation({{2, 3, 6}}, 1, wide, 0, plain), "values"), 0, {1, 2, 3, 6}, 2e-6);
  }
}

TEST_P(Accuracy, SolidDegreeOneHasConstantGradientsInEveryLayout) {
  constexpr double c = 0.48860251;
  for (const Layout layout : all_layouts) {
    Call call = evaluation({{2, 3, 6}, {0, 0, 0}, {-1, 0.5, 0}}, 1, false, 1, {true});
    call.outputs.at("gradients").layout = layout;
    const Doubles gradients = result(call, "gradients");
    for (const int first : {0, 12, 24}) expect_run_of(gradients, first, {0, 0, 0, c, 0, c, 0, 0, 0, 0, c, 0});
  }
}

TEST_P(Accuracy, HasNoSingularityAtThePole) {
  for (const bool wide : {false, true}) {
    const Doubles gradients = result(evaluation({{0, 0, 2}}, 2, wide, 1), "gradients");
    EXPECT_NEAR(gradients[harmonic_slot(1, 1)], 0.24430126, 2e-7);
    EXPECT_NEAR(gradients[harmonic_slot(2, 1)], 0.54627422, 2e-7);
  }
}

TEST_P(Accuracy, OnlyDegreeZeroIsLeftAtTheOrigin) {
  expect_run_of(result(evaluation({{0, 0, 0}}, 1, false), "values"), 0, {0.28209479, 0, 0, 0});
  for (const HarmonicsOptions& options : all_options()) {
    for (const int l_max : {2, 17}) {
      for (const bool wide : {false, true}) check(evaluation({{0, 0, 0}, {-0.0, 0, -0.0}}, l_max, wide, 2, options));
    }
  }
}

std::vector<Vector> unit_vectors() {
  Generator generator(1);
  std::vector<Vector> all = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
  for (int k = 0; k < 16; ++k) {
    const double polar = std::pow(10, -1 - 7 * k / 15.0), around = generator.real(-3, 3);
    all.push_back({std::sin(polar) * std::cos(around), std::sin(polar) * std::sin(around),
                   (k % 2 == 0 ? 1 : -1) * std::cos(polar)});
    all.push_back(generator.vector());
  }
  return all;
}

TEST_P(Accuracy, MeetsTheStatedBoundsOnUnitVectors) {
  for (const auto& [l_max, wide] : {std::pair(16, false), {64, false}, {16, true}, {150, true}}) {
    for (const bool solid : {false, true}) {
      const Call call = evaluation(unit_vectors(), l_max, wide, 0, {solid});
      const Doubles values = result(call, "values");
      const double* value = values.data();
      const Real bound = wide ? 1e-12L : 5e-5L;
      for (std::int64_t e = 0; e < call.inputs.at("vectors").shape[0]; ++e) {
        const Exact exact = exact_harmonics(call.vector(e), l_max, call.options);
        const auto near = [&](const Bounded& one) { return std::abs(one.value - *value++) < bound; };
        ASSERT_TRUE(std::all_of(exact[0].begin(), exact[0].end(), near)) << l_max << ", solid " << solid << ", " << e;
      }
    }
  }
}

TEST_P(Accuracy, DerivativesAreRightAtAndNearThePoles) {
  for (const bool wide : {false, true}) {
    for (const bool solid : {false, true}) {
      for (const int l_max : {6, 17}) check(evaluation(unit_vectors(), l_max, wide, 2, {solid}));
    }
    check(evaluation({{0, 0, -1}, {0.003, -0.004, 1}}, highest_harmonic_degree, wide, 2));
  }
}

/// From the smallest denormal to the largest finite number, and around where squares underflow and overflow.
template <class T>
std::vector<Vector> extreme_vectors() {
  using Limits = std::numeric_limits<T>;
  const double tiniest = Limits::denorm_min(), least = Limits::min(), most = Limits::max();
  std::vector<Vector> all = {{tiniest, 0, 0}, {0, 0, -tiniest},    {tiniest, -tiniest, tiniest}, {most, -most, most},
                             {0, 0, most},    {most, tiniest, -1}, {tiniest, least, 1},          {least, 1, -least}};
  for (const double scale : {tiniest, least / 64, least, most / 8}) all.push_back({2 * scale, -3 * scale, 6 * scale});
  for (const double power : {-0.75, -0.55, -0.51, -0.49, -0.45, -0.25, 0.25, 0.45, 0.49, 0.51, 0.55, 0.75}) {
    const double scale = std::pow(most, power);
    all.push_back({0.3 * scale, 0.9 * scale, -0.2 * scale});
    all.push_back({0, 0, scale});
  }
  return all;
}

TEST_P(Accuracy, VeryShortAndLongVectorsHaveTheirDirection) {
  for (const int l_max : {0, 1, 4, 17}) {
    for (const int order : {0, 1, 2}) {
      check(evaluation(extreme_vectors<float>(), l_max, false, order));
      check(evaluation(extreme_vectors<double>(), l_max, true, order));
    }
  }
}

TEST_P(Accuracy, SolidHarmonicsAreRightFromUnderflowAlmostToOverflow) {
  for (const bool wide : {false, true}) {
    for (const int l_max : {1, 4, 16, 17}) {
      const double most = wide ? std::numeric_limits<double>::max() : std::numeric_limits<float>::max();
      const double longest = std::pow(most / 1000, 1.0 / l_max);
      std::vector<Vector> vectors = wide ? extreme_vectors<double>() : extreme_vectors<float>();
      std::erase_if(vectors, [&](const Vector& r) { return !(std::hypot(r[0], r[1], r[2]) < longest); });
      vectors.insert(vectors.end(), {{0, 0, longest}, {0.6 * longest, -0.8 * longest, 0}});
      for (const int order : {0, 1, 2}) check(evaluation(vectors, l_max, wide, order, {true}));
    }
  }
}

TEST_P(Accuracy, FusedOperationsTakeVeryShortAndLongVectors) {
  Generator generator(2);
  for (const Op op : {Op::backward, Op::sum, Op::sum_backward, Op::second_backward}) {
    for (const int l_max : {4, 17}) {
      for (const bool wide : {false, true}) {
        const std::vector<Vector> vectors = wide ? extreme_vectors<double>() : extreme_vectors<float>();
        const std::int64_t n = std::ssize(vectors);
        Call call = generator.call({op, l_max, wide, n, n, Listing::padded});
        call.input("vectors") = evaluation(vectors, l_max, wide).input("vectors");
        check(call);
      }
    }
  }
}

/// Each side of every change of kernel.
constexpr std::array identity_degrees = {0, 1, 2, 3, 6, 8, 16, 17, 40};

TEST_P(Accuracy, KeepsTheSumRuleAndParity) {
  Generator generator(3);
  for (const int l_max : identity_degrees) {
    for (const HarmonicsOptions& options : all_options()) {
      const auto [x, y, z] = generator.vector(1.25);
      const Doubles values = result(evaluation({{x, y, z}, {-x, -y, -z}}, l_max, true, 0, options), "values");
      for (int l = 0; l <= l_max; ++l) {
        double total = options.solid ? std::pow(1.25, 2 * l) : 1, squares = 0, asymmetry = 0;
        if (options.normalization != HarmonicsNormalization::norm) total *= 2 * l + 1;
        if (options.normalization == HarmonicsNormalization::integral) total /= 4 * std::numbers::pi;
        for (int k = harmonic_slot(l, -l); k <= harmonic_slot(l, l); ++k) {
          squares += values[k] * values[k];
          asymmetry += std::abs(values[k] - (l % 2 == 0 ? 1 : -1) * values[harmonic_count(l_max) + k]);
        }
        ASSERT_NEAR(squares, total, 1e-13 * total) << l << " of " << l_max;
        ASSERT_LE(asymmetry, 1e-13 * std::sqrt(total)) << l << " of " << l_max;
      }
    }
  }
}

TEST_P(Accuracy, SolvesLaplacesEquation) {
  Generator generator(4);
  for (const int l_max : identity_degrees) {
    for (const bool solid : {false, true}) {
      const Results results = run(evaluation({generator.vector(0.8)}, l_max, true, 2, {solid})).results;
      const Doubles &values = results.at("values"), &hessians = results.at("hessians");
      for (int l = 0; l <= l_max; ++l) {
        for (int k = harmonic_slot(l, -l); k <= harmonic_slot(l, l); ++k) {
          const double trace = hessians[k] + hessians[4 * values.size() + k] + hessians[8 * values.size() + k];
          ASSERT_NEAR(trace, solid ? 0 : -l * (l + 1) * values[k] / 0.64, 1e-13 * (l + 1) * (l + 1)) << l_max;
        }
      }
    }
  }
}

class DifferencesFixture : public HarmonicsTest {
 protected:
  /// The derivative of an output by one element of an input.
  static Doubles slope(Call call, const std::string& output, const std::string& input, std::size_t element) {
    constexpr double step = 1e-6;
    call.input(input)[element] += step;
    Doubles slopes = result(call, output);
    call.input(input)[element] -= 2 * step;
    const Doubles lower = result(call, output);
    for (std::size_t k = 0; k < slopes.size(); ++k) slopes[k] = (slopes[k] - lower[k]) / (2 * step);
    return slopes;
  }

  /// Expects `gradient` to be that of the product of an output and `incoming`.
  static void expect_gradient(const Doubles& gradient, const Call& forward, const std::string& output,
                              const std::string& input, const Doubles& incoming) {
    for (std::size_t k = 0; k < gradient.size(); ++k) {
      const Doubles slopes = slope(forward, output, input, k);
      EXPECT_NEAR(gradient[k], std::inner_product(slopes.begin(), slopes.end(), incoming.begin(), 0.0), 1e-5)
          << input << '[' << k << "] at l_max " << forward.l_max;
    }
  }
};
VICINAL_ON_EACH_BACKEND(Differences, DifferencesFixture);

TEST_P(Differences, GiveTheGradientsAndHessians) {
  Generator generator(5);
  for (const int l_max : identity_degrees) {
    for (const bool solid : {false, true}) {
      const HarmonicsOptions options{solid, HarmonicsNormalization::integral,
                                     l_max % 2 == 0 ? PolarAxis::z : PolarAxis::y};
      const Call call = evaluation({generator.vector(0.95)}, l_max, true, 2, options);
      const Results results = run(call).results;
      for (std::size_t a = 0; a < 3; ++a) {
        for (const int order : {0, 1}) {
          const Doubles slopes = slope(call, derivative_names[order], "vectors", a);
          expect_run_of(results.at(derivative_names[order + 1]), a * slopes.size(), slopes, 1e-8 * (l_max * l_max + 1));
        }
      }
    }
  }
}

TEST_P(Differences, GiveTheBackwardPasses) {
  Generator generator(6);
  for (const int l_max : {2, 16, 17}) {
    for (const bool solid : {false, true}) {
      Call backward = generator.call({Op::backward, l_max, true, 2, 1, Listing::bare, no_weights, 1, {solid}});
      Call of_sum = generator.call({Op::sum_backward, l_max, true, 2, 1, Listing::padded, 2, 3, {solid}});
      const Call values = evaluation({generator.vector(0.9), generator.vector(1.1)}, l_max, true, 0, {solid});
      backward.input("vectors") = of_sum.input("vectors") = values.input("vectors");
      expect_gradient(result(backward, "vectors_gradient"), values, "values", "vectors",
                      backward.input("values_gradient"));

      Call sum = of_sum;
      sum.op = Op::sum;
      sum.outputs = {{"sums", Array{of_sum.inputs.at("sums_gradient").shape}}};
      for (const std::string input : {"vectors", "weights"}) {
        expect_gradient(result(of_sum, "gradients." + input), sum, "sums", input, of_sum.input("sums_gradient"));
      }
    }
  }
}

}  // namespace
}  // namespace vicinal::test::harmonic
