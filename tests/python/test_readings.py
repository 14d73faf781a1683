"""Arguments that could be dropped, or read in another way than they were meant."""

import ctypes
import time

import numpy as np
import pytest
import torch
import vicinal
import vicinal.torch as vt
from torch.testing import assert_close
from vicinal.compat import torch_cluster as tc
from vicinal.compat import torch_scatter as ts

X = np.random.default_rng(0).random((60, 3)) * 4
THREE = np.repeat([0, 1, 2], 20)


def count(*arguments, **options):
    return len(vicinal.radius_neighbors(*arguments, **options).j)


@pytest.mark.parametrize("pbc", ["TTF", "T T F", ["T", "T", "F"], np.array(list("TTF")), [1.0, 1, np.False_]])
def test_flags_may_be_spelt_as_in_files(pbc):
    slab = count(X, 2, 4, [True, True, False])
    assert count(X, 2, 4, pbc) == len(vt.radius_neighbors(torch.tensor(X), 2, 4, pbc).j) == slab
    assert count(X, 2, 4, "FFF") == count(X, 2) < slab < count(X, 2, 4, "T")


def test_a_cell_beside_atoms_is_used():
    atoms = pytest.importorskip("ase").Atoms
    assert count(atoms(positions=X), 2, 4) == count(X, 2, 4)
    slab = atoms(positions=X, cell=[9, 9, 9], pbc=[True, True, False])
    assert count(slab, 2, 4) == count(X, 2, 4, "TTF")
    assert count(X, 2, queries=slab) == count(X, 2, 9, "TTF", queries=X)
    with pytest.raises(vicinal.InvalidArgument, match="different cells"):
        count(slab, 2, queries=atoms(positions=X, cell=[4, 4, 4], pbc=True))


def test_buffers_in_native_order_are_taken_in_any_spelling():
    little = X.view(X.dtype.newbyteorder("<" if np.little_endian else ">"))
    assert count(little, 2) == count(np.ctypeslib.as_ctypes(X), 2) == count(memoryview(X), 2) == count(X, 2)
    out = (ctypes.c_int32 * 2)()
    vicinal.Scatter((ctypes.c_int64 * 3)(0, 1, 1)).counts(out=out)
    assert list(out) == [1, 2]
    assert count(np.ma.masked_array(X), 2) == count(X, 2)


def test_integers_keep_their_digits():
    largest = np.iinfo(np.int64).max
    for fill in largest, 2**53 + 1:
        assert vicinal.scatter_min([5], [0], 2, fill=fill).tolist() == [5, fill]
    samples = [vicinal.farthest_points(X, 3, seed=seed).indices.tolist() for seed in (2**64 - 1, -1)]
    assert samples[0] == samples[1]


def test_shifts_that_are_asked_for_are_given():
    features = np.random.default_rng(1).random((9, 5))
    for module, x in (vicinal, features), (vt, torch.tensor(features)):
        pairs = module.radius_neighbors(x, 1, quantities=["shifts"])
        assert tuple(pairs.shifts.shape) == (len(pairs.j), 5) and not pairs.shifts.any()


def test_a_chosen_epsilon_is_added():
    x, index = torch.tensor([1.0, 3, 2]), torch.tensor([0, 0, 1])
    sums = torch.tensor([1 + np.exp(-2), 1], dtype=x.dtype) + 0.5
    assert_close(ts.scatter_logsumexp(x, index, eps=0.5), sums.log() + torch.tensor([3, 2]))
    assert_close(ts.scatter_log_softmax(x, index, eps=0.5), torch.tensor([-2, 0, 0]) - sums.log()[index])


def test_samples_have_no_distances_that_would_lack_a_gradient():
    assert vicinal.farthest_points(torch.rand(9, 3, requires_grad=True), 2).distances is None


