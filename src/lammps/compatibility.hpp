#pragma once

#include "fwd.hpp"

namespace vicinal::lammps {

/// Raises a LAMMPS error unless the running LAMMPS is the one whose headers this code was compiled with. LAMMPS itself
/// only notes a plug-in's version, but its classes change between versions, and a mismatch would corrupt memory.
void check_compatibility(Lammps& lmp);

}  // namespace vicinal::lammps
