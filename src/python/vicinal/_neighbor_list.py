"""The radius search, with the arguments and the results of ase.neighborlist.neighbor_list."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from ._arguments import flag, integer, real, wrong_type
from ._atoms import JoinedAtoms, is_atoms, is_list_of_atoms
from ._errors import InvalidArgument
from ._geometry import Geometry, Points
from ._lists import PairFilter, Quantity
from ._places import Array, on_host
from ._radius import _search
from ._types import ArrayLike, AtomsLike

_FIELDS = {"i": "i", "j": "j", "d": "distances", "D": "vectors", "S": "shifts"}
_STORED: dict[str, Quantity] = {"d": "distances", "D": "vectors", "S": "shifts"}
_LARGEST_CUTOFF = 1e100  # The library's. It stands for infinity, which ASE takes for a molecule.


def neighbor_list(
    quantities: str | Sequence[str],
    a: AtomsLike | Sequence[AtomsLike],
    cutoff: float | Mapping[Any, float] | ArrayLike,
    self_interaction: bool = False,
    max_nbins: float = 1e6,
) -> Any:
    """Find the pairs of atoms within a cutoff, as ``ase.neighborlist.neighbor_list`` does.

    Parameters
    ----------
    quantities : str
        A letter for each array to return, in any order.

        - ``i``, ``j``: the two atoms, int64 (pairs,).
        - ``S``: the shift, in cell vectors, int64 (pairs, 3).
        - ``D``: the vector ``positions[j] - positions[i] + S @ cell``, float64 (pairs, 3).
        - ``d``: its length, float64 (pairs,).
    a : ase.Atoms, or a list of them
        A list is a batch. Each system has its own cell and pbc, and the indices count through all atoms in turn.
    cutoff : float, dict or array (atoms,)
        A pair is kept if it is strictly closer than

        - this number;
        - or the entry for its two elements, in either order, as in ``{("C", "H"): 1.3, (6, 6): 1.85}``, where a pair
          without an entry is left out;
        - or the sum of its two radii. A batch takes one array for all atoms, or a list with one for each system.
    self_interaction : bool, default False
        Whether each atom is also its own neighbour with the shift 0.
    max_nbins : float, default 1e6
        In ASE, a limit on scratch memory that changes no result. Here that memory depends only on the number of atoms.

    Returns
    -------
    array, or tuple of arrays
        One for each letter, and for a single letter the array itself. Both directions of a pair are listed, in rising
        order of ``i``.

    Examples
    --------
    >>> import numpy as np
    >>> import vicinal
    >>> from ase.build import bulk
    >>> copper = bulk("Cu", cubic=True)
    >>> i, j, S = vicinal.neighbor_list("ijS", copper, 3.0)
    >>> np.bincount(i)
    array([12, 12, 12, 12])
    """
    fields, stored = _read_letters(quantities if isinstance(quantities, str) else _joined_letters(quantities))
    include_self = flag("self_interaction", self_interaction)
    if not real("max_nbins", max_nbins) >= 1:
        raise InvalidArgument(f"max_nbins is {max_nbins}, but must be at least 1")

    given: Any = a  # Atoms are told from lists by their attributes, which a type checker cannot follow.
    if is_atoms(given):
        systems, points, cell, pbc = [given], given.positions, given.cell[:], given.pbc
    elif is_list_of_atoms(given):
        joined = JoinedAtoms("a", given)
        systems, points, cell, pbc = given, Points(joined.positions, offsets=joined.offsets), joined.cell, joined.pbc
    elif isinstance(a, (list, tuple)) and not a:
        systems, points, cell, pbc = [], np.zeros((0, 3)), np.eye(3), np.zeros(3, bool)
    else:
        raise wrong_type("a", a, "an ASE Atoms or a list of them")
    reach, points, conditions = _read_cutoff(cutoff, systems, points)
    if math.isnan(reach):
        raise InvalidArgument("cutoff has NaN, but must be numbers")
    if reach <= 0:  # Nothing is that close, but the library takes no such cutoff.
        reach, points, conditions, cell, pbc = 1.0, np.zeros((0, 3)), None, None, None
    elif True not in pbc.ravel().tolist():  # On so few numbers, NumPy's reductions take as long as a small search.
        cell = pbc = None
    elif 0 in cell.diagonal(0, -2, -1).ravel().tolist() and (pbc & ~cell.any(-1)).any():
        # ASE puts a unit vector where a periodic axis has none.
        cell = np.reshape([system.cell.complete().array for system in systems], cell.shape)

    geometry = Geometry(points, None, cell, pbc)
    geometry.shift_dtype = "int64"
    options = {"cutoff": min(reach, _LARGEST_CUTOFF), "include_self": include_self}
    pairs = _search(None, geometry, options, conditions, stored, None, None)
    arrays = tuple([getattr(pairs, field) for field in fields])
    return arrays[0] if len(arrays) == 1 else arrays


def _joined_letters(letters: Any) -> str:
    if not isinstance(letters, (list, tuple)) or not all(isinstance(each, str) and len(each) == 1 for each in letters):
        raise wrong_type("quantities", letters, "letters such as 'ijS'")
    return "".join(letters)


@lru_cache(64)
def _read_letters(letters: str) -> tuple[list[str], list[Quantity]]:
    """The field of a NeighborList for each letter, and those that a search stores only on request."""
    for letter in letters:
        if letter not in _FIELDS:
            raise InvalidArgument(f"quantities has {letter!r}, but may have only the letters i, j, d, D and S")
    return [_FIELDS[letter] for letter in letters], [name for letter, name in _STORED.items() if letter in letters]


def _read_cutoff(cutoff: Any, systems: Sequence[Any], points: Any) -> tuple[float, Any, PairFilter | None]:
    """The largest cutoff of any pair, the points with their types or radii, and the filter that reads those."""
    if isinstance(cutoff, float):
        return cutoff, points, None
    if not isinstance(cutoff, (Mapping, list, tuple)) and getattr(cutoff, "ndim", 0) == 0:
        return real("cutoff", cutoff), points, None
    points = points if isinstance(points, Points) else Points(points)
    if isinstance(cutoff, Mapping):
        points.types, table = _types_and_table(cutoff, systems)
        return float(table.max()), points, PairFilter(type_cutoffs=table)
    points.radii = _radii(cutoff, systems)
    return 2 * float(points.radii.max(initial=0)), points, None


def _atomic_number(element: Any) -> int:
    if not isinstance(element, str):
        return integer("an element in cutoff", element)
    from ase.data import atomic_numbers

    if element not in atomic_numbers:
        raise InvalidArgument(f"cutoff names the element {element!r}, but that is no chemical symbol")
    return int(atomic_numbers[element])


def _numbers_of(system: Any) -> Array:
    """An Atoms has them, and a Frame may have the elements' symbols."""
    if hasattr(system, "numbers"):
        return system.numbers
    from ase.data import atomic_numbers

    if system.species is None or not set(system.species) <= atomic_numbers.keys():
        raise InvalidArgument("cutoff is by element, but the frame's species are missing or are no chemical symbols")
    return np.array([atomic_numbers[name] for name in system.species], int)


