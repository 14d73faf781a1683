"""torch_cluster and sphericart."""

import importlib
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import vicinal
from torch.testing import assert_close
from vicinal.compat import sphericart
from vicinal.compat import torch_cluster as tc
from vicinal.compat.sphericart import torch as sphericart_torch


def two_sets(device, dimensions):
    x, y = torch.rand(30, dimensions, device=device), torch.rand(20, dimensions, device=device)
    batch_x, batch_y = torch.arange(30, device=device) // 15 * 2, torch.arange(20, device=device) // 7
    distances = torch.cdist(y.double(), x.double()).masked_fill(batch_y[:, None] != batch_x, torch.inf)
    return x, y, batch_x, batch_y, distances


def edges_of(rows):
    return [[i for i, row in enumerate(rows) for _ in row], [j for row in rows for j in row]]


@pytest.mark.parametrize("dimensions", [1, 3, 5])
@pytest.mark.parametrize("ignore", [False, True])
def test_radius(device, dimensions, ignore):
    x, y, batch_x, batch_y, distances = two_sets(device, dimensions)
    rows = [
        [j for j, d in enumerate(row) if d < 0.7 and not (ignore and i == j)][:4]
        for i, row in enumerate(distances.tolist())
    ]
    assert tc.radius(
        x.squeeze(1), y.squeeze(1), 0.7, batch_x, batch_y, 4, ignore_same_index=ignore
    ).tolist() == edges_of(rows)
    same = tc.radius(x, x, 0.7, batch_x, batch_x, 4, ignore_same_index=ignore)
    assert torch.equal(tc.radius_graph(x, 0.7, batch_x, not ignore, 4), same.flip(0))
    assert torch.equal(tc.radius_graph(x, -0.7, batch_x, not ignore, 4, "target_to_source"), same)


@pytest.mark.parametrize("dimensions", [2, 5])
@pytest.mark.parametrize("k", [3, 200])
def test_knn(device, dimensions, k):
    x, y, batch_x, batch_y, distances = two_sets(device, dimensions)
    rows = [[j for j in row.argsort().tolist()[:k] if row[j] < 9] for row in distances]
    assert tc.knn(x.requires_grad_(), y, k, batch_x, batch_y).tolist() == edges_of(rows)
    with_self = tc.knn(x, x, k + 1).flip(0)
    assert torch.equal(tc.knn_graph(x, k), with_self[:, with_self[0] != with_self[1]])


def test_odd_inputs(device):
    x = torch.tensor([[1, 0], [0, 1], [9, 1]], device=device)
    for points in x, x.half():
        assert tc.knn(points, points[:1], 2, cosine=True).tolist() == [[0, 0], [0, 2]]
        assert tc.radius_graph(points, float("inf")).shape == (2, 6)
    for edges in (
        tc.radius(x, x, 0),
        tc.radius(x[:0], x, 1),
        tc.radius(x, x[:0], 1),
        tc.knn(x[:0, 0], x, 1),
        tc.knn(x, x[:0], 1),
    ):
        assert (edges.shape, edges.dtype) == ((2, 0), torch.int64)
    with pytest.raises(vicinal.DeviceFault, match="batch vector"):
        tc.knn_graph(x, 1, x.new_tensor([0, 1, 0]))


def test_nearest(device):
    x, y = torch.randn(100, 3), torch.randn(100, 3)
    assert torch.equal(tc.nearest(x.to(device), y.to(device)).cpu(), torch.cdist(x.double(), y.double()).argmin(1))
    points, batch = torch.tensor([0.0, 5, 6], device=device), torch.tensor([0, 0, 2], device=device)
    assert tc.nearest(points, points.flip(0), batch, batch).tolist() == [1, 1, 2]
    for wrong in batch.flip(0), batch * 0, None:
        with pytest.raises(ValueError):
            tc.nearest(points, points, batch, wrong)


