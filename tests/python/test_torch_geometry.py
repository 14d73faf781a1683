"""The forms that cells and pairs may take, and the operators that keep state or give only indices."""

import copy
import gc
import pickle

import numpy as np
import pytest
import torch
import vicinal
import vicinal.torch as vt
from torch.testing import assert_close

SIDES = [[3, 3, 3], 3, 3 * np.eye(3, dtype=int)]


@pytest.mark.parametrize("as_tensor", [False, True])
@pytest.mark.parametrize("cell", SIDES, ids=["sides", "side", "matrix"])
def test_searches_and_edge_vectors_take_the_same_cells(device, cell, as_tensor):
    x = torch.tensor([[0.25, 0, 0], [2.75, 0, 0]], device=device)
    cell = torch.tensor(cell, device=device) if as_tensor else cell
    for module in vicinal, vt:
        pairs = module.radius_neighbors(x, 1.0, cell, pbc=1)
        assert pairs.vectors.tolist() == [[-0.5, 0, 0], [0.5, 0, 0]]
        assert_close(vt.edge_vectors(x, pairs.i, pairs.j, pairs.shifts, cell), pairs.vectors)


def test_edge_vectors_take_padded_rows_from_numpy(device):
    x = 3 * torch.rand(20, 3, dtype=torch.float64)
    rows = vicinal.knn_neighbors(x.numpy(), 3, 3, max_distance=0.9, quantities=["shifts", "vectors"])
    assert (rows.j < 0).any() and rows.shifts.any()
    assert_close(vt.edge_vectors(x.to(device), rows.i, rows.j, rows.shifts, 3).cpu(), torch.tensor(rows.vectors))


@pytest.mark.parametrize(
    "words, arguments",
    [
        ("both shifts and cell", ([0], [1], [[1, 0, 0]])),
        ("both shifts and cell", ([0], [1], None, 3)),
        ("i is missing", (None, [1])),
        ("i has the shape", ([0], [[1, 1, 1]])),
        ("shifts has the shape", ([0], [1], [1, 0, 0], 3)),
        ("cell has the shape", ([0], [1], [[1, 0, 0]], [3, 3])),
    ],
)
def test_edge_vectors_name_bad_input(words, arguments):
    with pytest.raises(vicinal.InvalidArgument, match=words):
        vt.edge_vectors(torch.rand(2, 3), *arguments)


def test_atoms_bring_their_cell_into_points():
    atoms = pytest.importorskip("ase.build").bulk("NaCl", "rocksalt", a=4)
    only_unlike = vicinal.PairFilter(type_cutoffs=np.array([[0, 3.0], [3, 0]]))
    pairs = vicinal.radius_neighbors(vicinal.Points(atoms, types=[0, 1]), 3.0, filter=only_unlike)
    assert pairs.distances.tolist() == [2] * 12
    assert type(pickle.loads(pickle.dumps(pairs))) is vicinal.NeighborList


@pytest.mark.parametrize("pbc", [np.array([True, False, False]), np.array(True)])
def test_numpy_flags_and_cells_compile(device, pbc):
    x, cell = torch.tensor([[0.25, 0, 0], [2.75, 0, 0]], device=device), 3 * np.eye(3)
    search = torch.compile(
        lambda x: vt.radius_neighbors(x, 1.0, cell, pbc, capacity=3).distances, backend="aot_eager", fullgraph=True
    )
    assert search(x).tolist() == [0.5, 0.5, 1]


def test_verlet_lists_share_a_compiled_graph_but_not_their_pairs(device):
    graphs, x = [], torch.arange(10.0, device=device)

    def backend(graph, _):
        graphs.append(graph)
        return graph

    count = torch.compile(lambda verlet: verlet(x, capacity=99).offsets[-1], backend=backend, fullgraph=True)
    lists = [vt.VerletList(1.5, 0.1), vt.VerletList(2.5, 0.1)]
    assert [int(count(each)) for each in (*lists, copy.deepcopy(lists[0]))] == [18, 34, 18]
    assert len(graphs) == 1


def test_a_verlet_list_shows_its_options_and_takes_orders(device):
    verlet, x = vt.VerletList(1.5, 0.25, width=8), torch.arange(10.0, device=device)
    for rebuild in "when_needed", "when_needed", "force":
        verlet(x, rebuild=rebuild)
    assert (verlet.cutoff, verlet.skin, verlet.width, verlet.rebuilds) == (1.5, 0.25, 8, 2)


