#pragma once

// Runs the systems of the silicon, water and spheres examples in LAMMPS, and throws if its results differ from theirs.

#include <lammps/library.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "force_fields.hpp"

/// One process of LAMMPS with a periodic cube. It starts and ends MPI, so a program can make only one.
class Lammps {
 public:
  Lammps(const char* units, const char* atom_style, double box, const char* box_options) {
    const char* arguments[] = {"lammps", "-screen", "none", "-log", "none", "-nocite"};
    handle_ = lammps_open_no_mpi(std::size(arguments), const_cast<char**>(arguments), nullptr);
    if (handle_ == nullptr) throw std::runtime_error("LAMMPS did not start");
    run("units", units, "\natom_style", atom_style, "\natom_modify map array");
    run("region box block 0", box, 0, box, 0, box, "\ncreate_box", box_options);
  }
  Lammps(const Lammps&) = delete;
  Lammps& operator=(const Lammps&) = delete;
  ~Lammps() {
    lammps_close(handle_);
    lammps_mpi_finalize();
  }

  /// Runs the commands that the words spell.
  template <class... Words>
  void run(const Words&... words) const {
    std::ostringstream text;
    text.precision(17);
    ((text << words << ' '), ...);
    lammps_commands_string(handle_, text.str().c_str());
    if (std::string message(1000, '\0'); lammps_get_last_error_message(handle_, message.data(), 1000) != 0) {
      throw std::runtime_error(message.substr(0, message.find('\0')));
    }
  }

  /// Ids count from 1, in the order of the calls.
  void add_atom(int type, const Vector& x) const { run("create_atoms", type, "single", x[0], x[1], x[2], "remap yes"); }

  void expect_energy(double ours, double tolerance) const {
    const double theirs = lammps_get_thermo(handle_, "pe");
    expect_small("energies", std::abs(ours - theirs) / std::abs(theirs), tolerance);
  }

  /// Compares with the per-atom array `name`, relative to its largest component.
  void expect_vectors(const char* what, const char* name, const Vectors& view, double tolerance) const {
    const auto ours = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
    std::vector<double> theirs(ours.size());
    lammps_gather_atoms(handle_, name, 1, 3, theirs.data());
    double largest = 0, worst = 0;
    for (std::size_t k = 0; k < theirs.size(); ++k) {
      const double difference = std::abs(ours.data()[k] - theirs[k]);
      if (std::isnan(difference) || difference > worst) worst = difference;
      largest = std::max(largest, std::abs(theirs[k]));
    }
    expect_small(what, worst / largest, tolerance);
  }

 private:
  static void expect_small(const char* what, double difference, double tolerance) {
    std::cout << "the " << what << " differ from LAMMPS's by " << difference << '\n';
    if (!(difference <= tolerance)) throw std::runtime_error("that is too much");
  }

  void* handle_;
};

inline void check_silicon(double box, const std::vector<Vector>& atoms, const Totals& totals) {
  const Lammps lammps("metal", "atomic", box, "1 box");
  for (const Vector& x : atoms) lammps.add_atom(1, x);
  const auto file = std::filesystem::temp_directory_path() / ("silicon." + std::to_string(getpid()) + ".sw");
  std::ofstream(file) << "Si Si Si 2.1683 2.0951 1.8 21 1.2 -0.33333333333333333 7.049556277 0.6022245584 4 0 0\n";
  lammps.run("mass 1 28.0855 \npair_style sw \npair_coeff * *", file, "Si");
  std::filesystem::remove(file);
  lammps.run("run 0");
  lammps.expect_energy(totals.energy(), 1e-12);
  lammps.expect_vectors("forces", "f", totals.forces, 1e-12);
  std::cout << "LAMMPS agrees\n";
}

inline void check_water(double box, const std::vector<Vector>& atoms, double energy, const Vectors& forces) {
  const Lammps lammps("real", "full", box, "2 box bond/types 1 extra/bond/per/atom 2 extra/special/per/atom 2");
  for (std::size_t i = 0; i < atoms.size(); ++i) lammps.add_atom(i % 3 == 0 ? 1 : 2, atoms[i]);
  lammps.run(R"(
    mass * 1
    set type 1 charge -0.8476
    set type 2 charge 0.4238
    pair_style lj/cut/coul/long 9
    pair_coeff * * 0 1
    pair_coeff 1 1 0.1553 3.166
    pair_modify table 0
    bond_style zero
    bond_coeff 1
    special_bonds lj/coul 0 0 0.5
    kspace_style ewald 1e-2
    kspace_modify gewald 0.3 compute no)");
  // LAMMPS works out the special pairs from the bonds, when it gets the last one.
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    if (i % 3 == 0) continue;
    lammps.run("create_bonds single/bond 1", i - i % 3 + 1, i + 1, "special", i + 1 == atoms.size() ? "yes" : "no");
  }
  lammps.run("run 0");
  // LAMMPS approximates erfc to about seven digits.
  lammps.expect_energy(energy, 1e-5);
  lammps.expect_vectors("forces", "f", forces, 1e-5);
  std::cout << "LAMMPS agrees\n";
}

inline void check_spheres(double box, const std::vector<Vector>& start, const std::vector<double>& radii, int steps,
                          const Vectors& forces, const Vectors& torques) {
  const Lammps lammps("lj", "sphere", box, "1 box");
  for (std::size_t i = 0; i < start.size(); ++i) {
    lammps.add_atom(1, start[i]);
    lammps.run("set atom", i + 1, "diameter", 2 * radii[i], "\nset atom", i + 1, "density 1");
  }
  lammps.run(R"(
    pair_style gran/hooke/history 2000 600 4 2 0.5 1
    pair_coeff * *
    comm_modify vel yes
    neighbor 0.2 bin
    neigh_modify every 1 delay 0 check yes
    fix move all nve/sphere
    timestep 0.001
    run)",
             steps);
  // The motion is chaotic, so rounding errors grow from step to step.
  lammps.expect_vectors("forces", "f", forces, 1e-7);
  lammps.expect_vectors("torques", "torque", torques, 1e-7);
  std::cout << "LAMMPS agrees\n";
}
