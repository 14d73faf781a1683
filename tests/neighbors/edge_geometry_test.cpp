// The vectors of given edges and their backward, against sums in long double and against the searches' own bits. Also
// the padding length of packed lists.

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include <vicinal/vicinal.hpp>

#include "support/contract.hpp"
#include "support/device_array.hpp"
#include "support/device_values.hpp"
#include "support/random.hpp"

namespace vicinal::test::edge_geometry_cases {
namespace {

VICINAL_ON_EACH_SPACE(GivenEdges);

using Numbers = std::vector<double>;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;
using ::testing::ThrowsMessage;

constexpr double nan = NAN, inf = INFINITY;

struct Table {
  Shape shape;
  Numbers values = {};  ///< Row-major. An output has none.
  Type type = Type::f64;
  Layout layout = Layout::right;
};

/// The arrays of a forward and its backward, by name. One that is absent is left out.
struct Problem : std::map<std::string, Table> {
  using map::map;

  bool two_sets() const { return contains("queries"); }
  std::int64_t edges() const { return at("i").shape[0]; }
  std::int64_t dimensions() const { return at("positions").shape[1]; }
  double value(const std::string& name, std::int64_t place) const {
    return contains(name) ? at(name).values[place] : 0;
  }
};

constexpr double padding_length = 2.5;

template <class Exec>
struct OnDevice {
  explicit OnDevice(const Problem& given) : problem(given) {
    for (const auto& [name, table] : problem) {
      arrays[name] = {table.type, table.shape, table.layout, nan_poison, WhenEmpty::allocated};
      arrays[name].write(table.values);
    }
  }

  EdgeGeometryCapacity capacity(std::int64_t more = 0) const {
    const auto rows = [&](const char* name) { return problem.contains(name) ? problem.at(name).shape[0] : 0; };
    return {rows("positions") + rows("queries") + more, problem.edges() + more, rows("cells") + more,
            problem.dimensions() + more};
  }

  void run(const Exec& exec, const EdgeGeometry<Exec>& plan) const {
    const ShiftedEdges edges{get<IntegersIn>("i"), get<IntegersIn>("j"), get<ShiftsIn>("shifts"),
                             get<IntegersIn>("batch")};
    plan(exec, edges, {get<RealsIn>("positions"), get<RealsIn>("queries"), get<RealsIn>("cells")},
         {get<RealsOut>("vectors"), get<RealsOut>("distances"), padding_length});
    plan.backward(
        exec, edges, {get<RealsIn>("by_vectors"), get<RealsIn>("by_distances"), get<RealsIn>("vectors")},
        {get<RealsOut>("by_positions"), get<RealsOut>("by_queries"), get<RealsOut>("by_cells"), problem.two_sets()});
  }

  StatusReport run(int threads = 0) const {
    const Exec exec = with_threads<Exec>(threads);
    const EdgeGeometry plan(exec, capacity());
    run(exec, plan);
    return plan.status().read(exec);
  }

  Numbers operator[](const std::string& name) const { return arrays.at(name).template read<double>(); }

  template <class Argument>
  Argument get(const std::string& name) const {
    return arrays.contains(name) ? arrays.at(name).template as<Argument>() : Argument();
  }

  Problem problem;
  std::map<std::string, DeviceArray<typename Exec::memory_space>> arrays;
};

/// A sum, and that of its terms' magnitudes.
struct Exact {
  long double sum = 0, size = 0;

