"""Against loops that follow torch_scatter's documented results."""

import contextlib
import itertools
import math

import pytest
import torch
import vicinal
from torch.autograd import gradcheck
from torch.testing import assert_close
from vicinal.compat import torch_scatter as ts

FOLDS = {"sum": sum, "mul": math.prod, "min": min, "max": max, "mean": sum}


def by_loops(reduce, src, index, dim, size, old=None):
    index, dim = ts.utils.broadcast(index, src, dim).cpu(), dim % src.ndim
    shape = [size if axis == dim else extent for axis, extent in enumerate(src.shape)]
    out, arg, src = torch.zeros(shape, dtype=src.dtype), torch.full(shape, src.shape[dim]), src.cpu()
    for place in itertools.product(*map(range, shape)):
        line = (*place[:dim], slice(None), *place[dim + 1 :])
        members = {e: value for e, value in enumerate(src[line].tolist()) if index[line][e] == place[dim]}
        values = [*members.values(), *([] if old is None else [old])]
        result = FOLDS[reduce](values) if values or reduce == "mul" else 0
        if reduce == "mean":
            result = result / max(len(members), 1) if src.is_floating_point() else result // max(len(members), 1)
        out[place] = result
        arg[place] = next((e for e, value in members.items() if value == result), src.shape[dim])
    return out, arg


SHAPES = [
    ((6,), (6,), -1),
    ((6, 2), (6,), 0),
    ((2, 6), (6,), -1),
    ((2, 5), (2, 5), 1),
    ((5, 2), (5, 2), 0),
    ((2, 4, 2), (2, 4), 1),
    ((2, 4, 2), (1, 4), -2),
    ((3, 2), (1,), 0),
    ((2, 2, 3), (2, 2), 2),
    ((2, 1, 4, 1, 2), (4,), 2),
    ((2, 1, 4, 1, 2), (2, 1, 4), 2),
    ((2, 1, 3, 1, 2), (2, 1, 3, 1, 2), 2),
    ((0, 2), (0,), 0),
]


@pytest.mark.parametrize("reduce", FOLDS)
@pytest.mark.parametrize("dtype", [torch.float64, torch.int32, torch.bfloat16])
def test_scatter(device, reduce, dtype):
    for (shape, index_shape, dim), old in itertools.product(SHAPES, (None, 1)):
        src, index = torch.randint(-2, 3, shape, device=device).to(dtype), torch.randint(3, index_shape, device=device)
        expected, arg = by_loops(reduce, src, index, dim, 4, old)
        out = None if old is None else torch.full_like(expected, old, device=device)
        result = getattr(ts, f"scatter_{reduce}")(src, index, dim, out, 4)
        if reduce in ("min", "max"):
            assert torch.equal(result[1].cpu(), arg)
            result = result[0]
        assert_close(result.cpu(), expected)
        assert out is None or result is out


@pytest.mark.parametrize("reduce", ["sum", "mean", "min", "max"])
def test_segments(device, reduce):
    for shape, index_shape in (
        ((6,), (6,)),
        ((6, 2), (6,)),
        ((2, 5, 2), (2, 5)),
        ((2, 5), (1, 5)),
        ((1, 2, 3, 1, 2), (1, 2, 3)),
    ):
        src, index = torch.randn(shape, device=device), torch.randint(3, index_shape, device=device).sort()[0]
        indptr = torch.searchsorted(index, torch.arange(5, device=device).expand(*index_shape[:-1], 5).contiguous())
        expected = by_loops(reduce, src, index, index.ndim - 1, 4)[0].to(device)
        assert_close(ts.segment_coo(src, index, dim_size=4, reduce=reduce), expected)
        assert_close(ts.segment_csr(src, indptr, torch.full_like(expected, 9), reduce), expected)
        assert_close(
            ts.segment_coo(src, index, torch.full_like(expected, 0.5), reduce=reduce).cpu(),
            by_loops(reduce, src, index, index.ndim - 1, 4, 0.5)[0],
        )
        gathered = expected.gather(index.ndim - 1, ts.utils.broadcast(index, src, index.ndim - 1))
        assert_close((ts.gather_coo(expected, index), ts.gather_csr(expected, indptr)), (gathered, gathered))


def test_long_and_bad_segments(device):
    indptr = torch.tensor([3, 5, 5, 70000, 70001, 99999], device=device)
    for features in (), (8,):
        src = torch.randn(100000, *features, dtype=torch.float64, device=device)
        rows = [src[start:end] for start, end in itertools.pairwise(indptr.tolist())]
        assert_close(ts.segment_csr(src, indptr), torch.stack([row.sum(0) for row in rows]))
        assert torch.equal(ts.segment_max_csr(src, indptr)[1][2], 5 + rows[2].argmax(0))
        with pytest.raises(vicinal.DeviceFault, match="group 4"):
            ts.segment_csr(src[:80000], indptr)
    with pytest.raises(ValueError, match="have 3 axes"):
        ts.segment_csr(src, indptr.view(1, 1, -1))


