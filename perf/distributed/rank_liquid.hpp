#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <vicinal/distributed.hpp>

#include "collectives.hpp"
#include "device_workload.hpp"
#include "lattice.hpp"

namespace vicinal::perf {

template <class Positions, class Ids>
struct PlacePoints {
  Lattice lattice;
  double shift;
  Positions positions;
  Ids ids;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    using Scalar = typename Positions::value_type;
    for (int a = 0; a < 3; ++a) positions(row, a) = static_cast<Scalar>(lattice.coordinate(ids(row), a) + shift);
  }
};

/// Room for any box of the grid and its ghosts, wherever the lattice stands. Its planes are half an fcc cell apart.
inline RankCapacity capacity_for(const Lattice& lattice, const std::array<int, 3>& grid) {
  const auto planes_in = [](double length) {
    return std::ceil((length + 2 * Lattice::jitter) / (Lattice::spacing / 2));
  };
  double held = 0.5, copies = 0.5, fewest_owned = 0.5;
  for (int a = 0; a < 3; ++a) {
    const double width = lattice.side(a) / grid[a], cutoff = Lattice::cutoff;
    held *= planes_in(width + 2 * cutoff);
    copies *= planes_in(width) + 2 * std::ceil(cutoff / width) * planes_in(std::min(width, cutoff));
    fewest_owned *= std::floor(std::max(width - 2 * Lattice::jitter, 0.0) / (Lattice::spacing / 2));
  }
  return {.points = static_cast<std::int64_t>(held) + 1,
          .bytes_per_point = 48,
          .message_rows = static_cast<std::int64_t>(copies - fewest_owned) + 1};
}

/// One rank's part of the liquid, and its list. All but place() is collective over `group`.
template <class Exec, class Scalar>
class RankLiquid {
 public:
  RankLiquid(const Exec& its_exec, MPI_Comm group, const Lattice& lattice, const std::array<int, 3>& grid,
             ListKind kind)
      : exec(its_exec),
        decomposition(regular_decomposition(group, lattice.cell(), {.ghost_width = Lattice::cutoff, .grid = grid})),
        capacity(capacity_for(lattice, grid)),
        options{.cutoff = Lattice::cutoff, .kind = kind},
        migration(exec, group, capacity),
        search(exec, group, capacity),
        positions(Kokkos::view_alloc(exec, "vicinal::perf::positions"), +capacity.points, 3),
        ids(Kokkos::view_alloc(exec, "vicinal::perf::ids"), +capacity.points),
        group_(group),
        lattice_(lattice),
        lengths_(Kokkos::view_alloc(exec, "vicinal::perf::lengths"), +capacity.points) {
    std::vector<std::int64_t> mine = lattice.ids_in(grid, rank_in(group));
    owned = std::ssize(mine);
    for (const std::int64_t id : mine) id_sum_ += scrambled(id);
    Kokkos::deep_copy(exec, Kokkos::subview(ids, rows()),
                      Kokkos::View<std::int64_t*, Kokkos::HostSpace>(mine.data(), mine.size()));
    place(0);
    migrate();

    search(exec, decomposition, points(), owned, options, NeighborCounts{Kokkos::subview(lengths_, rows())});
    const auto counts = on_host(lengths_);
    const std::int64_t longest = *std::max_element(counts.data(), counts.data() + counts.size());
    // A shift rounds the positions anew, which may add a pair.
    width_ = (reduced(group, MPI_MAX, longest) + 2 + 7) / 8 * 8;
  }

  RankPoints points() const { return {positions, ids}; }
  std::pair<std::int64_t, std::int64_t> rows() const { return {0, owned}; }

  /// Puts the owned points at their places in the liquid plus `shift` along each axis.
  void place(double shift) {
    Kokkos::parallel_for("vicinal::perf::place", Kokkos::RangePolicy<Exec>(exec, 0, owned),
                         PlacePoints<decltype(positions), decltype(ids)>{lattice_, shift, positions, ids});
    exec.fence("vicinal::perf::place");
  }

  void migrate() { migration(exec, decomposition, points(), owned); }