def test_functions_come_from_their_original_modules_too():
    modules = {"knn": "knn_graph", "radius": "radius", "nearest": "nearest", "fps": "fps", "rw": "random_walk"}
    for module, name in modules.items():
        assert getattr(importlib.import_module(f"{tc.__name__}.{module}"), name) is getattr(tc, name)
    assert callable(tc.knn)


def test_fps_of_feature_vectors(device):
    x, batch = torch.randn(400, 7, device=device), torch.arange(400, device=device) // 300
    expected = []
    for first, end in (0, 300), (300, 400):
        distances, chosen = torch.cdist(x[first:end].double(), x[first:end].double()), [0]
        while len(chosen) < (end - first) // 4:
            chosen.append(int(distances[chosen].amin(0).argmax()))
        expected += [first + each for each in chosen]
    assert tc.fps(x, batch, 0.25, random_start=False).tolist() == expected


def test_fps(device):
    x, batch = torch.tensor([0.0, 300, 1000, 0, 1, 5], device=device), torch.arange(6, device=device) // 3
    assert tc.fps(x[:3], random_start=False).tolist() == [0, 2]
    assert (
        tc.fps(x, batch, 0.5, False).tolist() == tc.fps(x, ptr=[0, 3, 6], random_start=False).tolist() == [0, 2, 3, 5]
    )
    assert tc.fps(x, batch, torch.tensor([0.1, 1]), False).tolist() == [0, 3, 5, 4]
    assert len(tc.fps(x, ratio=torch.tensor(0.5))) == 3
    assert len({tc.fps(x, ratio=0.1).item() for _ in range(30)}) > 2


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_fps_rounds_its_counts_as_the_original(device, dtype):
    sizes = torch.arange(151, device=device)
    batch = sizes.repeat_interleave(sizes)
    x = torch.rand(len(batch), 3, dtype=dtype, device=device)
    for ratio in 0, 0.07, 0.3, 0.6, 1:
        expected = (sizes.to(dtype) * x.new_tensor(ratio)).ceil().long()
        assert torch.equal(batch[tc.fps(x, batch, ratio)].bincount(minlength=151), expected)
        assert [len(tc.fps(x[:n], ratio=ratio)) for n in (50, 100)] == expected[[50, 100]].tolist()


def test_fps_takes_a_ratio_from_numpy():
    assert len(tc.fps(torch.rand(100, 3).double(), ratio=np.float32(0.07))) == 8


def test_fps_of_a_large_system_among_many_small(device):
    x, sizes = torch.rand(5700, 3, device=device), torch.tensor([3] * 200 + [4500] + [3] * 200, device=device)
    together = tc.fps(x, torch.repeat_interleave(sizes), 0.25, random_start=False)
    assert torch.equal(together[200:-200], 600 + tc.fps(x[600:5100], ratio=0.25, random_start=False))


def test_grid_graclus_and_walks(device):
    pos = torch.tensor([[0.0, 0], [11, 9], [2, 8], [2, 2], [8, 3]], device=device)
    assert tc.grid_cluster(pos, pos.new_tensor([5, 5])).tolist() == [0, 5, 3, 0, 1]
    assert tc.grid_cluster(pos.new_tensor([0, 0.5, 1]), torch.tensor([0.1])).tolist() == [0, 5, 10]
    row, col = torch.tensor([[2, 1, 0, 1], [1, 2, 1, 0]], device=device)
    assert tc.graclus_cluster(row, col, torch.tensor([2, 2, 1, 1], device=device)).tolist() == [0, 1, 1]
    nodes, edges = tc.random_walk(row, col, torch.tensor([0, 3], device=device), 2, p=1e9, return_edge_indices=True)
    assert (nodes.tolist(), edges.tolist()) == ([[0, 1, 2], [3, 3, 3]], [[0, 2], [-1, -1]])
    for size, lengths in (2, [2, 2]), (0.5, [1, 4]), (9, [2, 7]):
        chosen = tc.neighbor_sampler(torch.tensor([2, 0]), torch.tensor([0, 7, 8, 10]), size)
        assert [
            len(set(chosen[: lengths[0]].tolist()) & {8, 9}),
            len(set(chosen[lengths[0] :].tolist()) & {*range(7)}),
        ] == lengths


