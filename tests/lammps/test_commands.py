"""The command `vicinal`, the lists that are left to LAMMPS, errors, and the entry point of the plug-in."""

import os
import re
import subprocess
import sys
import unittest

from support import has_packages, run_each, start, verdicts_of
from systems import liquid

SERVED = "list 1 (pair lj/cut) is built by vicinal"
TEMPLATE = """molecule dimer dimer.mol
atom_style template dimer
lattice sc 0.2
region box block 0 4 0 4 0 4
create_box 1 box bond/types 1
create_atoms 0 box mol dimer 1
mass 1 1
bond_style zero
bond_coeff 1
pair_style lj/cut 2.5
pair_coeff * * 1 1
"""

# Plays LAMMPS's loader, which a LAMMPS without the PLUGIN package lacks. It registers nothing.
LOADER = """
import ctypes as c, os
lammps = c.CDLL(os.environ["LAMMPS_LIBRARY"], c.RTLD_GLOBAL)
lammps.lammps_open_no_mpi.restype = c.c_void_p
arguments = (c.c_char_p * 6)(b"lmp", b"-log", b"none", b"-screen", b"none")
instance = c.c_void_p(lammps.lammps_open_no_mpi(5, arguments, None))
register = c.CFUNCTYPE(None, c.POINTER(c.c_char_p), c.c_void_p)(lambda record, _: print(*record[1:3]))
c.CDLL(os.environ["VICINAL_PLUGIN"]).lammpsplugin_init(instance, None, register)
lammps.lammps_close(instance)
lammps.lammps_mpi_finalize()
"""


class Commands(unittest.TestCase):
    def test_the_log_says_what_is_left_to_lammps(self):
        column = liquid(lattice="sc 1", region="block 0 1 0 1 0 2")  # Each row has 40 entries.
        reasons = {
            "it is split into the levels of rRESPA": liquid() + "run_style respa 2 2 inner 1 1.2 1.5 outer 2",
            "neigh_modify include is in use": liquid() + "atom_modify first second\nneigh_modify include second",
            "it is derived from list 1": liquid() + "compute rdf all rdf 5",
            "it is built only on demand": liquid() + "comm_modify cutoff 4\ncompute rdf all rdf 5 cutoff 3.5",
            "vicinal's rows would come close to the limit": column + "neigh_modify one 45 binsize 1",
            "comm_modify reduce/multi": liquid() + "neighbor 0.3 multi\ncomm_modify mode multi reduce/multi",
            "comm_modify group": liquid() + "atom_modify first second\ncomm_modify group second",
        }
        if has_packages("MOLECULE"):
            reasons["its special bonds are in molecule templates"] = TEMPLATE
        for reason, output in zip(reasons, run_each([f"{text}\nrun 1" for text in reasons.values()]), strict=True):
            with self.subTest(reason):
                self.assertIn(f"is left to LAMMPS, since {reason}", verdicts_of(output)[-1])

    def test_it_is_on_from_the_start_and_after_clear(self):
        runs = "run 0\nrun 0\nvicinal off\nrun 0\nvicinal on\nrun 0\nvicinal off\n"
        status, output = start(f"{liquid()}{runs}clear\n{liquid()}minimize 0 0 1 1\n")
        self.assertEqual((status, verdicts_of(output)), (0, 3 * [SERVED]))

    def test_a_shell_exactly_at_the_cutoff_is_kept(self):
        crystal = liquid(lattice="sc 1", region="block 0 7 0 7 0 7") + "neighbor 0.5 bin\nrun 0"
        within_three = sum(
            0 < x * x + y * y + z * z <= 9 for x in range(-3, 4) for y in range(-3, 4) for z in range(-3, 4)
        )
        for output in run_each([crystal, "vicinal off\n" + crystal]):
            self.assertIn(f"Total # of neighbors = {7**3 * within_three // 2}\n", output)

    def test_errors(self):
        collapse = "variable centre atom 0.001*x\nset group all x v_centre y v_centre z v_centre\n"
        for message, text in {
            "takes one word: on, off or check": "vicinal maybe",
            "boost neigh_modify one to at least 78": liquid("pair_style zero 2.5 full\npair_coeff * *")
            + "neigh_modify one 77\nrun 0",
            "vicinal could not build list 1": liquid(region="block 0 12 0 12 0 12")
            + collapse
            + "neigh_modify one 50\nrun 0",
        }.items():
            with self.subTest(message):
                status, output = start(text + "\n")
                self.assertNotEqual(status, 0)
                self.assertRegex(output, f"ERROR.*{message}")

    def test_the_plug_in_loads_and_offers_its_command(self):
        if not re.search(r"\.(so|dylib)", os.environ["LAMMPS_LIBRARY"]):
            self.skipTest("needs a shared LAMMPS")
        result = subprocess.run([sys.executable, "-c", LOADER], capture_output=True, text=True, check=False)
        self.assertEqual((result.returncode, result.stdout), (0, "b'command' b'vicinal'\n"), result.stderr)


if __name__ == "__main__":
    unittest.main()
