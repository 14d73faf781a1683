#pragma once

#include <cstdint>

#include <vicinal/core/hardware/launch.hpp>

#include "verlet_state.hpp"

// The decision to rebuild a Verlet list.
//
// Let A be the linear map from the cell of the last rebuild to today's, s its smallest stretch, and u how far a point's
// nearest image lies from where A carried it. A pair that was not listed is now at least s R - |u_j -
// u_i| apart, where R is the cutoff of the rebuild plus the skin. So the list holds while each |u - c| is below half of
// s R - cutoff, for any c that a system shares. Two are tried: zero, and the mean of a sample, which takes out a drift
// or a strain about another origin.
//
// WatchSystems computes that limit, with a task for each system. WatchPoints compares with it, with a thread for each
// point. Either may set the flag that enables the rebuild's kernels, so the host never waits for the decision.
namespace vicinal::detail {

/// A lower bound on how much the map 1 + strain stretches any vector, and at most 1.
KOKKOS_INLINE_FUNCTION double least_stretch(const Matrix& strain) {
  Matrix e;  // A A^T - 1
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b < 3; ++b) e[a][b] = strain[a][b] + strain[b][a] + dot(strain[a], strain[b]);
  }
  const double mean = (e[0][0] + e[1][1] + e[2][2]) / 3;
  for (int a = 0; a < 3; ++a) e[a][a] -= mean;
  const double spread = Kokkos::sqrt((dot(e[0], e[0]) + dot(e[1], e[1]) + dot(e[2], e[2])) / 6);
  double least = mean - 2 * spread;
  if (spread > 1e-9) {
    // The trigonometric roots of a cubic, which lose half their digits where two of them meet.
    const double cosine = dot(e[0], cross(e[1], e[2])) / (2 * spread * spread * spread);
    least = mean - 2 * spread * (Kokkos::cos(Kokkos::acos(Kokkos::clamp(-cosine, -1.0, 1.0)) / 3) + 1e-6);
  }
  return least >= 0 ? 1 : least > -1 ? Kokkos::sqrt(1 + least) : 0;
}

struct Displacement {
  Vector position;
  Shift image;
  Vector u;
  double rounding;  ///< A bound on the error of u, and of the pair test.
  bool is_valid;
};

VICINAL_INLINE Displacement displacement(const VerletUpdate& update, int point, const SystemCell& cell,
                                         const Matrix& strain) {
  const Vector x = update.set.positions[point], reference = update.reference(point);
  Displacement moved = {x, {}, x - reference - combine(reference, strain), magnitude(x), true};
  const bool listed = update.set.images.given();
  // No other image is nearer than one within half the cell's thickness.
  if (listed || !(dot(moved.u, moved.u) < cell.square_half_thickness)) {
    const Vector image = listed ? Vector{} - update.set.image(point) : cell.nearest_shift(moved.u);
    moved.u = moved.u - combine(image, cell.vectors);
    VICINAL_UNROLL
    for (int a = 0; a < 3; ++a) moved.rounding += Kokkos::fabs(image[a]) * magnitude(cell.vectors[a]);
    moved.is_valid = is_finite(moved.u) && magnitude(image) <= largest_shift &&
                     (!listed || update.set.is_valid_image(image, cell.vectors));
    if (moved.is_valid) moved.image = as_shift(image);
  }
  moved.rounding *= 0x1p-46;
  return moved;
}

/// The mean displacement of a few points of a system that is not empty.
template <class Lanes>
VICINAL_INLINE Vector sample_drift(const VerletUpdate& update, const SystemCell& cell, const Matrix& strain) {
  constexpr int samples = 32;
  const int n = Kokkos::min(cell.size, +samples);
  Vector sum = {};
  each<Lanes, samples>(n, [&](int k) {
    // Spread by the golden ratio, since even steps can all land in one corner of a lattice.
    const std::uint32_t fraction = 0x9e3779b9U * static_cast<std::uint32_t>(k);
    const int place = cell.size == n ? k : static_cast<int>(std::uint64_t{fraction} * cell.size >> 32);
    sum = sum + displacement(update, cell.first + place, cell, strain).u;
  });
  return Vector{{Lanes::sum(sum[0]), Lanes::sum(sum[1]), Lanes::sum(sum[2])}} * (1.0 / n);
}

