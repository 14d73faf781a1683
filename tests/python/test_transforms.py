"""torch.func, forward mode, batched gradients and symbolic tracing, against the same functions in plain PyTorch."""

import pytest
import torch
import vicinal
import vicinal.torch as vt
from torch import func
from torch.autograd import gradcheck, gradgradcheck
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

pytestmark = pytest.mark.filterwarnings("ignore")
INDEX, OFFSETS = [2, 0, -1, 2, 0, 2], [1, 3, 3, 6]
SECOND = {
    "hessian": func.hessian,
    "reverse twice": lambda f: func.jacrev(func.jacrev(f)),
    "forward twice": lambda f: func.jacfwd(func.jacfwd(f)),
    "reverse of forward": lambda f: func.jacrev(func.jacfwd(f)),
    "vectorized": lambda f: lambda x: torch.autograd.functional.hessian(f, x, vectorize=True),
}


def leaf(*shape, device):
    return torch.randn(*shape, dtype=torch.float64, device=device, requires_grad=True)


def check_all_modes(function, *inputs, twice=True):
    options = {"fast_mode": True, "check_batched_grad": True}
    assert gradcheck(function, inputs, check_forward_ad=True, check_batched_forward_grad=True, **options)
    assert not twice or gradgradcheck(function, inputs, check_fwd_over_rev=True, **options)


@pytest.mark.parametrize("grouping", ["index", "offsets"])
@pytest.mark.parametrize("operation", vicinal._scatter.OPERATIONS)
def test_scatter_in_all_modes(device, operation, grouping):
    by = {grouping: torch.tensor(INDEX if grouping == "index" else OFFSETS, device=device)}

    def function(source):
        result = vt.scatter(operation, source, dim=1, **by)
        return (result[0] if operation in ("min", "max") else result).clamp(min=-1e3)

    sources = leaf(3, 2, 3 if operation == "gather" else 6, device=device)
    check_all_modes(function, sources[0], twice=operation not in ("product", "variance", "stddev", "log_softmax"))
    assert_close(func.vmap(function)(sources), torch.stack([function(each) for each in sources]))
    expected = torch.autograd.functional.jacobian(function, sources[0])
    for jacobian in func.jacrev, func.jacfwd:
        assert_close(jacobian(function)(sources[0]), expected)


def test_harmonics_and_edges_in_all_modes(device):
    harmonics, x, offsets = vt.Harmonics(2), leaf(6, 3, device=device), torch.tensor(OFFSETS, device=device)
    cell = (2 * torch.eye(3, device=device) + 0.1 * leaf(3, 3, device=device)).detach().requires_grad_()
    check_all_modes(harmonics, x)
    check_all_modes(harmonics.with_gradients, x, twice=False)
    check_all_modes(lambda x, w: harmonics.sum(x, w, offsets=offsets), x, leaf(6, 2, device=device))
    i, j = torch.tensor([INDEX, INDEX[::-1]], device=device)
    shifts = torch.randint(-1, 2, (6, 3), device=device)
    check_all_modes(
        lambda x, y, cell: vt.edge_vectors(x, i, j, shifts, cell, queries=y), x, leaf(3, 3, device=device), cell
    )
    for search in (
        lambda x, cell: vt.radius_neighbors(x, 1.5, cell, sorted=True, capacity=99),
        lambda x, cell: vt.radius_neighbors(x, 1.5, cell, queries=x[:2] + 0.1, sorted=True, quantities=["distances"]),
        lambda x, cell: vt.knn_neighbors(x, 2, cell),
    ):
        check_all_modes(lambda x, cell, search=search: search(x, cell).distances, x, cell)


