"""Reductions by an unsorted index that are composed of atomic scatters, for when a grouping would take longer."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import torch
from torch import Tensor

from .._places import place_of_tensor
from .._scatter import atomic_scatter, resized, run_atomically

Reduce: TypeAlias = Callable[[Tensor, Tensor, int, int], Tensor]
"""Takes a source, an index, their axis and the number of groups."""

_TYPES = torch.float32, torch.float64, torch.int32, torch.int64


def _is_narrow(source: Tensor, index: Tensor) -> bool:
    return source.dtype in _TYPES and 0 < source.numel() < 16 * index.numel()


def is_long_and_narrow(source: Tensor, index: Tensor) -> bool:
    """Sorting the index would then take far longer than the reduction."""
    return index.numel() >= 1 << 21 and _is_narrow(source, index)


def along(per_entry: Tensor, like: Tensor, dim: int) -> Tensor:
    """Gives what has the axes of an index those of its source."""
    leading = (1,) * dim if per_entry.ndim == 1 else ()
    return per_entry.view(*leading, *per_entry.shape, *(1,) * (like.ndim - per_entry.ndim - len(leading)))


def counts(index: Tensor, like: Tensor, dim: int, groups: int, again: bool = False) -> Tensor:
    """An empty group counts as 1."""
    ones = index.new_ones((), dtype=torch.int32).expand(index.shape)
    sizes = add_up("sum", torch.int32, ones, index, dim if index.ndim > 1 else 0, groups, again)
    return along(sizes, like, dim).clamp_(min=1)


def add_up(
    operation: str, dtype: torch.dtype, source: Tensor, index: Tensor, dim: int, groups: int, again: bool = True
) -> Tensor:
    """Only the first pass over an index has to wait for its faults."""
    place = place_of_tensor(source)
    out = place.empty(resized(source.shape, dim, groups), dtype)
    run_atomically(place, operation, index, dim, {"source": source, "new_out": out}, again)
    return out


_double_sum = partial(add_up, "sum", torch.float64)


def _sum(source: Tensor, index: Tensor, dim: int, groups: int) -> Tensor:
    """In double, since a running sum in float stalls after 2^24 equal terms."""
    return _double_sum(source, index, dim, groups, again=False).to(source.dtype)


def _mean(source: Tensor, index: Tensor, dim: int, groups: int) -> Tensor:
    sums = _double_sum(source, index, dim, groups, again=False)
    return sums.div_(counts(index, source, dim, groups, again=True)).to(source.dtype)


def _largest(source: Tensor, index: Tensor, dim: int, groups: int) -> Tensor:
    largest = place_of_tensor(source).empty(resized(source.shape, dim, groups), source.dtype).fill_(-torch.inf)
    return atomic_scatter("max", source, index, dim=dim, out=largest, combine=True)


def _gather_again(like: Tensor, by_group: Tensor, index: Tensor, dim: int) -> Tensor:
    out = like.new_empty(*like.shape)
    run_atomically(place_of_tensor(like), "gather", index, dim, {"source": by_group, "new_out": out}, again=True)
    return out


def _less(source: Tensor, by_group: Tensor, index: Tensor, dim: int) -> Tensor:
    by_entry = _gather_again(source, by_group, index, dim)
    return torch.sub(source, by_entry, out=by_entry)


def _logsumexp(source: Tensor, index: Tensor, dim: int, groups: int) -> Tensor:
    origins = _largest(source, index, dim, groups).nan_to_num_(0, 0, 0)
    terms = _less(source, origins, index, dim).exp_()
    return _double_sum(terms, index, dim, groups).log_().add_(origins).to(source.dtype)


def _softmax(source: Tensor, index: Tensor, dim: int, groups: int) -> Tensor:
    terms = _less(source, _largest(source, index, dim, groups), index, dim).exp_()
    totals = _double_sum(terms, index, dim, groups).to(source.dtype)
    terms.div_(_gather_again(terms, totals, index, dim))
    return terms.masked_fill_(along(index < 0, source, dim), 0)


def _log_softmax(source: Tensor, index: Tensor, dim: int, groups: int) -> Tensor:
    shifted = _less(source, _largest(source, index, dim, groups), index, dim)
    norms = _double_sum(shifted.exp(), index, dim, groups).log_().to(source.dtype)
    return _less(shifted, norms, index, dim).masked_fill_(along(index < 0, source, dim), -torch.inf)


def _product(source: Tensor, index: Tensor, dim: int, groups: int) -> Tensor:
    """Logs cannot overflow in any order. Each of n factors adds a relative error of at most 2^-53 sum(|log x|)."""
    sizes = add_up("sum_of_logs", torch.float64, source, index, dim, groups, again=False).exp_().float()
    negatives = add_up("sum", torch.int32, source.view(torch.int32) >> 31, index, dim, groups)
    return torch.where(negatives % 2 == 0, sizes, -sizes)


def _variance(source: Tensor, index: Tensor, dim: int, groups: int, correction: int) -> Tensor:
    """In double, from the deviations from the float that is nearest to the mean."""
    sums = _double_sum(source, index, dim, groups, again=False)
    members = counts(index, source, dim, groups, again=True)
    means = sums.div_(members)
    centres = means.float()
    halves = _gather_again(source, centres / 2, index, dim).sub_(source, alpha=0.5)  # Whole ones could overflow.
    squares = add_up("sum_of_squares", torch.float64, halves, index, dim, groups).mul_(4)
    squares.addcmul_(means.sub_(centres).square_(), members, value=-1).clamp_(min=0)
    return squares.div_((members - correction).clamp_(min=1))


def extremum(operation: str, source: Tensor, index: Tensor, dim: int, out: Tensor, arg: Tensor) -> None:
    """The arg shows which groups are empty, which spares the pass that would mark the others."""
    worst = (-1 if operation == "max" else 1) * torch.inf
    if not source.is_floating_point():
        worst = torch.iinfo(source.dtype).min if operation == "max" else torch.iinfo(source.dtype).max
    arrays = {"source": source, "new_out": out.fill_(worst), "new_arg": arg, "combine": 1}
    run_atomically(place_of_tensor(source), operation, index, dim, arrays)
    out.masked_fill_(arg == source.shape[dim], 0)


_SUMS: dict[str, Reduce] = {"sum": _sum, "mean": _mean}
_ALL = _SUMS | {"logsumexp": _logsumexp, "softmax": _softmax, "log_softmax": _log_softmax}


def _of_floats(operation: str, correction: int) -> Reduce | None:
    """For float32, since these lean on the spare digits of a double."""
    if operation == "variance":
        return lambda x, index, dim, groups: _variance(x, index, dim, groups, correction).float()
    if operation == "stddev":
        return lambda x, index, dim, groups: _variance(x, index, dim, groups, correction).sqrt_().float()
    return _product if operation == "product" else None


def choose(operation: str, source: Tensor, index: Tensor, correction: int) -> Reduce | None:
    """None if a grouping is quicker, or is needed for repeatable bits. Only a CPU's atomic sum of floats repeats."""
    if source.is_cuda or not source.is_floating_point():
        return None
    if not is_long_and_narrow(source, index):
        return _SUMS.get(operation) if _is_narrow(source, index) else None
    if operation in _ALL or source.dtype != torch.float32:
        return _ALL.get(operation)
    return _of_floats(operation, correction)
