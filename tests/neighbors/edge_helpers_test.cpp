// The reverse index, and forces and virials from the gradients of edges.

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <random>
#include <set>

#include <vicinal/vicinal.hpp>

#include "support/contract.hpp"
#include "support/device_array.hpp"
#include "support/shared_data.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {
namespace {

VICINAL_ON_EACH_SPACE(Reverse);
VICINAL_ON_EACH_SPACE(Forces);

using Reals = std::vector<double>;
using ::testing::DoubleNear;
using ::testing::Pointwise;

/// Multiples of 2^-10, whose sums and products are exact.
Reals on_a_grid(std::size_t size, int low, int high, int seed) {
  std::mt19937_64 random(seed);
  Reals values(size);
  for (double& value : values) value = std::uniform_int_distribution(low * 1024, high * 1024)(random) / 1024.0;
  return values;
}

template <class Exec>
View<Exec, int*> ints(const std::vector<int>& values) {
  View<Exec, int*> view("values", values.size());
  assign(view, values);
  return view;
}

template <class Exec>
View<Exec, double**> reals(const Reals& values, int d) {
  View<Exec, double**> view("values", values.size() / d, d);
  assign(view, values);
  return view;
}

/// A list on the host, with random gradients, and its answers by plain loops.
struct Graph {
  int n, d;
  std::vector<int> i, j, shifts;
  std::vector<std::int64_t> offsets;
  Reals vectors, gradients;

  template <class Found>
  Graph(int points, const Found& pairs)
      : n(points),
        d(pairs.vectors.extent_int(1)),
        i(values_of(pairs.i)),
        j(values_of(pairs.j)),
        shifts(values_of(pairs.shifts)),
        offsets(values_of(pairs.offsets)),
        vectors(values_of(pairs.vectors)),
        gradients(on_a_grid(vectors.size(), -1, 1, 5)) {}

  std::vector<std::int64_t> reverse() const {
    const auto key = [&](std::size_t e, int sign) {
      std::array<int, 5> edge = {sign > 0 ? i[e] : j[e], sign > 0 ? j[e] : i[e]};
      for (int a = 0; a < d; ++a) edge[2 + a] = sign * shifts[e * d + a];
      return edge;
    };
    std::map<std::array<int, 5>, std::int64_t> index;
    for (std::size_t e = 0; e < i.size(); ++e) index[key(e, 1)] = static_cast<std::int64_t>(e);
    std::vector<std::int64_t> found(i.size());
    for (std::size_t e = 0; e < i.size(); ++e) found[e] = index.at(key(e, -1));
    return found;
  }

  /// The forces, the virials by system, and those by point.
  std::array<Reals, 3> sums(const std::vector<int>& batch) const {
    const std::size_t axes = d;
    Reals forces(n * axes), virial((batch.back() + 1) * axes * axes), by_point(n * axes * axes);
    for (std::size_t e = 0; e < i.size(); ++e) {
      for (std::size_t b = 0; b < axes; ++b) {
        const double g = gradients[e * axes + b];
        forces[i[e] * axes + b] += g;
        forces[j[e] * axes + b] -= g;
        for (std::size_t a = 0; a < axes; ++a) {
          const double w = -vectors[e * axes + a] * g;
          virial[(batch[i[e]] * axes + a) * axes + b] += w;
          for (const int point : {i[e], j[e]}) by_point[(point * axes + a) * axes + b] += w / 2;
        }
      }
    }
    return {forces, virial, by_point};
  }
};

/// Guarded device arrays, whose widths and layouts follow the bits of `form`. Any padding holds NaN or -1.
template <class Exec>
struct Arrays {
  static constexpr int forms = 8, padding = 37;

  Arrays(const Graph& graph, int form)
      : wide((form & 1) != 0), columns((form & 2) != 0), capacity(std::ssize(graph.j) + padding) {
    const auto by_edge = [&]<class Input>(Input& input, auto& buffer, const auto& values, double fill) {
      buffer = {wide, columns, {capacity, graph.d}};
      for (std::int64_t k = 0; k < capacity * graph.d; ++k) {
        auto& element = buffer.values[k];
        element = static_cast<std::remove_cvref_t<decltype(element)>>(k < std::ssize(values) ? values[k] : fill);
      }
      input = buffer.template upload<Input>();
    };
    by_edge(list.shifts, shifts, graph.shifts, 0);
    by_edge(list.vectors, vectors, graph.vectors, NAN);
    by_edge(gradients, gradient_buffer, graph.gradients, NAN);
    list.j = padded(j, graph.j, capacity);
    if ((form & 4) != 0) {
      list.i = padded(rows, graph.i, capacity);
    } else {
      list.offsets = padded(rows, graph.offsets, std::ssize(graph.offsets));
    }
  }