def energies(x, cell):
    """A potential through vicinal, and one through PyTorch alone on the pairs of these points."""
    pairs = vicinal.radius_neighbors(x, 1.6, cell)

    def ours(x):
        edges = vt.radius_neighbors(x, 1.6, cell)
        terms = vt.spherical_harmonics(edges.vectors, 1, normalization="norm") * (1.6 - edges.distances[:, None]) ** 3
        return vt.scatter_sum(terms, edges.i, len(x)).square().sum()

    def plain(x):
        vectors = x[pairs.j] - x[pairs.i] + pairs.shifts.double() @ cell
        r = vectors.norm(dim=1, keepdim=True)
        terms = torch.cat([r, vectors], 1) / r * (1.6 - r) ** 3
        return terms.new_zeros(len(x), 4).index_add(0, pairs.i, terms).square().sum()

    return ours, plain


@pytest.mark.parametrize("transform", SECOND)
def test_the_hessian_of_a_potential(device, transform):
    x, cell = leaf(4, 3, device=device).detach(), 2 * torch.eye(3, dtype=torch.float64, device=device)
    ours, plain = energies(x, cell)
    assert_close(func.grad(ours)(x), func.grad(plain)(x))
    assert_close(SECOND[transform](ours)(x), func.hessian(plain)(x))


def test_a_batch_of_searches_needs_a_capacity(device):
    def forces(x, capacity):
        return func.grad(lambda x: (1 - vt.radius_neighbors(x, 1.0, capacity=capacity).distances).square().sum())(x)

    batch = torch.rand(3, 9, 3, device=device) * torch.tensor([1, 2, 3], device=device)[:, None, None]
    assert_close(func.vmap(lambda x: forces(x, 99))(batch), torch.stack([forces(x, None) for x in batch]))
    with pytest.raises(vicinal.InvalidArgument, match="pass a capacity"):
        func.vmap(lambda x: forces(x, None))(batch)


def test_a_batch_of_indices_needs_a_size():
    with pytest.raises(vicinal.InvalidArgument, match="pass dim_size"):
        func.vmap(vt.scatter_sum)(torch.ones(2, 3), torch.tensor([[0, 1, 1], [0, 0, 2]]))


@pytest.mark.parametrize("operation", ["sum", "max"])
def test_the_forward_jacobian_by_an_empty_source(operation):
    def function(source):
        result = vt.scatter(operation, source, torch.zeros(0, dtype=torch.int64), 2)
        return result[0] if operation == "max" else result

    assert func.jacfwd(function)(torch.ones(0)).shape == (2, 0)


@pytest.mark.parametrize("search", [lambda x: vt.radius_neighbors(x, 1.0), lambda x: vt.knn_neighbors(x, 2)])
def test_a_search_in_open_space_traces_with_symbols(search):
    traced, x = make_fx(lambda x: search(x).distances, tracing_mode="symbolic")(torch.rand(5, 3)), torch.rand(9, 3)
    assert torch.equal(traced(x), search(x).distances)


def test_a_forward_jacobian_compiles():
    jacobian, x = func.jacfwd(vt.Harmonics(2)), torch.randn(3, 3)
    assert_close(torch.compile(jacobian, backend="aot_eager", fullgraph=True)(x), jacobian(x))


def test_no_grad_holds_for_outer_transforms_too():
    def function(x):
        with torch.no_grad():
            constant = vt.solid_harmonics(x, 1).sum()
        return (x * constant).sum()

    assert not func.jacrev(func.jacrev(function))(torch.rand(2, 3)).any()


def test_a_third_derivative_is_refused_only_if_it_is_taken():
    def energy(x):
        return vt.spherical_harmonics(x, 2).exp().sum()

    x, direction = leaf(2, 3, device="cpu"), leaf(2, 3, device="cpu")
    product = torch.autograd.functional.hvp(energy, x, direction)[1]
    assert_close(product, (func.hessian(energy)(x) * direction).sum((2, 3)))
    with pytest.raises(NotImplementedError, match="third"):
        func.jacrev(func.hessian(energy))(x)


