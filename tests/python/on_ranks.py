"""Tests of vicinal.distributed, for mpirun. Every rank knows all points, and passes its share of them.

It needs neither pytest nor PyTorch, since each rank would import them. With VICINAL_TEST_DEVICE=cuda, or cpu, one test
also runs on PyTorch's tensors there.
"""

import os
import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import vicinal
import vicinal.distributed as vd
from mpi4py import MPI

comm = MPI.COMM_WORLD
is_last = comm.rank == comm.size - 1
CELL = np.array([[7.0, 0, 0], [2, 6, 0], [-1, 1, 8]])
X = np.random.default_rng(1).uniform(-0.2, 1.2, (150, 3)) @ CELL
IDS = np.arange(len(X))
MINE = IDS[comm.rank :: comm.size - 1] if comm.size > 1 and not is_last else IDS[: len(X) if comm.size == 1 else 0]
"""Of several ranks, the last begins without points."""


def as_set(i, j, shifts):
    return sorted(map(tuple, np.column_stack([i, j, shifts]).tolist()))


def gathered(pairs, ids):
    return sorted(sum(comm.allgather(as_set(ids[pairs.i], ids[pairs.j], pairs.shifts)), []))


def on_one_rank(x, cutoff, *arguments, **options):
    pairs = vicinal.radius_neighbors(x, cutoff, *arguments, **options)
    return as_set(pairs.i, pairs.j, pairs.shifts)


@contextmanager
def raises(kind, words):
    try:
        yield
    except kind as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no error with {words!r}")


def test_one_search_on_each_decomposition():
    planes = [[], np.arange(1, comm.size) / comm.size]
    for pbc, domains in (
        (True, vd.regular_decomposition(comm, CELL)),
        (True, vd.planar_decomposition(comm, planes, CELL, origin=[1, 2, 3])),
        ("TFT", vd.balanced_decomposition(comm, X[MINE], CELL, "TFT", weights=1 + MINE % 3)),
        (False, vd.regular_decomposition(comm, points=X[MINE])),
    ):
        for half in False, True:
            pairs = vd.radius_neighbors(domains, X[MINE], MINE, 2.0, half=half)
            assert gathered(pairs, pairs.ids) == on_one_rank(X, 2.0, CELL, pbc, half=half)
            assert np.allclose(pairs.vectors, X[pairs.ids[pairs.j]] - X[pairs.ids[pairs.i]] + pairs.shifts @ CELL)


def test_migration_in_two_dimensions():
    domains = vd.regular_decomposition(comm, [7, 6], dimensions=2)
    flat = X[:, :2].astype(np.float32)
    x, ids, odd, outer = vd.migrate(domains, flat[MINE], MINE, MINE % 2 == 1, X[MINE, :, None] * X[MINE, None])
    assert sorted(np.concatenate(comm.allgather(ids))) == list(IDS)
    assert (x == flat[ids]).all() and (odd == ids % 2).all() and (outer == X[ids, :, None] * X[ids, None]).all()
    assert all(domains.owner(position) == comm.rank for position in x)
    lower, upper = domains.subdomain(comm.rank)
    assert ((lower <= x / [7, 6] % 1) & (x / [7, 6] % 1 <= upper)).all()


def test_ghosts_carry_arrays_of_any_width():
    domains, ghosts = vd.regular_decomposition(comm, CELL, ghost_width=2), vd.GhostPlan(comm)
    atoms = vd.RankPoints(comm, X[MINE], MINE, charges=MINE / 2)
    vd.Migration(comm)(domains, atoms)
    ghosts.build(domains, atoms)
    ids = atoms.with_ghosts("ids")
    assert atoms.count > len(atoms) and (atoms.with_ghosts("charges") == ids / 2).all()
    local = vicinal.Points(atoms.with_ghosts("positions"), owned=len(atoms), images=ghosts.images())
    assert gathered(vicinal.radius_neighbors(local, 2.0, CELL), ids) == on_one_rank(X, 2.0, CELL)

    features, ones = np.zeros((atoms.count, 2, 40)), np.ones(atoms.count, np.int32)
    features[: len(atoms)] = atoms["ids"][:, None, None] + np.arange(40)
    ghosts.forward(features, ones)
    assert (features == ids[:, None, None] + np.arange(40)).all()
    ghosts.reverse(ones)
    copies = comm.allreduce(np.bincount(ids, minlength=len(X)))
    assert (ones[: len(atoms)] == copies[atoms["ids"]]).all()


