// harmonics_at, in a user's kernel and on the host.

#include <vicinal/harmonics/at_point.hpp>

#include "harmonics/generator.hpp"
#include "support/spaces.hpp"

namespace vicinal::test::harmonic {

/// Stores the derivatives up to Order, laid out as a calculator does.
template <int LMax, int Order, class T>
struct StoreHarmonicsAt {
  const T* vectors;
  T* outputs[3];
  HarmonicsOptions options;

  // Out of line, so that the host spaces share one copy.
  VICINAL_OUT_OF_LINE void operator()(std::int64_t e) const {
    constexpr std::int64_t size = harmonic_count(LMax);
    const T x = vectors[3 * e], y = vectors[3 * e + 1], z = vectors[3 * e + 2];
    T values[size];
    if constexpr (Order == 0) {
      harmonics_at<LMax>(x, y, z, values, options);
    } else {
      T gradients[3][size];
      if constexpr (Order == 1) {
        harmonics_at<LMax>(x, y, z, values, gradients, options);
      } else {
        T hessians[3][3][size];
        harmonics_at<LMax>(x, y, z, values, gradients, hessians, options);
        for (int k = 0; k < 9 * size; ++k)
          outputs[2][9 * size * e + k] = hessians[k / size / 3][k / size % 3][k % size];
      }
      for (int k = 0; k < 3 * size; ++k) outputs[1][3 * size * e + k] = gradients[k / size][k % size];
    }
    for (int k = 0; k < size; ++k) outputs[0][size * e + k] = values[k];
  }
};

namespace {

VICINAL_ON_EACH_SPACE(AtPoint);

/// Stands for a plain loop, without Kokkos.
struct PlainHost {
  using memory_space = Kokkos::HostSpace;
};

template <class Exec, int LMax, int Order, class T>
void expect_harmonics_at() {
  Generator generator(LMax);
  for (const HarmonicsOptions& options : all_options()) {
    std::vector<Vector> vectors = {{0, 0, 0}, {0, 0, -1}, {0, 1, 0}, generator.vector(0.7), generator.vector(1.5)};
    if (!options.solid) {
      vectors.push_back({1, not_a_number, 0});
      vectors.push_back(generator.vector(std::numeric_limits<T>::min()));
      vectors.push_back(generator.vector(std::numeric_limits<T>::max() / 2));
    }
    const Call call = evaluation(vectors, LMax, sizeof(T) == 8, Order, options);

    const View<Exec, T*> input("vectors", 3 * vectors.size());
    assign(input, std::vector<T>(call.input("vectors").begin(), call.input("vectors").end()));
    View<Exec, T*> outputs[3];
    for (int k = 0; k <= Order; ++k)
      outputs[k] = View<Exec, T*>("out", size_of(call.outputs.at(derivative_names[k]).shape));
    const StoreHarmonicsAt<LMax, Order, T> store{
        input.data(), {outputs[0].data(), outputs[1].data(), outputs[2].data()}, options};
    if constexpr (std::same_as<Exec, PlainHost>) {
      for (std::int64_t e = 0; e < std::ssize(vectors); ++e) store(e);
    } else {
      Kokkos::parallel_for("test::at_point",
                           Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>>(0, std::ssize(vectors)), store);
    }

    Results results;
    for (int k = 0; k <= Order; ++k) {
      const std::vector<T> stored = values_of(outputs[k]);
      results[derivative_names[k]].assign(stored.begin(), stored.end());
    }
    EXPECT_EQ(mismatch(call, results), "");
  }
}

template <class Exec>
void expect_some_degrees() {
  expect_harmonics_at<Exec, 0, 2, float>();
  expect_harmonics_at<Exec, 3, 2, double>();
  expect_harmonics_at<Exec, 8, 1, float>();
  expect_harmonics_at<Exec, 20, 0, double>();
}

TYPED_TEST(AtPoint, InAKernel) { expect_some_degrees<TypeParam>(); }

TEST(AtPointOnTheHost, InAPlainLoop) { expect_some_degrees<PlainHost>(); }

TEST(AtPointOnTheHost, IsSphericalByDefault) {
  float values[4];
  harmonics_at<1>(2.0F, 3.0F, 6.0F, values);
  EXPECT_NEAR(values[harmonic_slot(1, 0)], 0.41880215, 1e-7);
}

}  // namespace
}  // namespace vicinal::test::harmonic
