"""vicinal.neighbor_list against ASE's, and lists of Atoms against their systems one by one."""

import inspect
from pathlib import Path

import numpy as np
import pytest
import vicinal

ase = pytest.importorskip("ase")
ase_lists = pytest.importorskip("ase.neighborlist")
ELEMENTS = [1, 6, 8, 29]


def random_atoms(rng, complete=False):
    """Skewed, with atoms outside the cell, and unless `complete` with periodic axes that have no vector."""
    size, pbc = rng.choice([0, 1, 2, 7, 20]), rng.random(3) < 0.6
    cell = np.diag(rng.uniform(2.5, 7, 3)) + rng.uniform(-0.7, 0.7, (3, 3))
    positions = rng.uniform(-0.5, 1.5, (size, 3)) @ cell
    cell[(rng.random(3) < 0.2) & ~(pbc & complete)] = 0
    return ase.Atoms(rng.choice(ELEMENTS, size), positions, cell=cell, pbc=pbc)


def random_cutoff(rng, form, size):
    if form == "number":
        return rng.uniform(0.5, 4)
    if form == "radii":
        radii = rng.uniform(0, 2, size) * (rng.random(size) < 0.8)
        return radii if rng.random() < 0.5 else radii.tolist()
    names = [*ELEMENTS, "H", "C", "O", "Cu", "Au"]
    return {(names[a], names[b]): rng.choice([0, 1.5, 2.5, 4]) for a, b in rng.integers(len(names), size=(8, 2))}


def assert_same(ours, theirs):
    """Of the quantities ijSdD."""
    assert [(each.dtype, each.shape) for each in ours] == [(each.dtype, each.shape) for each in theirs]
    assert (np.diff(ours[0]) >= 0).all()
    our_order, their_order = (np.lexsort((*S.T, j, i)) for i, j, S, *_ in (ours, theirs))
    for our, their in zip(ours, theirs, strict=True):
        np.testing.assert_allclose(our[our_order], their[their_order], rtol=0, atol=1e-12)


def joined(systems, lists):
    starts = np.cumsum([0, *map(len, systems)])
    moved = [(i + start, j + start, *rest) for start, (i, j, *rest) in zip(starts, lists, strict=False)]
    return [np.concatenate(parts) for parts in zip(*moved, strict=True)]


@pytest.mark.parametrize("form", ["number", "elements", "radii"])
def test_random_systems_match_ase(form):
    for seed in range(60):
        rng = np.random.default_rng(seed)
        atoms = random_atoms(rng)
        arguments = "ijSdD", atoms, random_cutoff(rng, form, len(atoms)), seed % 3 == 0
        assert_same(vicinal.neighbor_list(*arguments), ase_lists.neighbor_list(*arguments))


@pytest.mark.parametrize("form", ["number", "elements", "radii"])
def test_a_batch_matches_ase_on_each_system(form):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        systems = [random_atoms(rng) for _ in range(1 + seed % 4)]
        if form == "radii":
            cutoffs = [random_cutoff(rng, form, len(atoms)) for atoms in systems]
            forms = [cutoffs, np.concatenate(cutoffs)]
        else:
            forms = [random_cutoff(rng, form, 0)]
            cutoffs = forms * len(systems)
        lists = [ase_lists.neighbor_list("ijSdD", *each) for each in zip(systems, cutoffs, strict=True)]
        for cutoff in forms:
            assert_same(vicinal.neighbor_list("ijSdD", systems, cutoff), joined(systems, lists))


def test_a_long_list_matches_ase():
    atoms = ase.Atoms("Cu300", np.random.default_rng(0).random((300, 3)) * 14, cell=[14] * 3, pbc=True)
    assert_same(vicinal.neighbor_list("ijSdD", atoms, 5), ase_lists.neighbor_list("ijSdD", atoms, 5))


WATER = ase.Atoms("OH2", [(0, 0, 0), (1, 0, 0), (0, 1, 0)])


@pytest.mark.parametrize("cutoff", [0, -1.0, 1, np.float32(1.2), 1e9, [0, 0, 0], {"OH": 2}, {(1, 8): -1, (1, 1): 2}])
@pytest.mark.parametrize("itself", [False, True])
def test_unusual_cutoffs_match_ase(cutoff, itself):
    arguments = "ijSdD", WATER, cutoff, itself
    assert_same(vicinal.neighbor_list(*arguments), ase_lists.neighbor_list(*arguments))


@pytest.mark.parametrize("cutoff", [np.inf, [np.inf] * 3, {(1, 1): np.inf, (1, 8): np.inf}])
def test_a_molecule_takes_an_infinite_cutoff(cutoff):
    assert len(vicinal.neighbor_list("i", WATER, cutoff)) == 6


