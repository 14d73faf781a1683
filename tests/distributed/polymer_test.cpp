// A melt of bonded chains with an embedded-atom term, in a box that shears. It uses all that a molecular code needs of
// a distributed list, and each step's forces are held to a sum over all pairs and images.

#include <array>
#include <cmath>

#include "share.hpp"

namespace vicinal::test {
namespace {
namespace polymer {

using Triple = Kokkos::Array<double, 3>;
using Triples = DeviceView<double* [3]>;
using Reals = DeviceView<double*>;

constexpr int side = 6, beads = side * side * side;
constexpr double cutoff = 1.4, longest_bond = 1.9, shear_a_step = 0.012;

/// Chains run along x, and each has one bond through the periodic boundary.
std::int64_t along_chain(std::int64_t index, int step) {
  const std::int64_t place = (index + 2) % side + step;
  return place < 0 || place >= side ? -1 : index / side * side + (index + step + side) % side;
}

KOKKOS_INLINE_FUNCTION double density_of(double r) { return (cutoff - r) * (cutoff - r); }
KOKKOS_INLINE_FUNCTION double embedding_slope(double density) { return -0.5 / Kokkos::sqrt(density + 1); }

/// dU/dr over r. Bonded beads do not repel, and those two bonds apart do so by half.
KOKKOS_INLINE_FUNCTION double pair_pull(double r, int bonds_apart, double slopes) {
  return -2 * (cutoff - r) * (slopes + (bonds_apart == 0 ? 4 : 2 * (bonds_apart - 1))) / r;
}
KOKKOS_INLINE_FUNCTION double bond_pull(double r) { return 30 * (r - 1) / r; }

/// In a half list, each term also goes to the other point, which may be a ghost.
struct AddDensity {
  Reals densities;
  bool half;

  KOKKOS_FUNCTION void operator()(int i, int j, const Triple& /*r*/, double square) const {
    Kokkos::atomic_add(&densities(i), density_of(Kokkos::sqrt(square)));
    if (half) Kokkos::atomic_add(&densities(j), density_of(Kokkos::sqrt(square)));
  }
};

struct AddForce {
  Triples forces;
  Reals densities;
  SpecialPairsHandle special;
  bool half;

  KOKKOS_FUNCTION void operator()(int i, int j, const Triple& r, double square, std::int64_t entry) const {
    const double pull =
        pair_pull(Kokkos::sqrt(square), special(entry), embedding_slope(densities(i)) + embedding_slope(densities(j)));
    for (int a = 0; a < 3; ++a) {
      Kokkos::atomic_add(&forces(i, a), pull * r[a]);
      if (half) Kokkos::atomic_add(&forces(j, a), -pull * r[a]);
    }
  }
};

struct AddBond {
  Triples forces;
  DeviceView<int*> next_rows;
  RowVectors vectors;

  KOKKOS_FUNCTION void operator()(int i) const {
    if (next_rows(i) < 0) return;
    const Triple r = vectors(i, next_rows(i));
    const double pull = bond_pull(Kokkos::sqrt(r[0] * r[0] + r[1] * r[1] + r[2] * r[2]));
    for (int a = 0; a < 3; ++a) {
      Kokkos::atomic_add(&forces(i, a), pull * r[a]);
      Kokkos::atomic_add(&forces(next_rows(i), a), -pull * r[a]);
    }
  }
};

struct Move {
  DeviceView<double**> x;
  Triples v, forces;

