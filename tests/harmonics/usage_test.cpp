// A calculator as a user holds it: as a value, on a stream, behind a search, in one line, and on very many vectors.

#include <cstdlib>
#include <memory>
#include <thread>

#include <vicinal/harmonics.hpp>
#include <vicinal/neighbors/edge_vectors.hpp>
#include <vicinal/neighbors/radius_neighbors.hpp>
#include <vicinal/neighbors/radius_search.hpp>

#include "harmonics/generator.hpp"
#include "scatter/refusal.hpp"
#include "support/contract.hpp"
#include "support/spaces.hpp"

namespace vicinal::test::harmonic {

struct WriteVector {
  float* vectors;
  KOKKOS_FUNCTION void operator()(std::int64_t e) const {
    vectors[3 * e] = 2;
    vectors[3 * e + 1] = 3;
    vectors[3 * e + 2] = 6;
  }
};

namespace {

VICINAL_ON_EACH_SPACE(Usage);
VICINAL_ON_EACH_SPACE(Huge);

template <class Any>
Doubles doubles_of(const Any& view) {
  const auto values = values_of(view);
  return {values.begin(), values.end()};
}

template <class Any>
Array array_from(const Any& view) {
  Array array{{}, doubles_of(view), sizeof(typename Any::value_type) == 8};
  for (std::size_t axis = 0; axis < Any::rank(); ++axis) array.shape.push_back(view.extent_int(axis));
  return array;
}

/// Compares a result and its shape with the oracle's.
template <class Any>
void expect_output(const Call& call, const std::string& name, const Any& view) {
  Call one = call;
  one.outputs = {{name, call.outputs.at(name)}};
  const Array actual = array_from(view);
  EXPECT_EQ(actual.shape, call.outputs.at(name).shape) << name;
  EXPECT_EQ(mismatch(one, {{name, actual.values}}), "");
}

template <class Exec, class Data>
View<Exec, Data> view_from(const Call& call, const std::string& name) {
  const Array& array = call.inputs.at(name);
  Kokkos::LayoutRight layout;
  std::ranges::copy(array.shape, layout.dimension);
  const View<Exec, Data> view(name, layout);
  assign(view, {array.values.begin(), array.values.end()});
  return view;
}

template <class Exec>
void write_vectors(const Exec& exec, const View<Exec, float**>& vectors) {
  const Kokkos::RangePolicy<Exec, Kokkos::IndexType<std::int64_t>> all(exec, 0, vectors.extent_int(0));
  Kokkos::parallel_for("test::write", all, WriteVector{vectors.data()});
}

// The first test, so that nothing has warmed the library up.
TYPED_TEST(Usage, TheFirstCallCanBeCaptured) {
  const auto exec = new_instance<TypeParam>();
  const View<TypeParam, float**> vectors("vectors", 2, 3), values("values", 2, 4);
  const View<TypeParam, int*> count("count", 1);
  const CapturedWork graph = capture(exec, [&] { Harmonics(1)(exec, {vectors, count}, {values}); });
  assign(vectors, {2, 3, 6, 0, 0, -1});
  for (const int live : {2, 1}) {
    assign(count, {live});
    graph.replay();
    EXPECT_NEAR(values_of(values)[2], 0.41880215, 2e-7);
    EXPECT_NEAR(values_of(values)[6], live == 2 ? -0.48860251 : 0, 2e-7);
  }
}

TYPED_TEST(Usage, RunsAfterEarlierWorkOnItsStream) {
  constexpr int n = 50000;
  const auto exec = new_instance<TypeParam>();
  const View<TypeParam, float**> vectors("vectors", n, 3), values("values", n, 4);
  Kokkos::fence();
  write_vectors(exec, vectors);
  Harmonics(1)(exec, {vectors}, {values});
  EXPECT_NEAR(values_of(values)[4 * n - 2], 0.41880215, 2e-7);
}

// Made before Kokkos starts, and destroyed after it ends.
const Harmonics static_calculator(3, {true});  // NOLINT(bugprone-throwing-static-initialization)

// So no copy can share or free anything, on any device.
static_assert(std::is_trivially_copyable_v<Harmonics> && std::is_trivially_destructible_v<Harmonics>);
static_assert(std::regular<Harmonics>);

TEST(Calculator, RefusesADegreeOutsideItsLimits) {
  EXPECT_EQ(Harmonics(highest_harmonic_degree).size(), 40401);
  for (const std::int64_t l_max : Shape{-1, highest_harmonic_degree + 1, std::int64_t{1} << 32, INT64_MIN}) {
    EXPECT_TRUE(refuses("l_max", [&] { static_cast<void>(Harmonics(l_max)); })) << l_max;
  }
}

TEST(Calculator, ComparesByDegreeAndOptions) {
  EXPECT_TRUE(Harmonics() == Harmonics(0));
  EXPECT_TRUE(static_calculator == Harmonics(3, {true}));
  EXPECT_FALSE(static_calculator == Harmonics(3));
  EXPECT_FALSE(static_calculator == Harmonics(4, {true}));
}

TYPED_TEST(Usage, ACalculatorIsAPlainValue) {
  const auto expect_works = [](const Harmonics& harmonics, int l_max, bool solid) {
    const Call call = evaluation({{2, 3, 6}}, l_max, true, 0, {solid});
    const auto vectors = view_from<TypeParam, double**>(call, "vectors");
    expect_output(call, "values", compute_harmonics(TypeParam(), harmonics, vectors).values);
  };
  expect_works(Harmonics(), 0, false);
  expect_works(static_calculator, 3, true);

  struct Model {
    std::string name;
    Harmonics harmonics;
  };
  auto original = std::make_unique<Model>(Model{"model", Harmonics(20)});
  const Model copy = *original;
  Model moved;
  moved = std::move(*original);
  original.reset();
  expect_works(copy.harmonics, 20, false);
  expect_works(moved.harmonics, 20, false);

  std::vector<Harmonics> many(2);
  for (int l_max = 2; l_max < 7; ++l_max) many.insert(many.begin(), Harmonics(l_max));
  many.erase(many.begin() + 1, many.end() - 3);
  std::swap(many[0], many[1]);
  expect_works(many[0], 2, false);
  expect_works(many[1], 6, false);
}

TYPED_TEST(Usage, ThreadsShareACalculator) {
  const Harmonics harmonics(17);
  Generator generator(1);
  struct Worker {
    Call call;
    TypeParam exec;
    View<TypeParam, double**> vectors, values;
  };
  std::vector<Worker> workers(3);
  for (Worker& worker : workers) {
    worker.call = generator.call({Op::evaluate, 17, true, 33, 1, Listing::bare, no_weights, 1});
    worker.exec = new_instance<TypeParam>();
    worker.vectors = view_from<TypeParam, double**>(worker.call, "vectors");
    worker.values = View<TypeParam, double**>("values", 33, harmonics.size());
  }
  Kokkos::fence();

  std::vector<std::thread> threads;
  threads.reserve(workers.size());
  for (const Worker& worker : workers) {
    threads.emplace_back([&] {
      for (int round = 0; round < 10; ++round) harmonics(worker.exec, {worker.vectors}, {worker.values});
      worker.exec.fence();
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const Worker& worker : workers) expect_output(worker.call, "values", worker.values);
}

TYPED_TEST(Usage, OneLineEvaluations) {
  const TypeParam exec;
  Call call = Generator(2).call({Op::evaluate, 3, true, 7, 1, Listing::bare});
  const auto vectors = view_from<TypeParam, double**>(call, "vectors");
  const auto all = compute_harmonics(exec, Harmonics(3), vectors, {true, true});
  expect_output(call, "values", all.values);
  expect_output(call, "gradients", all.gradients);
  expect_output(call, "hessians", all.hessians);
  const auto plain = compute_harmonics(exec, Harmonics(3), vectors);
  EXPECT_FALSE(plain.gradients.is_allocated() || plain.hessians.is_allocated());

  expect_output(call, "values", spherical_harmonics(exec, vectors, 3));
  call.options.solid = true;
  expect_output(call, "values", solid_harmonics(exec, vectors, 3));
  EXPECT_EQ(spherical_harmonics(exec, View<TypeParam, double**>("none", 0, 3), 3).extent(0), 0U);

  call = Generator(3).call({Op::backward, 3, true, 7, 1, Listing::bare});
  assign(vectors, call.input("vectors"));
  const auto values_gradient = view_from<TypeParam, double**>(call, "values_gradient");
  expect_output(call, "vectors_gradient", harmonics_backward(exec, Harmonics(3), vectors, values_gradient));

  assign(vectors, Doubles(21, not_a_number));
  EXPECT_THROW(spherical_harmonics(exec, vectors, 3), DeviceFault);
  EXPECT_THROW(harmonics_backward(exec, Harmonics(3), vectors, values_gradient), DeviceFault);
}

template <class Exec, class Weights>
void expect_one_line_sums(int channels) {
  const Exec exec;
  const Harmonics harmonics(3);
  const Call backward = Generator(4).call({Op::sum_backward, 3, true, 33, 5, Listing::offsets, channels});
  Call sum{Op::sum, 3, {}, backward.inputs, {{"sums", backward.inputs.at("sums_gradient")}}};
  const auto vectors = view_from<Exec, double**>(sum, "vectors");
  const auto offsets = view_from<Exec, int*>(sum, "offsets");
  const auto weights = view_from<Exec, Weights>(sum, "weights");
  const auto sums_gradient = view_from<Exec, Weights*>(sum, "sums_gradient");
  expect_output(sum, "sums", harmonics_sum(exec, harmonics, vectors, offsets, weights));
  const auto gradients = harmonics_sum_backward(exec, harmonics, vectors, offsets, weights, sums_gradient);
  expect_output(backward, "gradients.vectors", gradients.vectors);
  expect_output(backward, "gradients.weights", gradients.weights);

  sum.inputs.erase("weights");
  sum.outputs.at("sums").shape = {5, 16};
  expect_output(sum, "sums", harmonics_sum(exec, harmonics, vectors, offsets));

  assign(offsets, {0, 0, 0, 0, 0, 34});
  EXPECT_THROW(harmonics_sum(exec, harmonics, vectors, offsets, weights), DeviceFault);
  EXPECT_THROW(harmonics_sum_backward(exec, harmonics, vectors, offsets, weights, sums_gradient), DeviceFault);
}

TYPED_TEST(Usage, OutputsMayInterleaveButNotOverlap) {
  const TypeParam exec;
  const Harmonics harmonics(1);
  const View<TypeParam, double**> vectors("vectors", 2, 3), square("square", 2, 4);
  const View<TypeParam, double***> both("both", 2, 4, 4);
  assign(vectors, {2, 3, 6, 2, 3, 6});
  const auto values = Kokkos::subview(both, Kokkos::ALL, 0, Kokkos::ALL);
  const auto rows_from = [&](int first) {
    return Kokkos::subview(both, Kokkos::ALL, std::pair(first, first + 3), Kokkos::ALL);
  };
  harmonics(exec, {vectors}, {values, rows_from(1)});
  EXPECT_NEAR(values_of(both)[16 + 2], 0.41880215, 1e-8);
  EXPECT_NEAR(values_of(both)[16 + 4 + 3], 0.06410237, 1e-8);

  const View<TypeParam, double**> inside(square.data(), 2, 3);
  const Kokkos::View<double**, Kokkos::LayoutStride, typename TypeParam::memory_space> one_row(
      square.data(), Kokkos::LayoutStride(2, 0, 4, 1));
  const View<TypeParam, int*> offsets("offsets", 3);
  const View<TypeParam, double*> weights(square.data(), 2);
  EXPECT_TRUE(refuses("overlaps output.gradients", [&] { harmonics(exec, {vectors}, {values, rows_from(0)}); }));
  EXPECT_TRUE(refuses("overlaps edges.vectors", [&] { harmonics(exec, {inside}, {square}); }));
  EXPECT_TRUE(refuses("its elements overlap", [&] { harmonics(exec, {vectors}, {one_row}); }));
  EXPECT_TRUE(refuses("overlaps values_gradient", [&] { harmonics.backward(exec, {vectors}, square, inside); }));
  EXPECT_TRUE(refuses("overlaps weights", [&] { harmonics.sum(exec, {vectors, {}, offsets}, weights, square); }));
  EXPECT_TRUE(refuses("overlaps gradients.weights",
                      [&] { harmonics.sum_backward(exec, {vectors, {}, offsets}, {}, values, {inside, weights}); }));
}

TYPED_TEST(Usage, AStatusWithoutAReportCannotBeRead) {
  EXPECT_TRUE(refuses("no report", [] { Status().check(TypeParam()); }));
  EXPECT_TRUE(refuses("no report", [] { Status().clear(TypeParam()); }));
}

TYPED_TEST(Usage, OneLineSums) {
  expect_one_line_sums<TypeParam, double*>(one_weight);
  expect_one_line_sums<TypeParam, double**>(3);
}

TYPED_TEST(Usage, TakesEachKindOfListFromASearch) {
  constexpr int n = 30, width = 24, capacity = n * width;
  const TypeParam exec;
  const Harmonics harmonics(2);
  const View<TypeParam, double**> positions("positions", n, 3);
  Generator generator(5);
  Doubles coordinates(positions.size());
  for (double& x : coordinates) x = generator.real(0, 4);
  assign(positions, coordinates);
  const Cell cell = Cell::cubic(4);
  const RadiusOptions options{1.4};

  const auto pairs = radius_neighbors(exec, positions, cell, options);
  ASSERT_GT(pairs.size(), n);
  const Call sum{Op::sum,
                 2,
                 {},
                 {{"vectors", array_from(pairs.vectors)}, {"offsets", array_from(pairs.offsets)}},
                 {{"sums", Array{{n, 9}}}}};
  const RadiusSearch search(exec, {.points = n});
  const auto expect_sums = [&](const EdgeVectors& edges) {
    const View<TypeParam, double**> sums("sums", n, 9);
    harmonics.sum(exec, edges, {}, sums, search.status());
    expect_output(sum, "sums", sums);
  };
  expect_sums(edge_vectors(pairs));

  const View<TypeParam, int*> i("i", capacity), j("j", capacity), offsets("offsets", n + 1), lengths("lengths", n),
      size("size", 1);
  const View<TypeParam, double**> vectors("vectors", capacity, 3), values("values", capacity, 9);
  const PaddedList padded{.neighbors = View<TypeParam, int**>(j.data(), n, width),
                          .lengths = lengths,
                          .vectors = View<TypeParam, double***>(vectors.data(), n, width, 3)};
  const CsrList csr{.offsets = offsets, .neighbors = j, .vectors = vectors};
  const EdgeList with_offsets{.i = i, .j = j, .offsets = offsets, .vectors = vectors};
  const EdgeList with_size{.i = i, .j = j, .size = size, .vectors = vectors};
  const auto searched = [&](const auto& list) {
    search(exec, positions, cell, options, list);
    return edge_vectors(list);
  };
  expect_sums(searched(padded));
  expect_sums(searched(csr));
  expect_sums(searched(with_offsets));

  harmonics(exec, searched(with_size), {values}, search.status());
  expect_output(
      {Op::evaluate, 2, {}, {{"vectors", array_from(vectors)}}, {{"values", Array{{capacity, 9}}}}, pairs.size()},
      "values", values);
  EXPECT_TRUE(search.status().read(exec).ok());

  EXPECT_TRUE(refuses("lengths", [&] { edge_vectors(PaddedList{padded.neighbors, {}, {}, {}, padded.vectors}); }));
  EXPECT_TRUE(refuses("size", [&] { edge_vectors(EdgeList{i, j, {}, {}, {}, {}, vectors}); }));
  EXPECT_TRUE(refuses("vectors", [&] { edge_vectors(radius_neighbors(exec, positions, cell, options, {})); }));
  EXPECT_TRUE(refuses("vectors", [&] { expect_sums(edge_vectors(CsrList{offsets, j})); }));
}

/// Copies of one vector have the same Hessians, which take 2,916 bytes each.
template <class Exec>
void expect_last_row_as_first(std::int64_t n) {
  constexpr std::int64_t size = 81;
  const Exec exec;
  const View<Exec, float**> vectors("vectors", n, 3), values("values", n, size);
  const View<Exec, float***> gradients("gradients", n, 3, size);
  const View<Exec, float****> hessians("hessians", n, 3, 3, size);
  write_vectors(exec, vectors);
  Harmonics(8)(exec, {vectors}, {values, gradients, hessians});
  const auto row = [&](std::int64_t e) {
    const auto part = [&](float* all, std::int64_t width) {
      return doubles_of(View<Exec, float*>(all + e * width, width));
    };
    return Results{{"values", part(values.data(), size)},
                   {"gradients", part(gradients.data(), 3 * size)},
                   {"hessians", part(hessians.data(), 9 * size)}};
  };
  EXPECT_EQ(mismatch(evaluation({{2, 3, 6}}, 8, false, 2), row(0)), "");
  EXPECT_TRUE(row(n - 1) == row(0));
}

TYPED_TEST(Usage, SmallTwinOfTheHugeTest) { expect_last_row_as_first<TypeParam>(301); }

template <class Exec, class T>
void expect_equal_rows(int l_max) {
  constexpr std::int64_t n = 37;
  const std::int64_t size = std::int64_t{l_max + 1} * (l_max + 1);
  const Exec exec;
  const View<Exec, T**> vectors("vectors", n, 3), values("values", n, size), ones("ones", n, size), back("back", n, 3);
  const View<Exec, T***> gradients("gradients", n, 3, size);
  std::vector<T> parts;
  for (int k = 0; k < n; ++k) parts.insert(parts.end(), {T(0.3), T(-1.7), T(0.9)});
  assign(vectors, parts);
  Kokkos::deep_copy(ones, T(1.1));
  const auto expect_equal = [&](const auto& view) {
    const std::vector<T> all = values_of(view);
    EXPECT_TRUE(std::equal(all.begin() + std::ssize(all) / n, all.end(), all.begin())) << view.label() << ' ' << l_max;
  };
  const Harmonics harmonics(l_max);
  harmonics(exec, {vectors}, {values});
  expect_equal(values);
  harmonics(exec, {vectors}, {values, gradients});
  expect_equal(values);
  expect_equal(gradients);
  harmonics.backward(exec, {vectors}, ones, back);
  expect_equal(back);
}

TYPED_TEST(Usage, EqualVectorsGiveEqualBitsAtAnyPlace) {
  for (int l_max = 0; l_max <= 13; ++l_max) {
    expect_equal_rows<TypeParam, float>(l_max);
    expect_equal_rows<TypeParam, double>(l_max);
  }
}

TYPED_TEST(Usage, ALongRowOfFloatsIsSummedAccurately) {
  constexpr int n = 1 << 21;
  const TypeParam exec;
  const View<TypeParam, float**> vectors("vectors", n, 3), sums("sums", 1, 1);
  Kokkos::deep_copy(vectors, 1);
  Harmonics(0).sum(exec, {vectors, {}, list_of<TypeParam, int>({0, n})}, {}, sums);
  EXPECT_NEAR(values_of(sums)[0] / n, 0.28209479, 1e-6);
}

// Takes 13 GB of the space's memory.
TYPED_TEST(Huge, HessiansPassTwoBillionElements) {
  if (std::getenv("VICINAL_TEST_HUGE") == nullptr) GTEST_SKIP() << "set VICINAL_TEST_HUGE to run this";
  expect_last_row_as_first<TypeParam>(3000000);
}

}  // namespace
}  // namespace vicinal::test::harmonic