def test_the_signature_and_the_letters_are_those_of_ase():
    ours, theirs = (inspect.signature(module.neighbor_list).parameters for module in (vicinal, ase_lists))
    assert [(each.name, each.default) for each in ours.values()] == [(e.name, e.default) for e in theirs.values()]
    every = dict(zip("ijdDS", vicinal.neighbor_list("ijdDS", WATER, 2), strict=True))
    for letter, array in every.items():
        np.testing.assert_array_equal(vicinal.neighbor_list(letter, WATER, 2, max_nbins=10), array, strict=True)
    for letter, array in zip("SjdSi", vicinal.neighbor_list("SjdSi", WATER, 2), strict=True):
        np.testing.assert_array_equal(array, every[letter], strict=True)
    assert vicinal.neighbor_list("", WATER, 2) == ()
    for cutoff in 2, {(1, 1): 2}, []:
        assert vicinal.neighbor_list("D", [], cutoff).shape == (0, 3)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("ix", WATER, 2), "quantities has 'x'"),
        ((None, WATER, 2), "quantities is None"),
        (("i", WATER.positions, 2), "a is a ndarray"),
        (("i", [WATER, None], 2), r"a\[1\] is None"),
        (("i", WATER, None), "cutoff is None"),
        (("i", WATER, "2"), "cutoff is '2'"),
        (("i", WATER, np.nan), "NaN"),
        (("i", WATER, [1, np.nan, 1]), "NaN"),
        (("i", WATER, {(1, 1): np.nan}), "NaN"),
        (("i", WATER, [1, 1]), "each of 3 atoms"),
        (("i", WATER, [1, -1, 1]), "negative"),
        (("i", [WATER, WATER], [[1, 1], [1, 1, 1, 1]]), "one for each system"),
        (("i", WATER, {1: 2}), "two elements"),
        (("i", WATER, {("H", "Hx"): 2}), "no chemical symbol"),
        (("i", WATER, 2, "no"), "self_interaction"),
        (("i", WATER, 2, False, 0), "max_nbins"),
    ],
)
def test_wrong_arguments_are_named(arguments, words):
    with pytest.raises(vicinal.InvalidArgument, match=words):
        vicinal.neighbor_list(*arguments)


def edges(pairs):
    return pairs.i, pairs.j, pairs.shifts, pairs.distances, pairs.vectors


@pytest.mark.parametrize("options", [{}, {"cell": 5}, {"cell": 5, "pbc": "TFT"}, {"pbc": False}])
def test_a_list_of_atoms_is_a_batch(options):
    for seed in range(16):
        rng = np.random.default_rng(seed)
        systems = [random_atoms(rng, complete=True) for _ in range(1 + seed % 4)]
        expected = joined(systems, [edges(vicinal.radius_neighbors(each, 3, **options)) for each in systems])
        assert_same(edges(vicinal.radius_neighbors(systems, 3, **options)), expected)
        verlet = vicinal.VerletList(3, 0.5)
        verlet.update(tuple(systems), **options)
        assert_same(edges(verlet.trim()), expected)


def test_every_call_on_points_takes_a_list_of_atoms():
    rng = np.random.default_rng(0)
    flags = True, False, [True, False, True]
    systems = [ase.Atoms("H6", rng.random((6, 3)) * 4, cell=[4 + k, 4, 4], pbc=pbc) for k, pbc in enumerate(flags)]
    for call in (
        lambda points: vicinal.knn_neighbors(points, 3).distances,
        lambda points: vicinal.nearest_neighbors(points).distances,
        lambda points: vicinal.farthest_points(points, 3).indices % 6,
        lambda points: np.diff(vicinal.radius_neighbors(points, 2.5, queries=points).offsets),
    ):
        np.testing.assert_array_equal(call(systems), np.concatenate([call(each) for each in systems]))
    bare = vicinal.Points(np.concatenate([each.positions for each in systems]), np.repeat(range(3), 6))
    np.testing.assert_array_equal(vicinal.grid_cluster(systems, 2), vicinal.grid_cluster(bare, 2))
    with_radii = vicinal.Points(systems, radii=np.ones(18))
    assert_same(edges(vicinal.radius_neighbors(with_radii, 3)), edges(vicinal.radius_neighbors(systems, 2)))
    assert with_radii.positions is systems

    for points, queries, words in [
        (vicinal.Points(systems, np.zeros(18, int)), None, "a batch already"),
        (vicinal.Points(systems, batch_size=2), None, "numbers of systems differ"),
        (systems, systems[:2], "numbers of systems differ"),
        (systems[0], systems, "numbers of systems differ"),
        (systems, systems[::-1], "different cells"),
        (systems, np.zeros((2, 3)), "batch"),
    ]:
        with pytest.raises(vicinal.InvalidArgument, match=words):
            vicinal.radius_neighbors(points, 2, queries=queries)


@pytest.mark.parametrize("page", ["atoms.md", "python-install.md"])
def test_the_code_in_the_manual_runs(page):
    blocks = (Path(__file__).parents[2] / "docs" / page).read_text().split("```python\n")[1:]
    assert blocks
    exec("".join(block.split("```")[0] for block in blocks), {})