  KOKKOS_FUNCTION void operator()(int i) const {
    for (int a = 0; a < 3; ++a) {
      v(i, a) += 0.02 * forces(i, a);
      x(i, a) += 0.02 * v(i, a);
    }
    x(i, 0) += shear_a_step * x(i, 1);
  }
};

/// The owned rows of all ranks, by index.
template <class View>
std::vector<Position> gather(const View& view, const std::vector<std::int64_t>& mine) {
  std::vector<Position> all(beads);
  const auto rows = on_host(view);
  for (std::size_t k = 0; k < mine.size(); ++k) all[mine[k]] = {1.0 * rows(k, 0), 1.0 * rows(k, 1), 1.0 * rows(k, 2)};
  PMPI_Allreduce(MPI_IN_PLACE, all.data(), 3 * beads, MPI_DOUBLE, MPI_SUM, world());
  return all;
}

std::vector<Position> all_forces(const std::vector<Position>& x, const Cell& cell) {
  const Answer pairs = brute_force({.points = {x}, .cells = {cell}, .cutoff = longest_bond});
  std::vector<double> densities(beads);
  for (int i = 0; i < beads; ++i) {
    for (const Neighbor& pair : pairs.rows[i]) densities[i] += pair.distance < cutoff ? density_of(pair.distance) : 0;
  }
  std::vector<Position> forces(beads);
  for (int i = 0; i < beads; ++i) {
    for (const Neighbor& pair : pairs.rows[i]) {
      int apart = 0;
      for (const int step : {-2, -1, 1, 2}) apart = along_chain(i, step) == pair.j ? std::abs(step) : apart;
      const double slopes = embedding_slope(densities[i]) + embedding_slope(densities[pair.j]);
      const double pull = (pair.distance < cutoff ? pair_pull(pair.distance, apart, slopes) : 0) +
                          (apart == 1 ? bond_pull(pair.distance) : 0);
      for (int a = 0; a < 3; ++a) {
        double r = x[pair.j][a] - x[i][a];
        for (int b = 0; b < 3; ++b) r += static_cast<double>(pair.shift[b]) * cell.vectors[b][a];
        forces[i][a] += pull * r;
      }
    }
  }
  return forces;
}

void run(ListKind kind) {
  const Exec exec = new_instance<Exec>();
  const bool half = kind == ListKind::half;
  Generator random(3);
  Problem start{.cells = {Cell::cubic(side)}, .cutoff = cutoff};
  for (int k = 0; k < beads; ++k) {
    const std::array<int, 3> site = {k % side, k / side % side, k / side / side};
    Position& x = start.points.positions.emplace_back();
    for (int a = 0; a < 3; ++a) x[a] = site[a] + random.real(-0.2, 0.2);
  }
  Share share(start);
  const std::size_t room = share.x.extent(0);
  Triples v("v", room), forces("forces", room);
  Reals densities("densities", room);
  DeviceView<std::int64_t* [4]> partners("partners", room);
  DeviceView<int* [4]> classes("classes", room);
  DeviceView<int* [3]> counters("counters", room);
  DeviceView<int*> next_rows("next_rows", room);
  const std::vector<std::int64_t> first = share.indices(share.owned);
  for (int column = 0; const int step : {1, -1, 2, -2}) {
    for (std::size_t k = 0; k < room; ++k) {
      const std::int64_t partner = along_chain(first[k], step);
      Kokkos::deep_copy(Kokkos::subview(partners, k, column), partner < 0 ? -1 : id_of(partner));
    }
    Kokkos::deep_copy(Kokkos::subview(classes, Kokkos::ALL, column++), std::abs(step));
  }
  Kokkos::deep_copy(v, 2.0);

  Cell cell = start.cells[0];
  Decomposition domains = regular_decomposition(world(), cell, {.ghost_width = longest_bond});
  DistributedVerletList list(exec, world(), {});
  SpecialPairs special(exec, VerletCapacity{});
  std::vector<Position> unwrapped = start.points.positions;
  int rebuilds = 0;
  constexpr int steps = 30;
  for (int step = 0; step < steps; ++step) {
    SCOPED_TRACE(step);
    bool rebuilt = false;
    make_room(exec, list,
              std::tie(share.x, share.ids, v, forces, densities, partners, classes, counters, next_rows, special), [&] {
                rebuilt = list.begin_update(exec, domains, share.points(), share.owned,
                                            {.cutoff = cutoff, .skin = 0.3, .kind = kind},
                                            {.sort_every = 2, .balance_above = 1.05}, only_migrates(v),
                                            only_migrates(partners), only_migrates(classes), only_migrates(counters));
              });
    rebuilds += rebuilt ? 1 : 0;
    Kokkos::deep_copy(exec, densities, 0);
    Kokkos::deep_copy(exec, forces, 0);
    for_each_neighbor(exec, list.interior(), AddDensity{densities, half});
    list.finish_update(exec);
    for_each_neighbor(exec, list.boundary(), AddDensity{densities, half});

    const Ghosts ghosts = list.ghosts();
    if (half) ghosts.reverse(exec, densities);
    ghosts.forward(exec, densities);
    list.update_special_pairs(exec, special, partners, classes);
    if (rebuilt) ghosts.find_rows(exec, Kokkos::subview(partners, Kokkos::ALL, 0), next_rows);
    for_each_neighbor(exec, list.local(), AddForce{forces, densities, special.handle(), half});
    const Kokkos::RangePolicy<Exec> owned(exec, 0, share.owned);
    Kokkos::parallel_for("bonds", owned, AddBond{forces, next_rows, ghosts.vectors()});
    ghosts.reverse(exec, forces);

    const std::vector<std::int64_t> mine = share.indices(share.owned);
    const std::vector<Position> x = gather(share.x, mine), found = gather(forces, mine), expected = all_forces(x, cell),
                                images = gather(counters, mine);
    double force_error = 0, place_error = 0;
    for (int k = 0; k < 3 * beads; ++k) {
      const int i = k / 3, a = k % 3;
      force_error = std::max(force_error, std::abs(found[i][a] - expected[i][a]));
      double place = x[i][a];
      for (int b = 0; b < 3; ++b) place += images[i][b] * cell.vectors[b][a];
      place_error = std::max(place_error, std::abs(place - unwrapped[i][a]));
    }
    EXPECT_LT(force_error, 1e-11);
    EXPECT_LT(place_error, 1e-11);
    EXPECT_TRUE(step == 0 || std::ranges::all_of(x, [](const Position& p) { return p[2] >= 0 && p[2] <= side; }));

    Kokkos::parallel_for("move", owned, Move{share.x, v, forces});
    wrap_points(exec, share.x, cell = {{{side, 0, 0}, {(step + 1) * shear_a_step * side, side, 0}, {0, 0, side}}},
                counters, {.count = share.owned});
    domains.set_cell(cell);
    exec.fence();
    const std::vector<Position> velocities = gather(v, mine);
    for (int i = 0; i < beads; ++i) {
      for (int a = 0; a < 3; ++a) unwrapped[i][a] += 0.02 * velocities[i][a];
      unwrapped[i][0] += shear_a_step * unwrapped[i][1];
    }
  }
  EXPECT_GT(rebuilds, 3);
  EXPECT_LT(rebuilds, steps / 2);
}

}  // namespace polymer

TEST(ShearedPolymer, HasTheForcesOfAllPairsWithAFullList) { polymer::run(ListKind::full); }
TEST(ShearedPolymer, HasTheForcesOfAllPairsWithAHalfList) { polymer::run(ListKind::half); }

}  // namespace
}  // namespace vicinal::test
