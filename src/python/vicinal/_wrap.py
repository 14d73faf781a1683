from typing import Any

from . import _core
from ._cells import one_cell_fields, three_numbers
from ._errors import InvalidArgument
from ._places import is_foreign, place_of
from ._types import AnyArray, ArrayLike, CellLike, PbcLike


def wrap_points(
    positions: AnyArray,
    cell: CellLike,
    pbc: PbcLike | None = None,
    *,
    image_counters: AnyArray | None = None,
    origin: ArrayLike | None = None,
) -> None:
    """Move each point into the cell, in place.

    Parameters
    ----------
    positions : array (n, d) of float32 or float64
        The points. One that is not finite is left as it is.
    cell : float, array (d,) or (d, d)
        One cell, as in `radius_neighbors`. It is read on the host.
    pbc : bool, str or array (d,) of bool, optional
        Which axes are periodic. The default is all.
    image_counters : array (n, d) of int32 or int64, optional
        Counts the cell vectors taken off, so that ``positions + image_counters @ cell`` stays where it was.
    origin : array (d,), optional
        The corner of the cell. The default is 0.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal
    >>> x, counters = np.array([[12.5]]), np.zeros((1, 1), int)
    >>> vicinal.wrap_points(x, 10, image_counters=counters)
    >>> x, counters
    (array([[2.5]]), array([[1]]))
    """
    place = place_of("positions", positions)
    if getattr(positions, "ndim", 0) not in (1, 2):
        raise InvalidArgument("positions must be an array of the shape (n, d), since it is changed in place")
    if is_foreign(cell) or is_foreign(pbc):
        place.need_eager("the cell has to be read from the device; pass one that is on the host")
    dimensions = positions.shape[1] if positions.ndim == 2 else 1
    fields: dict[str, Any] = {"positions": positions, "image_counters": image_counters}
    if origin is not None:
        fields["origin"] = three_numbers("origin", origin, dimensions)
    _core.wrap_points(place.device, place.stream, one_cell_fields(cell, pbc, dimensions), fields)
