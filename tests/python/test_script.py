"""TorchScript gives what Python gives, and tracers keep the stand-ins' sizes dynamic."""

import inspect
import io
import re

import numpy as np
import pytest
import torch
import vicinal
import vicinal.torch as vt
from torch import Tensor
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close
from vicinal.compat import torch_cluster as tc
from vicinal.compat import torch_scatter as ts
from vicinal.compat.sphericart import torch as sphericart

pytestmark = pytest.mark.filterwarnings("ignore:.*torch.jit.*(deprecated|not supported)")


def script(code):
    """Saved and loaded again. Also checks that the graph calls nothing but vicinal's operators and PyTorch's own."""
    if not hasattr(torch.jit, "script"):
        pytest.skip("this PyTorch has no TorchScript")
    scripted, file = torch.jit.script(code), io.BytesIO()
    graph = str(scripted.inlined_graph)
    assert set(re.findall(r"= (\w+)::", graph)) <= {"aten", "prim", "vicinal"}
    assert "vicinal::" in graph or code is ts.utils.broadcast
    assert not re.search(r"= \^|PythonOp", graph)
    torch.jit.save(scripted, file)
    file.seek(0)
    loaded = torch.jit.load(file)
    if isinstance(code, torch.nn.Module):
        return loaded

    def with_defaults(*arguments, **options):  # A saved function loses them.
        rest = scripted.schema.arguments[len(arguments) :]
        return loaded(*arguments, **{each.name: each.default_value for each in rest} | options)

    with_defaults.parameters = [each.name for each in scripted.schema.arguments]
    return with_defaults


def outcome(function, arguments, options):
    """The results, and the gradients by all floats."""
    arguments = [each.clone() if isinstance(each, Tensor) else each for each in arguments]
    options = {name: each.clone() if isinstance(each, Tensor) else each for name, each in options.items()}
    leaves = [each.requires_grad_() for each in arguments if isinstance(each, Tensor) and each.is_floating_point()]
    torch.manual_seed(2)
    results = function(*arguments, **options)
    if hasattr(results, "distances"):
        wanted = options.get("quantities", ["distances"] if not hasattr(results, "i") or results.i is None else [])
        names = ["i", "j", "offsets", *(wanted or ["shifts", "vectors", "distances"])]
        results = [getattr(results, name) for name in names if getattr(results, name, None) is not None]
    results = [results] if isinstance(results, Tensor) else list(results)
    losses = [each.nan_to_num(0, 0, 0).sin().sum() for each in results[:2] + results[3:] if each.requires_grad]
    return results, torch.autograd.grad(sum(losses), leaves, allow_unused=True) if losses else ()


def assert_same(eager, scripted, *arguments, **options):
    expected = outcome(eager, arguments, options)
    for _ in range(3):  # The executor optimises a graph after it has profiled it.
        assert_close(outcome(scripted, arguments, options), expected, rtol=1e-13, atol=1e-13)


def points(n, device="cpu", d=3):
    return torch.rand(n, d, dtype=torch.float64, device=device), torch.arange(n, device=device) * 3 // n


@pytest.mark.parametrize("name", [name for name in ts.__all__ if name != "utils"])
def test_torch_scatter(name, device):
    function, (src, index) = getattr(ts, name), points(9, device)
    scripted, parameters = script(function), inspect.signature(function).parameters
    assert scripted.parameters == list(parameters)
    grouping = torch.tensor([0, 2, 2, 9], device=device) if "csr" in name else index
    src, options = src[:3] if "gather" in name else src, {"dim": 0} if "dim" in parameters else {}
    assert_same(function, scripted, src, grouping, **options)
    assert_same(function, scripted, src.view(-1, 1, 3, 1, 1), grouping, **options)
    out = outcome(function, (src, grouping), options)[0][0].detach()
    assert_close(scripted(src, grouping, out=out + 1, **options), function(src, grouping, out=out + 1, **options))
    for option, value in ("dim_size", 5), ("reduce", "max"), ("eps", 0.1), ("unbiased", False):
        if option in parameters:
            assert_same(function, scripted, src, grouping, **options, **{option: value})