/// A task for each system. Task 0 also looks at what all systems share.
struct WatchSystems : VerletUpdate {
  CellInput cells;
  bool drift_is_given = false;  ///< Ranks that share a system must use the same.
  Vector given_drift = {};
  double ghost_width = 0;  ///< If not 0, the ghosts that were listed within this plus the skin must stay complete too.

  template <class Lanes>
  VICINAL_INLINE void run(std::int64_t task) const {
    const bool leader = Lanes::thread() == 0,
               comparable = list.state->usable != 0 && list.state->settings == settings && reaches_cutoff();
    if (task == 0) {
      const Fingerprint shared = fingerprint_of_all<Lanes>();
      if (leader && (shared.replaces(list.state->fingerprint) || !comparable || rule() > 0)) require_rebuild();
    }
    const int system = static_cast<int>(task);
    if (system == systems) return;

    const Cell given = cells.read(system, set.positions.dimensions);
    const Matrix vectors = periodic_vectors(given, set.positions.dimensions);
    SystemMotion& motion = list.motions[system];
    if (leader) {
      Fingerprint own;
      own.add(given.periodic[0], given.periodic[1], given.periodic[2]);
      if (set.offsets.given()) own.add(set.offsets.integer(system), set.offsets.integer(system + 1));
      if (own.replaces(motion.fingerprint)) require_rebuild();
    }
    if (!comparable) return;

    SystemCell cell;
    cell.first = list.bins.points.first[system];
    cell.size = list.bins.points.first[system + 1] - cell.first;
    if (cell.size == 0) return;
    const Grid& grid = list.bins.grids[system];
    const Matrix change = vectors - list.cells[system].vectors;
    const bool is_known = motion.stretch > 0 && change[0].is_zero() && change[1].is_zero() && change[2].is_zero();
    Matrix strain = motion.strain;
    double stretch = motion.stretch;
    if (is_known) {
      cell = list.cells[system];
    } else {
      const Lattice lattice = translations(grid);
      cell.set(lattice, vectors);
      strain = strain_of(lattice, vectors);
      stretch = least_stretch(strain);
      // A cell that is not finite, or has collapsed, is for the rebuild to report.
      if (!is_finite(cell.duals[0] + cell.duals[1] + cell.duals[2]) || !is_finite(strain[0] + strain[1] + strain[2])) {
        require_rebuild();
      }
    }
    const Vector drift = drift_is_given ? given_drift : sample_drift<Lanes>(*this, cell, strain);
    Lanes::sync();
    if (!leader) return;

    list.cells[system] = cell;
    motion.strain = strain;
    motion.stretch = stretch;
    motion.drift = drift;
    // The pair tests of the rebuild were rounded by so much.
    motion.max_displacement = allowed_motion(stretch - (grid.slack >= bin_margin ? 0x1p-9 : 0x1p-19));
    motion.exceeded = 0;
  }

 private:
  VICINAL_INLINE bool reaches_cutoff() const {
    return cutoff <= list.state->built_cutoff || cutoff < list.state->built_cutoff + skin;
  }

  VICINAL_INLINE double allowed_motion(double stretch) const {
    const auto within = [&](double built, double needed) { return (stretch * (built + skin) - needed) / 2; };
    // Type cutoffs and radii do not shrink with the cutoff, so their pairs gain no skin from that.
    const double built = list.state->built_cutoff;
    const bool has_own_cutoffs = rules.distances.table.given() || rules.distances.radii.given();
    const double motion = within(built, has_own_cutoffs && built > cutoff ? built : cutoff);
    return ghost_width > 0 ? Kokkos::fmin(motion, within(ghost_width, Kokkos::fmax(ghost_width, cutoff))) : motion;
  }

