#pragma once

#include <vector>

#include "fwd.hpp"

namespace vicinal::lammps {

/// The rules of `neigh_modify exclude`, as they stood when the run was set up.
class Exclusions {
 public:
  explicit Exclusions(const Lammps& lmp);

  bool has_types(int first, int second) const { return !types_.empty() && types_[first * stride_ + second] != 0; }

  /// Removes the pairs that the rules on groups and molecules name, and with `by_type` those of the rules on types too.
  /// Only the rows of atoms that a rule can apply to are read.
  void drop(const Lammps& lmp, int rows, bool by_type, NeighList& list) const;

 private:
  struct GroupRule {
    int own_bit, other_bit;
  };
  struct MoleculeRule {
    int group_bit;
    bool within;  ///< It excludes pairs within a molecule, and otherwise pairs between molecules.
  };

  int stride_;
  std::vector<char> types_;
  std::vector<GroupRule> groups_;  ///< Each in both directions.
  std::vector<MoleculeRule> molecules_;
};

}  // namespace vicinal::lammps