  /// With a row for each owned point. It grows if it must, which is over after the warm-up.
  PaddedList list() {
    if (std::cmp_less(neighbors_.extent(0), std::max<std::int64_t>(owned, 1))) {
      neighbors_ = View<Exec, int**>();
      neighbors_ = View<Exec, int**>(Kokkos::view_alloc(exec, "vicinal::perf::neighbors"), owned + 1, width_);
    }
    return {Kokkos::subview(neighbors_, rows(), Kokkos::ALL), Kokkos::subview(lengths_, rows())};
  }

  /// How many of the owned points belong to another rank at `shift`.
  std::int64_t arrivals_from(double shift) const {
    const auto id = on_host(ids);
    const int rank = rank_in(group_);
    std::int64_t arrivals = 0;
    for (std::int64_t row = 0; row < owned; ++row) {
      std::array<double, 3> x = {};
      for (int a = 0; a < 3; ++a) x[a] = static_cast<Scalar>(lattice_.coordinate(id(row), a) + shift);
      if (decomposition.owner(x) != rank) ++arrivals;
    }
    return arrivals;
  }

  /// Throws unless each point is owned once, a full list is symmetric, and some rows of each rank are those of brute
  /// force. Returns the number of pairs on all ranks.
  std::int64_t verify() const {
    const auto id = on_host(ids);
    const auto length = on_host(lengths_);
    const auto neighbor = on_host(neighbors_);
    std::int64_t pairs = 0;
    std::uint64_t id_sum = 0, asymmetry = 0;
    for (std::int64_t row = 0; row < owned; ++row) {
      const std::uint64_t i = scrambled(id(row));
      id_sum += i;
      pairs += length(row);
      for (int k = 0; k < length(row); ++k) {
        const std::uint64_t j = scrambled(id(neighbor(row, k)));
        asymmetry += i * j * (i - j);
      }
    }
    if (reduced(group_, MPI_SUM, owned) != lattice_.points() || reduced(group_, MPI_SUM, id_sum - id_sum_) != 0) {
      throw std::runtime_error("a point was lost or doubled");
    }
    if (options.kind == ListKind::full && reduced(group_, MPI_SUM, asymmetry) != 0) {
      throw std::runtime_error("the full list is not symmetric");
    }

    // The last rows are arrivals, which lie next to another rank.
    for (std::int64_t sample = 0; sample <= 64 && owned > 0; ++sample) {
      const std::int64_t row = (owned - 1) * sample / 64;
      std::vector<std::int64_t> found(length(row));
      for (int k = 0; k < length(row); ++k) found[k] = id(neighbor(row, k));
      std::ranges::sort(found);
      verify_row(id(row), found);
    }
    return reduced(group_, MPI_SUM, pairs);
  }

  Exec exec;
  Decomposition decomposition;
  RankCapacity capacity;
  RadiusOptions options;
  Migration<Exec> migration;
  DistributedRadiusSearch<Exec> search;
  View<Exec, Scalar**> positions;
  View<Exec, std::int64_t*> ids;
  std::int64_t owned = 0;

 private:
  /// A pair that the rounding of the positions could carry over the cutoff may go either way.
  void verify_row(std::int64_t id, const std::vector<std::int64_t>& found) const {
    const double longest_side = std::max({lattice_.side(0), lattice_.side(1), lattice_.side(2)});
    const double rounding = 8 * std::numeric_limits<Scalar>::epsilon() * longest_side;
    const auto within = [&](double radius) {
      std::vector<std::int64_t> expected = lattice_.neighbors_of(id, radius);
      if (options.kind == ListKind::half) std::erase_if(expected, [&](std::int64_t other) { return other < id; });
      return expected;
    };
    if (!std::ranges::includes(found, within(Lattice::cutoff - rounding)) ||
        !std::ranges::includes(within(Lattice::cutoff + rounding), found)) {
      throw std::runtime_error("the row of point " + std::to_string(id) + " differs from brute force");
    }
  }

  MPI_Comm group_;
  Lattice lattice_;
  std::uint64_t id_sum_ = 0;  ///< Of the points that this rank made.
  std::int64_t width_ = 0;
  View<Exec, int*> lengths_;
  View<Exec, int**> neighbors_;
};

}  // namespace vicinal::perf
