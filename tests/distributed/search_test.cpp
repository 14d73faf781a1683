#include <cmath>
#include <numeric>

#include <vicinal/io.hpp>

#include "share.hpp"
#include "support/shared_data.hpp"

namespace vicinal::test {
namespace {

RadiusOptions radius_options_of(const Problem& problem) {
  return {.cutoff = problem.cutoff,
          .kind = problem.half ? ListKind::half : ListKind::full,
          .self = problem.self ? SelfPair::include : SelfPair::exclude};
}

/// Searches with plans that start out empty, and compares with the oracle. Returns the pairs of all ranks.
template <class Scalar = double>
std::int64_t expect_search(const Problem& problem, unsigned seed) {
  const Exec exec = new_instance<Exec>();
  Generator random(seed);
  Share<Scalar> share(problem, 0, random.chance(0.5) ? Spread::dealt : Spread::all_on_last);
  const Decomposition decomposition =
      random_decomposition(random, exec, problem, {share.x}, random.chance(0.2) ? 1.5 * problem.cutoff : 0);
  share.migrate_to(exec, decomposition);

  const DeviceFilter filter(problem);
  RadiusOptions options = radius_options_of(problem);
  options.filter = filter.filter;
  const DeviceView<std::int64_t**> exclusions("exclusions", problem.exclusions.empty() ? 0 : 99999, 1);
  if (!problem.exclusions.empty()) {
    const std::vector<std::int64_t> indices = share.indices(share.owned);
    edit(exclusions, [&](const auto& to) {
      for (std::size_t k = 0; k < indices.size(); ++k) to(k, 0) = problem.exclusions[indices[k]][0];
    });
    options.filter.exclusions = {exclusions};
  }

  DistributedRadiusSearch search(exec, world(), {});
  const DeviceView<std::int64_t> total("total");
  make_room(exec, search, share.views(),
            [&] { search(exec, decomposition, share.points(), share.owned, options, NeighborCounts{.total = total}); });
  const std::int64_t size = on_host(total)();
  Pairs<double, Exec::memory_space> pairs;
  pairs.offsets = decltype(pairs.offsets)("offsets", share.owned + 1);
  pairs.j = decltype(pairs.j)("j", size);
  pairs.shifts = decltype(pairs.shifts)("shifts", size, problem.dimensions);
  pairs.distances = decltype(pairs.distances)("distances", size);
  search(exec, decomposition, share.points(), share.owned, options,
         CsrList{.offsets = pairs.offsets, .neighbors = pairs.j, .shifts = pairs.shifts, .distances = pairs.distances});
  return expect_rows(problem, share.indices(search.ghosts().count()), share.owned, pairs);
}

TEST(DistributedRadiusSearch, MatchesTheOracleInRandomCells) {
  for (int seed = 0; seed < seed_count(40); ++seed) {
    SCOPED_TRACE(seed);
    Generator random(seed);
    const bool single = seed % 4 == 0, tiny = seed % 5 == 0;
    const Problem problem =
        tiny ? random_problem(random, 12, 0.3, 3, single) : random_problem(random, 300, 1.5, 12, single);
    single ? expect_search<float>(problem, seed) : expect_search(problem, seed);
  }
}

TEST(DistributedRadiusSearch, TakesACellOfFourAtoms) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    Problem problem = crystal(1, std::cbrt(4 / 0.8442), 2.8);
    problem.half = seed % 2 == 1;
    EXPECT_EQ(expect_search(problem, seed), problem.half ? 2 * 78 : 4 * 78);
  }
}

TEST(DistributedRadiusSearch, DecidesShellsOnTheCutoffAsOneRankDoes) {
  unsigned seed = 0;
  for (const double side : {1.0, 0.1, 3.615}) {
    for (const double shell : {std::sqrt(0.5), 1.0, std::sqrt(2.0)}) {
      Problem problem = crystal(3, side, shell * side);
      problem.half = ++seed % 2 == 0;
      for (std::size_t k = 0; k < 108; k += 3) problem.points.positions[k][k % 2] += 3 * side * double(k);
      EXPECT_GT(expect_search(problem, seed), shell < 1 && side == 1 ? -1 : 0);
    }
  }
}

