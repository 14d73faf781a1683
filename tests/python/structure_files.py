"""Writers of small structure files, from the formats' descriptions. All take lengths in ångström."""

import struct

import numpy as np

CELL = np.array([[10.0, 0, 0], [0, 12, 0], [3, 0, 4]])
LENGTHS, ANGLES = (10, 12, 5), (90, np.degrees(np.arccos(0.6)), 90)
NAMES = "OW", "HW1", "HW2"
FRAMES = np.array([[[1, 2, 3], [1.5, 2.25, 3], [-0.75, 14, 0.5]]]) + np.arange(4)[:, None, None] * 0.25


def cryst1(lengths=LENGTHS, angles=ANGLES, group="P 1"):
    return "CRYST1{:9.3f}{:9.3f}{:9.3f}{:7.2f}{:7.2f}{:7.2f} {:11}   1\n".format(*lengths, *angles, group)


def pdb_atoms(positions):
    return "".join(
        f"ATOM  {k + 1:5} {name:4} HOH A   1    {x:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00          {name[0]:>2}\n"
        for k, (name, (x, y, z)) in enumerate(zip(NAMES, positions, strict=True))
    )


def pdb():
    """As many programs write it: the cell stands once, and records follow the last model."""
    models = "".join(f"MODEL     {k + 1:4}\n{pdb_atoms(x)}TER\nENDMDL\n" for k, x in enumerate(FRAMES))
    return f"{cryst1()}{models}CONECT    1    2    3\nEND\n".encode()


def gro():
    box = "".join(
        f"{CELL[row, column] / 10:10.5f}"
        for row, column in zip((0, 1, 2, 0, 0, 1, 1, 2, 2), (0, 1, 2, 1, 2, 0, 2, 0, 1), strict=True)
    )
    text = ""
    for positions in FRAMES / 10:
        text += "3\n    3\n"  # The title reads like the count of an XYZ file.
        for k, (name, (x, y, z)) in enumerate(zip(NAMES, positions, strict=True)):
            text += f"    1SOL  {name:>5}{k + 1:5}{x:8.3f}{y:8.3f}{z:8.3f}  0.1000 -0.2000  0.3000\n"
        text += box + "\n"
    return text.encode()


def tinker():
    text = ""
    for positions in FRAMES:
        text += "     3  water\n" + "".join(f"{value:12.6f}" for value in (*LENGTHS, *ANGLES)) + "\n"
        for k, (name, (x, y, z)) in enumerate(zip(NAMES, positions, strict=True)):
            text += f"{k + 1:6}  {name:3}{x:12.6f}{y:12.6f}{z:12.6f}    36{'     1' if k else '     2     3'} \n"
    return text.encode()


CIF_CELL = "".join(
    f"_cell_{name} {value}\n"
    for name, value in zip(
        ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"),
        (*LENGTHS, *ANGLES),
        strict=True,
    )
)


def mmcif():
    columns = "group_PDB id type_symbol label_atom_id label_comp_id Cartn_x Cartn_y Cartn_z pdbx_PDB_model_num".split()
    text = "data_water\n" + CIF_CELL.replace("_cell_", "_cell.") + "_symmetry.space_group_name_H-M 'P 1'\n#\nloop_\n"
    text += "".join(f"_atom_site.{column}\n" for column in columns)
    for model, positions in enumerate(FRAMES):
        for k, (name, (x, y, z)) in enumerate(zip(NAMES, positions, strict=True)):
            text += f"HETATM {k + 1} {name[0]} {name} HOH {x} {y} {z} {model + 1}\n"
    return (text + "#\n_struct.title 'after the atoms'\n").encode()


def dcd(order="<"):
    def record(data):
        marker = struct.pack(f"{order}i", len(data))
        return marker + data + marker

    control = struct.pack(f"{order}9if10i", len(FRAMES), 0, 1, *[0] * 6, 1.0, 1, *[0] * 8, 24)
    data = (
        record(b"CORD" + control)
        + record(struct.pack(f"{order}i80s", 1, b"water"))
        + record(struct.pack(f"{order}i", 3))
    )
    (a, b, c), (alpha, beta, gamma) = LENGTHS, ANGLES
    for positions in FRAMES:
        data += record(struct.pack(f"{order}6d", a, gamma, b, beta, alpha, c))
        data += b"".join(record(axis.astype(f"{order}f4").tobytes()) for axis in positions.T)
    return data


def nanometres(values):
    return (values / 10).astype(">f4").tobytes()


def xtc():
    """Up to nine atoms are not compressed."""
    return b"".join(
        struct.pack(">3if", 1995, 3, step, step) + nanometres(CELL) + struct.pack(">i", 3) + nanometres(positions)
        for step, positions in enumerate(FRAMES)
    )


def compressed_xtc():
    """Ten atoms at x = 0 to 9 Å, each as a whole position of 4 bits and a flag of 0."""
    bits = int("".join(f"{x:04b}0" for x in range(10)).ljust(64, "0"), 2).to_bytes(8, "big")
    header = struct.pack(">3if", 1995, 10, 0, 0) + nanometres(CELL) + struct.pack(">if", 10, 10)
    return header + struct.pack(">8i", 0, 0, 0, 9, 0, 0, 9, 7) + bits


def trr():
    """A step with only velocities follows each with positions."""
    data = b""
    for step, positions in enumerate(FRAMES):
        for x_size, v_size in (36, 0), (0, 36):
            sizes = 0, 0, 36, 0, 0, 0, 0, x_size, v_size, 0
            data += struct.pack(">3i12s13i2f", 1993, 13, 12, b"GMX_trn_file", *sizes, 3, step, 0, step, 0)
            data += nanometres(CELL) + nanometres(positions)
    return data


def write_netcdf(path, positions="coordinates", length="angstrom"):
    from scipy.io import netcdf_file

    with netcdf_file(path, "w", version=2) as file:
        file.Conventions, file.ConventionVersion = "AMBER", "1.0"
        for name, size in {"frame": None, "spatial": 3, "atom": 3, "cell_spatial": 3, "cell_angular": 3}.items():
            file.createDimension(name, size)
        for name, kind, axes, unit, values in (
            (positions, "f", ("atom", "spatial"), length, FRAMES),
            ("cell_lengths", "d", ("cell_spatial",), "angstrom", [LENGTHS] * len(FRAMES)),
            ("cell_angles", "d", ("cell_angular",), "degree", [ANGLES] * len(FRAMES)),
        ):
            variable = file.createVariable(name, kind, ("frame", *axes))
            variable.units = unit
            variable[:] = np.array(values)
