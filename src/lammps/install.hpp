#pragma once

#include "fwd.hpp"

namespace vicinal::lammps {

inline constexpr const char* command_name = "vicinal";

/// Makes the command `vicinal on|off|check`, for LAMMPS's table of commands.
LAMMPS_NS::Command* make_command(Lammps* lmp);

/// Has vicinal build the lists of this LAMMPS, also after a `clear`. A second call changes nothing.
void take_over_lists(Lammps& lmp);

}  // namespace vicinal::lammps