def test_a_search_plan_outgrows_its_last_list():
    domains, atoms = vd.regular_decomposition(comm, CELL), vd.RankPoints(comm, X[MINE], MINE, types=MINE % 2)
    vd.Migration(comm)(domains, atoms)
    search = vd.RadiusSearch(comm, 1.0)
    for search.cutoff in 1.0, 1.0, 3.0:
        search.filter = vicinal.PairFilter(type_cutoffs=search.cutoff * np.array([[1, 0.8], [0.8, 0.5]]))
        pairs, typed = search(domains, atoms), vicinal.Points(X, types=IDS % 2)
        assert gathered(pairs, pairs.ids) == on_one_rank(typed, search.cutoff, CELL, filter=search.filter)


def test_a_verlet_list_follows_bonded_points_in_a_shrinking_cell():
    bonded, x, cell = (IDS ^ 1)[:, None], X.copy(), CELL.copy()
    x[1::2] = x[::2] + 0.3
    domains = vd.regular_decomposition(comm, cell)
    atoms = vd.RankPoints(comm, x[MINE], MINE, bonded=bonded[MINE], step=0 * MINE, load=1.0 + MINE % 2)
    verlet = vd.VerletList(comm, 1.8, 0.4, filter=vicinal.PairFilter(exclusions="bonded"), every_step=["step"])
    verlet.only_migrates, verlet.sort_every, verlet.balance_above, verlet.weights = ["load"], 2, 1.02, "load"
    rebuilds = 0
    for step in range(8):
        atoms["step"] = step
        rebuilds += verlet.update(domains, atoms, rebuild="skip" if step == 1 else "when_needed")
        ids = atoms.with_ghosts("ids")
        expected = on_one_rank(x, 1.8, cell, filter=vicinal.PairFilter(exclusions=bonded))
        assert gathered(verlet.trim(), ids) == expected and set(gathered(verlet.rows(), ids)) > set(expected)
        assert (atoms.with_ghosts("step") == step).all() and (atoms["load"] == 1 + atoms["ids"] % 2).all()
        assert (ids[verlet.find_rows(atoms["bonded"])] == atoms["bonded"]).all()
        x, cell = 0.995 * (x + 0.04 * np.sin(np.arange(x.size).reshape(x.shape))), 0.995 * cell
        atoms["positions"] = x[atoms["ids"]]
        domains.set_cell(cell)
    assert 1 < rebuilds < 8
    with raises(vicinal.DeviceFault, "names an id"):
        verlet.find_rows(np.full(len(atoms), 999 if is_last else -1))


def test_ranks_that_own_nothing():
    x = np.float32([0.1, 0.3, 0.7])[: 3 if comm.rank == 0 else 0]
    domains, atoms = vd.regular_decomposition(comm, 100, dimensions=1), vd.RankPoints(comm, x, np.arange(len(x)))
    verlet, search = vd.VerletList(comm, 0.5, 0.1, half=True), vd.RadiusSearch(comm, 0.5, half=True)
    assert verlet.update(domains, atoms) and not verlet.update(domains, atoms)
    verlet.reverse(np.zeros(atoms.count))
    assert verlet.images().shape == (atoms.count, 1) and len(verlet.find_rows(atoms["ids"])) == len(atoms)
    assert comm.allreduce(len(verlet.trim().j)) == comm.allreduce(len(search(domains, atoms).j)) == 2


