#pragma once

#include <lammps/neighbor.h>

#include <deque>
#include <map>
#include <memory>
#include <string>

#include "list_builder.hpp"

namespace vicinal::lammps {

enum class Mode {
  off,
  on,
  check,  ///< LAMMPS builds each list too, and a difference is an error.
};

/// Takes the place of LAMMPS's Neighbor object. It builds the lists that vicinal can serve, and hides those from the
/// base class, which does everything else as before: the other lists, those derived from ours, the topology, and the
/// positions by which it decides on the next build.
class VicinalNeighbor : public LAMMPS_NS::Neighbor {
 public:
  /// Takes over the state of `original`, and owns it from then on.
  explicit VicinalNeighbor(Neighbor* original);

  /// Takes effect when the next run is set up.
  void set_mode(Mode mode) { next_mode_ = mode; }

  void init() override;
  void build(int with_topology) override;

 private:
  void build_with_vicinal(int with_topology);
  void build_and_compare(int with_topology);
  bool is_crowded(const ListBuilder& builder, int longest_row) const;
  void log_summary();
  void log(const std::string& text) const;

  /// LAMMPS's builders point into it until the next init.
  std::unique_ptr<Neighbor> original_;
  Mode mode_ = Mode::off, next_mode_ = Mode::on;
  bool is_first_build_ = false;  ///< Of this run.
  /// It outlasts a run, also because a contact history reads the old rows once more as the next run is set up.
  std::deque<RowSearch> searches_;
  /// By the index of the list. While vicinal is on, each list is in one of these two.
  std::map<int, ListBuilder> builders_;
  std::map<int, Reason> reasons_;
  std::string last_summary_;
};

}  // namespace vicinal::lammps