class Forces(torch.nn.Module):
    def __init__(self, with_skin):
        super().__init__()
        self.verlet, self.harmonics = vt.VerletList(1.5, 0.2) if with_skin else None, vt.Harmonics(2)

    def energy(self, x, cell, batch):
        points = vt.Points(x, batch)
        edges = self.verlet(points, cell) if self.verlet else vt.radius_neighbors(points, 1.5, cell)
        sums = self.harmonics.sum(edges.vectors, 1.5 - edges.distances, offsets=edges.offsets)
        messages = vt.gather(sums, edges.j) * self.harmonics(edges.vectors)
        return vt.scatter_mean(vt.scatter_sum(messages, offsets=edges.offsets).sum(1).tanh(), batch)

    def forward(self, x, cell, batch):
        x, cell = x.detach().requires_grad_(), cell.detach().requires_grad_()
        energy = self.energy(x, cell, batch)
        return energy.detach(), *torch.autograd.grad(energy.sum(), (x, cell))


@pytest.mark.parametrize("with_skin", [False, True])
def test_traced_and_exported_graphs_serve_other_sizes(device, with_skin):
    def systems(count, size):
        cells = torch.eye(3, device=device) * (2.5 + torch.rand(count, 1, 1, device=device))
        return 3 * torch.rand(count * size, 3, device=device), cells, torch.arange(count * size, device=device) // size

    model, first, other = Forces(with_skin), systems(2, 7), systems(5, 11)
    traced = make_fx(model, tracing_mode="symbolic", _allow_non_fake_inputs=True)(*first)
    assert_close(traced(*other), model(*other))
    points, cells = torch.export.Dim("points", max=1 << 30), torch.export.Dim("cells", min=2)
    model.forward = model.energy
    exported = torch.export.export(model, first, dynamic_shapes=({0: points}, {0: cells}, {0: points}), strict=False)
    assert_close(exported.module()(*other), model(*other))


def test_opcheck(device):
    ops, x, source = torch.ops.vicinal, leaf(6, 3, device=device), leaf(6, 2, device=device)
    index, offsets = torch.tensor(INDEX, device=device), torch.tensor(OFFSETS, device=device)
    cell, seed, degrees = 3 * torch.eye(3, device=device), index[:1], (2, False, 0, False)
    sets, edges, all_three = (
        (x.detach(), None, cell, 7, None, None, None, None),
        (offsets, offsets.flip(0), 7),
        (True,) * 3,
    )
    verlet, pairs = vt.VerletList(2, 1), (index, index.flip(0), None, None)
    for op, *arguments in (
        (ops.scatter, source, index, 3, 0, 0, 4, 1),
        (ops.scatter, source, offsets, 2, 2, 0, 3, 1),
        (ops.scatter_extremum, source, index, 5, 0, 0, 4),
        (ops.harmonics, x, *degrees),
        (ops.harmonics_gradients, x, *degrees),
        (ops.harmonics_backward, x, leaf(6, 9, device=device), *degrees),
        (ops.harmonics_sum, x, source, offsets, *degrees),
        (ops.edge_vectors, x, None, None, *pairs, 1.0),
        (ops.edge_gradients, x, None, None, *pairs, 3, None, 1, True, False, False),
        (ops.radius, *sets, 2.0, False, False, False, None, False, False, None, False, *all_three),
        (ops.verlet, *sets, verlet._key, verlet._lengths, 0, False, False, 0, 200, False, *all_three),
        (ops.knn, *sets, 2, False, None, False, *all_three),
        (ops.farthest_points, *sets, 3, None, None, None, seed, False, None),
        (ops.grid_cluster, x, None, None, 0, None, None, None, None, cell[0, :1], None, None, True, False),
        (ops.greedy_matching, *edges, None, seed),
        (ops.random_walks, *edges, offsets, 2, True, 1.0, 1.0, False, seed),
        (ops.sample_edges, offsets, index[:2], 2, 0.0, seed),
    ):
        assert set(torch.library.opcheck(op, tuple(arguments)).values()) == {"SUCCESS"}