def test_the_list_of_a_module_ends_with_it():
    verlet = vt.VerletList(1.5, 0.1)
    verlet(torch.rand(2, 3))
    key = verlet._key.clone()
    assert torch.ops.vicinal.verlet_statistics(key, True)[1] == 1
    del verlet
    gc.collect()
    assert torch.ops.vicinal.verlet_statistics(key, True).tolist() == [0, 0]


def test_filters_and_the_fields_of_points_mean_what_they_mean_without_gradients(device):
    x, numbers = 4 * torch.rand(30, 3, dtype=torch.float64, device=device), torch.arange(30, device=device)
    cells = torch.tensor(
        [[[4.0, 0, 0], [1, 4, 0], [0, 0, 4]], [[3, 0, 0], [0, 5, 0], [0, 1, 4]]], device=device
    ).double()
    for fields, filter in (
        ({"types": numbers % 2}, vt.PairFilter(lower_cutoff=0.5, type_cutoffs=[[1.5, 1], [1, 2]])),
        ({"radii": numbers / 30 + 0.5}, vt.PairFilter(radius_rule="larger")),
        ({"ids": numbers + 100}, vt.PairFilter(exclusions=(numbers ^ 1)[:, None] + 100)),
        ({"count": 25, "owned": 20, "images": (numbers[:, None] % 3 - 1).expand(30, 3)}, None),
        ({"offsets": numbers.new_tensor([0, 12, 30])}, None),
    ):
        cell = cells if "offsets" in fields else cells[0]
        expected = vicinal.radius_neighbors(vt.Points(x, **fields), 2.0, cell, filter=filter, sorted=True)

        def search(x, cell, fields=fields, filter=filter):
            return vt.radius_neighbors(vt.Points(x, **fields), 2.0, cell, filter=filter, sorted=True)

        assert len(expected.j) > 20
        assert_close(vars(search(x, cell)), vars(expected), atol=0, rtol=0)
        inputs = x.clone().requires_grad_(), cell.clone().requires_grad_()
        assert torch.autograd.gradcheck(lambda *both, search=search: search(*both).vectors, inputs, fast_mode=True)
        followed = vt.VerletList(2.0, 0.3, filter=filter)(vt.Points(x, **fields), cell)
        assert torch.equal(followed.distances.sort()[0], expected.distances.sort()[0])


def test_edge_vectors_have_the_bits_of_a_search(device):
    x, cell = 30 * torch.rand(200, 3, device=device), torch.tensor([[7.1, 0, 0], [2, 6.3, 0], [1, 1, 8]], device=device)
    pairs = vicinal.radius_neighbors(x, 2.0, cell)
    for shifts in pairs.shifts, pairs.shifts.float():
        assert torch.equal(vt.edge_vectors(x, pairs.i, pairs.j, shifts, cell), pairs.vectors)


def test_matching_and_walks_are_those_of_the_arrays(device):
    i = torch.arange(40, device=device) // 2
    j = (i + torch.tensor([1, 19], device=device).repeat(20)) % 20

    def both(module):
        return module.greedy_matching(i, j, 20, seed=3), *module.random_walks(i, j, 20, j, 5, q=2, seed=3)

    assert_close(both(vt), both(vicinal))
    assert_close(torch.compile(both, backend="aot_eager", fullgraph=True)(vt), both(vicinal))


def test_numbers_may_change_between_compiled_calls():
    x, index = torch.tensor([[0.0], [1], [2.5]]), torch.tensor([0, 0, 1])

    def step(cutoff, side, dim, groups):
        edges = vt.radius_neighbors(x, cutoff, side, capacity=9)
        return edges.distances, vt.scatter_sum(x, index, groups, dim=dim)

    compiled = torch.compile(step, backend="aot_eager", fullgraph=True, dynamic=True)
    for arguments in (2, 9.0, 0, 2), (3, 8.0, -2, 3), (np.float64(2), 9.0, 0, 2):
        assert_close(compiled(*arguments), step(*arguments))


def test_edge_vectors_hide_no_bad_cell_and_no_half_edge():
    cell, x = torch.diag(torch.tensor([4, torch.nan])), torch.eye(2)
    vectors = vt.edge_vectors(x, [0, 0, -1], [1, 1, 1], [[1, 0], [0, 1], [0, 0]], cell)
    assert_close(vectors, torch.tensor([[3, 1], [-1, torch.nan], [0, 0]]), equal_nan=True)
