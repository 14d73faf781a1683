from collections.abc import Collection, Mapping
from typing import Any

from .._arguments import wrong_type
from .._errors import InvalidArgument
from .._places import Array, Place, place_of, reals, refuse_masked
from .._types import ArrayLike, IndexLike
from ._ranks import Communicator, share_errors

NAMED = "positions", "ids", "types", "radii"
"""The arrays that the library reads. It only moves the others."""


class RankPoints:
    """The points of one rank, in arrays that plans migrate, extend by ghosts, and enlarge. Making it is collective.

    It copies its arguments. ``points[name]`` is a view of the owned rows of an array, which you may write to, and
    ``len(points)`` is their number. A call that migrates or builds ghosts may move the arrays, so take views anew after
    it. The arrays hold the ghosts of one plan, that of the last call.

    Parameters
    ----------
    comm : mpi4py.MPI.Comm
        The ranks that share the system.
    positions : array (n, d) of float32 or float64
        This rank's share of the points, which may be empty. It picks the framework and the device.
    ids : array (n,) of int32 or int64
        The global id of each point. No two may be the same, on any ranks.
    types : array (n,) of int, optional
        The type of each point, for a `vicinal.PairFilter`.
    radii : array (n,) of float, optional
        The radius of each point, which limits its pairs as in `vicinal.Points`.
    **fields : arrays (n, ...) of float, int32, int64 or bool
        Up to 32 more arrays, of up to four axes, which travel with the points. All ranks pass the same names.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal.distributed as vd
    >>> from mpi4py import MPI
    >>> atoms = vd.RankPoints(MPI.COMM_SELF, np.zeros((1, 3)), [7], velocities=np.ones((1, 3)))
    >>> atoms["positions"] += 0.5 * atoms["velocities"]
    >>> atoms["positions"]
    array([[0.5, 0.5, 0.5]])
    """

    def __init__(
        self,
        comm: Communicator,
        positions: ArrayLike,
        ids: IndexLike,
        *,
        types: IndexLike | None = None,
        radii: ArrayLike | None = None,
        **fields: ArrayLike,
    ) -> None:
        optional = {name: array for name, array in (("types", types), ("radii", radii)) if array is not None}
        given = {"positions": positions, "ids": ids, **optional, **dict(sorted(fields.items()))}
        with share_errors(comm):
            self._arrays = _checked(given)
            self._owned = self._count = len(self._arrays["positions"])
            self._last_call = object()  # Tells the plan that made it that the rows are still as it left them.
            self._reallocate(self._owned)
        names = comm.bcast(list(given))
        with share_errors(comm):
            if names != list(given):
                raise InvalidArgument(f"the points have the arrays {list(given)}, but those of rank 0 have {names}")

    def __len__(self) -> int:
        return self._owned

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def __getitem__(self, name: str) -> Array:
        return self._whole(name)[: self._owned]

    def __setitem__(self, name: str, values: float | ArrayLike) -> None:
        self._whole(name)[: self._owned] = values

    def keys(self) -> Collection[str]:
        """Return the names of the arrays.

        Returns
        -------
        collection of str
            "positions", "ids", and those of the other arrays that were given.
        """
        return self._arrays.keys()

    @property
    def count(self) -> int:
        """The number of owned points, plus that of the ghosts of the last build."""
        return self._count

    def with_ghosts(self, name: str) -> Array:
        """Return a view of an array with the owned rows, and behind them those of the ghosts.

        Parameters
        ----------
        name : str
            "positions", "ids", "types", "radii" or the name of a field.

        Returns
        -------
        array (count, ...)
            The entries `j` of a list are rows of this. Ghosts keep the coordinates of their owners, unshifted.
        """
        return self._whole(name)[: self._count]

    def _whole(self, name: str) -> Array:
        if not isinstance(name, str) or name not in self._arrays:
            raise wrong_type("the name of an array", name, f"one of {', '.join(map(repr, self._arrays))}")
        return self._arrays[name]

    def _place(self) -> Place:
        return place_of("positions", self._arrays["positions"])

    def _reallocate(self, rows: int) -> None:
        """Keeps the owned rows. Either all arrays change, or none."""
        place, larger = self._place(), {}
        for name, array in self._arrays.items():
            larger[name] = place.empty((rows, *array.shape[1:]), array.dtype)
            larger[name][: self._owned] = array[: self._owned]
            larger[name][self._owned :] = 0
        self._arrays = larger

    def _reserve(self, rows: int) -> None:
        if rows > len(self._arrays["positions"]):
            self._reallocate(rows)

    def _arguments(self, roles: Mapping[str, int] | None) -> dict[str, Any]:
        """As _core.RankArguments takes them. Without `roles` the fields are left out."""
        named, fields = {}, []
        for name, array in self._arrays.items():
            if name in NAMED:
                named[name] = array
            elif roles is not None:
                fields.append((name, array, roles.get(name, 0), True))
        return {"rank_points": named, "arrays": fields, "owned": self._owned}


def _checked(given: dict[str, Any]) -> dict[str, Array]:
    positions = reals("positions", given["positions"])
    place = place_of("positions", positions)
    arrays = {}
    for name, values in given.items():
        array = arrays[name] = place.required(
            name, place.reals(name, values) if name in ("positions", "radii") else values
        )
        other = place_of(name, array)
        if type(other) is not type(place) or other.device != place.device:
            raise InvalidArgument(f"{name} is of another framework or device than the positions; convert it")
        if len(array) != len(positions):
            raise InvalidArgument(f"{name} has {len(array)} rows, but there are {len(positions)} positions")
        refuse_masked(name, array)
    place.refuse_gradients(*arrays.values())
    return arrays
