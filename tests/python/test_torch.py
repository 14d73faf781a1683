import copy

import pytest
import torch
import vicinal
import vicinal.torch as vt
from torch.autograd import gradcheck, gradgradcheck
from torch.testing import assert_close

INDEX, OFFSETS = [2, 0, -1, 2, 0, 2], [1, 3, 3, 6]


def leaf(*shape, device):
    return torch.randn(*shape, dtype=torch.float64, device=device, requires_grad=True)


def check_twice(function, *inputs):
    assert gradcheck(function, inputs, fast_mode=True) and gradgradcheck(function, inputs, fast_mode=True)


@pytest.mark.parametrize("grouping", ["index", "offsets"])
@pytest.mark.parametrize("operation", vicinal._scatter.OPERATIONS)
def test_scatter_gradients(device, operation, grouping):
    by = {grouping: torch.tensor(INDEX if grouping == "index" else OFFSETS, device=device)}

    def function(source):
        result = vt.scatter(operation, source, dim=1, **by)
        result = result[0] if operation in ("min", "max") else result
        return result.clamp(min=-1e3)  # Empty groups and skipped entries may be -inf.

    source = leaf(2, 3 if operation == "gather" else 6, 2, device=device)
    assert_close(function(source), vicinal.scatter(operation, source.detach(), dim=1, **by).clamp(min=-1e3))
    if operation in ("product", "variance", "stddev", "log_softmax"):
        assert gradcheck(function, source, fast_mode=True)
    else:
        check_twice(function, source)


@pytest.mark.parametrize("operation", ["sum", "mean", "max", "softmax", "log_softmax", "logsumexp"])
def test_a_long_narrow_source_gives_the_results_of_a_plan(device, operation):
    n = 1 << 21
    source, index = torch.randint(50, (n,), device=device).double(), torch.randint(-1, 9999, (n,), device=device)
    source[index == 0] = -torch.inf
    source[:4], index[:4] = torch.tensor([torch.inf, -torch.inf, torch.nan, torch.nan]), torch.tensor([1, 2, 3, -1])
    result, arg = vt.scatter(operation, source, index, 10_000), None
    if operation == "max":
        result, arg = result[0], torch.empty_like(result[1])
    assert_close(result, vicinal.scatter(operation, source, index, 10_000, arg=arg), equal_nan=True)
    if arg is not None:
        assert torch.equal(arg, vt.scatter_max(source, index, 10_000)[1])


@pytest.mark.parametrize("operation", ["product", "variance", "stddev"])
def test_long_narrow_floats_keep_the_accuracy_and_range_of_a_plan(device, operation):
    n = 1 << 21
    source, index = torch.randn(n, device=device), torch.randint(-1, 99_999, (n,), device=device)
    source[index == 0] = 0.1
    source[index == 1] = 1e8 + 8 * source[index == 1].sign()
    source[:4], index[:4] = torch.tensor([torch.inf, -0.0, torch.nan, torch.nan]), torch.tensor([2, 3, 4, -1])
    # Any sizeable part of these overflows or underflows a double.
    source[4:204], index[4:204] = torch.tensor([-1e30, 1e-30]).repeat_interleave(100), 5
    source[207:210], index[207:210] = torch.tensor([3e38, 3e38, -3e38]), 100_000
    source[204:207], index[204:207] = torch.tensor([2.0, -3, 7]), 99_999
    for correction in 0, 1:
        expected = vicinal.scatter(operation, source, index, 100_002, correction=correction)
        result = vt.scatter(operation, source, index, 100_002, correction=correction)
        assert_close(result, expected, rtol=4e-7, atol=0, equal_nan=True)
    assert result[99_999] == {"product": -42, "variance": 25, "stddev": 5}[operation]


