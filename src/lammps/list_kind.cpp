#include "list_kind.hpp"

#include <lammps/atom.h>
#include <lammps/comm.h>
#include <lammps/compute.h>
#include <lammps/fix.h>
#include <lammps/force.h>
#include <lammps/neigh_list.h>
#include <lammps/neighbor.h>

#include <cstring>
#include <optional>

namespace vicinal::lammps {
namespace {

namespace flags = LAMMPS_NS::NeighConst;

/// The first members of LAMMPS's class NPair, after its base. A request's own cutoff is recorded only there and in the
/// request, and LAMMPS installs the header of neither.
struct BuilderSettings {
  int method;
  void *bins, *stencil;
  LAMMPS_NS::bigint last_build;
  double own_cutoff;
  double** own_square_cutoffs;
  int include_group, exclude;
  double skin;
  double **square_cutoffs, **square_ghost_cutoffs;
};

/// Nothing, unless every member that has a public twin equals it, which shows that the layout above is right.
std::optional<BuilderSettings> settings_of(const LAMMPS_NS::Neighbor& neighbor, const NeighList& list) {
  BuilderSettings settings{};
  std::memcpy(&settings, reinterpret_cast<const char*>(list.np) + sizeof(LAMMPS_NS::Pointers), sizeof settings);
  double** const expected = settings.own_cutoff > 0 ? settings.own_square_cutoffs : neighbor.cutneighsq;
  if (settings.method != list.pair_method || settings.exclude != neighbor.exclude || settings.skin != neighbor.skin ||
      settings.square_cutoffs != expected || settings.square_ghost_cutoffs != neighbor.cutneighghostsq)
    return std::nullopt;
  return settings;
}

/// Reads protected members, through the pointers to them that a derived class may form.
struct CommSettings : LAMMPS_NS::Comm {
  static bool reduces_ghosts(const Comm& comm) { return comm.*(&CommSettings::multi_reduce) != 0; }
  static bool has_ghosts_of_one_group(const Comm& comm) { return comm.*(&CommSettings::bordergroup) != 0; }
};

/// Any flag that is not known to leave the pairs as they are is an obstacle, so a new kind of list stays with LAMMPS.
const char* obstacle_in(int method) {
  constexpr int served = flags::NP_NSQ | flags::NP_BIN | flags::NP_MULTI | flags::NP_HALF | flags::NP_FULL |
                         flags::NP_ORTHO | flags::NP_TRI | flags::NP_ATOMONLY | flags::NP_MOLONLY | flags::NP_NEWTON |
                         flags::NP_NEWTOFF | flags::NP_GHOST | flags::NP_SIZE | flags::NP_OMP;
  if ((method & flags::NP_RESPA) != 0) return "it is split into the levels of rRESPA";
  if ((method & flags::NP_INTEL) != 0) return "it has the layout of the INTEL package";
  if ((method & flags::NP_SSA) != 0) return "it is ordered for Shardlow splitting";
  if ((method & ~served) != 0) return "vicinal does not know its kind";
  // LAMMPS's builders for this case disagree with each other on the cutoffs of ghosts.
  if ((method & flags::NP_GHOST) != 0 && (method & flags::NP_BIN) == 0)
    return "it has rows for ghosts, and the neighbor style is not bin";
  return nullptr;
}

Pairing pairing_of(int method) {
  if ((method & flags::NP_FULL) != 0) return Pairing::full;
  return (method & flags::NP_NEWTON) != 0 ? Pairing::half_newton_on : Pairing::half_newton_off;
}

}  // namespace

std::variant<ListKind, Reason> classify(const Lammps& lmp, const NeighList& list, int method) {
  const LAMMPS_NS::Neighbor& neighbor = *lmp.neighbor;
  for (const NeighList* parent : {list.listcopy, list.listskip, list.listfull}) {
    if (parent != nullptr) return "it is derived from list " + std::to_string(parent->index + 1);
  }
  if (list.occasional != 0) return "it is built only on demand";
  if (const char* const obstacle = obstacle_in(method)) return obstacle;
  if (neighbor.includegroup != 0) return "neigh_modify include is in use";
  if (lmp.atom->molecular == LAMMPS_NS::Atom::TEMPLATE) return "its special bonds are in molecule templates";
  if (CommSettings::reduces_ghosts(*lmp.comm)) return "comm_modify reduce/multi leaves out ghosts that vicinal needs";
  if (CommSettings::has_ghosts_of_one_group(*lmp.comm)) return "comm_modify group leaves out ghosts that vicinal needs";

  const std::optional<BuilderSettings> settings = settings_of(neighbor, list);
  if (!settings) return "vicinal cannot read its cutoffs in this version of LAMMPS";
  if (settings->own_cutoff > 0 && (method & flags::NP_MULTI) != 0)
    return "it has a cutoff of its own, and the neighbor style is multi";
  if (settings->own_cutoff <= 0 && neighbor.cutneighmax <= 0) return "its cutoff is 0";
  return ListKind{.pairing = pairing_of(method),
                  .ghost_rows = (method & flags::NP_GHOST) != 0,
                  .by_size = (method & flags::NP_SIZE) != 0,
                  .square_cutoffs = settings->square_cutoffs};
}

std::string name_of(const Lammps& lmp, const NeighList& list) {
  std::string user;
  if (list.requestor_type == NeighList::PAIR) {
    const char* const style = lmp.force->pair_match_ptr(static_cast<LAMMPS_NS::Pair*>(list.requestor));
    user = std::string("pair ") + (style != nullptr ? style : lmp.force->pair_style);
  } else if (list.requestor_type == NeighList::FIX) {
    user = std::string("fix ") + static_cast<const LAMMPS_NS::Fix*>(list.requestor)->style;
  } else if (list.requestor_type == NeighList::COMPUTE) {
    user = std::string("compute ") + static_cast<const LAMMPS_NS::Compute*>(list.requestor)->style;
  }
  return "list " + std::to_string(list.index + 1) + (user.empty() ? "" : " (" + user + ")");
}

}  // namespace vicinal::lammps