def _types_and_table(cutoffs: Mapping[Any, Any], systems: Sequence[Any]) -> tuple[Array, Array]:
    """Only elements that occur get a type, since a table of the whole periodic system is slow and may reach further."""
    numbers = np.concatenate([_numbers_of(system) for system in systems] or [np.zeros(0, int)])
    elements = np.unique(numbers)
    type_of = {number: index for index, number in enumerate(elements.tolist())}
    table = np.zeros((max(len(elements), 1),) * 2)
    for pair, value in cutoffs.items():  # As in ASE, a later entry for the same pair replaces an earlier one.
        if not isinstance(pair, (tuple, str)) or len(pair) != 2:
            raise InvalidArgument(f"cutoff has the key {pair!r}, but each must be two elements, such as ('C', 'H')")
        first, second = type_of.get(_atomic_number(pair[0])), type_of.get(_atomic_number(pair[1]))
        distance = real("an entry of cutoff", value)
        if first is not None and second is not None:
            table[first, second] = table[second, first] = distance
    return elements.searchsorted(numbers), table.clip(0, _LARGEST_CUTOFF)


def _radii(given: Any, systems: Sequence[Any]) -> Array:
    sizes = [len(system) for system in systems]
    if isinstance(given, (list, tuple)) and given and hasattr(given[0], "__len__"):
        by_system = [on_host("cutoff", radii) for radii in given]
        if [radii.shape for radii in by_system] != [(size,) for size in sizes]:
            raise InvalidArgument("cutoff is a list of lists, so it must have one for each system, as long as that is")
        given = np.concatenate(by_system)
    radii = on_host("cutoff", given).astype(np.float64)
    if radii.shape != (sum(sizes),):
        raise InvalidArgument(
            f"cutoff has the shape {radii.shape}, but must have a radius for each of {sum(sizes)} atoms"
        )
    if (lowest := radii.min(initial=0)) < 0:
        raise InvalidArgument(f"cutoff has the radius {lowest}, but none may be negative")
    return np.minimum(radii, _LARGEST_CUTOFF / 2, out=radii)
