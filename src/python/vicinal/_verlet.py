from collections.abc import Collection
from functools import partial
from typing import Any, Literal, TypeAlias

from ._errors import DeviceFault, InvalidArgument, choice
from ._geometry import Geometry
from ._lists import ALL_QUANTITIES, NeighborList, PairFilter, Quantity, filter_fields, need_size, store_pairs
from ._places import place_of
from ._plans import Kind, Planned, finish

Rebuild: TypeAlias = Literal["skip", "when_needed", "force"]


class VerletList(Planned):
    """A neighbour list with a skin, which decides on the device when to rebuild itself.

    `width` is the room for one point's neighbours within the cutoff plus the skin. An eager update raises it as
    needed, with a quarter to spare. A replay cannot, and leaves a fault for check().
    """

    _last: tuple[Geometry, object] | None = None  # The plan reads types, radii and the filter's arrays later too.

    def __init__(
        self,
        cutoff: float,
        skin: float,
        *,
        width: int = 0,
        half: bool = False,
        include_self: bool = False,
        filter: PairFilter | None = None,
    ) -> None:
        super().__init__()
        self.cutoff, self.skin, self.width = cutoff, skin, width
        self.half, self.include_self, self.filter = half, include_self, filter

    def update(
        self,
        points: Any,
        cell: Any = None,
        pbc: Any = None,
        *,
        rebuild: Rebuild = "when_needed",
    ) -> None:
        """Rebuilds if a pair could be missing. The points may have been wrapped or strained since the last update."""
        geometry = Geometry(points, None, cell, pbc)
        place = geometry.place
        if self.width == 0 and self._plan is None:
            place.need_eager("the list has no width yet; pass width, or update it once before the capture")
        options = {
            "cutoff": self.cutoff,
            "skin": self.skin,
            "half": int(self.half),
            "include_self": int(self.include_self),
            "rebuild": choice("rebuild", rebuild, ("skip", "when_needed", "force")) - 1,
        }
        conditions = filter_fields(place, self.filter)
        with self._lock:
            while True:
                plan = self._plan_for(place, Kind.VERLET, geometry.systems, points=geometry.size, width=self.width)
                self._last = None
                plan.verlet_update(place.stream, geometry.points, geometry.cell, options, conditions)
                try:
                    finish(place, plan)
                    break
                except DeviceFault as fault:
                    if fault.needed <= self.width:
                        raise
                    self.width = (fault.needed + fault.needed // 4 + 15) // 8 * 8
            self._last = geometry, conditions

    def trim(
        self,
        *,
        quantities: Collection[Quantity] = ALL_QUANTITIES,
        capacity: int | None = None,
        out: NeighborList | None = None,
    ) -> NeighborList:
        """The pairs within the cutoff at the last update, as from a RadiusSearch."""
        with self._lock:
            geometry = self._current_geometry()
            place = geometry.place
            need_size(place, out, capacity)
            plan = self._prepared(place, "update")
            return store_pairs(geometry, plan, partial(plan.verlet_trim, place.stream), out, capacity, quantities)

    @property
    def rebuilds(self) -> int:
        """Since the list last grew, the first build included. Synchronises."""
        with self._lock:
            if self._last is None:
                return 0
            place = self._current_geometry().place
            place.need_eager("it reads from the device")
            return self._prepared(place, "update").verlet_rebuilds(place.stream)

    def _current_geometry(self) -> Geometry:
        if self._last is None:
            raise InvalidArgument("this Verlet list has no pairs yet; call update first")
        geometry = self._last[0]
        geometry.place = place_of(geometry.points["positions"])
        return geometry
