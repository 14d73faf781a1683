#pragma once

#include <lammps/lmptype.h>

namespace LAMMPS_NS {
class Command;
class LAMMPS;
class NeighList;
}  // namespace LAMMPS_NS

namespace vicinal::lammps {

using Lammps = LAMMPS_NS::LAMMPS;
using NeighList = LAMMPS_NS::NeighList;
using Tag = LAMMPS_NS::tagint;

}  // namespace vicinal::lammps