def test_segments_and_gathers_write_any_out(device):
    src, indptr = torch.arange(12.0, device=device).view(6, 2), torch.tensor([1, 3, 3, 5], device=device)
    sums, old = ts.segment_csr(src, indptr), src.clone()
    assert sums.tolist() == [[6, 8], [0, 0], [14, 16]]
    assert ts.gather_csr(sums, indptr).tolist() == [[0, 0], [6, 8], [6, 8], [14, 16], [14, 16]]
    transposed = src.new_ones(2, 6).t()
    assert ts.gather_csr(sums, indptr, transposed) is transposed
    assert transposed.tolist() == [[1, 1], [6, 8], [6, 8], [14, 16], [14, 16], [1, 1]]
    assert torch.equal(ts.gather_coo(src, torch.arange(6, device=device).flip(0), src), old.flip(0))
    assert torch.equal(ts.segment_csr(old, indptr, old[:3]), sums)
    for bad in [1, 3, 2, 5], [-1, 3, 3, 5], [1, 3, 3, 7]:
        with pytest.raises(vicinal.DeviceFault, match="offsets"):
            ts.gather_csr(sums, indptr.new_tensor(bad), transposed)

    saved = sums * sums.new_ones((), requires_grad=True)
    ts.segment_csr(src, indptr, sums)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        saved.sum().backward()


def test_gather_csr_names_the_offsets_that_fall(device):
    with pytest.raises(vicinal.DeviceFault, match="group 2"):
        ts.gather_csr(torch.ones(3, device=device), torch.tensor([0, 3, 4, 2], device=device))


def test_nothing_but_padding_gives_no_groups(device):
    index = torch.full((1 << 22,), -1, device=device)
    assert ts.scatter_add(index.float(), index).shape == (0,)


@pytest.mark.skipif(not hasattr(torch.jit, "trace"), reason="this PyTorch has no torch.jit.trace")
@pytest.mark.filterwarnings("ignore")
def test_a_trace_is_refused():
    indptr = torch.tensor([0, 1])
    for function in ts.segment_csr, ts.gather_coo, ts.scatter_sum:
        with pytest.raises(NotImplementedError, match="would freeze"):
            torch.jit.trace(function, (torch.ones(2), indptr))


def test_complex_values(device):
    src = torch.randn(2, 5, dtype=torch.complex128, device=device, requires_grad=True)
    index = torch.tensor([0, 2, 0, 2, 2], device=device)
    sums = src.new_zeros(2, 3).index_add(1, index, src)
    assert_close(ts.scatter_add(src.conj(), index.expand(2, 5)), sums.conj())
    assert_close(ts.scatter_mean(src, index), sums / index.new_tensor([2, 1, 3]))
    assert_close(ts.scatter_mean(src, index, out=src.new_ones(2, 3)), (sums + 1) / index.new_tensor([2, 1, 3]))
    assert gradcheck(lambda values: ts.scatter_sum(values, index), src)
    with pytest.raises(ValueError, match="complex"):
        ts.scatter_max(src, index)


def test_sizes_types_and_uncovered_entries(device):
    src, index = torch.tensor([200, 100, 7], dtype=torch.uint8, device=device), torch.tensor([2, 2, 0], device=device)
    assert ts.scatter_mean(src, index).tolist() == [7, 0, 150]
    assert ts.scatter(src, index, reduce="max").dtype == torch.uint8
    assert ts.scatter_add(src[:0], index[:0]).shape == (0,)
    with contextlib.suppress(vicinal.DeviceFault):  # Whether or not it raises, no later call may.
        ts.scatter_mean(torch.ones(3, 0, device=device), index, 0, dim_size=1)
    assert ts.gather_coo(src.float(), index).tolist() == [7, 7, 200]
    assert ts.gather_csr(src[:1], index.new_tensor([1, 2]), torch.ones_like(src)).tolist() == [1, 200, 1]
    with pytest.raises(ValueError, match="reduce is 'mul'"):
        ts.segment_csr(src, index, reduce="mul")


def test_narrow_outs_masked_groups_and_empty_offsets(device):
    pair = torch.zeros(2, dtype=torch.int64, device=device)
    assert ts.scatter_mean((pair + 200).byte(), pair, out=pair[:1].byte()).item() == 200
    assert ts.segment_csr(torch.ones(0, 2, device=device), pair[:0]).shape == (0, 2)
    src, index = torch.tensor([-math.inf, 1], device=device, requires_grad=True), torch.arange(2, device=device)
    assert ts.scatter_log_softmax(src, index).tolist() == [-math.inf, 0]
    assert torch.autograd.grad(ts.scatter_logsumexp(src, index)[1], src)[0].tolist() == [0, 1]
    assert torch.autograd.grad(ts.scatter_std(src[1:], pair[:1], out=src.new_zeros(1)), src)[0].tolist() == [0, 0]