TEST(DistributedRadiusSearch, TakesExtremeCellsAndCoordinates) {
  Problem far_out = crystal(2, 1, 1.1);
  for (std::size_t k = 0; k < 32; k += 2) far_out.points.positions[k][k % 3] += 2e8;
  Problem open = far_out;
  open.cells[0] = {};
  open.points.positions.insert(open.points.positions.end(), {{1e300, 0, 0}, {1e300, 1, 0}, {-1e300, 0, 0}});
  Problem vacuum = crystal(2, 1, 1.1);
  for (Position& x : vacuum.points.positions) x[0] -= 1;
  vacuum.cells[0] = Cell::cubic(1e9);
  const Problem one_place = {{std::vector<Position>(20, {1, 2, 3})}, {Cell{}}, 1};
  for (unsigned seed = 0; seed < 4; ++seed) {
    EXPECT_EQ(expect_search(far_out, seed), 32 * 18);
    EXPECT_GT(expect_search(open, seed), 0);
    EXPECT_GT(expect_search(vacuum, seed), 0);
    EXPECT_EQ(expect_search(one_place, seed), 20 * 19);
  }
}

TEST(DistributedRadiusSearch, ExcludesById) {
  Problem problem = crystal(3, 1, 0.8);
  for (std::int64_t k = 0; k < 108; ++k) problem.exclusions.push_back({id_of(k ^ 1)});
  EXPECT_EQ(expect_search(problem, 1), 108 * 11);
}

TEST(DistributedRadiusSearch, MatchesThePublishedAnswersOfRealFiles) {
  if (!std::filesystem::exists(shared_data())) GTEST_SKIP() << shared_data() << " is absent";
  const Exec exec;
  int number = 0;
  for (const ExpectedRow& row : expected_rows()) {
    SCOPED_TRACE(row.file + ", frame " + std::to_string(row.frame) + ", cutoff " + std::to_string(row.cutoff));
    io::Reader reader(shared_data() / row.file);
    io::Frame frame;
    for (int k = 0; k <= row.frame; ++k) reader.read(frame);
    Problem problem{{frame.positions}, {frame.cell}, row.cutoff};
    problem.half = ++number % 3 == 0;
    const Share share(problem);
    const Decomposition decomposition = number % 2 == 0 ? regular_decomposition(exec, world(), share.x, frame.cell)
                                                        : balanced_decomposition(exec, world(), share.x, frame.cell);
    const auto pairs = radius_neighbors(exec, decomposition, share.x, share.ids, radius_options_of(problem));

    const auto distances = on_host(pairs.distances);
    double sum = std::accumulate(distances.data(), distances.data() + distances.size(), 0.0);
    PMPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, world());
    const int halves = problem.half ? 2 : 1;
    EXPECT_EQ(over_ranks(pairs.size()) * halves, row.pairs);
    EXPECT_NEAR(sum * halves, row.sum_distance, 1e-9 * row.sum_distance);
    if (row.atoms > 1000) continue;  // The oracle takes long.
    const auto ids = on_host(pairs.ids);
    std::vector<std::int64_t> indices(ids.size());
    std::transform(ids.data(), ids.data() + ids.size(), indices.begin(), index_of);
    expect_rows(problem, indices, pairs.owned(), pairs, HalfRule::lower_id);
  }
  EXPECT_GT(number, 0);
}

