// Trims of lists as other codes keep them. random_test.cpp trims vicinal's own.

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "support/contract.hpp"
#include "support/generator.hpp"
#include "support/routes.hpp"
#include "support/spaces.hpp"

namespace vicinal::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pair;
using ::testing::ThrowsMessage;

VICINAL_ON_EACH_SPACE(Trims);

template <class Exec, class T>
View<Exec, T*> upload(const std::vector<T>& values) {
  const View<Exec, T*> view("values", values.size());
  assign(view, values);
  return view;
}

enum class Images { ghosts, owners, nearest, shifts };

/// A skinned, padded list with tag bits and junk past each row's end, for a subset of the rows.
template <class Exec>
struct ForeignList {
  ForeignList(const Problem& problem, Images images, const Form& form, Generator& random) : points(problem.points) {
    Problem skinned = problem;
    skinned.cutoff *= 1.2;
    const std::vector<Row> rows = brute_force(skinned).rows;
    const std::int64_t n = std::ssize(rows), width = std::ssize(std::ranges::max(rows, {}, &Row::size)) + 2;
    neighbors = {form.wide_integers, form.column_major, {n, width}};
    shifts = {form.wide_integers, form.column_major, {n, width, 3}};
    std::vector<int> lengths(n, -5), subset, owners(n);
    std::iota(owners.begin(), owners.end(), 0);
    for (int i = static_cast<int>(n) - 1; i >= 0; --i) {
      if (random.chance(0.2)) continue;
      subset.push_back(i);
      lengths[i] = static_cast<int>(rows[i].size());
      for (int k = 0; k < lengths[i]; ++k) {
        const Neighbor& pair = rows[i][k];
        std::int64_t j = pair.j;
        if (pair.shift != Image{} && (images == Images::ghosts || images == Images::owners)) {
          j = std::ssize(owners);
          owners.push_back(static_cast<int>(pair.j));
          const Position x = points.positions[i];
          points.positions.push_back({x[0] + pair.vector[0], x[1] + pair.vector[1], x[2] + pair.vector[2]});
        }
        neighbors(i, k) = j + std::int64_t{random.integer(-2, 1)} * (1 << 30);
        for (int a = 0; a < 3; ++a) shifts(i, k, a) = pair.shift[a];
      }
    }
    chosen = subset;
    subset.push_back(-7);
    list = StoredList{.neighbors = neighbors.template upload<IntegersIn>(),
                      .lengths = views[0] = upload<Exec>(lengths),
                      .shifts = images == Images::shifts ? shifts.template upload<IntegersIn>() : IntegersIn{},
                      .subset = views[1] = upload<Exec>(subset),
                      .subset_size = views[2] = upload<Exec, int>({static_cast<int>(chosen.size())}),
                      .index_mask = 0x1FFFFFFF,
                      .owners = images == Images::owners ? views[3] = upload<Exec>(owners) : IntegersIn{},
                      .nearest_image_within = images == Images::nearest ? skinned.cutoff : 0};
  }

  Cloud points;
  std::vector<int> chosen;
  IntegerBuffer<Exec> neighbors, shifts;
  View<Exec, int*> views[4];
  StoredList list;
};

TYPED_TEST(Trims, ForeignListsGiveThePairsOfAPeriodicSearch) {
  const TypeParam exec;
  for_seeds<Generator>(0, 48, [&](int seed, Generator& random) {
    const auto images = static_cast<Images>(seed % 4);
    Form form = random.form();
    form.single_precision &= images != Images::ghosts;
    Problem problem{.cells = {images == Images::nearest ? random.cell(3, 4, 6) : random.cell(3, 0.8, 4)}, .cutoff = 1};
    random.add_system(problem.points, problem.cells[0], 3, random.integer(1, 120), form.single_precision);
    const ForeignList<TypeParam> foreign(problem, images, form, random);
    const DeviceCloud<TypeParam> cloud(foreign.points, 3, form);

    const auto pairs = trim_neighbors(exec, cloud.points, images == Images::ghosts ? Cell{} : problem.cells[0],
                                      foreign.list, {.cutoff = 1});
    const auto offsets = values_of(pairs.offsets);
    const auto j = values_of(pairs.j), shifts = values_of(pairs.shifts);
    const auto vectors = values_of(pairs.vectors);
    const std::vector<Row> rows = brute_force(problem).rows;
    for (int i = 0; i < std::ssize(rows); ++i) {
      const Row row = std::ranges::count(foreign.chosen, i) > 0 ? rows[i] : Row{};
      ASSERT_EQ(offsets[i + 1] - offsets[i], std::ssize(row)) << "row " << i;
      for (std::int64_t k = offsets[i]; const Neighbor& pair : row) {
        for (int a = 0; a < 3; ++a) {
          ASSERT_NEAR(vectors[3 * k + a], pair.vector[a], images == Images::ghosts ? 1e-11 : 0);
          ASSERT_EQ(shifts[3 * k + a], images == Images::ghosts ? 0 : pair.shift[a]);
        }
        ASSERT_TRUE(images == Images::ghosts || j[k] == pair.j);
        ++k;
      }
    }
  });
}