def test_composites(device):
    src, index = torch.randn(2, 5, dtype=torch.float64, device=device), torch.tensor([0, 2, 0, 2, 2], device=device)
    members, zero = (src[:, index == 0], src[:, index == 2]), src.new_zeros(2)

    def by_group(function):
        return torch.stack([function(members[0]), zero, function(members[1])], 1)

    assert_close(ts.scatter_logsumexp(src, index), by_group(lambda x: x.logsumexp(1)))
    assert_close(ts.scatter_logsumexp(src, index, out=src.new_zeros(2, 3)), by_group(lambda x: x.exp().sum(1).log1p()))
    assert_close(ts.scatter_std(src, index), by_group(lambda x: x.std(1)))
    assert_close(
        ts.scatter_std(src, index, out=src.new_zeros(2, 3), unbiased=False), by_group(lambda x: x.std(1, correction=0))
    )
    assert_close(ts.scatter_softmax(src, index, out=torch.empty_like(src))[:, index == 2], members[1].softmax(1))
    assert_close(ts.scatter_log_softmax(src, index)[:, index == 0], members[0].log_softmax(1))


@pytest.mark.parametrize("name", ["sum", "mul", "mean", "max", "std", "logsumexp"])
def test_gradients_with_and_without_out(device, name):
    src, index = (
        torch.randn(6, dtype=torch.float64, device=device, requires_grad=True),
        torch.arange(6, device=device) % 2,
    )
    for old in None, src.new_ones(2):

        def function(src, old=old):
            result = getattr(ts, f"scatter_{name}")(src, index, out=None if old is None else old.clone())
            return result[0] if name == "max" else result

        assert gradcheck(function, src)


def test_an_out_that_does_not_fit_is_refused(device):
    src = torch.ones(6, 1, device=device)
    index, indptr = torch.tensor([0, 0, 2, 2, 2, 2], device=device), torch.tensor([0, 2, 2, 6], device=device)
    calls = [
        (3, lambda out: ts.scatter_sum(src, index, 0, out)),
        (3, lambda out: ts.scatter_max(src, index, 0, out)),
        (3, lambda out: ts.segment_mean_coo(src, index, out)),
        (3, lambda out: ts.segment_csr(src, indptr, out)),
        (3, lambda out: ts.segment_max_csr(src, indptr, out)),
        (6, lambda out: ts.scatter_softmax(src, index, 0, out=out)),
        (6, lambda out: ts.gather_coo(src[:3], index, out)),
        (6, lambda out: ts.gather_csr(src[:3], indptr, out)),
    ]
    for rows, call in calls:
        for out in src.new_zeros(rows, 4), src.new_zeros(rows, rows, 1), src.new_zeros(rows, 1, dtype=torch.int64):
            with pytest.raises(vicinal.InvalidArgument, match="out is"):
                call(out)
            assert not out.any()
    with pytest.raises(vicinal.InvalidArgument, match="out is"):
        ts.segment_csr(src, indptr[:2], src.new_zeros(3, 1))


def test_groupings_of_the_wrong_rank_or_device_are_refused():
    z, pairs = torch.ones(2, dtype=torch.complex64), torch.tensor([[0, 1], [1, 1]])
    for function in ts.scatter_sum, ts.gather_coo, ts.segment_csr:
        with pytest.raises(vicinal.InvalidArgument, match="2 axes, but the source has only 1"):
            function(z, pairs)
    for function in ts.segment_coo, ts.gather_coo, ts.segment_csr, ts.gather_csr:
        with pytest.raises(vicinal.InvalidArgument, match="has no axes"):
            function(z.real, torch.tensor(1))
    with pytest.raises(vicinal.InvalidArgument, match="meta device"):
        ts.segment_csr(torch.ones(2, requires_grad=True), pairs[0].to("meta"))


def test_lazily_negated_values_and_gradients(device):
    src, indptr = torch.arange(3.0, device=device, requires_grad=True), torch.tensor([0, 1, 3], device=device)
    assert ts.segment_csr(torch.complex(src, src).detach().conj().imag, indptr).tolist() == [0, -3]
    sums = ts.segment_csr(src, indptr)
    (torch.complex(torch.zeros_like(sums), sums).conj() * 1j).real.sum().backward()
    assert src.grad.tolist() == [1, 1, 1]


@pytest.mark.parametrize("dim", [0, 1])
def test_a_long_sum_takes_every_entry_and_names_its_offender(dim):
    length = 300_001
    src, index = torch.full((length, 2), 0.1).movedim(0, dim), torch.arange(length) % 3
    expected = (index.bincount().double() * float(src[0, 0])).float()[:, None].expand(3, 2).movedim(0, dim)
    assert torch.equal(ts.scatter_sum(src, index, dim), expected)
    assert torch.equal(ts.scatter_sum(src, index[:, None].repeat(1, 2).movedim(0, dim), dim), expected)
    with pytest.raises(vicinal.InvalidArgument, match="300000"):
        ts.scatter_sum(src, index[1:], dim)
    index[299_000] = 3
    with pytest.raises(vicinal.DeviceFault, match="299000"):
        ts.scatter_sum(src, index, dim, dim_size=3)


def test_composites_are_in_the_modules_of_the_original():
    assert ts.composite.softmax.scatter_log_softmax is ts.scatter_log_softmax
    assert ts.composite.logsumexp.scatter_logsumexp is ts.scatter_logsumexp
    assert ts.composite.std.scatter_std is ts.scatter_std
