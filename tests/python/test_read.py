"""vicinal.read, and through it the formats of chemfiles."""

import gzip
import os
import shlex
import sys
import threading
from pathlib import Path

import ase.cli.main
import ase.io
import ase.spacegroup
import numpy as np
import pytest
import structure_files as files
import vicinal
from numpy.testing import assert_allclose, assert_array_equal

ICE = Path(__file__).parents[2] / "examples/ice.xyz"
needs_chemfiles = pytest.mark.skipif(not vicinal.build_info().chemfiles, reason="needs chemfiles")
TEXTS = files.pdb, files.gro, files.tinker, files.mmcif


@pytest.fixture
def saved(tmp_path):
    """Under a name that tells nothing of the format, and that a shell must quote."""
    path = tmp_path / "it's a file"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def check_water(path, numbers=range(4), **options):
    frames = list(vicinal.read(path, **options))
    assert [frame.number for frame in frames] == list(numbers)
    for frame in frames:
        assert_allclose(frame.positions, files.FRAMES[frame.number], atol=1e-5)
        assert_allclose(frame.cell, files.CELL, atol=1e-3)
        assert frame.cell[1, 0] == 0 and frame.pbc.all()
        assert frame.species is None or [name[0] for name in frame.species] == ["O", "H", "H"]


def verlet_distances(points):
    verlet = vicinal.VerletList(3.2, 0.3)
    verlet.update(points)
    return np.sort(verlet.trim().distances)


def test_a_frame_goes_where_atoms_go():
    (frame,), atoms = vicinal.read(ICE), ase.io.read(ICE)
    assert frame.species.tolist() == atoms.get_chemical_symbols() and frame.ids is None
    for call in (
        lambda x: vicinal.radius_neighbors(x, 3.2, sorted=True).distances,
        lambda x: vicinal.radius_neighbors([x, x], 3.2, sorted=True).j,
        lambda x: vicinal.radius_neighbors(x, 3.2, queries=x, sorted=True).j,
        lambda x: vicinal.knn_neighbors(x, 4).j,
        lambda x: vicinal.farthest_points(x, 5).indices,
        verlet_distances,
        lambda x: vicinal.grid_cluster(x, 2.0),
        lambda x: vicinal.neighbor_list("ijS", x, 3.2)[2],
        lambda x: vicinal.neighbor_list("d", [x, x], {("O", "O"): 3.0}),
        lambda x: vicinal.neighbor_list("i", x, np.full(len(x), 1.5)),
    ):
        assert len(call(frame)) > 0
        assert_array_equal(call(frame), call(atoms))


def test_options_override_the_file(saved):
    path = saved(3 * "2\nProperties=species:S:1:pos:R:3:id:I:1\nÅ 0 0 1 7\nB 1 0 1 9\n")
    frame = next(vicinal.read(path))
    assert not frame.pbc.any() and frame.ids.tolist() == [7, 9] and frame.species.tolist() == ["Å", "B"]
    (frame,) = vicinal.read(os.fsencode(path), frames=1, cell=[4, 5, 6], pbc="TTF", dimensions=2)
    assert (frame.number, frame.dimensions, frame.pbc.tolist()) == (1, 2, [True, True, False])
    assert_array_equal(frame.cell, np.diag([4, 5, 6]))
    assert [frame.number for frame in vicinal.read(path, frames=slice(None, 9, 2))] == [0, 2]
    assert next(vicinal.read(saved("0\n\n"))).positions.shape == (0, 3)


@pytest.mark.parametrize(
    "options",
    [
        {"frames": -1},
        {"frames": slice(2, 1)},
        {"frames": "1"},
        {"pbc": "TT"},
        {"cell": [1, 2]},
        {"dimensions": 4},
        {"atom_style": "none"},
    ],
)
def test_wrong_options_are_refused(options):
    with pytest.raises(vicinal.InvalidArgument, match=next(iter(options)).replace("_", ".")):
        vicinal.read(ICE, **options)


def test_errors_name_the_place_and_the_option(saved):
    with pytest.raises(OSError, match="missing.xyz: cannot open"):
        vicinal.read("missing.xyz")
    frames = vicinal.read(saved("1\n\nH 0 0 0\n2\n\nH 0 0 0\nH 0 x 0\n"))
    assert len(next(frames)) == 1
    with pytest.raises(vicinal.FileError, match="file:7: malformed number"):
        next(frames)
    with pytest.raises(vicinal.FileError, match="give one with `cell`"):
        next(vicinal.read(saved("1\n\nH 0 0 0\n"), pbc=True))