  void add(long double term) { sum += term, size += std::abs(term); }
};

/// The backward is held to the `stored` vectors, which may be rounded to float.
std::map<std::string, std::vector<Exact>> exact_results(const Problem& problem, const Numbers& stored) {
  std::map<std::string, std::vector<Exact>> exact;
  for (const auto& [name, table] : problem) exact[name].resize(size_of(table.shape));
  const auto adder = [&](const char* name) {
    return [sums = problem.contains(name) ? &exact[name] : nullptr](std::int64_t place, long double term) {
      if (sums != nullptr) sums->at(place).add(term);
    };
  };
  // nvcc garbles one declaration of several such lambdas.
  const auto vectors = adder("vectors");
  const auto distances = adder("distances");
  const auto by_cells = adder("by_cells");
  const auto by_j = adder("by_positions");
  const auto by_i = adder(problem.two_sets() ? "by_queries" : "by_positions");
  const Shape cells = problem.contains("cells") ? problem.at("cells").shape : Shape{0, 0};
  const std::int64_t d = problem.dimensions(), k = cells.back();
  for (std::int64_t e = 0; e < problem.edges(); ++e) {
    const auto i = std::int64_t(problem.value("i", e)), j = std::int64_t(problem.value("j", e));
    if (i < 0 || j < 0) {
      vectors(e * d, padding_length), distances(e, padding_length);
      continue;
    }
    const std::int64_t cell = cells.size() == 3 ? std::int64_t(problem.value("batch", j)) * k * k : 0;
    long double square = 0, size = 0, length = 0;
    for (std::int64_t a = 0; a < d; ++a) length = std::hypot(length, static_cast<long double>(stored[e * d + a]));
    for (std::int64_t a = 0; a < d; ++a) {
      vectors(e * d + a, problem.value("positions", j * d + a));
      vectors(e * d + a, -problem.value(problem.two_sets() ? "queries" : "positions", i * d + a));
      const long double along = length > 0 ? stored[e * d + a] / length * problem.value("by_distances", e) : 0;
      for (const long double g : {along, static_cast<long double>(problem.value("by_vectors", e * d + a))}) {
        by_j(j * d + a, g), by_i(i * d + a, -g);
        for (std::int64_t b = 0; b < d && k > 0; ++b)
          by_cells(cell + b * k + a, g * problem.value("shifts", e * d + b));
      }
      for (std::int64_t b = 0; b < d && k > 0; ++b) {
        vectors(e * d + a, 1.0L * problem.value("shifts", e * d + b) * problem.value("cells", cell + b * k + a));
      }
      const Exact& v = exact["vectors"][e * d + a];
      square += v.sum * v.sum, size += v.size;
    }
    if (problem.contains("distances")) exact["distances"][e] = {std::sqrt(square), size};
  }
  return exact;
}

template <class Exec>
void expect_exact(const OnDevice<Exec>& device) {
  for (const auto& [name, exact] : exact_results(device.problem, device["vectors"])) {
    const Table& table = device.problem.at(name);
    if (!table.values.empty()) continue;
    const Numbers found = device[name];
    for (std::size_t k = 0; k < found.size(); ++k) {
      const long double slack = 1e-14 * exact[k].size + (table.type == Type::f32 ? 6e-8 * std::abs(exact[k].sum) : 0);
      ASSERT_NEAR(found[k], exact[k].sum, slack) << name << '[' << k << ']';
    }
  }
}

struct Sizes {
  std::int64_t points, edges, dimensions = 3, systems = 2, side = 3, queries = 0;
};

/// With every array, all of them row-major. The gradients of each point i have a scale of their own.
Problem random_problem(Random& random, const Sizes& sizes) {
  const auto [n, edges, d, systems, k, m] = sizes;
  const auto table = [&](const Shape& shape, Type type, const auto& draw) {
    Table made{shape, Numbers(size_of(shape)), type};
    for (double& value : made.values) value = static_cast<float>(draw());
    return made;
  };
  const auto real = [&] { return random.real(-9, 9); };
  Problem problem{{"positions", table({n, d}, Type::f64, real)},
                  {"cells", table({systems, k, k}, Type::f64, real)},
                  {"batch", table({n}, Type::i32, [&] { return random.below(systems); })},
                  {"i", table({edges}, Type::i32, [&] { return random.below(m > 0 ? m : n); })},
                  {"j", table({edges}, Type::i64, [&] { return random.below(n); })},
                  {"shifts", table({edges, d}, Type::i32, [&] { return random.coin() ? 0 : random.integer(-2, 2); })},
                  {"by_vectors", table({edges, d}, Type::f64, real)},
                  {"by_distances", table({edges}, Type::f64, real)},
                  {"vectors", {{edges, d}}},
                  {"distances", {{edges}}},
                  {"by_positions", {{n, d}}},
                  {"by_cells", {{systems, k, k}}}};
  if (m > 0) problem["queries"] = table({m, d}, Type::f64, real), problem["by_queries"] = {{m, d}};
  if (random.coin()) std::ranges::sort(problem["i"].values);
  for (std::int64_t e = 0; e < edges; ++e) {
    const double scale = random.chance(0.1) ? nan : std::ldexp(1.0, 30 * (int(problem["i"].values[e]) % 5 - 2));
    if (std::isnan(scale)) problem[random.coin() ? "i" : "j"].values[e] = -1;
    problem["by_distances"].values[e] *= scale;
    for (std::int64_t a = 0; a < d; ++a) problem["by_vectors"].values[e * d + a] *= scale;
  }
  return problem;
}

TYPED_TEST(GivenEdges, MatchTheOracleInAnyTypeLayoutAndDimension) {
  for_seeds(1, 100, [](int /*seed*/, Random& random) {
    const std::int64_t d = random.pick({1, 2, 3, 3, 3, 4, 7}), systems = random.pick({1, 1, 3});
    Problem problem = random_problem(random, {random.pick({1, 5, 70}), random.pick({0, 1, 33, 250}), d, systems,
                                              d + random.below(2), random.pick({0, 0, 4})});
    if (systems == 1 && random.coin()) {
      for (const char* name : {"cells", "by_cells"}) problem[name].shape.erase(problem[name].shape.begin());
    }
    if (systems == 1 && random.coin()) problem.erase("batch");
    if (random.chance(0.6)) problem.erase(random.pick({"by_vectors", "by_distances", "distances"}));
    if (random.chance(0.2)) {
      for (const char* name : {"cells", "by_cells", "shifts"}) problem.erase(name);
    } else if (random.coin()) {
      problem.erase(random.pick({"by_positions", "by_queries", "by_cells"}));
    }
    for (auto& [name, table] : problem) {
      const bool integers = table.type != Type::f64 && (name != "shifts" || random.coin());
      table.type = integers ? random.pick({Type::i32, Type::i64}) : random.pick({Type::f32, Type::f64});
      table.layout = random.pick({Layout::right, Layout::left, Layout::strided});
    }
    const OnDevice<TypeParam> device(problem);
    EXPECT_TRUE(device.run().ok());
    expect_exact(device);
  });
}

// Enough edges for several copies of the sums.
TYPED_TEST(GivenEdges, BitsDependOnNeitherTheRunNorTheThreads) {
  Random random(2);
  const OnDevice<TypeParam> device(random_problem(random, {40, tries_all_seeds() ? 25000 : 1600}));
  EXPECT_TRUE(device.run().ok());
  expect_exact(device);
  const Numbers by_positions = device["by_positions"], by_cells = device["by_cells"];
  for (const int threads : {1, 3}) {
    device.run(threads);
    EXPECT_EQ(device["by_positions"], by_positions);
    EXPECT_EQ(device["by_cells"], by_cells);
  }
}

TYPED_TEST(GivenEdges, KeepTheContract) {
  const auto exec = new_instance<TypeParam>();
  Random random(3);
  const Sizes sizes{.points = 9, .edges = 100, .queries = 4};
  OnDevice<TypeParam> device(random_problem(random, sizes));
  const EdgeGeometry plan(exec, device.capacity());
  Operation operation;
  operation.run = [&] { device.run(exec, plan); };
  operation.change_inputs = [&] {
    device.problem = random_problem(random, sizes);
    for (const auto& [name, table] : device.problem) device.arrays.at(name).write(table.values);
  };
  operation.run_fresh = [&] {
    const EdgeGeometry larger(exec, device.capacity(5));
    device.run(exec, larger);
    exec.fence();
  };
  const auto bytes = [&](const char* name) { return device.arrays.at(name).elements(); };
  expect_contract(
      exec, operation,
      Outputs(bytes("vectors"), bytes("distances"), bytes("by_positions"), bytes("by_queries"), bytes("by_cells")));
  expect_exact(device);
}

template <class Real, class Exec>
void expect_bits_of_searches(const Exec& exec) {
  Random random(4);
  std::vector<Real> coordinates(210);
  for (Real& x : coordinates) x = static_cast<Real>(random.real(-7, 7));
  const auto expect_same = [&](const auto& pairs, const auto& found) {
    EXPECT_GT(pairs.j.size(), 20);
    EXPECT_EQ(values_of(found.vectors), values_of(pairs.vectors));
    EXPECT_EQ(values_of(found.distances), values_of(pairs.distances));
  };
  const auto x = device_rows<Exec>(coordinates, 3);
  const auto cell = device_rows<Exec>(Numbers{3.1, 0.3, -0.7, 1.1, 2.9, 0.2, -0.4, 0.9, 4.3}, 3);
  const auto pairs = radius_neighbors(exec, x, Cells(cell, {true, true, true}), {.cutoff = 1.3});
  expect_same(pairs, edge_geometry(exec, {pairs.i, pairs.j, pairs.shifts}, x, cell));

  const auto features = device_rows<Exec>(coordinates, 7);
  const auto near = feature_radius_neighbors(exec, features, {.cutoff = 12}, all_quantities);
  expect_same(near, edge_geometry(exec, {near.i, near.j}, features));
}

TYPED_TEST(GivenEdges, HaveTheBitsOfASearch) {
  expect_bits_of_searches<float>(TypeParam());
  expect_bits_of_searches<double>(TypeParam());
}

/// The edges (0, 1), (2, 3) and (4, 4) on a line, in float.
Problem three_edges() {
  return {{"positions", {{5, 1}, {0, 3e19, 0, 1e-23, 7}, Type::f32}},
          {"i", {{3}, {0, 2, 4}, Type::i64}},
          {"j", {{3}, {1, 3, 4}, Type::i32}},
          {"by_distances", {{3}, {2, 3, 4}, Type::f32}},
          {"vectors", {{3, 1}, {}, Type::f32}},
          {"distances", {{3}, {}, Type::f32}},
          {"by_positions", {{5, 1}, {}, Type::f32}}};
}

TYPED_TEST(GivenEdges, KeepTheRangeOfFloatAndPassOnWhatIsNotFinite) {
  Problem problem = three_edges();
  problem["shifts"] = {{3, 1}, {0, 0, 0}};
  problem["cells"] = {{1, 1}, {nan}};
  const OnDevice<TypeParam> finite(problem);
  finite.run();
  EXPECT_THAT(finite["distances"], ElementsAre(3e19F, 1e-23F, 0));
  EXPECT_THAT(finite["by_positions"], ElementsAre(-2, 2, -3, 3, 0));

  problem["by_distances"].values = {inf, 3, nan};
  const OnDevice<TypeParam> spoiled(problem);
  spoiled.run();
  EXPECT_THAT(spoiled["by_positions"], ElementsAre(-inf, inf, -3, 3, IsNan()));

  problem["shifts"].values[1] = 1;
  const OnDevice<TypeParam> shifted(problem);
  shifted.run();
  EXPECT_THAT(shifted["distances"], ElementsAre(3e19F, IsNan(), 0));
}

TYPED_TEST(GivenEdges, ABadIndexOrSystemIsAFaultAndSpoilsOnlyItsEdge) {
  const auto expect_fault = [](const Problem& problem, Fault fault, std::int64_t offender) {
    const OnDevice<TypeParam> device(problem);
    EXPECT_EQ(device.run().offender(fault), offender);
    EXPECT_THAT(device["distances"], ElementsAre(3e19F, IsNan(), 0));
    EXPECT_THAT(device["by_positions"], ElementsAre(-2, 2, 0, 0, 0));
  };
  for (const auto& [i, j] : {std::pair(5.0, 3.0), {2, 5}, {-2, 3}, {2, -2}, {-1, 5}, {0x1p32 + 2, 3}}) {
    Problem problem = three_edges();
    problem["i"].values[1] = i, problem["j"].values[1] = j;
    expect_fault(problem, Fault::bad_edge, 1);
  }
  for (const double system : {-1, 2}) {
    Problem problem = three_edges();
    problem["shifts"] = {{3, 1}, {0, 0, 0}};
    problem["cells"] = {{2, 1, 1}, {1, 1}};
    problem["by_cells"] = {{2, 1, 1}};
    problem["batch"] = {{5}, {0, 0, 1, system, 1}, Type::i32};
    expect_fault(problem, Fault::batch_out_of_range, 3);
  }
}

TYPED_TEST(GivenEdges, WrongArgumentsAreRefusedByName) {
  Random random(5);
  const Problem sound = random_problem(random, {4, 6});
  const auto expect_refused = [&](const char* words, std::initializer_list<const char*> names,
                                  const Shape& shape = {}) {
    Problem problem = sound;
    for (const char* name : names) {
      problem[name].shape = shape, problem[name].values.clear();
      if (shape.empty()) problem.erase(name);
    }
    EXPECT_THAT([&] { OnDevice<TypeParam>(problem).run(); }, ThrowsMessage<InvalidArgument>(HasSubstr(words)));
  };
  expect_refused("shifts is missing", {"shifts"});
  expect_refused("cells is missing", {"cells"});
  expect_refused("batch is missing", {"batch"});
  expect_refused("vectors is missing", {"vectors"});
  expect_refused("vectors and distances are both missing", {"vectors", "distances"});
  expect_refused("distances_gradient are both missing", {"by_vectors", "by_distances"});
  expect_refused("are all missing", {"by_positions", "by_cells"});
  expect_refused("j has shape (5)", {"j"}, {5});
  expect_refused("batch has shape (5)", {"batch"}, {5});
  expect_refused("cells has shape (2, 2)", {"cells"}, {2, 2});
  expect_refused("vectors_gradient has shape (6, 2)", {"by_vectors"}, {6, 2});
  expect_refused("capacity.points", {"by_positions"}, {5, 3});
  expect_refused("capacity.systems", {"by_cells"}, {3, 3, 3});

  const TypeParam exec;
  const auto x = device_rows<TypeParam>(Numbers{1, 2}, 1);
  const auto ends = device_values<TypeParam>({0, 1});
  EXPECT_THAT([&] { EdgeGeometry(exec, {})(exec, {ends, ends}, {x}, {x}); },
              ThrowsMessage<InvalidArgument>(HasSubstr("vectors overlaps positions")));
}

TYPED_TEST(GivenEdges, SearchesGiveUnusedEntriesThePaddingLength) {
  using Exec = TypeParam;
  const Exec exec;
  constexpr int capacity = 600;
  const auto x = device_rows<Exec>(Numbers{0, 0, 0, 0, 1, 0}, 3);
  const View<Exec, int*> i("i", capacity), j("j", capacity), offsets("offsets", 3);
  const View<Exec, float**> vectors("vectors", capacity, 3);
  const View<Exec, double*> distances("distances", capacity);
  const auto expect_padded = [&](float length) {
    std::vector<float> all_vectors = {0, 1, 0, 0, -1, 0};
    Numbers all_distances = {1, 1};
    for (int e = 2; e < capacity; ++e) all_vectors.insert(all_vectors.end(), {length, 0, 0});
    all_distances.resize(capacity, length);
    EXPECT_EQ(values_of(vectors), all_vectors);
    EXPECT_EQ(values_of(distances), all_distances);
  };
  const auto edges = [&](double length) {
    return EdgeList{.i = i, .j = j, .vectors = vectors, .distances = distances, .padding_length = length};
  };
  const RadiusSearch search(exec, {.points = 2});
  search(exec, x, {}, {.cutoff = 2}, edges(2));
  expect_padded(2);
  search(exec, x, {}, {.cutoff = 2}, CsrList{offsets, j, {}, {}, vectors, distances, 3});
  expect_padded(3);
  const FeatureRadiusSearch features(exec, {.points = 2});
  features(exec, x, {.cutoff = 2}, edges(4));
  expect_padded(4);
  VerletList verlet(exec, {.points = 2, .width = 4});
  verlet.update(exec, x, {}, {.cutoff = 2, .skin = 0.5});
  verlet.trim(exec, edges(5));
  expect_padded(5);
  verlet.trim(exec, edges(0));
  expect_padded(0);
  EXPECT_THAT([&] { verlet.trim(exec, edges(nan)); }, ThrowsMessage<InvalidArgument>(HasSubstr("padding_length")));
}

}  // namespace
}  // namespace vicinal::test::edge_geometry_cases