  template <class Values>
  IntegersIn padded(IntegerBuffer<Exec>& buffer, const Values& values, std::int64_t size) const {
    buffer = {wide, false, {size}};
    for (std::int64_t k = 0; k < size; ++k) buffer(k) = k < std::ssize(values) ? values[k] : -1;
    return buffer.template upload<IntegersIn>();
  }

  bool wide, columns;
  std::int64_t capacity;
  IntegerBuffer<Exec> rows, j, shifts;
  RealBuffer<Exec> vectors, gradient_buffer;
  PackedEdges list;
  RealsIn gradients;
};

template <class Exec>
Graph random_graph(int n, int d, int side, RadiusOptions options, Points points = {}) {
  const auto x = reals<Exec>(on_a_grid(std::size_t(n) * d, -side, side, n), d);
  points.positions = x;
  return Graph(n, radius_neighbors(Exec(), points, Cell::cubic(side), options));
}

TYPED_TEST(Reverse, MatchesAMapOfAllEdges) {
  const TypeParam exec;
  // The second has many images of each neighbour, and rows too long for fast memory. The last has many empty rows.
  for (const Graph& graph : {random_graph<TypeParam>(300, 3, 6, {.cutoff = 1.5, .self = SelfPair::include}),
                             random_graph<TypeParam>(6, 3, 1, {.cutoff = 2.5}),
                             random_graph<TypeParam>(90, 2, 3, {.cutoff = 1.7, .order = RowOrder::sorted}),
                             random_graph<TypeParam>(200, 1, 300, {.cutoff = 0.5})}) {
    auto expected = graph.reverse();
    expected.resize(expected.size() + Arrays<TypeParam>::padding, -1);
    for (int form = 0; form < Arrays<TypeParam>::forms; ++form) {
      const Arrays<TypeParam> arrays(graph, form);
      IntegerBuffer<TypeParam> reverse(arrays.columns, false, {arrays.capacity});
      const ReverseEdges plan(exec, {graph.n + form, arrays.capacity});
      plan(exec, arrays.list, reverse.template upload<IntegersOut>());
      plan.status().check(exec);
      reverse.download();
      EXPECT_TRUE(std::ranges::equal(reverse.values, expected)) << graph.n << " points, form " << form;
      EXPECT_TRUE(std::ranges::equal(values_of(reverse_edges(exec, arrays.list)), expected));
    }
  }
}

/// (i, j, S), in one dimension.
using Edge = std::array<std::int64_t, 3>;

/// Compares the reverses and the first offenders of any edges with those of a map.
template <class Exec>
void expect_reverses(std::vector<Edge> edges, int n) {
  std::ranges::stable_sort(edges, {}, [](const Edge& edge) { return edge[0]; });
  const std::int64_t size = std::ssize(edges);
  std::map<Edge, std::vector<std::int64_t>> places;
  for (std::int64_t e = 0; e < size; ++e) places[edges[e]].push_back(e);
  IntegerBuffer<Exec> i(false, false, {size}), j(true, false, {size}), shifts(true, false, {size, 1});
  std::vector<std::int64_t> expected(size, -1);
  std::int64_t bad = -1, missing = -1;
  for (std::int64_t e = size - 1; e >= 0; --e) {
    const auto [from, to, shift] = edges[e];
    i(e) = from;
    j(e) = to;
    shifts.values[e] = shift;
    if (to == -1) continue;
    if (to >= n || places[edges[e]].size() > 1) bad = e;
    const auto found = places.find({to, from, -shift});
    if (found == places.end() && to < n) missing = e;
    if (found != places.end() && found->second.size() == 1) expected[e] = found->second[0];
  }

  const Exec exec;
  const PackedEdges list{.i = i.template upload<IntegersIn>(),
                         .j = j.template upload<IntegersIn>(),
                         .shifts = shifts.template upload<IntegersIn>()};
  const View<Exec, std::int64_t*> reverse("reverse", size);
  const ReverseEdges plan(exec, {n, size});
  plan(exec, list, reverse);
  EXPECT_EQ(values_of(reverse), expected);
  EXPECT_EQ(plan.status().read(exec).offender(Fault::bad_edge), bad);
  EXPECT_EQ(plan.status().read(exec).offender(Fault::missing_reverse), missing);
}

TYPED_TEST(Reverse, TellsApartEdgesThatShareATag) {
  // The rows of the first points are so long that their slots keep only the low bits of j, in which many points agree.
  // Shifts that agree in their low 32 bits have the same hash.
  const int apart = 1 << 14, n = 3 * apart + 500;
  std::mt19937_64 random(3);
  const auto below = [&](std::uint64_t end) { return static_cast<std::int64_t>(random() % end); };
  for (const std::int64_t largest_shift : {0, 1}) {
    const auto shift = [&] { return largest_shift * (below(3) - 1) * (below(2) << 32 | 1); };
    std::set<Edge> full;
    for (int k = 0; k < 20000; ++k) {
      const Edge edge = {below(6), below(500) + below(4) * apart, shift()};
      full.insert({edge, {edge[1], edge[0], -edge[2]}});
    }
    std::vector<Edge> edges(full.begin(), full.end());
    std::ranges::shuffle(edges, random);
    expect_reverses<TypeParam>(edges, n);

    // Some edges then go missing, some occur up to seven times, and some end at no point.
    for (int k = 0; k < 300; ++k) {
      const Edge edge = edges[below(edges.size())];
      edges.insert(edges.end(), 1 + below(6), edge);
      edges[below(edges.size())][1] = k % 2 == 0 ? -1 : n + below(2) * ((std::int64_t{1} << 32) - n);
    }
    std::ranges::shuffle(edges, random);
    expect_reverses<TypeParam>(edges, n);
  }
}

TYPED_TEST(Reverse, FlagsRepeatedEdgesInShortRows) {
  std::mt19937_64 random(4);
  const auto below = [&](std::uint64_t end) { return static_cast<std::int64_t>(random() % end); };
  for (int size = 1; size < 400; size += 7) {
    std::vector<Edge> edges(size);
    for (Edge& edge : edges) edge = {below(9), below(10) - 1, size % 2 * (below(3) - 1)};
    expect_reverses<TypeParam>(edges, 9);
  }
}

TYPED_TEST(Reverse, ReportsBadLists) {
  using Indices = std::vector<int>;
  const TypeParam exec;
  const auto of = ints<TypeParam>;
  const ReverseEdges plan(exec, {3, 4});
  const auto reverse = of({9, 9, 9, 9});
  const auto expect = [&](const PackedEdges& list, Fault fault, int offender, const Indices& expected) {
    plan.status().clear(exec);
    plan(exec, list, reverse);
    EXPECT_EQ(plan.status().read(exec).offender(fault), offender);
    EXPECT_EQ(values_of(reverse), expected);
  };
  const Indices none(4, -1);
  expect({of({0, 0, 1, -1}), of({1, 2, 0, -1})}, Fault::missing_reverse, 1, {2, -1, 0, -1});
  expect({of({0, 0, 1, 2}), of({1, -1, 0, 3})}, Fault::bad_edge, 3, {2, -1, 0, -1});
  expect({of({0, 0, 1, 1}), of({1, 1, 0, 0})}, Fault::bad_edge, 0, none);  // Two images, and no shifts.
  expect({of({0, 1, 0, 2}), of({1, 0, 2, 0})}, Fault::bad_edge, 2, none);
  expect({of({0, -1, 1, -1}), of({1, -1, 0, -1})}, Fault::bad_edge, 2, none);
  expect({of({0, 1, 3, -1}), of({1, 0, 0, -1})}, Fault::bad_edge, 2, none);
  expect({of({0, 1, 7, 0}), of({1, 0, 7, 7}), of({2})}, Fault::bad_edge, -1, {1, 0, -1, -1});
  expect({of({0, 1, 1, 2}), of({1, 0, 2, 1}), of({5})}, Fault::bad_edge, 4, none);
  expect({.j = of({1, 0, 2, 1}), .offsets = of({0, 3, 1, 4})}, Fault::bad_edge, 3, none);
  expect({.j = of({1, 0, 2, 1}), .offsets = of({0, 1, 3, 5})}, Fault::bad_edge, 3, none);

  EXPECT_THROW(plan(exec, PackedEdges{.j = reverse}, reverse), InvalidArgument);
  EXPECT_THROW(plan(exec, PackedEdges{reverse, reverse}, of({0})), InvalidArgument);
  EXPECT_THROW(plan(exec, PackedEdges{.j = reverse, .offsets = of({0, 0, 0, 0, 0})}, reverse), InvalidArgument);
  EXPECT_THROW(ReverseEdges(exec, {3, 3})(exec, PackedEdges{reverse, reverse}, reverse), InvalidArgument);
}

/// All sums are exact in double, so the order does not matter.
template <class Exec>
void expect_sums(const Graph& graph, const std::vector<int>& systems, bool with_reverse) {
  const Exec exec;
  std::vector<int> batch;
  for (int s = 1; s < std::ssize(systems); ++s) batch.resize(systems[s], s - 1);
  const auto expected = graph.sums(batch);
  const auto reverse = with_reverse ? graph.reverse() : std::vector<std::int64_t>{};
  const auto batch_view = ints<Exec>(batch), offsets_view = ints<Exec>(systems);
  const std::int64_t n = graph.n, d = graph.d;

  for (int form = 0; form < Arrays<Exec>::forms; ++form) {
    const Arrays<Exec> arrays(graph, form);
    IntegerBuffer<Exec> reverse_buffer;
    ForceOptions options;
    if (with_reverse) options.reverse = arrays.padded(reverse_buffer, reverse, arrays.capacity);
    (form < 4 ? options.batch : options.offsets) = form < 4 ? batch_view : offsets_view;
    const bool wide = form % 5 != 0;
    std::array<RealBuffer<Exec>, 3> outputs = {RealBuffer<Exec>(wide, arrays.columns, {n, d})};
    if (form % 3 > 0) outputs[1] = {wide, arrays.columns, {std::ssize(systems) - 1, d, d}};
    if (form % 3 > 1 || form == 6) outputs[2] = {wide, arrays.columns, {n, d, d}};
    const auto output = [&](int k) { return outputs[k].template upload<RealsOut>(); };

    const EdgeForces plan(exec, {n + form, with_reverse ? 0 : arrays.capacity});
    plan(exec, arrays.list, arrays.gradients, {output(0), output(1), output(2)}, options);
    plan.status().check(exec);
    for (int k = 0; k < 3; ++k) {
      outputs[k].download();
      for (std::int64_t at = 0; outputs[k].given() && at < std::ssize(expected[k]); ++at) {
        const double found = outputs[k].values.at(at);
        ASSERT_EQ(found, wide ? expected[k][at] : static_cast<float>(expected[k][at])) << k << ", form " << form;
      }
    }
  }
}

TYPED_TEST(Forces, MatchPlainLoops) {
  const std::vector<int> systems = {0, 0, 30, 3100, 3100, 3500};
  const auto offsets = ints<TypeParam>(systems);
  for (const bool with_reverse : {false, true}) {
    expect_sums<TypeParam>(random_graph<TypeParam>(3500, 3, 12, {1}, {.offsets = offsets}), systems, with_reverse);
    expect_sums<TypeParam>(random_graph<TypeParam>(6, 3, 1, {2}), {0, 6}, with_reverse);
    expect_sums<TypeParam>(random_graph<TypeParam>(300, 1, 99, {1}), {0, 300}, with_reverse);
  }
  expect_sums<TypeParam>(random_graph<TypeParam>(400, 2, 9, {1.5, ListKind::half}), {0, 400}, false);
  expect_sums<TypeParam>(random_graph<TypeParam>(400, 3, 7, {1.5}, {.owned = 150}), {0, 400}, false);
}

struct LennardJones {
  double energy = 0;
  Reals forces, virial;
};

template <class Exec>
LennardJones lennard_jones(const Reals& x, const Cell& cell, double cutoff, ListKind kind) {
  const Exec exec;
  const auto pairs = radius_neighbors(exec, reals<Exec>(x, 3), cell, {cutoff, kind});
  const double share = kind == ListKind::full ? 0.5 : 1;
  double energy = 0;
  Reals gradients = values_of(pairs.vectors);
  const Reals distances = values_of(pairs.distances);
  for (std::size_t e = 0; e < distances.size(); ++e) {
    const double r = distances[e], sixth = std::pow(r, -6);
    energy += share * 4 * sixth * (sixth - 1);
    for (int a = 0; a < 3; ++a) gradients[3 * e + a] *= share * 24 * sixth * (1 - 2 * sixth) / (r * r);
  }
  const auto reverse = kind == ListKind::full ? reverse_edges(exec, pairs) : decltype(reverse_edges(exec, pairs))();
  const auto result = edge_forces(exec, pairs, reals<Exec>(gradients, 3), x.size() / 3, {reverse});
  return {energy, values_of(result.forces), values_of(result.virial)};
}

TYPED_TEST(Forces, AreDerivativesOfTheEnergy) {
  const Reals x = {0, 0.1, 0, 1.1, 0, 0.2, 0.3, 1.2, 0, 1.2, 1, 1.1};
  const Cell cell = {{{2.3, 0, 0}, {0.2, 2.4, 0}, {-0.3, 0.1, 2.2}}, {true, true, true}};
  const double step = 1e-6;
  for (const ListKind kind : {ListKind::full, ListKind::half}) {
    const LennardJones exact = lennard_jones<TypeParam>(x, cell, 3, kind);
    const auto fall = [&](const auto& change) {
      const auto energy = [&](double by) {
        Reals moved = x;
        Cell strained = cell;
        change(moved, strained, by);
        return lennard_jones<TypeParam>(moved, strained, 3, ListKind::half).energy;
      };
      return (energy(-step) - energy(step)) / (2 * step);
    };
    for (std::size_t k = 0; k < x.size(); ++k) {
      EXPECT_NEAR(exact.forces[k], fall([&](Reals& moved, Cell& /*cell*/, double by) { moved[k] += by; }), 1e-6);
    }
    for (std::size_t k = 0; k < 9; ++k) {
      const auto strain = [&](Reals& moved, Cell& strained, double by) {
        for (std::size_t at = 0; at < x.size(); at += 3) moved[at + k % 3] += by * x[at + k / 3];
        for (int row = 0; row < 3; ++row) strained.vectors[row][k % 3] += by * cell.vectors[row][k / 3];
      };
      EXPECT_NEAR(exact.virial[k], fall(strain), 1e-6);
    }
  }
}

TYPED_TEST(Forces, GiveTheVirialsOfTheNistConfigurations) {
  std::ifstream table(shared_data() / "nist_lj" / "expected_lj.tsv");
  if (!table) GTEST_SKIP() << shared_data() << " is absent";
  std::string file, skip;
  std::getline(table, skip);
  int rows = 0;
  for (double cutoff = 0, trace = 0; table >> file >> skip >> cutoff >> skip >> skip >> trace >> skip >> skip; ++rows) {
    Reals expected(6), x;
    for (double& w : expected) table >> w;
    io::Frame frame;
    ASSERT_TRUE(io::Reader(shared_data() / "nist_lj" / file).read(frame));
    for (const auto& position : frame.positions) x.insert(x.end(), position.begin(), position.end());
    for (const ListKind kind : {ListKind::full, ListKind::half}) {
      const Reals w = lennard_jones<TypeParam>(x, frame.cell, cutoff, kind).virial;
      EXPECT_NEAR(w[0] + w[4] + w[8], trace, 1e-9 * std::abs(trace)) << file;
      EXPECT_THAT((Reals{w[0], w[4], w[8], w[1], w[2], w[5]}), Pointwise(DoubleNear(1e-7), expected)) << file;
    }
  }
  EXPECT_GT(rows, 0);
}

TYPED_TEST(Forces, ReportBadInput) {
  const TypeParam exec;
  const auto of = ints<TypeParam>;
  const auto g = reals<TypeParam>({1, 2, 4, 8}, 1), forces = reals<TypeParam>({9, 9, 9}, 1);
  const View<TypeParam, double***> virial("virial", 2, 1, 1);
  const EdgeForces plan(exec, {3, 4});
  const auto i = of({0, 1, 1, 2}), j = of({1, 0, 2, 1}), batch = of({0, 0, 0});
  const auto offender = [&](Fault fault, const IntegersIn& ends, const ForceOptions& options) {
    plan.status().clear(exec);
    plan(exec, PackedEdges{.i = i, .j = ends, .vectors = g}, g, {forces, virial}, options);
    return plan.status().read(exec).offender(fault);
  };
  EXPECT_EQ(offender(Fault::bad_edge, of({1, -1, 3, -2}), {.batch = batch}), 2);
  EXPECT_EQ(values_of(forces), (Reals{1, -1, 0}));
  EXPECT_EQ(offender(Fault::missing_reverse, of({1, 0, -1, -1}), {of({1, 0, -1, -1}), {}, batch}), -1);
  EXPECT_EQ(values_of(forces), (Reals{-1, 1, 0}));
  EXPECT_EQ(offender(Fault::missing_reverse, j, {of({1, 0, 4, 2}), {}, batch}), 2);
  EXPECT_EQ(offender(Fault::missing_reverse, j, {of({1, 0, -1, -1}), {}, batch}), 2);
  EXPECT_EQ(offender(Fault::missing_reverse, j, {of({2, 3, 0, 1}), {}, batch}), 0);
  EXPECT_EQ(offender(Fault::unsorted_batch, j, {.batch = of({1, 0, 1})}), 1);
  EXPECT_EQ(offender(Fault::batch_out_of_range, j, {.batch = of({0, 1, 2})}), 2);
  EXPECT_EQ(offender(Fault::bad_offsets, j, {.offsets = of({0, 1, 2})}), 1);
  EXPECT_EQ(offender(Fault::bad_offsets, j, {.offsets = of({0, 7, 3})}), 0);

  const PackedEdges list{.i = i, .j = j, .vectors = g};
  EXPECT_THROW(plan(exec, list, g, {forces, virial}), InvalidArgument);
  EXPECT_THROW(plan(exec, PackedEdges{i, j}, g, {forces, virial}, {.batch = batch}), InvalidArgument);
  EXPECT_THROW(plan(exec, list, View<TypeParam, float**>("g", 4, 1), {forces, virial}, {.batch = batch}),
               InvalidArgument);
  EXPECT_THROW(plan(exec, list, forces, {forces}), InvalidArgument);
  EXPECT_THROW(EdgeForces(exec, {3})(exec, list, g, {forces}), InvalidArgument);
  EXPECT_THROW(edge_forces(exec, list, g, 2), DeviceFault);
}

TYPED_TEST(Forces, AreZeroWithoutEdges) {
  for (const Reals& x : {Reals{}, Reals{0, 0, 0, 9, 9, 9}}) {
    const LennardJones result = lennard_jones<TypeParam>(x, {}, 1, ListKind::full);
    EXPECT_EQ(result.forces, Reals(x.size()));
    EXPECT_EQ(result.virial, Reals(9));
  }
}

TYPED_TEST(Forces, KeepTheContractTogetherWithTheReverseIndex) {
  const auto exec = new_instance<TypeParam>();
  const int n = 1500, capacity = 20000;
  const View<TypeParam, double**> x("x", n, 3), vectors("vectors", capacity, 3), g("g", capacity, 3);
  const View<TypeParam, double**> forces("forces", n, 3), sorted_forces("sorted", n, 3), virial("virial", 3, 3);
  const View<TypeParam, double***> by_point("by_point", n, 3, 3);
  const View<TypeParam, int*> i("i", capacity), j("j", capacity), offsets("offsets", n + 1), reverse("r", capacity);
  const View<TypeParam, int**> shifts("shifts", capacity, 3);
  const EdgeList edges{.i = i, .j = j, .shifts = shifts, .vectors = vectors};
  const CsrList rows{.offsets = offsets, .neighbors = j, .vectors = vectors};
  const auto fill = [&](int variant) {
    Reals gradients = on_a_grid(g.size(), -1, 1, variant);
    for (double& value : gradients) value /= 3;  // So that the order of a sum shows.
    assign(g, gradients);
    assign(x, on_a_grid(x.size(), 0, 9, variant));
    const RadiusSearch search(exec, {n});
    search(exec, x, Cell::cubic(9 + variant), {1}, edges);
    search(exec, x, Cell::cubic(9 + variant), {1}, rows);
    search.status().check(exec);
  };
  const auto run = [&](const ReverseEdges<TypeParam>& match, const EdgeForces<TypeParam>& sum) {
    match(exec, edges, reverse);
    sum(exec, rows, g, {forces, virial}, {reverse});
    sum(exec, edges, g, {.forces = sorted_forces, .point_virial = by_point});
  };
  fill(0);
  const ReverseEdges match(exec, {n, capacity});
  const EdgeForces sum(exec, {n, capacity});
  const EdgeCapacity larger{9000, 300000};
  expect_contract(exec, {[&] { run(match, sum); }, [&] { fill(1); }, [&] { run({exec, larger}, {exec, larger}); }},
                  Outputs(reverse, forces, virial, sorted_forces, by_point));
  match.status().check(exec);
  sum.status().check(exec);
}

}  // namespace
}  // namespace vicinal::test