def test_an_error_of_one_rank_reaches_all():
    def only_last(wrong, right):
        return wrong if is_last else right

    refused = vicinal.InvalidArgument
    with raises(refused, "cell has the shape"):
        vd.regular_decomposition(comm, only_last([1, 2], CELL))
    with raises(refused, "ids has 1 rows"):
        vd.RankPoints(comm, X[MINE], only_last([0], MINE))
    domains, atoms = vd.regular_decomposition(comm, CELL), vd.RankPoints(comm, X[MINE], MINE)
    with raises(refused, "cutoff is '2'"):
        vd.radius_neighbors(domains, X[MINE], MINE, only_last("2", 2))
    with raises(refused, "arrays[0] has the type uint8"):
        vd.migrate(domains, X[MINE], MINE, MINE.astype(only_last(np.uint8, np.int32)))

    verlet = vd.VerletList(comm, 1.8, 0.4)
    with raises(refused, "no ghosts"):
        verlet.forward()
    with raises(refused, "points is None"):
        verlet.update(domains, only_last(None, atoms))
    verlet.update(domains, atoms)
    with raises(refused, "arrays[0] is a list"):
        verlet.reverse(only_last([], np.zeros(atoms.count)))
    with raises(refused, "rows"):
        verlet.reverse(np.zeros(atoms.count - is_last))
    atoms["positions"][:1] = only_last(np.nan, 0)
    with raises(vicinal.DeviceFault, "has the id"):
        verlet.update(domains, atoms)
    assert comm.allreduce(len(atoms)) == len(X)
    with raises(vicinal.Error, "ZeroDivisionError"), vd.share_errors(comm):
        assert 1 / only_last(0, 1)
    if comm.size > 1:
        with raises(refused, "those of rank 0"):
            vd.RankPoints(comm, X[MINE], MINE, **{only_last("a", "b"): MINE})
        with raises(refused, "ranks differ"):
            vd.radius_neighbors(domains, X[MINE], MINE, only_last(1, 2))


def test_a_plan_refuses_ghosts_that_another_has_replaced():
    domains, atoms = vd.regular_decomposition(comm, CELL), vd.RankPoints(comm, X[MINE], MINE)
    verlet = vd.VerletList(comm, 1.5, 0.3)
    verlet.update(domains, atoms)
    vd.RadiusSearch(comm, 3.0)(domains, atoms)
    for read in verlet.trim, lambda: verlet.reverse(np.ones(atoms.count)):
        with raises(vicinal.InvalidArgument, "another plan"):
            read()
    verlet.update(domains, atoms)
    assert gathered(verlet.trim(), atoms.with_ghosts("ids")) == on_one_rank(X, 1.5, CELL)


def test_tensors():
    if not (device := os.environ.get("VICINAL_TEST_DEVICE")):
        return
    import torch

    device = f"cuda:{vd.pick_device(comm)}" if device == "cuda" else device
    atoms = vd.RankPoints(comm, torch.tensor(X[MINE], device=device), torch.tensor(MINE, device=device))
    verlet = vd.VerletList(comm, 2.0, 0.3)
    verlet.update(vd.balanced_decomposition(comm, atoms["positions"], CELL), atoms)
    pairs, ids = verlet.trim(), torch.zeros_like(atoms.with_ghosts("ids"))
    ids[: len(atoms)] = atoms["ids"]
    verlet.forward(ids)
    on_host = vicinal.NeighborList(pairs.i.cpu().numpy(), pairs.j.cpu().numpy(), shifts=pairs.shifts.cpu().numpy())
    assert gathered(on_host, ids.cpu().numpy()) == on_one_rank(X, 2.0, CELL)


def test_the_constants_are_those_of_the_header():
    header = (Path(__file__).parents[2] / "include/vicinal/c/distributed.h").read_text()
    constants = {name: int(value) for name, value in re.findall(r"VICINAL_(\w+) = (\d+)", header)}
    assert all(constants[f"{kind.name}_PLAN"] == kind for kind in vd._plans.Kind)
    assert all(constants[name.upper()] == role for name, role in vd._verlet._ROLES.items())


if __name__ == "__main__":
    for name, test in list(globals().items()):
        if name.startswith("test_"):
            test()