TEST(DistributedRadiusSearch, ThrowsOneRanksFaultOnAll) {
  const auto refused = expect_on_all_ranks<InvalidArgument>;
  const Exec exec;
  const Problem problem = crystal(4, 1, 0.8);
  const Decomposition decomposition = regular_decomposition(world(), problem.cells[0]);
  Share share(problem, 1000);
  share.migrate_to(exec, decomposition);
  DistributedRadiusSearch search(exec, world(), {.points = 1000});
  const auto run = [&](const RadiusOptions& options, int width) {
    const DeviceView<int**> neighbors("neighbors", share.owned, width);
    search(exec, decomposition, share.points(), share.owned, options, PaddedList{neighbors});
  };

  expect_on_all_ranks<DeviceFault>("width of at least 12", [&] { run({.cutoff = 0.8}, is_last_rank() ? 11 : 12); });
  refused("cutoff is -1", [&] { run({.cutoff = is_last_rank() ? -1 : 0.8}, 12); });
  refused("depend on the number of ranks", [&] { run({.cutoff = 0.8, .max_neighbors = 3}, 12); });
  refused("neighbors is missing", [&] {
    const DeviceView<int**> neighbors("neighbors", share.owned, 12);
    search(exec, decomposition, share.points(), share.owned, {.cutoff = 0.8},
           is_last_rank() ? PaddedList{} : PaddedList{neighbors});
  });
  if (rank_count() > 1) refused("ranks differ in the cutoff", [&] { run({.cutoff = 0.8 + 0.01 * my_rank()}, 12); });
  EXPECT_NO_THROW(run({.cutoff = 0.8}, 12));
}

TEST(DistributedRadiusSearch, SeesWhatIsWrongOnlyAcrossRanks) {
  const Exec exec;
  const Problem problem = crystal(3, 1, 0.8);
  const Decomposition decomposition = regular_decomposition(world(), problem.cells[0]);
  Share share(problem, 1000);
  share.migrate_to(exec, decomposition);
  DistributedRadiusSearch search(exec, world(), {.points = 1000});
  DistributedVerletList list(exec, world(), {.points = 1000, .width = 20, .bytes_per_point = 128});
  const DeviceView<int*> counts("counts", 1000);
  const DeviceView<std::int64_t**> bonds("bonds", share.x.extent(0), 1);
  const auto expect_of_both = [&](const auto& expect, const char* words, const PairFilter& filter) {
    const RankPoints points = {share.x, share.ids, share.types};
    expect(words, [&] {
      search(exec, decomposition, points, share.owned, {.cutoff = 0.8, .filter = filter}, NeighborCounts{counts});
    });
    expect(words,
           [&] { list.update(exec, decomposition, points, share.owned, {.cutoff = 0.8, .filter = filter}, bonds); });
  };

  const DeviceView<double**> table("table", 1, 1);
  Kokkos::deep_copy(table, is_last_rank() ? 0.7 : 0.8);
  if (rank_count() > 1)
    expect_of_both(expect_on_all_ranks<InvalidArgument>, "differ in the entries of filter.type_cutoffs",
                   {.type_cutoffs = table});

  // A rank whose rows overflow compares its table too. Otherwise it could throw another error than the rest.
  DistributedVerletList narrow(exec, world(), {.points = 1000, .width = my_rank() == 0 ? 0 : 20});
  if (rank_count() > 1) {
    expect_on_all_ranks<InvalidArgument>("differ in the entries of filter.type_cutoffs", [&] {
      narrow.update(exec, decomposition, {share.x, share.ids, share.types}, share.owned,
                    {.cutoff = 0.8, .filter = {.type_cutoffs = table}});
    });
  }

  Kokkos::deep_copy(bonds, id_of(0));
  expect_of_both(expect_on_all_ranks<DeviceFault>, "in both of its rows", {.exclusions = {bonds}});

  // Each rank numbers its points from 0, and a lone rank gives two of them one id.
  edit(share.ids, [&](const auto& ids) { std::iota(ids.data(), ids.data() + share.owned, 0); });
  if (rank_count() == 1) edit(share.ids, [](const auto& ids) { ids(1) = 0; });
  expect_of_both(expect_on_all_ranks<DeviceFault>, "has the id of another point", {});
}

}  // namespace
}  // namespace vicinal::test