/// Four points on a line, each with all the others in its row.
template <class Exec>
struct Line {
  Line() { assign(neighbors, {1, 2, 3, 0, 2, 3, 3, 1, 0, 2, 1, 0}); }

  /// Returns the faults, and clears them.
  auto run(const Cells& cells = {}) {
    trim(exec, points, cells, list, {.cutoff = 1.5, .entries = entries}, EdgeList{.i = i, .j = j});
    auto faults = faults_in(trim.status().read(exec));
    trim.status().clear(exec);
    return faults;
  }

  Exec exec = new_instance<Exec>();
  View<Exec, double*> x = upload<Exec, double>({0, 1, 2, 3});
  View<Exec, int**> neighbors{"neighbors", 4, 3};
  View<Exec, int*> i{"i", 7}, j{"j", 7}, entries{"entries", 7};
  Points points{.positions = x};
  StoredList list{.neighbors = neighbors};
  Trim<Exec> trim{exec, {.points = 4, .systems = 2}};
};

TYPED_TEST(Trims, RowsKeepTheirOrderAndLeadBackToTheirEntries) {
  Line<TypeParam> line;
  assign(line.neighbors, {-1, 2, 1, 0, 2, 3, 3, -1, 1, 2, 1, 0});
  line.list.index_mask = 3;  // Padding is no index, whatever the mask leaves of it.
  EXPECT_THAT(line.run(), IsEmpty());
  EXPECT_THAT(values_of(line.i), ElementsAre(0, 1, 1, 2, 2, 3, -1));
  EXPECT_THAT(values_of(line.j), ElementsAre(1, 0, 2, 3, 1, 2, -1));
  EXPECT_THAT(values_of(line.entries), ElementsAre(2, 0, 1, 0, 2, 0, -1));
}

TYPED_TEST(Trims, AnEmptySubsetSelectsNoRow) {
  for (const auto& subset : {View<TypeParam, int*>("subset", 0), View<TypeParam, int*>()}) {
    Line<TypeParam> line;
    line.list.subset = subset;
    EXPECT_THAT(line.run(), IsEmpty());
    EXPECT_THAT(values_of(line.j), ::testing::Each(-1));
  }
}

TYPED_TEST(Trims, AnOverflowNamesTheCapacity) {
  Line<TypeParam> line;
  assign(line.x, {0, 0.1, 0.2, 0.3});
  EXPECT_THAT(line.run(), ElementsAre(Pair("list_overflow", 12)));
  EXPECT_THAT(values_of(line.i), ElementsAre(0, 0, 0, 1, 1, 1, 2));
}

TYPED_TEST(Trims, ABadIndexIsReportedAndLeftOut) {
  for (const int bad : {4, -2, INT32_MAX, INT32_MIN, 1 << 30}) {
    Line<TypeParam> line;
    assign(line.neighbors, {1, 2, 3, 0, 2, 3, bad, 1, 0, 2, 1, 0});
    EXPECT_THAT(line.run(), ElementsAre(Pair("bad_neighbor", 2))) << bad;
    EXPECT_THAT(values_of(line.j), ElementsAre(1, 0, 2, 1, 2, -1, -1));
  }
  Line<TypeParam> line;
  const View<TypeParam, std::int64_t**> wide("wide", 4, 1);
  assign(wide, {1, (std::int64_t{1} << 32) + 2, -1, 2});
  line.list.neighbors = wide;
  EXPECT_THAT(line.run(), ElementsAre(Pair("bad_neighbor", 1)));
}

