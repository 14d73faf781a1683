#pragma once

#include <cstdint>
#include <vector>

#include "exclusions.hpp"
#include "list_kind.hpp"
#include "row_search.hpp"
#include "skin_last.hpp"

namespace vicinal::lammps {

/// Builds one of LAMMPS's lists for the length of a run. The search sees the owned atoms and the ghosts as points in
/// open space, in LAMMPS's own order, so the rows that it writes are LAMMPS's rows as they stand.
class ListBuilder {
 public:
  /// Call it after Neighbor::init. `search` outlives the builder, so that the next run finds its memory ready.
  ListBuilder(const Lammps& lmp, NeighList& list, const ListKind& kind, RowSearch& search);

  /// Returns the length of the longest row. Raises a LAMMPS error if the search fails, as on a collapsed system.
  int build();

  const NeighList& list() const { return list_; }
  const ListKind& kind() const { return kind_; }

 private:
  void tabulate_cutoffs();
  void search_rows(int rows);
  vicinal_array heights();
  vicinal_array table_types();
  vicinal_array radii();

  const Lammps& lmp_;
  NeighList& list_;
  ListKind kind_;
  RowSearch& search_;
  Exclusions exclusions_;
  SkinLast skin_last_;
  double skin_;

  double cutoff_ = 0;
  std::int64_t table_side_ = 0;
  std::vector<double> table_;  ///< Of cutoffs by type. Empty if all are equal.
  std::vector<std::int64_t> heights_;
  std::vector<int> table_types_;
  std::vector<double> radii_;
};

}  // namespace vicinal::lammps