def test_other_types_and_broadcasting(device):
    src, index = points(9, device)
    for values in (src * 9).to(torch.uint8), torch.complex(src, src):
        assert_close(script(ts.scatter_sum)(values, index, 0), ts.scatter_sum(values, index, 0))
    assert_same(ts.scatter_mean, script(ts.scatter_mean), src, index[None, 4:5], 1)
    assert_close(script(ts.utils.broadcast)(index, src, 0), index[:, None].expand(9, 3))


def test_torch_cluster(device):
    (x, batch), (y, batch_y) = points(30, device), points(12, device)
    row, col = tc.knn_graph(x, 3, flow="target_to_source")
    ptr = torch.tensor([0, 10, 30], device=device)
    calls = [
        (tc.radius, (x, y, 0.5, batch, batch_y), {"max_num_neighbors": 3, "ignore_same_index": True}),
        (tc.radius, (x[:0, 0], y, 0.5), {}),
        (tc.radius_graph, (x, 0.5, batch), {"batch_size": 4, "loop": True}),
        (tc.knn, (x, y, 11, batch, batch_y), {"cosine": True}),
        (tc.knn_graph, (x, 40), {}),
        (tc.nearest, (x, y, batch, batch_y), {}),
        (tc.fps, (x.float(),), {"ratio": 0.1}),
        (tc.fps, (x, batch, y[0]), {}),
        (tc.fps, (x,), {"ptr": ptr}),
        (tc.fps, (x,), {"ptr": [0, 10, 30], "ratio": y[0, :2]}),
        (tc.grid_cluster, (x, y[0]), {"start": y[0] * 0}),
        (tc.graclus_cluster, (row, col, x.flatten()), {}),
        (tc.random_walk, (row, col, batch, 4), {}),
        (tc.random_walk, (row, col, batch, 4), {"p": 2.0, "return_edge_indices": True}),
        (tc.neighbor_sampler, (batch[:15], ptr, 3.0), {}),
    ]
    assert {function.__name__ for function, *_ in calls} == set(tc.__all__) - {"typing"}
    for function, arguments, options in calls:
        scripted = script(function)
        assert scripted.parameters == list(inspect.signature(function).parameters)
        assert_same(function, scripted, *arguments, **options)


def test_searches_and_edge_vectors(device):
    (x, batch), y = points(30, device), points(12, device)[0]
    cell = torch.eye(3, dtype=torch.float64, device=device) + 0.1
    radius, knn, vectors = script(vt.radius_neighbors), script(vt.knn_neighbors), script(vt.edge_vectors)
    flags = [True, False, True]
    for box in (), (cell,), (1.2, True), (cell.diag(), flags), (cell, torch.tensor(flags)), (None, False):
        assert_same(vt.radius_neighbors, radius, x, 0.4, *box)
        assert_same(vt.knn_neighbors, knn, x, 3, *box, queries=y)
    assert_same(vt.radius_neighbors, radius, x, 0.4, cell, half=True, capacity=500, quantities=["distances"])
    assert_same(vt.radius_neighbors, radius, x, 0.1, metric="cosine", max_neighbors=3)
    assert_same(vt.knn_neighbors, knn, x.view(15, 6), 3, metric="cosine", quantities=["shifts", "distances"])
    typed, table = vt.Points(x, batch, types=batch), vt.PairFilter(0.1, cell / 2)
    assert_same(
        vt.radius_neighbors, torch.jit.script(vt.radius_neighbors), typed, 0.6, cell.expand(3, 3, 3), filter=table
    )
    edges = vt.radius_neighbors(vt.Points(x, batch), 0.6, cell[None])
    assert_same(vt.edge_vectors, vectors, x, edges.i, edges.j, edges.shifts, cell.expand(3, 3, 3), batch=batch)
    assert_same(vt.edge_vectors, vectors, x, None, vt.knn_neighbors(x, 2, queries=y).j, queries=y)