  template <class Lanes>
  VICINAL_INLINE Fingerprint fingerprint_of_all() const {
    const int types = rules.distances.type_count;
    std::uint64_t table = 0;
    each<Lanes>(types * types, [&](int k) {
      // An entry that the cutoff has shrunk past counts as a change, so that the rebuild reports it.
      const double entry = rules.distances.table.real(k / types, k % types);
      table += Fingerprint().add(k, entry, entry <= cutoff).value();
    });
    return Fingerprint().add(Lanes::sum(table), set.counts_are_valid(), set.live(systems), set.rows(systems));
  }

  /// Where the caller lists the images, the grid's lattice has no translations, but the strain needs them.
  VICINAL_INLINE Lattice translations(const Grid& grid) const {
    if (!set.images.given()) return grid.lattice;
    Cell built;
    for (int row = 0; row < 3; ++row) {
      built.periodic[row] = !grid.lattice.cell[row].is_zero();
      for (int a = 0; a < 3; ++a) built.vectors[row][a] = grid.lattice.cell[row][a];
    }
    Lattice lattice;
    return lattice.set(built, 3, list.state->built_cutoff + skin, false).ok ? lattice : grid.lattice;
  }

  /// Exactly zero for a cell that has not changed.
  VICINAL_INLINE static Matrix strain_of(const Lattice& lattice, const Matrix& vectors) {
    const Matrix change = vectors - lattice.cell;
    Matrix strain = {};
    if (change[0].is_zero() && change[1].is_zero() && change[2].is_zero()) return strain;
    const Matrix duals = dual_vectors(lattice, lattice.cell);
    VICINAL_UNROLL
    for (int k = 0; k < 3; ++k) {
      const Vector step = combine(lattice.to_cell[k], change);
      VICINAL_UNROLL
      for (int a = 0; a < 3; ++a) strain[a] = strain[a] + step * duals[k][a];
    }
    return strain;
  }
};

/// Measures each point's motion, and copies it into the list.
struct WatchPoints : VerletUpdate {
  static constexpr unsigned resident_blocks = 4;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const int point = static_cast<int>(item);
    if (list.state->rebuild != 0 || point >= list.bins.state->live_points) return;
    const Listing listed = listing_of(point);
    const int system = list.bins.points.system_of(point, systems);
    const SystemCell& cell = list.cells[system];
    SystemMotion& motion = list.motions[system];
    const Displacement moved = displacement(*this, point, cell, motion.strain);
    // The copy comes before any check, so that a GPU waits for all that it loads at once.
    copy(point, listed, moved.position, moved.image, motion.shared_image);

    // A grown radius uses up the skin as motion does.
    double max_displacement = motion.max_displacement - moved.rounding;
    if (const Strided& radii = rules.distances.radii; radii.given()) {
      const double radius = radii.real(point);
      if (!(radius >= 0 && radius <= rules.distances.largest_radius(cutoff))) return require_rebuild();
      max_displacement -= Kokkos::max(radius - list.built_radii()[point] * list.state->built_cutoff, 0.0);
    }
    if (!moved.is_valid || (set.batch.given() && set.batch.integer(point) != system) ||
        (has_attributes() && attributes_of(point, list.bins.state->rows) != list.attributes[point])) {
      return require_rebuild();
    }

    const auto exceeds = [&](const Vector& u) {
      return !(max_displacement > 0 && dot(u, u) < max_displacement * max_displacement);
    };
    const unsigned exceeded = (exceeds(moved.u) ? 1 : 0) | (exceeds(moved.u - motion.drift) ? 2 : 0);
    if (exceeded == 0 || (exceeded & ~*static_cast<volatile unsigned*>(&motion.exceeded)) == 0) return;
    if ((Kokkos::atomic_fetch_or(&motion.exceeded, exceeded) | exceeded) != 3) return;
    Kokkos::atomic_store(&list.state->outgrown, 1);
    if (rule() >= 0 || cutoff != list.state->built_cutoff) require_rebuild();
  }
};

}  // namespace vicinal::detail