@pytest.mark.parametrize(
    "operation", ["sum", "mean", "product", "stddev", "max", "logsumexp", "softmax", "log_softmax"]
)
def test_a_long_narrow_index_is_checked_and_leaves_no_fault_behind(device, operation):
    source, index = torch.ones(1 << 21, device=device), torch.zeros(1 << 21, dtype=torch.int64, device=device)
    index[777] = 5
    with pytest.raises(vicinal.DeviceFault, match="entry 777"):
        vt.scatter(operation, source, index, 5)
    assert vt.gather(source, index[:2]).tolist() == [1, 1]


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_the_gradient_of_a_mean_counts_past_the_range_of_16_bits(device, dtype):
    source, index = torch.ones(70_001, dtype=dtype, device=device, requires_grad=True), torch.zeros(70_001).long()
    for by in {"index": index.to(device)}, {"offsets": torch.tensor([0, 70_001], device=device)}:
        gradient = torch.autograd.grad(vt.scatter_mean(source, **by), source, source.new_tensor([4096]))[0]
        assert torch.equal(gradient, torch.full_like(source, 4096 / 70_001))


@pytest.mark.parametrize("solid", [False, True])
def test_harmonics_gradients(device, solid):
    harmonics, x = vt.Harmonics(3, solid=solid, polar_axis="y"), leaf(6, 3, device=device)
    offsets = torch.tensor(OFFSETS, device=device)
    check_twice(harmonics, leaf(2, 2, 3, device=device))
    check_twice(lambda x, w: harmonics.sum(x, w, offsets=offsets), x, leaf(6, 2, device=device))
    check_twice(lambda x: harmonics.sum(x, offsets=offsets), x)
    check_twice(lambda x: harmonics.with_gradients(x)[0], x)
    assert gradcheck(lambda x: harmonics.with_hessians(x)[:2], x, fast_mode=True)


def test_edge_vectors_differentiate_by_positions_and_cells(device):
    x, batch = leaf(7, 3, device=device), torch.tensor([0, 0, 0, 1, 1, 1, 1], device=device)
    cells = (3 * torch.eye(3, device=device) + 0.2 * leaf(2, 3, 3, device=device)).detach().requires_grad_()

    def geometry(x, cell, search=vt.radius_neighbors, **options):
        points = vt.Points(x, batch if cell.ndim == 3 else None)
        found = search(points, 3, cell, (True, False, True), **options)
        return found.vectors, found.distances

    for cell in cells, cells[0]:
        for ours, theirs, options in (
            (vt.radius_neighbors, vicinal.radius_neighbors, {"sorted": True}),
            (vt.knn_neighbors, vicinal.knn_neighbors, {"quantities": ("vectors", "distances")}),
        ):
            assert_close(geometry(x, cell, ours, **options), geometry(x.detach(), cell.detach(), theirs, **options))
        check_twice(lambda x, cell: geometry(x, cell, sorted=True, capacity=200), x, cell)


def test_cosine_distances_and_short_rows(device):
    x = leaf(3, 5, device=device)
    assert_close(
        vt.knn_neighbors(x, 4, metric="cosine").distances,
        vicinal.knn_neighbors(x.detach(), 4, metric="cosine").distances,
    )
    assert torch.equal(vt.nearest_neighbors(x, queries=x).j.cpu(), torch.arange(3))


def test_a_verlet_module_and_its_copy_give_the_pairs_of_a_search(device):
    x, verlet = leaf(40, 3, device=device), vt.VerletList(1.0, 0.3)
    for module in verlet, verlet, copy.deepcopy(verlet):
        x = x * 0.98
        assert_close(module(x, 4.0).distances.sort()[0], vt.radius_neighbors(x, 1.0, 4.0).distances.sort()[0])
    assert verlet.rebuilds == 1


def test_the_plain_package_does_not_drop_a_gradient_in_silence(device):
    x = leaf(4, 3, device=device)
    for call in (
        lambda: vicinal.radius_neighbors(x, 1),
        lambda: vicinal.spherical_harmonics(x, 1),
        lambda: vicinal.gather(x, [0]),
    ):
        with pytest.raises(vicinal.InvalidArgument, match="vicinal.torch"):
            call()


def test_an_out_is_known_to_have_changed(device):
    x, index = torch.ones(3, device=device), torch.arange(3, device=device)
    weights = leaf(3, device=device).float()
    loss = (x * weights).sum()
    vicinal.scatter_sum(x + 1, index, out=x)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


