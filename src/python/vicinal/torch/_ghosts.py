"""The exchange of ghosts between ranks, with derivatives."""

import math
from typing import Any

import torch
from torch import Tensor

from .._arguments import wrong_type
from ._arguments import with_axes
from ._operators import Derivatives, Saved, operator


class _OfExchange(Derivatives):
    """It is linear, and each direction is the transpose of the other."""

    def save(self, ctx: Any, arguments: tuple[Any, ...], results: Any) -> Saved:
        values, key, ctx.reverse, ctx.rows = arguments
        ctx.given_rows = values.shape[0]
        return (key,)

    def backward(self, ctx: Any, saved: Saved, *gradients: Any) -> tuple[Any, ...]:
        return (exchange_ghosts_op(gradients[0], saved[0], not ctx.reverse, ctx.given_rows),)

    def jvp(self, ctx: Any, saved: Saved, *tangents: Any) -> Any:
        return exchange_ghosts_op(tangents[0], saved[0], ctx.reverse, ctx.rows)


exchange_ghosts_op = operator(
    "exchange_ghosts", lambda values, key, reverse, rows: values.new_empty(rows, values.shape[1]), _OfExchange()
)


class Ghosts:
    """The ghosts of a plan of vicinal.distributed, for tensors with gradients.

    They hold until the plan runs again. Both methods are collective, and so are their backwards. So every rank must
    run the same model, also one without points.

    Parameters
    ----------
    plan : GhostPlan, RadiusSearch or VerletList of vicinal.distributed
        It must have run.

    Attributes
    ----------
    owned, count : int
        This rank's points, and those together with its ghosts.

    Examples
    --------
    >>> verlet.update(domains, atoms)
    >>> ghosts = Ghosts(verlet)
    >>> messages = ghosts.forward(features)[pairs.j]
    """

    def __init__(self, plan: Any) -> None:
        if not hasattr(plan, "_publish_ghosts"):
            raise wrong_type("plan", plan, "a plan of vicinal.distributed that has ghosts")
        key, self.owned, self.count = plan._publish_ghosts()
        self._plan, self._key = plan, torch.tensor(key, device="cpu")  # As a tensor, a new key needs no new graph.

    def forward(self, values: Tensor) -> Tensor:
        """From (owned, ...) to (count, ...), where each ghost has the row of its owner."""
        return self._exchange(values, False, self.count)

    def reverse(self, values: Tensor) -> Tensor:
        """From (count, ...) to (owned, ...), where each owner has added the rows of its ghosts on all ranks."""
        return self._exchange(values, True, self.owned)

    def _exchange(self, values: Tensor, reverse: bool, rows: int) -> Tensor:
        given_rows, *features = with_axes("values", values).shape
        matrix = values.reshape(given_rows, math.prod(features))
        return exchange_ghosts_op(matrix, self._key, reverse, rows).view(rows, *features)
