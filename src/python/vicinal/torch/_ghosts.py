"""The exchange of ghosts between ranks, with derivatives."""

import math
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from .._arguments import wrong_type
from ._arguments import with_axes
from ._operators import Derivatives, Saved, operator

if TYPE_CHECKING:  # Importing it would start MPI.
    from ..distributed._ghosts import PlanWithGhosts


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
    """The exchange of ghosts between MPI ranks, for tensors with gradients.

    With it, a message-passing potential needs ghosts for one cutoff only, however many layers it has. The object holds
    until its plan runs again. Both methods are collective, and so are their backward passes. So every rank must run the
    same model, also one without points.

    Parameters
    ----------
    plan : GhostPlan, RadiusSearch or VerletList of vicinal.distributed
        The plan whose ghosts to use. It must have run.

    Attributes
    ----------
    owned : int
        The number of this rank's points.
    count : int
        Those together with its ghosts.

    Examples
    --------
    >>> import torch
    >>> import vicinal.distributed as vd
    >>> import vicinal.torch as vt
    >>> from mpi4py import MPI
    >>> comm = MPI.COMM_SELF
    >>> atoms = vd.RankPoints(comm, torch.tensor([[0.5, 5, 5], [9.5, 5, 5]]), torch.arange(2))
    >>> verlet = vd.VerletList(comm, cutoff=2.0, skin=0.5)
    >>> rebuilt = verlet.update(vd.regular_decomposition(comm, cell=10), atoms)
    >>> features = torch.tensor([10.0, 20.0])
    >>> vt.Ghosts(verlet).forward(features)[verlet.trim().j]
    tensor([20., 10.])
    """

    def __init__(self, plan: "PlanWithGhosts") -> None:
        if not hasattr(plan, "_publish_ghosts"):
            raise wrong_type("plan", plan, "a plan of vicinal.distributed that has ghosts")
        key, self.owned, self.count = plan._publish_ghosts()
        self._plan, self._key = plan, torch.tensor(key, device="cpu")  # As a tensor, a new key needs no new graph.

    def forward(self, values: Tensor) -> Tensor:
        """Give each ghost the row of its owner. Collective.

        Parameters
        ----------
        values : Tensor (owned, ...)
            A row for each of this rank's points.

        Returns
        -------
        Tensor (count, ...)
            Those rows, and behind them the rows of the ghosts.
        """
        return self._exchange(values, False, self.count)

    def reverse(self, values: Tensor) -> Tensor:
        """Add the row of each ghost to that of its owner. Collective.

        Parameters
        ----------
        values : Tensor (count, ...)
            A row for each of this rank's points and ghosts.

        Returns
        -------
        Tensor (owned, ...)
            The row of each point, plus those of its ghosts on all ranks.
        """
        return self._exchange(values, True, self.owned)

    def _exchange(self, values: Tensor, reverse: bool, rows: int) -> Tensor:
        given_rows, *features = with_axes("values", values).shape
        matrix = values.reshape(given_rows, math.prod(features))
        return exchange_ghosts_op(matrix, self._key, reverse, rows).view(rows, *features)
