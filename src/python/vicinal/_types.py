"""The types of the arguments, for type checkers. They go by attributes, so that no framework has to be installed."""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias


class AnyArray(Protocol):
    """An array of NumPy, PyTorch or CuPy. An argument that a call writes to must be one, and cannot be a list."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The extent of each axis."""

    @property
    def ndim(self) -> int:
        """The number of axes."""

    @property
    def dtype(self) -> Any:
        """The type of the elements."""


class AtomsLike(Protocol):
    """An ASE Atoms, a Frame, or another object with the same `positions`, `cell` and `pbc`."""

    @property
    def positions(self) -> Any:
        """The coordinates (n, 3)."""

    def get_pbc(self) -> Any:
        """Return whether each axis is periodic."""


class AseCell(Protocol):
    """The cell of an ASE Atoms."""

    def cellpar(self) -> Any:
        """Return the three lengths and the three angles."""


_Real: TypeAlias = float | AnyArray
_Integer: TypeAlias = int | AnyArray

# The four axes that the library takes are written out. A recursive alias would match any str.
ArrayLike: TypeAlias = AnyArray | Sequence[_Real | Sequence[_Real | Sequence[_Real | Sequence[_Real]]]]
"""An array, or nested lists or tuples of numbers."""

IndexLike: TypeAlias = AnyArray | Sequence[_Integer | Sequence[_Integer | Sequence[_Integer | Sequence[_Integer]]]]
"""An array, or nested lists or tuples of integers."""

# In a union of two sequences, mypy would reject rows that mix integers and floats, such as [[0, 0], [1.5, 0]].
PositionsLike: TypeAlias = AnyArray | AtomsLike | Sequence[AtomsLike | _Real | Sequence[_Real]]
"""Coordinates (n, d), an ASE Atoms or a Frame, or a list of those, which is a batch."""

CellLike: TypeAlias = _Real | AseCell | Sequence[AseCell | _Real | Sequence[_Real | Sequence[_Real]]]
"""A side, a list of sides, a matrix with one vector a row, or such a matrix for each system."""

PbcLike: TypeAlias = bool | str | AnyArray | Sequence[_Real | str | Sequence[_Real | str]]
"""One flag, a flag for each axis, text such as "TTF", or any of those for each system."""