TYPED_TEST(Trims, OtherBadInputIsReported) {
  using L = Line<TypeParam>;
  View<TypeParam, int*> kept;
  const auto expect_fault = [&](const char* fault, int offender, const std::vector<int>& values, const auto& use,
                                const Cell& cell = {}) {
    L line;
    use(line, kept = upload<TypeParam>(values));
    EXPECT_THAT(line.run(cell), ElementsAre(Pair(fault, offender)));
  };
  const auto lengths = [](L& line, const auto& view) { line.list.lengths = view; };
  const auto rows = [](L& line, const auto& view) { line.list.subset = view; };
  const auto owners = [](L& line, const auto& view) { line.list.owners = view; };
  expect_fault("bad_row_length", 1, {3, 4, 3, 3}, lengths);
  expect_fault("bad_row_length", 2, {3, 3, -1, 3}, lengths);
  expect_fault("bad_subset", 1, {0, 4}, rows);
  expect_fault("bad_subset", 0, {-1}, rows);
  expect_fault("bad_subset", 1, {2},
               [](L& line, const auto& view) { line.list.subset_size = view, line.list.subset = view; });
  expect_fault("bad_owner", 3, {0, 1, 2, 4}, owners, Cell::cubic(3));
  expect_fault("bad_owner", 3, {0, 1, 2, 1}, owners, Cell::cubic(3));
  expect_fault("bad_owner", 3, {0, 1, 2, 0}, owners, Cell::cubic(3));  // A ghost with a row.
  expect_fault(
      "bad_owner", 3, {0, 1, 1, 2}, [&](L& line, const auto& view) { owners(line, view), line.points.owned = 2; },
      Cell::cubic(1));
  expect_fault("bad_count", 0, {3}, [&](L& line, const auto& view) { lengths(line, view), line.points.owned = view; });
  expect_fault("bad_neighbor", 0, {3}, [](L& line, const auto& view) { line.points.count = view; });
  expect_fault("bad_count", 0, {5}, [](L& line, const auto& view) { line.points.count = view; });
  expect_fault("bad_neighbor", 0, {0, 2, 4}, [](L& line, const auto& view) { line.points.offsets = view; });
  expect_fault("bad_offsets", 1, {0, 2, 5}, [](L& line, const auto& view) { line.points.offsets = view; });
  expect_fault("unsorted_batch", 2, {0, 1, 0, 1}, [](L& line, const auto& view) { line.points.batch = view; });
  expect_fault("non_finite_coordinate", 2, {}, [](L& line, const auto&) { assign(line.x, {0, 1, NAN, 3}); });
  expect_fault(
      "cell_too_thin", 0, {}, [](L& line, const auto&) { line.list.nearest_image_within = 2; }, Cell::cubic(3.9));
}

TYPED_TEST(Trims, MisuseIsRefused) {
  const auto refused = [](const char* text) { return ThrowsMessage<InvalidArgument>(HasSubstr(text)); };
  Line<TypeParam> line;
  EXPECT_THAT([&] { line.run(Cell::cubic(9)); }, refused("exactly one of list.shifts"));
  EXPECT_THAT([&] { line.trim(line.exec, line.x, {}, line.list, {1}, PaddedList{line.neighbors}); },
              refused("list.neighbors overlaps the stored list's neighbors"));
  line.list.lengths = line.i;
  EXPECT_THAT([&] { line.run(); }, refused("list.i overlaps the stored list's lengths"));
  line.list.lengths = Kokkos::subview(line.entries, std::pair{1, 3});
  line.points.owned = 4;
  EXPECT_THAT([&] { line.run(); }, refused("points.owned is 4, but"));
  line.list.lengths = {};
  line.list.index_mask = 0x30;
  EXPECT_THAT([&] { line.run(); }, refused("list.index_mask is 48"));
  line.list = StoredList{.neighbors = line.neighbors, .subset = line.i, .subset_size = 8};
  EXPECT_THAT([&] { line.run(); }, refused("list.subset_size is 8"));
  line.list = {};
  EXPECT_THAT([&] { line.run(); }, refused("list.neighbors is missing"));
}

TYPED_TEST(Trims, KeepsTheContract) {
  Line<TypeParam> line;
  const auto rows = upload<TypeParam, int>({3, 1, 0});
  line.list.subset = rows;
  const auto run = [&](const Trim<TypeParam>& trim) {
    trim(line.exec, line.points, {}, line.list, {.cutoff = 1.5}, EdgeList{.i = line.i, .j = line.j});
  };
  const auto change = [&] {
    assign(line.x, {0, 5, 1, 6});
    assign(rows, {2, 0, 0});
  };
  expect_contract(line.exec, {[&] { run(line.trim); }, change, [&] { run({line.exec, {100000}}); }},
                  Outputs(line.i, line.j));
  EXPECT_THAT(values_of(line.j), ElementsAre(2, 0, -1, -1, -1, -1, -1));
}

}  // namespace
}  // namespace vicinal::test