def test_reductions_and_harmonics(device):
    x, index = points(9, device)
    offsets = torch.tensor([0, 2, 2, 9], device=device)
    for function in vt.scatter_sum, vt.scatter_mean, vt.scatter_min, vt.scatter_max, vt.scatter_softmax, vt.gather:
        source = x[:3] if function is vt.gather else x
        assert_same(function, script(function), source, index)
        assert_same(function, script(function), source.T, dim=1, offsets=offsets)
    assert_same(vt.scatter, script(vt.scatter), "variance", x, index, 4, correction=0)
    for function in vt.spherical_harmonics, vt.solid_harmonics:
        assert_same(function, script(function), x.view(3, 3, 3), 2, normalization="norm", polar_axis="y")
    for degrees in 2, [0, 1], [2, 1]:
        assert_same(sphericart.e3nn_spherical_harmonics, script(sphericart.e3nn_spherical_harmonics), degrees, x, True)

    module = vt.Harmonics(3, solid=True)
    scripted = script(module)
    assert_same(module.with_gradients, scripted.with_gradients, x)
    for weights in None, x, x[:, 0]:
        assert_same(module.sum, scripted.sum, x, weights, offsets=offsets)
    for module in sphericart.SphericalHarmonics(3), sphericart.SolidHarmonics(2):
        scripted = script(module)
        for name in "forward", "compute", "compute_with_gradients", "compute_with_hessians":
            assert_same(getattr(module, name), getattr(scripted, name), x)
        assert (scripted.l_max(), scripted.omp_num_threads()) == (module.l_max(), module.omp_num_threads())


def test_scripted_code_refuses_wrong_values():
    x, index = points(9)
    for words, function, arguments in [
        ("reduce is 'median'", ts.scatter, (x, index, 0, None, None, "median")),
        ("dim_size is -1", ts.scatter_sum, (x, index, 0, None, -1)),
        ("call scatter_max", vt.scatter, ("max", x, index)),
        ("each set needs its batch vector", tc.knn, (x, x, 1, index)),
        ("pbc has 2 flags", vt.radius_neighbors, (x, 1.0, 3.0, [True, True])),
        ("there is no cell", vt.radius_neighbors, (x, 1.0, None, torch.tensor(True))),
        ("cell", vt.radius_neighbors, (x, 1.0, torch.ones(4))),
        ("l_max", vt.spherical_harmonics, (x, 201)),
    ]:
        with pytest.raises((torch.jit.Error, RuntimeError), match=f"InvalidArgument: .*{words}"):
            script(function)(*arguments)


