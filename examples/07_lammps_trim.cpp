// What a machine-learned pair style does with vicinal: it trims LAMMPS's own skinned list, ghosts included, to exact
// edges. Here those edges give the Lennard-Jones energy, which must equal that of LAMMPS.

#include <lammps/atom.h>
#include <lammps/domain.h>
#include <lammps/force.h>
#include <lammps/input.h>
#include <lammps/lammps.h>
#include <lammps/neigh_list.h>
#include <lammps/pair.h>
#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <string>

#include <vicinal/neighbors.hpp>

using LAMMPS_NS::LAMMPS;

template <class T>
using View = Kokkos::View<T, Kokkos::LayoutRight, Kokkos::HostSpace>;

constexpr double cutoff = 2.5;

/// A melting crystal with some chains of four atoms. Its list is ten steps old.
void simulate(LAMMPS& lammps) {
  const auto command = [&](const std::string& line) { lammps.input->one(line); };
  for (const char* line :
       {"atom_style bond", "lattice fcc 0.8442", "region box block 0 5 0 5 0 5",
        "create_box 1 box bond/types 1 extra/bond/per/atom 2 extra/special/per/atom 3", "create_atoms 1 box",
        "mass 1 1", "displace_atoms all random 0.03 0.03 0.03 1", "velocity all create 1.44 1", "pair_style lj/cut 2.5",
        "pair_coeff 1 1 1 1", "bond_style zero", "bond_coeff 1", "special_bonds lj 0.25 0.5 0.75", "neighbor 0.3 bin",
        "neigh_modify every 20 delay 0 check no", "fix 1 all nve"}) {
    command(line);
  }
  for (int id = 1; id < 40; ++id) {
    if (id % 4 != 0) command("create_bonds single/bond 1 " + std::to_string(id) + ' ' + std::to_string(id + 1));
  }
  command("run 10");
}

/// The body of a pair style's compute(). A real one keeps the plan and the Views, and copies the list and the owners
/// only when LAMMPS has rebuilt them.
double pair_energy(const LAMMPS& lammps) {
  const Kokkos::DefaultHostExecutionSpace exec;
  LAMMPS_NS::Atom& atom = *lammps.atom;
  const LAMMPS_NS::NeighList& list = *lammps.force->pair->list;
  const int nlocal = atom.nlocal, nall = nlocal + atom.nghost;

  // LAMMPS keeps its rows in pages, so they need a copy. Positions, lengths and row numbers are used in place.
  int width = 0, capacity = 0;
  for (int row = 0; row < list.inum; ++row) {
    width = std::max(width, list.numneigh[list.ilist[row]]);
    capacity += list.numneigh[list.ilist[row]];
  }
  const View<int**> padded("padded", nlocal, width);
  for (int row = 0; row < list.inum; ++row) {
    const int i = list.ilist[row];
    std::copy_n(list.firstneigh[i], list.numneigh[i], &padded(i, 0));
  }

  // On one rank each ghost is an image of an owned atom. On several, leave out the owners and pass {} as the cell.
  const View<int*> owners("owners", nall);
  for (int k = 0; k < nall; ++k) owners(k) = atom.map(atom.tag[k]);
  const LAMMPS_NS::Domain& box = *lammps.domain;
  const vicinal::Cell cell{{{box.xprd, 0, 0}, {box.xy, box.yprd, 0}, {box.xz, box.yz, box.zprd}},
                           {box.xperiodic != 0, box.yperiodic != 0, box.zperiodic != 0}};

  const View<int> size("size");
  const View<int*> i("i", capacity), j("j", capacity), entries("entries", capacity);
  const View<double* [3]> vectors("vectors", capacity);
  const vicinal::Trim trim(exec, {.points = nall});
  trim(exec, View<const double* [3]>(atom.x[0], nall), cell,
       vicinal::StoredList{.neighbors = padded,
                           .lengths = View<const int*>(list.numneigh, nlocal),
                           .subset = View<const int*>(list.ilist, list.inum),
                           .index_mask = NEIGHMASK,
                           .owners = owners},
       {.cutoff = cutoff, .entries = entries}, vicinal::EdgeList{.i = i, .j = j, .size = size, .vectors = vectors});
  trim.status().check(exec);

  // The list is a half list, so each pair counts once. The tag bits of an entry tell how its atoms are bonded.
  double energy = 0;
  int bonded = 0;
  for (int k = 0; k < size(); ++k) {
    const int tag = padded(i(k), entries(k)) >> SBBITS & 3;
    const double inverse6 = std::pow(std::hypot(vectors(k, 0), vectors(k, 1), vectors(k, 2)), -6);
    energy += lammps.force->special_lj[tag] * 4 * inverse6 * (inverse6 - 1);
    if (tag != 0) ++bonded;
  }
  std::cout << nlocal << " atoms and " << atom.nghost << " ghosts; " << capacity << " entries give " << size()
            << " edges, " << bonded << " of them tagged\n";
  return energy;
}

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  bool agree = false;
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    const char* arguments[] = {"lammps", "-screen", "none", "-log", "none", "-nocite"};
    LAMMPS lammps(std::size(arguments), const_cast<char**>(arguments), MPI_COMM_SELF);
    simulate(lammps);

    const double ours = pair_energy(lammps), theirs = lammps.force->pair->eng_vdwl;
    agree = std::abs(ours - theirs) <= 1e-10 * std::abs(theirs);
    std::cout << std::setprecision(15) << "pair energy " << ours << ", and " << theirs << " in LAMMPS: they "
              << (agree ? "agree" : "differ") << '\n';
  }
  MPI_Finalize();
  return agree ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
