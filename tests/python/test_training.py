"""What a training run relies on: harmless padding, and sums that repeat and stay accurate."""

import pytest
import torch
import vicinal
import vicinal.torch as vt
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

REDUCTIONS = "sum", "mean", "min", "max", "product", "variance", "stddev", "logsumexp", "softmax", "log_softmax"


def first(result):
    return result[0] if isinstance(result, tuple) else result


@pytest.mark.parametrize("with_skin", [False, True])
def test_a_smooth_potential_needs_no_mask(device, with_skin):
    x = (4 * torch.rand(30, 3, dtype=torch.float64, device=device)).requires_grad_()
    cell = (4 * torch.eye(3, dtype=x.dtype, device=device)).requires_grad_()
    scale = x.new_tensor(0.7, requires_grad=True)

    def gradients(capacity):
        search = (
            vt.VerletList(1.5, 0.2) if with_skin else lambda x, cell, **more: vt.radius_neighbors(x, 1.5, cell, **more)
        )
        edges = search(x, cell, capacity=capacity)
        assert (edges.distances[edges.j < 0] == 1.5).all()
        r = edges.vectors.norm(dim=1)
        energy = ((1 - r / 1.5) ** 2 * (scale * edges.vectors[:, 1] / r + 1 / (scale * edges.distances))).sum()
        forces, stress = torch.autograd.grad(energy, (x, cell), create_graph=True)
        return energy, forces, stress, torch.autograd.grad(forces.square().sum(), scale)

    assert_close(gradients(999), gradients(None))


def test_edge_vectors_pad_to_a_given_cutoff():
    vectors = vt.edge_vectors(torch.eye(2), [0, -1], [1, -1], cutoff=3)
    assert vectors.tolist() == [[-1, 1], [3, 0]]


@pytest.mark.parametrize("operation", REDUCTIONS)
@pytest.mark.parametrize("by_offsets", [False, True])
def test_a_skipped_entry_has_no_gradient_and_spoils_none(device, operation, by_offsets):
    def gradient(values, upstream):
        source = torch.tensor(values, device=device, requires_grad=True)
        index = torch.tensor([0, 0, 0, -1][: len(values)], device=device)
        grouping = {"offsets": index.new_tensor([0, 3])} if by_offsets else {"index": index}
        result = first(vt.scatter(operation, source, **grouping))
        return torch.autograd.grad(result, source, source.new_tensor(upstream[: len(result)]))[0]

    for junk in torch.nan, torch.inf, 0.0:
        padded = gradient([1.0, 2, 4, junk], [1, 2, 3, torch.inf])
        assert padded[3] == 0
        assert_close(padded[:3], gradient([1.0, 2, 4], [1, 2, 3]))


def test_an_edge_past_the_rows_of_a_fused_sum_has_no_gradient(device):
    vectors = torch.tensor([[1.0, 2, 3], [torch.nan] * 3], device=device, requires_grad=True)
    weights = torch.tensor([2, torch.inf], device=device, requires_grad=True)
    total = vt.Harmonics(2).sum(vectors, weights, offsets=torch.tensor([0, 1], device=device)).sum()
    for gradient in torch.autograd.grad(total, (vectors, weights), create_graph=True):
        assert gradient[0].isfinite().all() and not gradient[1].any()


@pytest.mark.parametrize("length", [3e19, 1e-23])
def test_distances_have_the_range_of_their_type(device, length):
    x = torch.tensor([[0.0, 0, 0], [length, 0, 0]], device=device, requires_grad=True)
    distances = vt.radius_neighbors(x, 2 * length).distances
    assert_close(distances, vicinal.radius_neighbors(x.detach(), 2 * length).distances, atol=0, rtol=1e-6)
    assert_close(torch.autograd.grad(distances.sum(), x)[0][:, 0], x.new_tensor([-2, 2]))


def test_long_reductions_repeat_and_stay_accurate(device):
    source = 1 + torch.rand(1 << 21, device=device) / 1e6
    index = torch.randint(3, source.shape, device=device)
    for operation in REDUCTIONS if device == "cuda" else ("sum", "softmax"):
        once = first(vt.scatter(operation, source, index, 3))
        assert torch.equal(once, first(vt.scatter(operation, source, index, 3))), operation
        assert_close(once, first(vt.scatter(operation, source.double(), index, 3)).float(), atol=0, rtol=1e-6)

    weights = source[:3].clone().requires_grad_()
    gradients = [torch.autograd.grad(vt.gather(weights, index), weights, source / 10)[0] for _ in range(2)]
    assert torch.equal(*gradients)
    assert_close(gradients[0], torch.bincount(index, source.double() / 10).float(), atol=0, rtol=1e-6)


@pytest.mark.parametrize("is_reentrant", [False, True])
def test_a_checkpoint_survives_a_rebuild_before_its_backward(device, is_reentrant):
    first = 6 * torch.rand(300, 3, dtype=torch.float64, device=device)
    x, verlet = (first + 0.2 * torch.rand_like(first)).requires_grad_(), vt.VerletList(1.5, 0.8)
    verlet(first, 6.0)
    distances = checkpoint(lambda x: verlet(x, 6.0).distances, x, use_reentrant=is_reentrant)
    verlet(first.flip(0), 6.0)
    distances.square().sum().backward()
    assert_close(x.grad, torch.autograd.grad(vt.radius_neighbors(x, 1.5, 6.0).distances.square().sum(), x)[0])


@pytest.mark.filterwarnings("ignore")
def test_a_compiled_verlet_list_is_refused_under_a_checkpoint():
    x, verlet = torch.rand(9, 3, requires_grad=True), vt.VerletList(0.5, 0.1)

    def distances(x):
        return verlet(x, capacity=99).distances

    for function in (
        torch.compile(lambda x: checkpoint(distances, x, use_reentrant=False), backend="aot_eager"),
        lambda x: checkpoint(torch.compile(distances, backend="aot_eager"), x, use_reentrant=False),
    ):
        with pytest.raises(RuntimeError, match="before the checkpoint"):
            function(x).sum().backward()


def test_a_compiled_skip_does_not_count_on_a_call_that_was_dropped():
    verlet, x = vt.VerletList(1.5, 0.1), torch.arange(10.0)
    verlet(2 * x)

    def count(x):
        verlet(x, capacity=99)
        return verlet(x, capacity=99, rebuild="skip").offsets[-1]

    assert torch.compile(count, backend="aot_eager", fullgraph=True)(x) == 18


def test_a_fused_sum_takes_the_weights_of_autocast(device):
    vectors, offsets = torch.randn(5, 3, device=device), torch.tensor([0, 2, 5], device=device)
    with torch.autocast(device, torch.bfloat16):
        weights = torch.nn.Linear(3, 2, device=device)(vectors)
        sums = vt.Harmonics(2).sum(vectors, weights, offsets=offsets)
    assert torch.equal(sums, vt.Harmonics(2).sum(vectors, weights.float(), offsets=offsets))
