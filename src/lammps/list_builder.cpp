#include "list_builder.hpp"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/domain.h>
#include <lammps/error.h>
#include <lammps/neigh_list.h>
#include <lammps/neighbor.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <stdexcept>

#include "half_order.hpp"
#include "special_bonds.hpp"
#include "threads.hpp"

namespace vicinal::lammps {
namespace {

/// LAMMPS keeps a pair at the cutoff, vicinal does not, and the two round a distance differently. With this much more,
/// vicinal has every pair that LAMMPS has. The lower bound is the least cutoff that a search takes.
double inclusive(double cutoff) { return std::max(cutoff * (1 + 4 * std::numeric_limits<double>::epsilon()), 1e-100); }

int atoms_and_ghosts(const Lammps& lmp) { return lmp.atom->nlocal + lmp.atom->nghost; }

}  // namespace

ListBuilder::ListBuilder(const Lammps& lmp, NeighList& list, const ListKind& kind, RowSearch& search)
    : lmp_(lmp),
      list_(list),
      kind_(kind),
      search_(search),
      exclusions_(lmp),
      skin_last_(lmp, kind),
      skin_(lmp.neighbor->skin) {
  if (!kind.by_size) tabulate_cutoffs();
}

/// An excluded pair of types gets the cutoff 0. Where ghosts have rows, their types follow those of the owned atoms.
void ListBuilder::tabulate_cutoffs() {
  const int types = lmp_.atom->ntypes, side = kind_.ghost_rows ? 2 * types : types;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      // In a half list, the pair of an owned atom and a ghost is always in the owned atom's row.
      const bool in_ghost_row = row >= types && (kind_.pairing == Pairing::full || column >= types);
      double** const squares = in_ghost_row ? lmp_.neighbor->cutneighghostsq : kind_.square_cutoffs;
      const int first = row % types + 1, second = column % types + 1;
      table_.push_back(exclusions_.has_types(first, second) ? 0 : inclusive(std::sqrt(squares[first][second])));
    }
  }
  table_side_ = side;
  const auto [least, greatest] = std::ranges::minmax(table_);
  cutoff_ = greatest > 0 ? greatest : 1;
  if (least == cutoff_) table_.clear();
}

int ListBuilder::build() {
  const LAMMPS_NS::Atom& atom = *lmp_.atom;
  const int rows = kind_.ghost_rows ? atoms_and_ghosts(lmp_) : atom.nlocal;
  list_.grow(atom.nlocal, atoms_and_ghosts(lmp_));
  list_.inum = atom.nlocal;
  list_.gnum = rows - atom.nlocal;
  if (rows == 0) return 0;
  std::iota(list_.ilist, list_.ilist + rows, 0);

  try {
    search_rows(rows);
  } catch (const std::runtime_error& error) {
    lmp_.error->one(FLERR,
                    "vicinal could not build " + name_of(lmp_, list_) +
                        ". Either the simulation is unstable, or neigh_modify one is too small. The search reports: " +
                        error.what());
  }
  if (atom.molecular != LAMMPS_NS::Atom::ATOMIC)
    mark_special_bonds(lmp_, heights_.empty() ? nullptr : heights_.data(), list_);
  exclusions_.drop(lmp_, rows, kind_.by_size, list_);
  skin_last_.apply(lmp_, list_);
  return *std::max_element(list_.numneigh, list_.numneigh + rows);
}

void ListBuilder::search_rows(int rows) {
  vicinal_points points = VICINAL_NEW(vicinal_points);
  vicinal_filter filter = VICINAL_NEW(vicinal_filter);
  points.positions = vicinal_matrix(lmp_.atom->x[0], VICINAL_FLOAT64, atoms_and_ghosts(lmp_), 3);
  if (kind_.pairing == Pairing::half_newton_on) points.ids = heights();
  if (kind_.by_size) {
    points.radii = radii();
    cutoff_ = 2 * std::ranges::max(radii_);
  } else if (!table_.empty()) {
    points.types = table_types();
    filter.type_cutoffs = vicinal_matrix(table_.data(), VICINAL_FLOAT64, table_side_, table_side_);
  }

  vicinal_radius_options options = VICINAL_NEW(vicinal_radius_options);
  options.cutoff = cutoff_;
  options.half = kind_.pairing == Pairing::full ? 0 : 1;
  options.filter = &filter;
  // A collapsed system would take quadratic time and memory before its overflow showed. Exclusions by group or molecule
  // may rightly remove any number of pairs after the search, and so allow no limit.
  if (lmp_.neighbor->nex_group == 0 && lmp_.neighbor->nex_mol == 0 && !(kind_.by_size && lmp_.neighbor->nex_type > 0))
    options.max_pairs = std::int64_t{rows} * (std::int64_t{list_.oneatom} + lmp_.atom->maxspecial);
  search_.run(lmp_.comm->nthreads, rows, points, options, list_);
}

vicinal_array ListBuilder::heights() {
  double extent = 0;
  for (int axis = 0; axis < 3; ++axis)
    extent = std::max({extent, std::abs(lmp_.neighbor->bboxlo[axis]), std::abs(lmp_.neighbor->bboxhi[axis])});
  const HalfOrder order(lmp_.domain->dimension, extent + lmp_.neighbor->cutneighmax + (kind_.by_size ? 0 : cutoff_));
  const double* const x = lmp_.atom->x[0];
  heights_.resize(atoms_and_ghosts(lmp_));
  for_each_atom(lmp_.comm->nthreads, atoms_and_ghosts(lmp_),
                [&](int i) { heights_[i] = order.height(x + 3 * std::int64_t{i}); });
  return vicinal_vector(heights_.data(), VICINAL_INT64, std::ssize(heights_));
}

vicinal_array ListBuilder::table_types() {
  const LAMMPS_NS::Atom& atom = *lmp_.atom;
  const int count = atoms_and_ghosts(lmp_), owned = atom.nlocal, ghost_offset = kind_.ghost_rows ? atom.ntypes : 0;
  table_types_.resize(count);
  for (int i = 0; i < count; ++i) table_types_[i] = atom.type[i] - 1 + (i < owned ? 0 : ghost_offset);
  return vicinal_vector(table_types_.data(), VICINAL_INT32, count);
}

vicinal_array ListBuilder::radii() {
  radii_.resize(atoms_and_ghosts(lmp_));
  std::transform(lmp_.atom->radius, lmp_.atom->radius + radii_.size(), radii_.begin(),
                 [half_skin = skin_ / 2](double radius) { return inclusive(radius + half_skin); });
  return vicinal_vector(radii_.data(), VICINAL_FLOAT64, std::ssize(radii_));
}

}  // namespace vicinal::lammps
