"""sphericart's calculators, for NumPy and CuPy arrays."""

import sys

from ..._arguments import flag
from ..._errors import InvalidArgument
from ..._harmonics import Harmonics
from ..._places import Array
from ..._types import AnyArray

__all__ = ["SolidHarmonics", "SphericalHarmonics"]

sys.modules[f"{__name__}.spherical_harmonics"] = sys.modules[__name__]  # Where the original defines them.


class _WrongType(InvalidArgument, TypeError):
    """The original raises a TypeError."""


def _checked(xyz: Array) -> Array:
    if not hasattr(xyz, "strides") or not str(getattr(xyz, "dtype", "")).endswith(("float32", "float64")):
        raise _WrongType("xyz must be an array of 32- or 64-bit floats; tensors go to sphericart.torch")
    if xyz.ndim != 2 or xyz.shape[1] != 3:
        raise InvalidArgument(f"xyz has the shape {xyz.shape}, but must have the shape (n, 3)")
    return xyz.copy() if any(stride < 0 or stride % xyz.itemsize for stride in xyz.strides) else xyz


class _Calculator:
    def __init__(self, l_max: int, solid: bool) -> None:
        self._harmonics = Harmonics(l_max, solid=solid)

    def compute(self, xyz: AnyArray) -> Array:
        """Evaluate the harmonics.

        Parameters
        ----------
        xyz : array (n, 3) of float32 or float64
            The vectors, in NumPy or CuPy.

        Returns
        -------
        array (n, M)
            The values, with degree l and order m at the position l (l + 1) + m.
        """
        return self._harmonics(_checked(xyz))

    def compute_with_gradients(self, xyz: AnyArray) -> tuple[Array, ...]:
        """Evaluate the harmonics and their first derivatives.

        Parameters
        ----------
        xyz : array (n, 3) of float32 or float64
            The vectors, in NumPy or CuPy.

        Returns
        -------
        values, gradients : array
            Of the shapes (n, M) and (n, 3, M).
        """
        return self._harmonics.with_gradients(_checked(xyz))

    def compute_with_hessians(self, xyz: AnyArray) -> tuple[Array, ...]:
        """Evaluate the harmonics and their first and second derivatives.

        Parameters
        ----------
        xyz : array (n, 3) of float32 or float64
            The vectors, in NumPy or CuPy.

        Returns
        -------
        values, gradients, hessians : array
            Of the shapes (n, M), (n, 3, M) and (n, 3, 3, M).
        """
        return self._harmonics.with_hessians(_checked(xyz))


class SphericalHarmonics(_Calculator):
    """A calculator of real spherical harmonics, with the default conventions of `vicinal.Harmonics`.

    Parameters
    ----------
    l_max : int
        The highest degree, from 0 to 200. There are M = (l_max + 1)^2 harmonics.
    normalized : bool, default True
        False gives the solid harmonics, as it did before sphericart 1.0.

    Examples
    --------
    >>> import numpy as np
    >>> from vicinal.compat.sphericart import SphericalHarmonics
    >>> SphericalHarmonics(2).compute(np.ones((5, 3))).shape
    (5, 9)
    """

    def __init__(self, l_max: int, normalized: bool = True) -> None:
        super().__init__(l_max, solid=not flag("normalized", normalized))


class SolidHarmonics(_Calculator):
    """A calculator of real solid harmonics, which are the spherical ones of each degree l times r^l.

    Parameters
    ----------
    l_max : int
        The highest degree, from 0 to 200. There are M = (l_max + 1)^2 harmonics.
    """

    def __init__(self, l_max: int) -> None:
        super().__init__(l_max, solid=True)