class Potential(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.plain = vt.VerletList(0.5, 0.1)
        self.filtered = vt.VerletList(0.6, 0.1, filter=vicinal.PairFilter(0.1, np.full((3, 3), 0.5)))
        self.harmonics, self.solid = vt.Harmonics(2), sphericart.SolidHarmonics(2)

    def forward(self, x: Tensor, batch: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        edges = self.filtered(vt.Points(x, batch, types=batch), cell[None], [True, True, False])
        energies = self.harmonics.sum(edges.vectors, 1 - edges.distances, offsets=edges.offsets).square().sum(1)
        edges = vt.radius_neighbors(vt.Points(x, batch), 0.4, cell[None], half=True, quantities=("distances",))
        energies = energies + vt.scatter_sum(edges.distances, edges.i, len(x))
        energies = energies + vt.knn_neighbors(x, 2, 1.5).distances.sum(1) + self.plain(x).distances.mean()
        graph = tc.radius_graph(x, 0.5, batch)
        features = self.solid.compute(vt.edge_vectors(x, graph[1], graph[0]))
        energies = energies + ts.scatter(features, graph[1], dim=0, dim_size=len(x), reduce="max").sum(1)
        energy = ts.scatter_add(energies, batch).sum() + x[tc.fps(x, batch, 0.5, False)].sum()
        gradient = torch.autograd.grad([energy], [x], create_graph=True)[0]
        assert gradient is not None
        return energy, -gradient


LOAD = """
import sys, torch, vicinal.torch
(x, batch, cell), model = torch.load(sys.argv[1] + "/inputs.pt"), torch.jit.load(sys.argv[1] + "/model.pt")
energy, forces = model(x.requires_grad_(), batch, cell.requires_grad_())
torch.save([energy, forces, torch.autograd.grad(forces.square().sum(), (x, cell))], sys.argv[1] + "/results.pt")
"""


def test_a_potential_trains_on_forces_in_another_process(tmp_path, run_python):
    model, (x, batch), cell = Potential(), points(30), torch.eye(3, dtype=torch.float64) + 0.1
    modules = list(model.modules())
    scripted = script(model)
    assert list(model.modules()) == modules
    assert_same(model, scripted, x, batch, cell)
    scripted.save(tmp_path / "model.pt")
    torch.save((x, batch, cell), tmp_path / "inputs.pt")
    run_python("-W", "ignore", "-c", LOAD, tmp_path)
    energy, forces = model(x.requires_grad_(), batch, cell.requires_grad_())
    expected = [energy, forces, torch.autograd.grad(forces.square().sum(), (x, cell))]
    assert_close(torch.load(tmp_path / "results.pt"), expected)


class StandIns(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.harmonics = sphericart.SphericalHarmonics(1)

    def forward(self, x, batch, y, batch_y, ptr):
        source, target = tc.radius_graph(x, 0.6, batch, max_num_neighbors=1 << 62)
        values = self.harmonics(x[source] - x[target])
        return (
            ts.scatter_mean(values, target, 0),
            ts.scatter_max(values, target, 0, dim_size=x.shape[0]),
            ts.scatter_softmax(values, target, 0),
            ts.scatter_logsumexp(x, batch, 0),
            ts.segment_coo(x, batch),
            ts.gather_csr(ts.segment_csr(x, ptr), ptr),
            tc.radius(x, y, 0.6, batch, batch_y, 8, ignore_same_index=True),
            tc.knn(x, y, 8, batch, batch_y),
            tc.knn_graph(x, 8, batch, batch_size=ptr.shape[0] - 1),
            tc.nearest(y, x),
            tc.fps(x, random_start=False),
            tc.fps(x, batch, y[0, 0], random_start=False),
            tc.fps(x, ratio=0.3, random_start=False, ptr=ptr),
            tc.grid_cluster(x, y[0]),
        )


@pytest.mark.parametrize("tracer", ["export", "make_fx"])
def test_sizes_stay_dynamic(tracer):
    def inputs(n, m, systems):
        batch = torch.arange(n) * systems // n
        ptr = torch.searchsorted(batch, torch.arange(systems + 1))
        return points(n)[0], batch, points(m)[0], torch.arange(m) * systems // m, ptr

    model, example = StandIns(), inputs(20, 11, 4)
    if tracer == "export":
        n, m = (torch.export.Dim(name, max=1 << 30) for name in "nm")  # PyTorch 2.7 slices only what has a bound.
        shapes = [{0: size} for size in (n, n, m, m, torch.export.Dim("offsets", min=3))]
        traced = torch.export.export(model, example, dynamic_shapes=shapes, strict=False).module()
    else:
        traced = make_fx(model, tracing_mode="symbolic")(*example)
    for sizes in (50, 17, 6), (6, 4, 2):  # On both sides of k and of max_num_neighbors.
        arguments = inputs(*sizes)
        assert_close(traced(*arguments), model(*arguments))


def test_what_others_look_for_in_the_originals():
    from vicinal.compat.torch_cluster import testing, typing
    from vicinal.compat.torch_scatter import placeholder

    assert "batch_size" in tc.knn.__doc__
    assert typing.WITH_PTR_LIST
    assert tc.rw.random_walk is tc.random_walk
    assert testing.tensor([1], testing.dtypes[0], testing.devices[0]).dtype == torch.float16
    with pytest.raises(ImportError):
        placeholder.scatter_placeholder()
