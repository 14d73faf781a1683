"""The forms that a cell and its flags may take."""

from typing import Any

import numpy as np

from ._arguments import flag, wrong_type
from ._errors import InvalidArgument
from ._places import Array, Place, is_foreign, on_host, reals

_LETTERS = {"T": True, "F": False}


def flags_in(pbc: Any) -> Any:
    """From anything on the host to a bool, a list of them, or a list of such lists."""
    if pbc is True or pbc is False:
        return pbc
    if isinstance(pbc, (np.ndarray, np.generic)):
        array = on_host("pbc", pbc, "biufU")
        if array.dtype.kind == "b":
            return array.tolist()
        pbc = array.tolist()
    if isinstance(pbc, str):
        letters = pbc.replace(" ", "")
        if not letters or letters.strip("TF"):
            raise wrong_type("pbc", pbc, "flags such as True, [True, True, False] or 'TTF'")
        return _LETTERS[letters] if len(letters) == 1 else [_LETTERS[letter] for letter in letters]
    if isinstance(pbc, (list, tuple)):
        return [flags_in(each) for each in pbc]
    return flag("pbc", int(pbc) if isinstance(pbc, float) and pbc in (0, 1) else pbc)


def three_flags(pbc: Any, dimensions: int) -> list[bool]:
    flags: list[bool] = [pbc] * min(dimensions, 3) if isinstance(pbc, bool) else pbc
    if len(flags) == 3:
        return flags
    if len(flags) != dimensions:
        raise InvalidArgument(f"pbc has {len(flags)} flags, but the points have {dimensions} dimensions")
    return [*flags, False, False][:3]


def _flag_fields(place: Place, pbc: Any, dimensions: int) -> dict[str, Any]:
    if is_foreign(pbc):
        if "bool" in str(pbc.dtype) and pbc.ndim > 0:
            return {"periodic_by_system": pbc}
        place.need_eager("pbc has to be read from the device; pass an array of bools, with one for each axis")
        pbc = pbc.tolist()
    flags = flags_in(pbc)
    if isinstance(flags, list) and list in map(type, flags):
        return {"periodic_by_system": place.array("pbc", flags)}
    return {"periodic": three_flags(flags, dimensions)}


def check_shape(cell: Array, dimensions: int) -> None:
    shape = tuple(cell.shape)
    # The number of systems is not compared with anything, since to a compiler it may be a symbol.
    sides = shape[-2:]
    if len(shape) > 3 or sides not in ((3, 3), (dimensions, dimensions), (), (dimensions,), (3,)):
        raise InvalidArgument(
            f"cell has the shape {shape}, but for points in {dimensions} dimensions it must be a side, a list of sides,"
            " a matrix with one vector a row, or such a matrix for each system"
        )


def _matrices_of(place: Place, cell: Array, dimensions: int) -> Array:
    """For a framework's array, which the host does not read."""
    if cell.ndim < 2:
        matrix = place.empty((dimensions, dimensions), "float64")
        matrix[...] = 0
        for axis in range(dimensions):
            matrix[axis, axis] = cell[axis] if cell.ndim else cell
        return matrix
    if "int" not in str(cell.dtype):
        return cell
    matrices = place.empty(cell.shape, "float64")
    matrices[...] = cell
    return matrices


def check_flat(cell: Array, periodic: list[Any], dimensions: int) -> None:
    """The library reads only the leading block of a larger matrix."""
    leaves = np.asarray(cell.tolist())[..., :dimensions, dimensions:].any(-1)
    if (leaves & np.asarray(periodic, bool)[..., :dimensions]).any():
        raise InvalidArgument(f"a periodic vector of the cell leaves the {dimensions} dimensions of the points")


def cell_fields(place: Place, cell: Any, pbc: Any, dimensions: int) -> dict[str, Any] | None:
    """As vicinal_cell has them, or None for open space."""
    if cell is None and pbc is None:
        return None
    flags: dict[str, Any] = (
        {"periodic": [True, dimensions > 1, dimensions > 2]} if pbc is None else _flag_fields(place, pbc, dimensions)
    )
    is_open = "periodic" in flags and True not in flags["periodic"]
    if cell is None:
        if is_open or ("periodic" not in flags and not place.capturing and not flags["periodic_by_system"].any()):
            return None
        raise InvalidArgument("pbc is given, but there is no cell")
    if dimensions > 3:
        raise InvalidArgument(f"the points have {dimensions} dimensions, and above three they take no cell")

    is_read = not is_foreign(cell)
    if is_read:
        cell = reals("cell", on_host("cell", cell.array if hasattr(cell, "cellpar") else cell))
    check_shape(cell, dimensions)
    if is_open:
        return None
    if dimensions < 3 and cell.ndim > 1 and cell.shape[-1] == 3 and not place.capturing:
        check_flat(cell, flags["periodic"] if "periodic" in flags else flags["periodic_by_system"].tolist(), dimensions)
    if not is_read:
        return flags | {"vectors_by_system": _matrices_of(place, cell, dimensions)}
    if cell.ndim < 2:
        sides, cell = cell, np.zeros((3, 3))
        cell.flat[: 4 * (sides.size if sides.ndim else dimensions) : 4] = sides
    if cell.ndim == 2 and "periodic" in flags:
        flags["vectors"] = (cell if len(cell) == 3 else np.pad(cell, (0, 3 - len(cell)))).tolist()
        return flags
    place.need_eager("the cells have to be copied to the device; pass an array that is there")
    return flags | {"vectors_by_system": place.copy_of(cell.astype(np.float64, copy=False))}


def check_one_reading(cell: Any, periodic: list[bool], systems: int) -> None:
    """A matrix with a row for each system, and positive along the periodic axes, could as well hold their sides."""
    if systems not in (2, 3) or hasattr(cell, "cellpar") or np.shape(cell) != (systems, systems):
        return
    values = np.asarray(cell.tolist() if is_foreign(cell) else cell)
    if (values >= 0).all() and (values[:, periodic[:systems]] > 0).all():
        raise InvalidArgument(
            f"cell has the shape {values.shape} for {systems} systems, so it may be one matrix or the sides of each"
            " system; pass cell[None] for the first, or a diagonal matrix for each system"
        )


def one_cell_fields(cell: Any, pbc: Any, dimensions: int) -> dict[str, Any] | None:
    """As cell_fields, for a call that reads its one cell on the host."""
    cell, pbc = (value.tolist() if is_foreign(value) else value for value in (cell, pbc))
    fields = cell_fields(Place(), cell, pbc, dimensions)
    if fields is not None and "vectors" not in fields:
        raise InvalidArgument("cell or pbc is for several systems, but this call takes one")
    return fields


def three_numbers(name: str, values: Any, dimensions: int, kinds: str = "iuf") -> list[Any]:
    """From a number for each axis, with 0 for the axes that the points lack."""
    numbers = on_host(name, values.tolist() if is_foreign(values) else values, kinds)
    if numbers.ndim > 1 or numbers.size not in (dimensions, 3):
        raise InvalidArgument(
            f"{name} has the shape {numbers.shape}, but must have a number for each of {dimensions} axes"
        )
    return [*numbers.reshape(-1).tolist(), 0, 0][:3]
