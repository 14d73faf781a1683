"""What the distributed plans share: they are made at their first call, and grow with the points."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, TypeVar

from .. import _core
from .._arguments import instance
from .._errors import InvalidArgument, OutOfRoom
from .._places import Place
from ._decomposition import Decomposition
from ._points import RankPoints
from ._ranks import Communicator, handle_of, share_errors

T = TypeVar("T")

ROW_BYTES = 128
"""The least that a plan has room for in one exchange, so that most take one message."""


class Kind(IntEnum):
    """As in vicinal_mpi.h."""

    MIGRATION = 18
    GHOST = 19
    DISTRIBUTED_RADIUS = 20
    DISTRIBUTED_VERLET = 21


class RankPlan:
    """A plan with options is a dataclass of them, whose first is `comm`."""

    comm: Communicator
    _kind: Kind

    def __post_init__(self) -> None:
        handle_of(self.comm)
        self._plan: _core.RankPlan | None = None
        self._device = 0
        self._points: RankPoints | None = None  # Of the last call, if it succeeded.
        self._last_call = object()
        self._arguments: _core.RankArguments | None = None  # They keep alive the arrays that the plan refers to.

    def _read(self, place: Place, given: dict[str, Any]) -> _core.RankArguments:
        place.need_eager("it calls MPI")
        if self._plan is not None and place.device != self._device:
            raise InvalidArgument("the arrays are on another device than at this plan's first call; make a new plan")
        return _core.RankArguments(place.device, place.stream, given)

    def _run(
        self,
        method: Callable[[_core.RankPlan, _core.Decomposition, _core.RankArguments], T],
        domains: Decomposition,
        points: RankPoints,
        describe: Callable[[], dict[str, Any]],
    ) -> T:
        """Makes a collective call with the arguments that describe() gives, and grows until all ranks have room."""
        self._points, rows = None, 0
        if self._plan is not None:
            self._plan.withdraw()
        while True:
            with share_errors(self.comm):
                instance("domains", domains, Decomposition)
                instance("points", points, RankPoints)._reserve(rows)
                points._last_call = self._last_call = object()
                place, given = points._place(), describe()
                arguments = self._read(place, given)
            plan = self._plan or self._make(place, given, arguments)
            try:
                result = method(plan, domains._domains, arguments)
                break
            except OutOfRoom:
                rows = plan.grow(arguments)
            finally:
                self._arguments = arguments
                points._owned = points._count = arguments.owned
        if self._kind != Kind.MIGRATION:
            points._count = plan.count()
        self._points = points
        return result

    def _make(self, place: Place, given: dict[str, Any], arguments: _core.RankArguments) -> _core.RankPlan:
        table = (given.get("filter") or {}).get("type_cutoffs")
        capacity = {
            "points": given["owned"],
            "bytes_per_point": ROW_BYTES,
            "types": max((128, *getattr(table, "shape", ()))),
        }
        self._plan, self._device = _core.RankPlan(handle_of(self.comm), self._kind, capacity, arguments), place.device
        return self._plan

    def _built(self) -> tuple[_core.RankPlan, RankPoints]:
        if self._plan is None or self._points is None:
            raise InvalidArgument("this plan has no ghosts, since it has not run or its last call failed; run it first")
        if self._points._last_call is not self._last_call:
            raise InvalidArgument(
                "another plan has since run on these RankPoints, and replaced this plan's ghosts; run this plan again,"
                " or give each plan RankPoints of its own"
            )
        return self._plan, self._points