def test_a_thread_can_feed_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[ICE.read_bytes() * 40]).start()
    assert len(list(vicinal.read(pipe))) == 40


@needs_chemfiles
@pytest.mark.parametrize("content", [*TEXTS, files.dcd, lambda: files.dcd(">"), files.xtc, files.trr])
def test_each_format_gives_angstroms(saved, content, capfd):
    check_water(saved(content()))
    check_water(saved(content()), [1, 3], frames=slice(1, None, 2))
    assert capfd.readouterr().err == ""


@needs_chemfiles
def test_netcdf(tmp_path):
    files.write_netcdf(path := tmp_path / "run")
    check_water(path)
    files.write_netcdf(path, length="nanometer")
    with pytest.raises(vicinal.FileError, match="nanometres"):
        vicinal.read(path)
    files.write_netcdf(path, "forces")
    with pytest.raises(vicinal.FileError, match="no positions"):
        list(vicinal.read(path))


@needs_chemfiles
@pytest.mark.parametrize("content", TEXTS)
def test_text_reads_as_users_save_it(saved, content):
    text = content()
    forms = [text.replace(b"\n", end) for end in (b"\r\n", b"\r", b"  \n")]
    forms += [b"\xef\xbb\xbf" + text, text + b"\n\n", text.rstrip()]
    for form in forms + [gzip.compress(text)] * vicinal.build_info().libarchive:
        check_water(saved(form))