def refusals():
    points, tensor, index = vicinal.Points, torch.tensor(X), np.array([0, 0, 1])
    sides, tilted = [[4, 5, 6], [5, 6, 7], [6, 7, 9]], [[4, 0, 1], [0, 4, 0], [0, 0, 4]]
    batch, counts = torch.tensor(THREE), vicinal.NeighborList(counts=np.zeros(60, int))
    yield "masked", lambda: count(np.ma.masked_greater(X, 3.9), 2)
    yield "masked", lambda: count(X, 2, np.ma.masked_equal([4, 4, 0], 0))
    yield "masked", lambda: vicinal.scatter_sum(np.ma.masked_equal([1, 2, 3], 2), index)
    yield "lose digits", lambda: count(np.array([2**60, 2**60 + 1]), 0.5)
    yield "lose digits", lambda: tc.knn_graph(torch.tensor([2**60, 2**60 + 1]), 1)
    yield "pbc is 'ppf'", lambda: count(X, 2, 4, "ppf")
    yield "there is no cell", lambda: count(X, 2, pbc=[[True] * 3])
    yield "one matrix or the sides", lambda: count(points(X, THREE), 2, sides)
    yield "one matrix or the sides", lambda: vt.radius_neighbors(points(tensor, batch), 2, torch.tensor(sides))
    yield "one matrix or the sides", lambda: count(points(X, THREE), 2, np.array(sides) * [1, 1, 0], "TTF")
    yield "one matrix or the sides", lambda: vt.edge_vectors(tensor, [0], [1], [[0, 0, 1]], sides, batch=batch)
    yield "must be floats", lambda: vt.edge_vectors(batch, [0], [1])
    yield "pbc is 2", lambda: vt.radius_neighbors(tensor, 2, 4, torch.tensor([2, 1, 0]))
    yield "pbc is for 2 systems", lambda: count(X, 2, 4, [[True] * 3] * 2)
    yield "masked", lambda: count(list(np.ma.masked_greater(X, 3.9)), 2)
    yield "lose digits", lambda: count([[2**53 + 1, 0.0], [2**53, 0]], 0.5)
    yield "does not fit", lambda: ts.scatter_sum(torch.ones(200, dtype=torch.int8), torch.tensor([0]))
    yield r"shape \(6,\)", lambda: count(X, 2, [4, 4, 4, 90, 90, 90])
    yield "leaves the 2 dimensions", lambda: count(X[:, :2], 2, tilted)
    yield "leaves the 2 dimensions", lambda: vt.radius_neighbors(tensor[:, :2], 2, tilted)
    yield "but there is one", lambda: count(points(X, batch_size=3), 2)
    yield "but there is one", lambda: vt.radius_neighbors(points(tensor, batch_size=3), 2)
    yield "systems differ", lambda: count(points(X, offsets=[0, 30, 60], batch_size=3), 2)
    yield "systems differ", lambda: count(points(X, THREE, 3), 2, queries=points(X, THREE, 4))
    yield "keep is 'first'", lambda: count(X, 2, keep="first")
    yield "no array for them", lambda: vicinal.radius_neighbors(X, 2, out=counts, quantities=["distances"])
    yield "no radii", lambda: count(X, 2, filter=vicinal.PairFilter(radius_rule="larger"))
    yield "have radii", lambda: vicinal.knn_neighbors(points(X, radii=X[:, 0]), 2)
    yield "have radii", lambda: count(points(X, radii=X[:, 0] / 8), 1, metric="cosine")
    yield "either start or seed", lambda: vicinal.farthest_points(X, 2, start=0, seed=1)
    yield "by num_nodes", lambda: vicinal.greedy_matching([0], [1], 3, out=np.zeros(2, int))
    yield "the length", lambda: vicinal.random_walks([0], [0], 1, [0], 3, out=(np.zeros((1, 2), int), None))
    for module, array in (vicinal, np.array), (vt, torch.tensor):
        values, groups = array([1.0, 2, 3]), array(index)
        yield "length is 2", lambda m=module, v=values, g=groups: m.scatter_sum(v, g, length=2)
        yield "length is 2", lambda m=module, v=values, g=groups: m.gather(v, g, length=2)
        yield "dim_size is 2", lambda m=module, v=values, g=groups: m.gather(v, g, dim_size=2)
    yield "dim_size is 5", lambda: ts.scatter_sum(tensor, batch, 0, tensor[:3].clone(), 5)
    yield "batch", lambda: tc.radius_graph(tensor, 1, batch, batch_size=1)
    yield "different examples", lambda: tc.fps(tensor, batch, ptr=[0, 10, 30, 60])
    yield "is none of its points", lambda: tc.neighbor_sampler(torch.tensor([-2]), torch.tensor([0, 1, 2]), 1)


