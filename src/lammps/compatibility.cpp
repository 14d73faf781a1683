#include "compatibility.hpp"

#include <lammps/atom.h>
#include <lammps/domain.h>
#include <lammps/error.h>
#include <lammps/force.h>
#include <lammps/library.h>
#include <lammps/neighbor.h>

#include <string>
#include <utility>

namespace vicinal::lammps {
namespace {

/// What is wrong, or nothing. It asks through LAMMPS's C interface, which does not change with the classes.
std::string find_mismatch(Lammps& lmp) {
  const int date = lammps_version(&lmp);
  // A snapshot between two releases may count as one day later than the first of them.
  if (date < VICINAL_LAMMPS_DATE || date > VICINAL_LAMMPS_DATE + VICINAL_LAMMPS_IS_SNAPSHOT)
    return "this LAMMPS has the version " + std::to_string(date);
  if (lammps_config_has_mpi_support() == 0) return "this LAMMPS was built without MPI";

  for (const auto& [name, size] : {std::pair{"tagint", sizeof(Tag)}, {"imageint", sizeof(LAMMPS_NS::imageint)}}) {
    if (std::cmp_not_equal(lammps_extract_setting(&lmp, name), size)) return "this LAMMPS has other LAMMPS_SIZES";
  }

  // Patched sources or another MPI library move members about without changing the version.
  const auto lies_at = [&](const char* name, const void* address) {
    const void* const actual = lammps_extract_global(&lmp, name);
    return actual == nullptr || actual == address;
  };
  if (lmp.num_ver != date || !lies_at("neigh_skin", &lmp.neighbor->skin) || !lies_at("nlocal", &lmp.atom->nlocal) ||
      !lies_at("special_lj", &lmp.force->special_lj) || !lies_at("boxlo", &lmp.domain->boxlo))
    return "this LAMMPS was built from other sources or with another MPI library";
  return {};
}

}  // namespace

void check_compatibility(Lammps& lmp) {
  const std::string mismatch = find_mismatch(lmp);
  if (mismatch.empty()) return;
  lmp.error->all(FLERR, "vicinal was built for LAMMPS " + std::to_string(VICINAL_LAMMPS_DATE) + ", but " + mismatch +
                            ". Build vicinal again with the headers of this LAMMPS");
}

}  // namespace vicinal::lammps
