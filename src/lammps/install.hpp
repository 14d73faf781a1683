#pragma once

#include "fwd.hpp"

namespace vicinal::lammps {

inline constexpr const char* command_name = "vicinal";

// These two have C names, by which the plug-in looks them up.

/// Makes the command `vicinal on|off|check`, for LAMMPS's table of commands.
extern "C" LAMMPS_NS::Command* vicinal_lammps_make_command(Lammps* lmp);

/// Has vicinal build the lists of this LAMMPS, also after a `clear`. A second call changes nothing.
extern "C" void vicinal_lammps_take_over(Lammps& lmp);

}  // namespace vicinal::lammps
