from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

from ._arguments import at_least, choice, flag, real
from ._errors import DeviceFault
from ._geometry import Geometry
from ._lists import ALL_QUANTITIES, NeighborList, PairFilter, Quantity, check_request, filter_fields, store_pairs
from ._places import place_of
from ._plans import Kind, Stateful

Rebuild: TypeAlias = Literal["skip", "when_needed", "force"]
_BYTES_PER_PAIR = 8  # The least that one takes in what a trim gives.
_SHIFTS: tuple[Quantity] = ("shifts",)


@dataclass(eq=False)
class VerletList(Stateful):
    """A neighbour list with a skin, which decides on the device when to rebuild itself.

    `width` is the room for neighbours within the cutoff plus the skin, as a mean over the points. An eager update
    raises it as needed, with a quarter to spare. A replay cannot, and leaves a fault for check().
    """

    cutoff: float
    skin: float
    _: KW_ONLY
    width: int = 0
    half: bool = False
    include_self: bool = False
    filter: PairFilter | None = None

    def update(self, points: Any, cell: Any = None, pbc: Any = None, *, rebuild: Rebuild = "when_needed") -> None:
        """Rebuilds if a pair could be missing. The points may have been wrapped or strained since the last update."""
        geometry = Geometry(points, None, cell, pbc)
        place = geometry.place
        if at_least(0, "width", self.width) == 0 and self._scratch.plan is None:
            place.need_eager("the list has no width yet; pass width, or update it once before the capture")
        options = {
            "cutoff": real("cutoff", self.cutoff),
            "skin": real("skin", self.skin),
            "half": flag("half", self.half),
            "include_self": flag("include_self", self.include_self),
            "rebuild": choice("rebuild", rebuild, ("skip", "when_needed", "force")) - 1,
            "max_pairs": 0 if place.capturing else place.memory() // _BYTES_PER_PAIR + 1,
        }
        conditions = filter_fields(geometry, self.filter)
        table = conditions and conditions["type_cutoffs"]
        sizes = {"points": geometry.size, "types": max((1, *getattr(table, "shape", ())))}
        with self._lock:
            scratch, width = self._begin_to_prepare(), at_least(0, "width", self.width)
            while True:
                plan = self._plan_for(place, Kind.VERLET, geometry.systems, width=width, **sizes)
                plan.verlet_update(place.stream, geometry.points, geometry.cell, options, conditions)
                try:
                    plan.finish(place.stream)
                    break
                except DeviceFault as fault:
                    if fault.needed <= width:
                        raise
                    width = (fault.needed + fault.needed // 4 + 15) // 8 * 8
            self.width, scratch.prepared = width, geometry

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
            check_request(place, out, capacity, quantities)
            plan = self._prepared_plan(place, "update")
            return store_pairs(geometry, plan, partial(plan.verlet_trim, place.stream), out, capacity, quantities)

    def rows(self) -> NeighborList:
        """All stored entries, skin included, as edges with their shifts. Synchronises.

        They stay right for later updates until one rebuilds the list, or finds that a point was wrapped. Until then
        each call returns the same object at almost no cost, so do not write to its arrays.
        """
        with self._lock:
            geometry, scratch = self._current_geometry(), self._to_read()
            place = geometry.place
            place.need_eager("it reads from the device; use trim() in a capture")
            plan = self._prepared_plan(place, "update")
            version = (plan, plan.verlet_revision(place.stream), type(geometry.points["positions"]))
            if scratch.cached is None or scratch.cached[0] != version:
                rows = store_pairs(geometry, plan, partial(plan.verlet_rows, place.stream), None, None, _SHIFTS)
                scratch.cached = (version, rows)
            result: NeighborList = scratch.cached[1]
            return result

    @property
    def rebuilds(self) -> int:
        """Since the list last grew, the first build included. Synchronises."""
        with self._lock:
            if self._to_read().prepared is None:
                return 0
            place = self._current_geometry().place
            place.need_eager("it reads from the device")
            return self._prepared_plan(place, "update").verlet_rebuilds(place.stream)

    def _current_geometry(self) -> Geometry:
        geometry: Geometry = self._prepared("update")
        geometry.place = place_of("positions", geometry.points["positions"])
        return geometry
