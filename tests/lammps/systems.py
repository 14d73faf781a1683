"""Small systems as LAMMPS input, up to but without their run, and the files that they read."""

import math


def metal_table():
    """An embedded-atom potential with exponential terms and a square-root embedding, in the format of eam/alloy."""
    points, cutoff = 300, 4.9
    step = cutoff / (points - 1)

    def decay(r, rate):
        return math.exp(-rate * (r / 2.55 - 1)) * (1 - (r / cutoff) ** 12) ** 2

    embedding = [-math.sqrt(0.2 * k) for k in range(points)]
    density = [1.5 * decay(k * step, 4.6) for k in range(points)]
    pair_times_r = [0.17 * decay(k * step, 11) * k * step for k in range(points)]
    header = ["", "", "", "1 M", f"{points} 0.2 {points} {step} {cutoff}", "29 63.5 3.6 fcc"]
    return "\n".join([*header, *map(repr, embedding + density + pair_times_r), ""])


def chains_data(length, rows):
    """Rings of charged beads, each of which closes through the periodic boundary along x."""
    beads = range(length * rows * rows)
    lines = ["rings", "", f"{len(beads)} atoms", f"{len(beads)} bonds", "2 atom types", "1 bond types"]
    lines += [f"0 {1.1 * size} {axis}lo {axis}hi" for size, axis in zip((length, rows, rows), "xyz", strict=True)]
    lines += ["", "Masses", "", "1 1", "2 1", "", "Atoms", ""]
    for k in beads:
        ring, place = divmod(k, length)
        position = " ".join(str(1.1 * n) for n in (place, ring % rows, ring // rows))
        lines.append(f"{k + 1} {ring + 1} {k % 2 + 1} {0.3 * (-1) ** k} {position}")
    bonds = (f"{k + 1} 1 {k + 1} {k - k % length + (k + 1) % length + 1}" for k in beads)
    return "\n".join([*lines, "", "Bonds", "", *bonds, ""])


def bond_order_table():
    """Meaningless numbers in the format of lcbop, which wants rows for ghosts. Its cutoff is 4, and 0.9 for those."""
    scalars = [0.7, 0.9, *[1] * 16, 3.5, 4, *[1] * 8]
    splines = 6 * [*4 * ["0 0 0 0"], ""]
    return "\n".join(["", *map(str, scalars), "", *splines, "-1 -0.5 0 0.3 0.6 1", *6 * ["0 0 0 0 0"], ""])


DIMER = "\n\n".join(
    ["dimer", "2 atoms\n1 bonds", "Coords", "1 0 0 0\n2 0.6 0 0", "Types", "1 1\n2 1", "Bonds", "1 1 1 2"]
    + ["Special Bond Counts", "1 1 0 0\n2 1 0 0", "Special Bonds", "1 2\n2 1\n"]
)
FILES = {
    "metal.eam.alloy": metal_table(),
    "rings.data": chains_data(8, 7),
    "short_rings.data": chains_data(4, 4),
    "made_up.lcbop": bond_order_table(),
    "made_up.sw": "A A A 1 1 1.8 21 1.2 -0.333 7 0.6 4 0 0\n",
    "dimer.mol": DIMER,
}

LENNARD_JONES = "pair_style lj/cut 2.5\npair_coeff * * 1 1"
STIR = "displace_atoms all random 0.02 0.02 0.02 1 units box\n"


def liquid(pair=LENNARD_JONES, before="", region="block 0 5 0 5 0 5", fill="box", lattice="fcc 0.8442"):
    """Atoms of two types."""
    return f"""{before}
lattice {lattice}
region box {region}
region ball sphere 1.2 1.2 1.2 1.2
create_box 2 box
create_atoms 1 {fill}
variable second atom id%3==0
group second variable second
set group second type 2
mass * 1
velocity all create 2 1 loop geom
{pair}
"""


def metal(pair="pair_style eam/alloy\npair_coeff * * metal.eam.alloy M M"):
    return liquid(pair, "units metal", lattice="fcc 3.6") + "velocity all create 3000 1 loop geom\ntimestep 0.005\n"


def polymer(weights, pair=LENNARD_JONES, before="", data="rings.data"):
    return f"""{before}
atom_style full
special_bonds {weights}
read_data {data}
{STIR}
bond_style harmonic
bond_coeff 1 100 1.1
velocity all create 1.5 1 loop geom
{pair}
"""


def spheres(before=""):
    """With friction, so that a lost contact history shows in the energy."""
    return f"""{before}
atom_style sphere
comm_modify vel yes
lattice fcc 1.2
region box block 0 5 0 5 0 5
create_box 1 box
create_atoms 1 box
variable diameter atom 0.9+0.02*(id%13)
set group all diameter v_diameter
velocity all create 1 1 loop geom
pair_style gran/hooke/history 500 NULL 1 NULL 0.5 1
pair_coeff * *
neighbor 0.2 bin
"""