@pytest.mark.parametrize("words, call", list(refusals()))
def test_what_has_no_one_meaning_is_refused(words, call):
    with pytest.raises(vicinal.Error, match=words):
        call()


def test_a_matrix_for_three_systems_can_say_that_it_is_one():
    cell, points = np.array([[4, 1, 1], [1, 4, 1], [1, 1, 4]]), vicinal.Points(X, THREE)
    assert count(points, 2, cell[None]) == sum(count(x, 2, cell) for x in np.split(X, 3))


def test_what_cannot_be_met_is_refused(monkeypatch):
    monkeypatch.setattr(vicinal._places.Place, "memory", lambda _: 1 << 26)
    in_metres, one = np.random.default_rng(0).random((300_000, 3)) * 1e-8, torch.zeros(1)
    started = time.process_time()
    for words, call in [
        ("same unit", lambda: vicinal.radius_neighbors(in_metres, 5)),
        ("same unit", lambda: vicinal.radius_neighbors(in_metres, 5, capacity=1000)),
        ("same unit", lambda: vicinal.radius_neighbors(X, 200, 4)),
        ("same unit", lambda: vicinal.radius_neighbors(in_metres.reshape(-1, 4), 5)),
        ("same unit", lambda: vicinal.radius_neighbors(in_metres.reshape(-1, 4), 5, capacity=1000)),
        ("same unit", lambda: vicinal.VerletList(5, 1).update(in_metres)),
        ("same unit", lambda: vt.radius_neighbors(torch.tensor(in_metres), 5)),
        ("long axis open", lambda: vicinal.knn_neighbors(X - 2, 3, [4, 4, 1e20])),
        ("long axis open", lambda: vicinal.farthest_points(X - 2, 3, [4, 4, 1e20])),
        ("would take", lambda: vicinal.knn_neighbors(X, 10**15)),
        ("would take", lambda: vt.scatter_sum(one, torch.tensor([10**15]))),
        ("would take", lambda: vt.scatter_max(one, torch.tensor([10**15]))),
    ]:
        with pytest.raises(vicinal.Error, match=words):
            call()
    assert time.process_time() - started < 30, "to count these pairs takes minutes"


def test_a_refused_scatter_leaves_no_fault_for_the_next_call():
    with pytest.raises(vicinal.InvalidArgument, match="needs floats"):
        vicinal.scatter("variance", np.ones(3, int), np.array([0, 1, 9]), 2)
    with pytest.raises(vicinal.InvalidArgument, match="shape"):
        vicinal.scatter("softmax", np.ones(3), offsets=np.array([0, 2, 4]), length=2)
    assert vicinal.scatter_sum(np.ones(3), np.array([0, 1, 1])).tolist() == [1, 2]


def test_a_long_sum_of_doubles_keeps_its_digits():
    index = np.zeros(10**6 + 1, int)
    assert vicinal.scatter_sum(np.r_[1.0, np.full(10**6, 1e-16)], index).tolist() == [1 + 1e-10]


def test_a_gather_takes_more_groups_than_a_grouping_could():
    assert vicinal.gather(np.broadcast_to(1.0, 2**33), np.array([0, 2**32 + 5, -1])).tolist() == [1, 1, 0]


@pytest.mark.parametrize("side", [np.float32(4.5), np.array(4.5, ">f8"), np.full(3, 4.5, ">f4")])
def test_torch_takes_a_cell_in_any_numpy_type(side):
    x = torch.tensor([[0.25, 0, 0], [4.25, 0, 0]], dtype=torch.float64)
    assert vt.radius_neighbors(x, 1.5, side).distances.tolist() == [0.5, 0.5]