@needs_chemfiles
@pytest.mark.parametrize("content", [files.pdb, files.gro, files.tinker, files.dcd, files.xtc, files.trr])
def test_a_cut_file_gives_no_wrong_frame(saved, content):
    whole = content()
    for length in range(len(whole) // 2, len(whole), 7):
        try:
            for frame in vicinal.read(saved(whole[:length])):
                assert_allclose(frame.positions, files.FRAMES[frame.number], atol=1e-5)
        except vicinal.FileError:
            pass


@needs_chemfiles
def test_a_pdb_cell_counts_only_if_the_atoms_fill_it(saved):
    atoms = files.pdb_atoms(files.FRAMES[0])
    assert not next(vicinal.read(saved(files.cryst1((1, 1, 1), (90, 90, 90)) + atoms))).pbc.any()
    path = saved("HEADER    A CRYSTAL\n" + files.cryst1(group="P 1 21 1") + atoms)
    with pytest.raises(vicinal.FileError, match=":2: the space group is 'P 1 21 1'.*pbc='FFF'"):
        next(vicinal.read(path))
    check_water(path, [0], pbc=True)


@needs_chemfiles
@pytest.mark.parametrize(
    ("number", "setting", "sites", "cell"),
    [
        (227, 2, [(0.125, 0.125, 0.125), (0.262, 0.262, 0.262)], [8.1, 8.1, 8.1, 90, 90, 90]),
        (194, 1, [(0.3333, 0.6667, 0.25), (0, 0, 0)], [3.2, 3.2, 5.2, 90, 90, 120]),
        (14, 1, [(0.1, 0.2, 0.3), (0.5, 0, 0)], [5, 6, 7, 90, 101, 90]),
    ],
)
def test_a_cif_is_filled_by_its_own_operations(saved, number, setting, sites, cell):
    """The name of group 227 does not tell which of its two origins a file has."""
    group = ase.spacegroup.Spacegroup(number, setting)
    names = "length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"
    start = "# A comment\ndata_global\n_publ_section_title\n;\ndata_in a text field\n;\ndata_crystal\n"
    start += "".join(f"_cell_{name} {value}(2)\n" for name, value in zip(names, cell, strict=True))
    start += f"_symmetry_space_group_name_H-M '{group.symbol}'\n"
    operations = "loop_\n_symmetry_equiv_pos_site_id\n_symmetry_equiv_pos_as_xyz\n"
    for k, (rotation, shift) in enumerate(group.get_symop()):
        terms = ["".join(f"{'+-'[int(r < 0)]}{x}" for r, x in zip(row, "xyz", strict=True) if r) for row in rotation]
        operations += (
            f"{k + 1} '{', '.join(f'{round(12 * t)}/12{term}' for t, term in zip(shift, terms, strict=True))}'\n"
        )
    atoms = "loop_\n" + "".join(f"_atom_site_{name}\n" for name in ("label", "fract_x", "fract_y", "fract_z"))
    atoms += "".join(f"{name}1 {x} {y} {z}\n" for name, (x, y, z) in zip(("Mg", "O"), sites, strict=True))

    (frame,) = vicinal.read(saved(start + operations + atoms))
    expected = ase.spacegroup.crystal(["Mg", "O"], sites, spacegroup=number, setting=setting, cellpar=cell)
    assert frame.species.tolist() == expected.get_chemical_symbols()
    assert_allclose(*(np.sort(vicinal.neighbor_list("d", each, 3.9)) for each in (frame, expected)), atol=2e-3)
    with pytest.raises(vicinal.FileError, match="space group .* with its symmetry operations"):
        next(vicinal.read(saved(start + atoms)))


@pytest.mark.parametrize(("kind", "name"), [("vasp", "POSCAR"), ("traj", "trajectory of ASE"), ("db", "database")])
def test_a_refusal_gives_the_command_that_converts(saved, kind, name, monkeypatch):
    atoms, path = ase.io.read(ICE), saved("")
    path.unlink()
    monkeypatch.chdir(path.parent)
    ase.io.write("input.db" if kind == "db" else "input", atoms, kind)
    next(path.parent.iterdir()).rename(path := path.with_suffix(".db") if kind == "db" else path)
    with pytest.raises(vicinal.FileError, match=name) as refusal:
        vicinal.read(path)
    command = shlex.split(str(refusal.value).partition("convert it with: ")[2])
    monkeypatch.setattr(sys, "argv", command)
    ase.cli.main.main()
    assert_allclose(next(vicinal.read(command[-1])).positions, atoms.positions, atol=1e-7)


def test_gsd_is_named(saved):
    with pytest.raises(vicinal.FileError, match="GSD file of HOOMD-blue.*ovito"):
        vicinal.read(saved(b"\xdf\x65" * 4 + bytes(248)))


def test_a_comment_that_looks_like_an_atom_of_tinker(saved):
    assert len(next(vicinal.read(saved("2\n1 step 0.0 -12.5 300.0 1\nH 1 1 1\nH 2 2 2\n")))) == 2


@needs_chemfiles
def test_damage_is_an_error(saved):
    frame = files.compressed_xtc()
    frames = vicinal.read(saved(frame + frame[:-8] + b"\xff" * 8))
    assert_allclose(next(frames).positions[:, 0], range(10), atol=1e-5)
    with pytest.raises(vicinal.FileError, match="step 1 .* damaged"):
        next(frames)
    for content in (
        frame[:84] + bytes(4) + frame[88:],
        frame[:88] + bytes(12),
        files.dcd()[:99] + b"\x7f" + files.dcd()[100:],
    ):
        with pytest.raises(vicinal.FileError, match="damaged"):
            list(vicinal.read(saved(content)))


@needs_chemfiles
def test_a_pdb_cell_wherever_it_stands(saved):
    cell, atoms = files.cryst1(), files.pdb_atoms(files.FRAMES[0])
    check_water(saved(f"MODEL\n{atoms}ENDMDL\n{cell}END\n"), [0])
    check_water(saved(cell.replace("CRYST1  ", "CRYST1") + atoms), [0])
    assert not next(vicinal.read(saved(files.cryst1((0, 0, 0), (0, 0, 0)) + atoms))).pbc.any()
    assert next(vicinal.read(saved(atoms.replace(" O\n", "NA\n")))).species[0] == "Na"
    for text, words in (2 * f"MODEL\n{atoms}ENDMDL\n{cell}", "belong to either"), (2 * f"{cell}{atoms}TER\n", "no END"):
        with pytest.raises(vicinal.FileError, match=words):
            next(vicinal.read(saved(text)))


@needs_chemfiles
def test_cif_symmetry_is_applied_or_refused(saved):
    start = "data_a\n" + files.CIF_CELL
    atoms = "loop_ _atom_site_label _atom_site_fract_x _atom_site_fract_y _atom_site_fract_z\nHO1 0.1 0.25 0\n"
    for table in atoms, atoms.replace("fract", "Cartn").replace("0.1 0.25", "1 3"):
        (frame,) = vicinal.read(saved(start + "loop_ _symmetry_equiv_pos_as_xyz x,y,z '-x, -y, -z'\n" + table))
        assert_allclose(frame.positions, [[1, 3, 0], [9, 9, 0]], atol=1e-9)
        assert frame.species.tolist() == ["HO", "HO"]
    for symmetry in (
        "_symmetry_space_group_name_H-M 'P -1'\n_symmetry_equiv_pos_as_xyz x,y,z\n",
        "_symmetry_space_group_name_H-M\n;\nP -1\n;\n",
        "loop_ _space_group_symop_magn_operation.xyz x,y,z,+1 -x,-y,-z,+1\n",
    ):
        with pytest.raises(vicinal.FileError, match="space group"):
            next(vicinal.read(saved(start + symmetry + atoms)))
