"""What lets one body serve both Python and TorchScript.

TorchScript compiles a function by its annotations, and has no use for Any. So an argument that takes many forms in
Python has an alias here, which shows all of them to a type checker, and at run time only those of TorchScript.
"""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar

import torch
from torch import Tensor

from .. import _geometry, _lists
from .._types import AnyArray, ArrayLike, CellLike, IndexLike, PbcLike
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
    OptionalReals: TypeAlias = ArrayLike | None
    OptionalIntegers: TypeAlias = IndexLike | None
    OptionalCount: TypeAlias = int | AnyArray | None
    RadiusRule: TypeAlias = Literal["sum", "larger", "row"]
else:
    Values, RadiusRule = Tensor, str
    OptionalValues = OptionalReals = OptionalIntegers = OptionalCount = Tensor | None


class Points(_geometry.Points):
    """A set of points, or a batch of systems, with optional data for each point.

    It means what `vicinal.Points` does, which has the details, but holds tensors and can be compiled by TorchScript.

    Parameters
    ----------
    positions : Tensor (n, d)
        The coordinates.
    batch : Tensor (n,) of int, optional
        The system of each point, in rising order.
    batch_size : int, optional
        The number of systems in `batch`. CUDA graph capture needs it, unless there is a cell for each system.
    offsets : Tensor (systems + 1,) of int, optional
        In place of `batch`: where each system begins.
    count : Tensor of one int, optional
        Only the first `count` points take part. Outside TorchScript, it may be an int.
    owned : Tensor of one int, optional
        Only the first `owned` points get a row of neighbours. Outside TorchScript, it may be an int.
    images : Tensor (n, d) of int, optional
        The periodic image that each point stands for.
    ids : Tensor (n,) of int, optional
        Global ids, for exclusions and half lists.
    types : Tensor (n,) of int, optional
        The type of each point, for a `PairFilter`.
    radii : Tensor (n,) of float, optional
        The radius of each point, which limits its pairs in a radius search.

    Examples
    --------
    >>> import torch
    >>> import vicinal.torch as vt
    >>> points = vt.Points(torch.tensor([0.0, 1.0, 0.5, 4.0]), batch=torch.tensor([0, 0, 1, 1]))
    >>> vt.nearest_neighbors(points).j
    tensor([1, 0, 3, 2])
    """

    def __init__(
        self,
        positions: Tensor,
        batch: Tensor | None = None,
        batch_size: int | None = None,
        offsets: OptionalIntegers = None,
        count: OptionalCount = None,
        owned: OptionalCount = None,
        images: OptionalIntegers = None,
        ids: OptionalIntegers = None,
        types: OptionalIntegers = None,
        radii: OptionalReals = None,
    ) -> None:
        self.positions, self.batch, self.batch_size, self.offsets = positions, batch, batch_size, offsets
        self.count, self.owned, self.images = count, owned, images
        self.ids, self.types, self.radii = ids, types, radii


class PairFilter(_lists.PairFilter):
    """Further conditions that a pair within the cutoff has to meet.

    It means what `vicinal.PairFilter` does, which has the details, but can be compiled by TorchScript.

    Parameters
    ----------
    lower_cutoff : float, default 0.0
        Pairs that are closer than this are left out.
    type_cutoffs : Tensor (types, types) of float, optional
        The cutoff for each pair of the `types` of `Points`.
    radius_rule : {"sum", "larger", "row"}, default "sum"
        How the `radii` of `Points` make the cutoff of a pair.
    exclusions : Tensor (rows, width) or (entries,) of int, optional
        The neighbours to leave out of each row: padded with -1, or packed by `exclusion_offsets`.
    exclusion_offsets : Tensor (rows + 1,) of int, optional
        Where the exclusions of each row begin.
    """

    def __init__(
        self,
        lower_cutoff: float = 0.0,
        type_cutoffs: OptionalReals = None,
        radius_rule: RadiusRule = "sum",
        exclusions: OptionalIntegers = None,
        exclusion_offsets: OptionalIntegers = None,
    ) -> None:
        self.lower_cutoff, self.type_cutoffs = lower_cutoff, type_cutoffs
        self.radius_rule = radius_rule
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
    PointSet: TypeAlias = Tensor | _geometry.Points
    OptionalPointSet: TypeAlias = PointSet | None
    Cell: TypeAlias = CellLike | None
    Flags: TypeAlias = PbcLike | None
    Names: TypeAlias = Collection[_lists.Quantity] | None
    Filter: TypeAlias = _lists.PairFilter | None
    Edges: TypeAlias = _lists.NeighborList
    Rows: TypeAlias = _lists.NeighborList
else:
    PointSet, OptionalPointSet = Tensor | Points, Tensor | Points | None
    Cell, Flags = Tensor | float | None, Tensor | bool | list[bool] | None
    Names, Filter = list[str] | None, PairFilter | None
    Edges, Rows = ScriptedEdges, ScriptedRows