def test_means_of_many_or_large_values(device):
    index = torch.zeros(1, dtype=torch.int64, device=device)
    assert_close(vt.scatter_mean(torch.full((1 << 22,), 0.1, device=device), index.expand(1 << 22), 1).item(), 0.1)
    assert vt.scatter_mean(index.new_full((2,), 2**31 - 1).int(), index.expand(2), 1).item() == 2**31 - 1


def test_cells_mean_what_they_mean_without_gradients(device):
    x, batch = torch.rand(3, 2, device=device), torch.arange(3, device=device)
    for points, cell, pbc in (
        (x, 3.6, None),
        (x, [[1, 0, 0], [0, torch.nan, 0], [0, 0, 1]], (True, False, False)),
        (vt.Points(x, batch), [[[1, 0], [0, 1]]] * 3, [[True, True], [False, False], [False, True]]),
    ):
        ours, theirs = (module.radius_neighbors(points, 3.6, cell, pbc, sorted=True) for module in (vt, vicinal))
        assert_close(ours.distances, theirs.distances)


def test_padding_gives_the_cell_no_nan(device):
    cell = (2 * torch.eye(3, device=device)).requires_grad_()
    edges = vt.radius_neighbors(torch.rand(2, 3, device=device), 2.1, cell, capacity=99)
    assert (
        torch.autograd.grad(vt.scatter_sum(1 / edges.vectors.norm(dim=1), edges.i, 2).sum(), cell)[0].isfinite().all()
    )


@pytest.mark.parametrize("capacity", [600, None])
def test_compile_has_no_graph_break(device, capacity):
    harmonics = vt.Harmonics(2)

    def energy(x, cell):
        edges = vt.radius_neighbors(vt.Points(x), 1.5, cell, capacity=capacity)
        weights = vt.scatter_softmax(edges.distances, edges.i, x.shape[0])
        sums = vt.scatter_sum(harmonics(edges.vectors) * weights[:, None], offsets=edges.offsets)
        sums = sums + harmonics.sum(edges.vectors, weights, offsets=edges.offsets)
        return (
            vt.scatter_max(vt.gather(sums, edges.j), edges.i, x.shape[0])[0].sum()
            + vt.knn_neighbors(x, 2).distances.sum()
        )

    x, cell = leaf(12, 3, device=device), (3 * torch.eye(3, dtype=torch.float64, device=device)).requires_grad_()
    with torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True):
        compiled = torch.compile(energy, fullgraph=True, backend="aot_eager")(x, cell)
    assert_close(torch.autograd.grad(compiled, (x, cell)), torch.autograd.grad(energy(x, cell), (x, cell)))


def test_sizes_that_contradict_the_offsets_are_refused():
    source, offsets = torch.ones(6), torch.tensor([0, 2, 2, 6])
    assert vt.scatter_sum(source, offsets=offsets, dim_size=3, length=6).tolist() == [2, 0, 4]
    with pytest.raises(vicinal.InvalidArgument, match="make 3 groups, but dim_size or out has 5"):
        vt.scatter_sum(source, offsets=offsets, dim_size=5)
    with pytest.raises(vicinal.InvalidArgument, match="6 entries, but length is 4"):
        vt.scatter_sum(source, offsets=offsets, length=4)


def test_feature_vectors_take_no_cell():
    for sample, cell in (vicinal.farthest_points, 2.0), (vt.farthest_points, torch.eye(3)):
        with pytest.raises(vicinal.InvalidArgument, match="above three they take no cell"):
            sample(torch.rand(8, 4), 3, cell=cell)


def test_what_a_capture_takes_for_a_missing_size(device):
    edges = torch.tensor([[7, 7, 7, 7, 7], [900, -1, 3, 900, 3]], device=device)
    assert vt._captures.renumbered(edges, 1).tolist() == [[0, 0, 0, 0, 0], [3, -1, 1, 3, 1]]
    vt._captures.remember_size(edges[1], 901)
    assert [vt._captures.remembered_size(each) for each in (edges[1], edges[0], edges[1].clone())] == [901, None, None]
