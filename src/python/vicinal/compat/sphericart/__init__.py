"""sphericart's calculators, for NumPy and CuPy arrays."""

import sys

from ..._arguments import flag
from ..._errors import InvalidArgument
from ..._harmonics import Harmonics
from ..._places import Array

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

    def compute(self, xyz: Array) -> Array:
        """From (n, 3) to (n, M)."""
        return self._harmonics(_checked(xyz))

    def compute_with_gradients(self, xyz: Array) -> tuple[Array, ...]:
        """The values, and their gradients (n, 3, M)."""
        return self._harmonics.with_gradients(_checked(xyz))

    def compute_with_hessians(self, xyz: Array) -> tuple[Array, ...]:
        """The values, the gradients, and the Hessians (n, 3, 3, M)."""
        return self._harmonics.with_hessians(_checked(xyz))


class SphericalHarmonics(_Calculator):
    """`normalized=False`, from before sphericart 1.0, gives the solid harmonics."""

    def __init__(self, l_max: int, normalized: bool = True) -> None:
        super().__init__(l_max, solid=not flag("normalized", normalized))


class SolidHarmonics(_Calculator):
    def __init__(self, l_max: int) -> None:
        super().__init__(l_max, solid=True)
