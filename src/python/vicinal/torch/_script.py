"""What lets one body serve both Python and TorchScript.

TorchScript compiles a function by its annotations, and has no use for Any. So an argument that takes many forms in
Python has an alias here, which is Any to a type checker, and at run time names the forms that TorchScript takes.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import torch
from torch import Tensor

from .. import _geometry, _lists
from ._operators import is_capturing, is_eager, is_transformed, need_eager

F = TypeVar("F", bound=Callable[..., Any])


def scripted_for(original: Callable[..., Any]) -> Callable[[F], F]:
    """TorchScript compiles the decorated function in place of `original`. Calls from Python pay nothing for that."""

    def register(twin: F) -> F:
        original.__prepare_scriptable__ = lambda: twin  # type: ignore[attr-defined]
        return twin

    return register


def exported(method: F) -> F:
    """A scripted module has this method too. Not every PyTorch has TorchScript."""
    return torch.jit.export(method) if hasattr(torch.jit, "export") else method


@scripted_for(is_capturing)
def _is_capturing(like: Tensor) -> bool:
    """TorchScript cannot tell. The operators can, and refuse what a capture does not allow."""
    return False


@scripted_for(need_eager)
def _need_eager(like: Tensor, remedy: str) -> None:
    pass


@scripted_for(is_eager)
def _is_eager(like: Tensor) -> bool:
    return not like.is_meta


@scripted_for(is_transformed)
def _is_transformed() -> bool:
    """It may be, so all that a derivative could need is stored."""
    return True


if TYPE_CHECKING:
    Values: TypeAlias = Any
    OptionalValues: TypeAlias = Any
else:
    Values, OptionalValues = Tensor, Tensor | None


class Points(_geometry.Points):
    """As vicinal.Points, with types that TorchScript can compile."""

    def __init__(
        self,
        positions: Tensor,
        batch: Tensor | None = None,
        batch_size: int | None = None,
        offsets: OptionalValues = None,
        count: OptionalValues = None,
        owned: OptionalValues = None,
        images: OptionalValues = None,
        ids: OptionalValues = None,
        types: OptionalValues = None,
        radii: OptionalValues = None,
    ) -> None:
        self.positions, self.batch, self.batch_size, self.offsets = positions, batch, batch_size, offsets
        self.count, self.owned, self.images = count, owned, images
        self.ids, self.types, self.radii = ids, types, radii


class PairFilter(_lists.PairFilter):
    """As vicinal.PairFilter, with types that TorchScript can compile."""

    def __init__(
        self,
        lower_cutoff: float = 0.0,
        type_cutoffs: OptionalValues = None,
        radius_rule: str = "sum",
        exclusions: OptionalValues = None,
        exclusion_offsets: OptionalValues = None,
    ) -> None:
        self.lower_cutoff, self.type_cutoffs = lower_cutoff, type_cutoffs
        self.radius_rule = radius_rule  # type: ignore[assignment]
        self.exclusions, self.exclusion_offsets = exclusions, exclusion_offsets


class ScriptedEdges(NamedTuple):
    """The NeighborList of a scripted radius search. A quantity that was not asked for may be empty."""

    i: Tensor
    j: Tensor
    offsets: Tensor
    shifts: Tensor
    vectors: Tensor
    distances: Tensor


class ScriptedRows(NamedTuple):
    """That of a scripted kNN search."""

    j: Tensor
    shifts: Tensor
    vectors: Tensor
    distances: Tensor


if TYPE_CHECKING:
    PointSet: TypeAlias = Any
    OptionalPointSet: TypeAlias = Any
    Cell: TypeAlias = Any
    Flags: TypeAlias = Any
    Names: TypeAlias = Any
    Filter: TypeAlias = _lists.PairFilter | None
    Edges: TypeAlias = _lists.NeighborList
    Rows: TypeAlias = _lists.NeighborList
else:
    PointSet, OptionalPointSet = Tensor | Points, Tensor | Points | None
    Cell, Flags = Tensor | float | None, Tensor | bool | list[bool] | None
    Names, Filter = list[str] | None, PairFilter | None
    Edges, Rows = ScriptedEdges, ScriptedRows
