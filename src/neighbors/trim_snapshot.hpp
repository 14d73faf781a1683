#pragma once

#include <cstdint>

#include <vicinal/neighbors/detail/stored_rows.hpp>

// The kernels that check the cells and the points of a Trim, and copy them into its Snapshot. They have a thread for
// each system, point, or entry of the subset.
namespace vicinal::detail {

struct CancelRows {
  SnapshotState* state;
  VICINAL_INLINE void operator()() const { Kokkos::atomic_store(&state->rows, 0); }
};

struct TrimInput {
  GeometryInput geometry;
  Snapshot snapshot;
  Strided owners;
  bool* chosen;  ///< Null unless there is a subset of rows.
  double nearest_image_within;
  Status status;

  VICINAL_INLINE void reject(Fault fault, std::int64_t offender) const {
    status.record_offender(fault, offender);
    CancelRows{snapshot.state}();
  }
};

/// Sets up the systems from `first_system` on. System 0 also resets the state, so it runs alone, before the others.
struct SnapshotSystems : TrimInput {
  int first_system;

  VICINAL_INLINE void operator()(std::int64_t item) const {
    const PointInput& set = geometry.points;
    const int system = first_system + static_cast<int>(item), systems = geometry.systems, live = set.live(systems);
    if (system == 0) {
      *snapshot.state = {set.rows(systems), 0, 0, 0};
      const bool lacks_rows =
          set.owned.given() && Kokkos::min<std::int64_t>(set.owned.integer(), live) > set.most_owned;
      if (!set.counts_are_valid() || lacks_rows) reject(Fault::bad_count, 0);
    }
    if (system == systems) return;
    if (!set.offsets_are_valid(system)) reject(Fault::bad_offsets, system);

    SystemCell cell = {};
    cell.first = set.first_point(system, systems, live);
    cell.size = Kokkos::max(set.first_point(system + 1, systems, live) - cell.first, 0);
    Lattice lattice = geometry.cells.grid.lattice;
    CheckResult check;
    if (!geometry.cells.is_on_host()) {
      const int d = set.positions.dimensions;
      check =
          lattice.set(cell.size > 0 ? geometry.cells.read(system, d) : Cell{}, d, geometry.cutoff, set.images.given());
    }
    if (check.ok) cell.set(lattice, lattice.cell);
    snapshot.systems[system] = cell;
    if (!check.ok) return reject(check.fault, system);
    if (cell.size > 0 && cell.thickness() < 2 * nearest_image_within * (1 - 0x1p-50)) {
      reject(Fault::cell_too_thin, system);
    }
  }
};

struct SnapshotPoints : TrimInput {
  VICINAL_INLINE void operator()(std::int64_t item) const {
    const PointInput& set = geometry.points;
    const int point = static_cast<int>(item);
    if (point >= set.live(geometry.systems)) return;
    if (chosen != nullptr) chosen[point] = false;
    if (const CheckResult batch = set.check_batch(point, geometry.systems); !batch.ok)
      return reject(batch.fault, point);
    const Vector x = set.positions[point];
    if (!is_finite(x)) return reject(Fault::non_finite_coordinate, point);

    const int system = set.system_of(point, geometry.systems);
    if (snapshot.system_by_point != nullptr) snapshot.system_by_point[point] = system;
    const SystemCell& cell = snapshot.systems[system];
    if (owners.given() && owners.integer(point) != point) return set_ghost(point, x, cell);

    Vector image = {};
    if (set.images.given()) {
      image = image - set.image(point);
      if (!set.is_valid_image(image, cell.vectors)) return reject(Fault::bad_image, point);
    }
    snapshot.set(point, x, point, as_shift(image));
  }

 private:
  /// A ghost takes its owner's coordinates, so that its pairs round as those of a periodic search do.
  VICINAL_INLINE void set_ghost(int point, const Vector& x, const SystemCell& cell) const {
    const std::int64_t owner = owners.integer(point);
    if (owner < cell.first || owner >= cell.first + cell.size || owners.integer(owner) != owner)
      return reject(Fault::bad_owner, point);
    const Vector home = geometry.points.positions[owner], image = cell.nearest_shift(home - x);
    const double misfit = length(home - x - combine(image, cell.vectors));
    const double rounding = (snapshot.wide ? 0x1p-46 : 0x1p-21) * (magnitude(x) + magnitude(home));
    if (!(misfit <= 1e-4 * geometry.cutoff + rounding && magnitude(image) <= largest_shift)) {
      return reject(Fault::bad_owner, point);
    }
    snapshot.set(point, home, static_cast<int>(owner), as_shift(image));
  }
};

/// Marks the rows of a subset.
struct ChooseRows : TrimInput {
  Strided rows, count;
  std::int64_t most;  ///< What the host knows of the count.

  VICINAL_INLINE void operator()(std::int64_t place) const {
    const std::int64_t listed = count.given() ? count.integer() : most;
    if (place == 0 && (listed < 0 || listed > most)) reject(Fault::bad_subset, listed < 0 ? 0 : most);
    if (place >= Kokkos::min(listed, most)) return;
    const std::int64_t row = rows.integer(place);
    if (row < 0 || row >= geometry.points.rows(geometry.systems)) return reject(Fault::bad_subset, place);
    chosen[row] = true;
  }
};

}  // namespace vicinal::detail
