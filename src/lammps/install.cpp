#include "install.hpp"

#include <lammps/comm.h>
#include <lammps/command.h>
#include <lammps/error.h>
#include <lammps/input.h>

#include <array>
#include <atomic>
#include <map>
#include <string>
#include <typeinfo>

#include "vicinal_neighbor.hpp"

namespace vicinal::lammps {
namespace {

/// The neighbour class of this LAMMPS, after replacing a plain one. Null if a package has put in a class of its own.
VicinalNeighbor* neighbor_of(Lammps& lmp) {
  const LAMMPS_NS::Neighbor& current = *lmp.neighbor;
  // Every class of LAMMPS holds a reference to this pointer, so all of them see the new object.
  if (typeid(current) == typeid(LAMMPS_NS::Neighbor)) lmp.neighbor = new VicinalNeighbor(lmp.neighbor);
  return dynamic_cast<VicinalNeighbor*>(lmp.neighbor);
}

void note_foreign_neighbor(Lammps& lmp) {
  if (lmp.comm->me != 0) return;
  LAMMPS_NS::utils::logmesg(
      &lmp, lmp.kokkos != nullptr ? "vicinal: all lists are left to LAMMPS, since the KOKKOS package is on\n"
                                  : "vicinal: all lists are left to LAMMPS, since other code has taken them over\n");
}

class VicinalCommand : public LAMMPS_NS::Command {
 public:
  explicit VicinalCommand(Lammps* instance) : Command(instance) {}

  void command(int count, char** words) override {
    const std::map<std::string, Mode> modes = {{"on", Mode::on}, {"off", Mode::off}, {"check", Mode::check}};
    const auto mode = count == 1 ? modes.find(words[0]) : modes.end();
    if (mode == modes.end()) error->all(FLERR, "The vicinal command takes one word: on, off or check");
    if (VicinalNeighbor* const ours = neighbor_of(*lmp)) {
      ours->set_mode(mode->second);
    } else if (mode->second != Mode::off) {
      note_foreign_neighbor(*lmp);
    }
  }
};

// `clear` makes a plain neighbour class again, and tells no plug-in. But the table of commands outlives it, so the
// commands that start a run are made to look first.
constexpr std::array running_commands = {"run", "minimize", "rerun"};
std::array<std::atomic<LAMMPS_NS::Input::CommandCreator>, running_commands.size()> original_creators;

template <int Which>
LAMMPS_NS::Command* make_running_command(Lammps* lmp) {
  neighbor_of(*lmp);
  return original_creators[Which].load()(lmp);
}

template <int Which>
void wrap_running_command(Lammps& lmp) {
  const auto entry = lmp.input->command_map->find(running_commands[Which]);
  if (entry == lmp.input->command_map->end() || entry->second == &make_running_command<Which>) return;
  original_creators[Which] = entry->second;
  entry->second = &make_running_command<Which>;
}

}  // namespace

LAMMPS_NS::Command* vicinal_lammps_make_command(Lammps* lmp) { return new VicinalCommand(lmp); }

void vicinal_lammps_take_over(Lammps& lmp) {
  if (neighbor_of(lmp) == nullptr) return note_foreign_neighbor(lmp);
  wrap_running_command<0>(lmp);
  wrap_running_command<1>(lmp);
  wrap_running_command<2>(lmp);
}

}  // namespace vicinal::lammps
