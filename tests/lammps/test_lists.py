"""Each case runs with `vicinal off`, `on` and `check`. The last compares the pairs of every build with LAMMPS's own, by
atom IDs, periodic image, special level and contact bit. The first two must print the same thermodynamic output."""

import re
import unittest
from typing import NamedTuple

from support import has_packages, run_each, thermo_of, verdicts_of
from systems import STIR, liquid, metal, polymer, spheres

RUN = "fix move all nve\nrun 12"


class Case(NamedTuple):
    system: str
    run: str = RUN
    packages: tuple = ()
    has_special: bool = False

    def text(self, mode):
        return f"""vicinal {mode}
{self.system}
neigh_modify delay 0 every 4 check no
thermo_style custom step pe ke press
thermo_modify format float %.15g
thermo 4
{self.run}"""


def bonded(system, has_special=True, packages=()):
    return Case(system, packages=("MOLECULE", *packages), has_special=has_special)


WEIGHTS = "lj 0 0.5 1 coul 0 0.3 1"
OPEN = "boundary s s s"
OFF = "newton off"
BY_TYPE = "pair_style lj/cut 2.5\npair_coeff 1 1 1 1 1.3\npair_coeff 1 2 1 1 1.9\npair_coeff 2 2 1 1 2.5"
HYBRID = "pair_style hybrid lj/cut 2.5 soft 1.2\npair_coeff 1 * lj/cut 1 1\npair_coeff 2 2 soft 9"
OVERLAY = "pair_style hybrid/overlay lj/cut 2.5 soft 1.2\npair_coeff * * lj/cut 1 1\npair_coeff * * soft 9"
# The request of lj/cut asks for its largest cutoff for all types.
OWN_CUTOFF = OVERLAY + "\npair_coeff 1 1 lj/cut 1 1 1.5"
HALF_FROM_FULL = """pair_style hybrid/overlay soft 2.6 sw
pair_coeff 1 1 soft 1
pair_coeff * * sw made_up.sw A A"""
RDF = """compute rdf all rdf 5 cutoff 3.5
comm_modify cutoff 4
thermo_style custom step pe c_rdf[2][2] c_rdf[5][3]
thermo_modify format float %.15g
"""

CASES = {
    "melt": Case(liquid()),
    "metal": Case(metal(), packages=("MANYBODY",)),
    "polymer": bonded(polymer(WEIGHTS)),
    "triclinic": Case(liquid(region="prism 0 5 0 5 0 5 2 -1 1")),
    "newton off": Case(liquid(before=OFF)),
    "full list": Case(liquid("pair_style sw\npair_coeff * * made_up.sw A A"), packages=("MANYBODY",)),
    "ghost rows": Case(
        liquid("pair_style lcbop\npair_coeff * * made_up.lcbop C C", region="block 0 3 0 3 0 3"),
        run="run 0",
        packages=("MANYBODY",),
    ),
    "cutoffs by type": Case(liquid(BY_TYPE)),
    "hybrid": Case(liquid(HYBRID)),
    "overlay": Case(liquid(OVERLAY)),
    "a request's own cutoff": Case(liquid(OWN_CUTOFF)),
    "half from full": Case(liquid(HALF_FROM_FULL), packages=("MANYBODY",)),
    "occasional list": Case(liquid(), RDF + RUN),
    "excluded types": Case(liquid() + "neigh_modify exclude type 1 2"),
    "excluded groups": Case(liquid() + "group few id 1:90\nneigh_modify exclude group few second"),
    "within molecules": bonded(
        polymer(WEIGHTS) + "group one type 1\nneigh_modify exclude molecule/intra one exclude type 2 2", False
    ),
    "between molecules": bonded(polymer(WEIGHTS) + "group one type 1\nneigh_modify exclude molecule/inter one"),
    "all levels marked": bonded(polymer("lj 0.2 0.4 0.6", "pair_style lj/cut 3.2\npair_coeff * * 1 1", OFF)),
    "plain first level": bonded(polymer("lj/coul 1 0 0", before="atom_modify map hash"), False),
    "images of bonded atoms": bonded(polymer("lj 0 0.5 0.5", data="short_rings.data")),
    "long range": bonded(
        polymer("lj/coul 0 0 0", "pair_style lj/cut/coul/long 2.5\npair_coeff * * 1 1\nkspace_style ewald 1e-2"),
        packages=("KSPACE",),
    ),
    "contact history": Case(spheres(), RUN + "\nrun 4", ("GRANULAR",)),
    "contact history, multi": Case(spheres(OFF) + "neighbor 0.2 multi", packages=("GRANULAR",)),
    "box below the cutoff": Case(liquid(region="block 0 1 0 2 0 3")),
    "two dimensions": Case(liquid(before="dimension 2", region="block 0 9 0 6 -0.1 0.1", lattice="hex 0.8")),
    "droplet with empty ranks": Case(liquid(before="boundary f f p", region="block 0 9 0 9 0 9", fill="region ball")),
    "shrink-wrapped, nsq": Case(liquid(before=OPEN) + "neighbor 0.3 nsq"),
    "a few long rows": Case(
        liquid(BY_TYPE.replace("1.9", "4.5")) + "set group all type 1\nset atom 7 type 2\nneighbor 0.3 multi"
    ),
    "tiled": Case(liquid(before="comm_style tiled") + STIR + "balance 0.9 rcb"),
    "rows that outgrow their width": Case(liquid() + "fix squeeze all deform 1 x scale 0.8 y scale 0.8 z scale 0.9"),
    "shear": Case(liquid(region="prism 0 5 0 5 0 5 2.4 0 0") + "fix shear all deform 1 xy erate 1 remap x"),
    "minimize": Case(liquid() + STIR, "min_style sd\nminimize 0 0 4 20"),
    "several runs": Case(liquid(), f"{RUN}\nrun 4 pre no\n{BY_TYPE}\nneighbor 0.5 bin\nrun 4"),
    "rerun": Case(liquid(), f"dump out all atom 4 frames\n{RUN}\nundump out\nrerun frames dump x y z"),
    "threads": bonded(polymer(WEIGHTS, before="package omp 2\nsuffix omp") + "suffix off", packages=("OPENMP",)),
}


class Lists(unittest.TestCase):
    def compare(self, ranks):
        cases = {name: case for name, case in CASES.items() if has_packages(*case.packages)}
        outputs = iter(run_each([case.text(mode) for case in cases.values() for mode in ("off", "on", "check")], ranks))
        for name, case in cases.items():
            theirs, ours, checked = next(outputs), next(outputs), next(outputs)
            with self.subTest(name):
                self.assertEqual(verdicts_of(theirs), [])
                self.assertTrue(any(line.endswith("built by vicinal") for line in verdicts_of(ours)), ours)

                counts = re.findall(r"has LAMMPS's (\d+) pairs, (\d+) of them special", checked)
                self.assertTrue(counts and all(int(pairs) > 0 for pairs, _ in counts), checked)
                self.assertEqual(any(int(special) > 0 for _, special in counts), case.has_special)

                self.assertTrue(thermo_of(theirs))
                for expected, found in zip(thermo_of(theirs), thermo_of(ours), strict=True):
                    self.assertAlmostEqual(found, expected, delta=1e-10 * max(1, abs(expected)))
                totals = r"^(?:Total # of neighbors|Neighbor list builds) = \d+"
                self.assertEqual(re.findall(totals, ours, re.MULTILINE), re.findall(totals, theirs, re.MULTILINE))

    def test_one_rank(self):
        self.compare(1)

    def test_four_ranks(self):
        self.compare(4)


if __name__ == "__main__":
    unittest.main()
