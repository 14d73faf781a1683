from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Literal, TypeAlias

from ._arguments import at_least, choice, flag, real
from ._errors import DeviceFault
from ._geometry import Geometry, PointsLike
from ._lists import ALL_QUANTITIES, NeighborList, PairFilter, Quantity, check_request, filter_fields, store_pairs
from ._places import place_of
from ._plans import Kind, Stateful
from ._types import CellLike, PbcLike

Rebuild: TypeAlias = Literal["skip", "when_needed", "force"]
_BYTES_PER_PAIR = 8  # The least that one takes in what a trim gives.
_SHIFTS: tuple[Quantity] = ("shifts",)


@dataclass(eq=False)
class VerletList(Stateful):
    """A neighbour list with a skin, which decides on the device when to rebuild itself.

    It stores the pairs within the cutoff plus the skin. At each step, call `update` with the positions and then `trim`
    for the pairs within the cutoff. In a fixed cell, it is kept at least until a point has moved by half the skin. A
    copy or a pickle has the options, but no pairs.

    Parameters
    ----------
    cutoff : float
        A pair is kept if its distance is strictly below this.
    skin : float
        How far past the cutoff the stored pairs reach. A larger skin makes rebuilds rarer and each step slower.
    width : int, default 0
        The room for neighbours within the cutoff plus the skin, as a mean over the points. An update raises it as
        needed, with a quarter to spare. A graph replay cannot, and leaves a fault for `vicinal.check`.
    half : bool, default False
        Whether to list each pair in one direction only, as in `vicinal.radius_neighbors`.
    include_self : bool, default False
        Whether each point is its own neighbour with the shift 0.
    filter : PairFilter, optional
        Further conditions on a pair, such as exclusions or a cutoff for each pair of types.

    See Also
    --------
    vicinal.torch.VerletList : The same with gradients.
    vicinal.distributed.VerletList : The same across MPI ranks.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal
    >>> x = np.array([[0.0, 0, 0], [2.125, 0, 0]])
    >>> verlet = vicinal.VerletList(2.0, skin=1.0, half=True)
    >>> verlet.update(x, cell=10)
    >>> len(verlet.trim().j)
    0
    >>> x[1, 0] -= 0.25
    >>> verlet.update(x, cell=10)
    >>> verlet.trim().distances, verlet.rebuilds
    (array([1.875]), 1)
    """

    cutoff: float
    skin: float
    _: KW_ONLY
    width: int = 0
    half: bool = False
    include_self: bool = False
    filter: PairFilter | None = None

    def update(
        self,
        points: PointsLike,
        cell: CellLike | None = None,
        pbc: PbcLike | None = None,
        *,
        rebuild: Rebuild = "when_needed",
    ) -> None:
        """Take new positions, and rebuild the list if a pair could be missing.

        The points may have been wrapped, and the cell strained, since the last update.

        Parameters
        ----------
        points : array (n, d), ase.Atoms, list of Atoms or Points
            The points, or a batch of systems. See `vicinal.Points`.
        cell : float, array (d,), (d, d) or (systems, d, d), optional
            The periodic cell, as in `vicinal.radius_neighbors`. The default is open space, or the cell of an Atoms.
        pbc : bool, str, array (d,) or (systems, d) of bool, optional
            Which axes are periodic. The default is all axes of `cell`, or the flags of an Atoms.
        rebuild : {"when_needed", "force", "skip"}, default "when_needed"
            With "skip", motion does not rebuild the list, so pairs may be lost. Other changes, such as that of the
            number of points, still do.

        Raises
        ------
        CaptureError
            In a CUDA graph capture, if the list has no `width` and has not been updated before.
        """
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
        """Return the pairs that were within the cutoff at the last update.

        Parameters
        ----------
        quantities : collection of {"shifts", "vectors", "distances"}, default all three
            What to store for each pair beside its indices.
        capacity : int, optional
            The length of the edge arrays, whose unused entries get the index -1. The default is the number of pairs.
            CUDA graph capture cannot read that number, and so needs `capacity` or `out`.
        out : NeighborList, optional
            Arrays to fill, in place of new ones. They choose the layout and the quantities.

        Returns
        -------
        NeighborList
            `out`, or else new edges in rising order of i. They are the pairs of `radius_neighbors`, in another order
            within each row.

        Raises
        ------
        InvalidArgument
            If the list has not been updated yet.
        """
        with self._lock:
            geometry = self._current_geometry()
            place = geometry.place
            check_request(place, out, capacity, quantities)
            plan = self._prepared_plan(place, "update")
            return store_pairs(geometry, plan, partial(plan.verlet_trim, place.stream), out, capacity, quantities)

    def rows(self) -> NeighborList:
        """Return all stored pairs, those in the skin included. This waits for the device.

        They stay right for later updates until one rebuilds the list, or finds that a point was wrapped. Until then
        each call returns the same object at almost no cost, so do not write to its arrays.

        Returns
        -------
        NeighborList
            Edges with `i`, `j`, `offsets` and `shifts`.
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
        """The number of builds since the list last grew, the first included. Reading it waits for the device."""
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