def test_sphericart(device):
    x, spherical = (
        np.array([[2.0, 3, 6]]),
        [0.2820947917738781, 0.2094010765298228, 0.4188021530596456, 0.1396007176865485],
    )
    for module, given in (sphericart, x[::-1]), (sphericart_torch, torch.tensor(x, device=device)):
        for calculator, scale in (
            (module.SphericalHarmonics(1), 1),
            (module.SolidHarmonics(1), 7),
            (module.SphericalHarmonics(1, normalized=False), 7),
        ):
            np.testing.assert_allclose(
                calculator.compute(given)[0].tolist(), np.array(spherical) * [1, scale, scale, scale]
            )
            assert [each.shape for each in calculator.compute_with_hessians(given)] == [(1, 4), (1, 3, 4), (1, 3, 3, 4)]


def test_e3nn():
    x = torch.tensor([[2.0, 3, 6]])
    assert_close(sphericart_torch.e3nn_spherical_harmonics([1, 0], x, True, "norm"), torch.tensor([[2, 3, 6, 7]]) / 7)
    e3nn = SimpleNamespace(o3=SimpleNamespace(spherical_harmonics=print))
    sphericart_torch.patch_e3nn(e3nn)
    assert_close(e3nn.o3.spherical_harmonics(1, x, False, "component"), 3**0.5 * x)
    sphericart_torch.unpatch_e3nn(e3nn)
    assert e3nn.o3.spherical_harmonics is print


def test_a_backward_through_the_hessians_raises(device):
    x = torch.randn(4, 3, device=device, requires_grad=True)
    values, _, hessians = sphericart_torch.SphericalHarmonics(3).compute_with_hessians(x)
    with pytest.raises(NotImplementedError, match="third derivatives"):
        torch.autograd.grad(values.sum() + hessians.square().sum(), x)


@pytest.mark.parametrize("dtype", [torch.float32, torch.int16, torch.uint8])
def test_a_batch_vector_may_have_any_type(device, dtype):
    x, batch = torch.rand(12, 3, device=device), torch.arange(12, device=device) // 4
    for call in (
        lambda batch: tc.radius_graph(x, 0.8, batch),
        lambda batch: tc.knn(x, x, 2, batch, batch),
        lambda batch: tc.nearest(x, 1 - x, batch, batch),
        lambda batch: tc.fps(x, batch, random_start=False),
    ):
        assert_close(call(batch.to(dtype)), call(batch))


def test_what_the_originals_allow_at_the_margins(device):
    x = torch.rand(5, 3, device=device)
    assert tc.knn_graph(x, 0).shape == tc.knn(x, x, 0).shape == (2, 0)
    e3nn = importlib.import_module("vicinal.compat.sphericart.torch.e3nn")
    assert_close(e3nn.e3nn_spherical_harmonics(np.int64(1), x), e3nn.e3nn_spherical_harmonics([1], x))
    records = np.ones(2, [("tag", "u1"), ("xyz", "f8", 3)])
    calculator = importlib.import_module("vicinal.compat.sphericart.spherical_harmonics").SolidHarmonics(1)
    assert_close(calculator.compute(records["xyz"]), calculator.compute(np.ones((2, 3))))
    with pytest.raises(TypeError, match="tensors go to"):
        calculator.compute(x)
    with pytest.raises(vicinal.InvalidArgument, match="must be positive"):
        tc.grid_cluster(x, torch.zeros(3, device=device))


@pytest.mark.parametrize("name", ["SphericalHarmonics", "SolidHarmonics"])
def test_a_module_loads_the_state_of_the_original(name):
    from vicinal.compat.sphericart import torch as modules

    kind, x = getattr(modules, name), torch.rand(4, 3)
    loaded = kind.__new__(kind)
    loaded.__setstate__(vars(torch.nn.Module()) | {"_l_max": 2})
    assert torch.equal(loaded(x), kind(2)(x))
