"""sphericart.torch. The values differentiate twice, whatever `backward_second_derivatives` says."""

import os
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from ..._errors import InvalidArgument
from ..._harmonics import Normalization
from ...torch import Harmonics
from ...torch._arguments import count_of, flag
from ...torch._harmonics import checked_values
from ...torch._script import exported, scripted_for

__all__ = ["SolidHarmonics", "SphericalHarmonics", "e3nn_spherical_harmonics", "patch_e3nn", "unpatch_e3nn"]

# For `from sphericart.torch.e3nn import patch_e3nn` and the like. The second name is spelled so in the original.
e3nn = spherical_hamonics = sys.modules[__name__]
sys.modules.update({f"{__name__}.{name}": e3nn for name in ("e3nn", "spherical_hamonics")})


def _default_threads() -> int:
    first = os.environ.get("OMP_NUM_THREADS", "").split(",")[0]
    return int(first) if first.isdigit() else os.cpu_count() or 1


class _Calculator(torch.nn.Module):
    __constants__ = ("_threads",)
    _threads = _default_threads()

    def __init__(self, l_max: int, solid: bool) -> None:
        super().__init__()
        self.harmonics = Harmonics(l_max, solid=solid)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Under install(), a pickle may hold a module of the original, which has only its degree."""
        super().__setstate__(state)
        if "_l_max" in state:
            self.harmonics = Harmonics(state["_l_max"], solid=isinstance(self, SolidHarmonics))

    def forward(self, xyz: Tensor) -> Tensor:
        """Evaluate the harmonics.

        Parameters
        ----------
        xyz : Tensor (n, 3) of float
            The vectors.

        Returns
        -------
        Tensor (n, M)
            The values, with degree l and order m at the position l (l + 1) + m.
        """
        return self.harmonics.forward(xyz)

    @exported
    def compute(self, xyz: Tensor) -> Tensor:
        """Evaluate the harmonics, as calling the module does.

        Parameters
        ----------
        xyz : Tensor (n, 3) of float
            The vectors.

        Returns
        -------
        Tensor (n, M)
            The values.
        """
        return self.harmonics.forward(xyz)

    @exported
    def compute_with_gradients(self, xyz: Tensor) -> tuple[Tensor, Tensor]:
        """Evaluate the harmonics and their first derivatives.

        Parameters
        ----------
        xyz : Tensor (n, 3) of float
            The vectors.

        Returns
        -------
        values, gradients : Tensor
            Of the shapes (n, M) and (n, 3, M).
        """
        return self.harmonics.with_gradients(xyz)

    @exported
    def compute_with_hessians(self, xyz: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Evaluate the harmonics and their first and second derivatives.

        Parameters
        ----------
        xyz : Tensor (n, 3) of float
            The vectors.

        Returns
        -------
        values, gradients, hessians : Tensor
            Of the shapes (n, M), (n, 3, M) and (n, 3, 3, M).
        """
        return self.harmonics.with_hessians(xyz)

    @exported
    def omp_num_threads(self) -> int:
        """Return OpenMP's default number of threads. A scripted module keeps that of the process that made it."""
        return self._threads if torch.jit.is_scripting() else _default_threads()

    @exported
    def l_max(self) -> int:
        """Return the highest degree."""
        return self.harmonics.l_max


class SphericalHarmonics(_Calculator):
    """A module for real spherical harmonics, with the default conventions of `vicinal.Harmonics`.

    Parameters
    ----------
    l_max : int
        The highest degree, from 0 to 200. There are M = (l_max + 1)^2 harmonics.
    backward_second_derivatives : bool, default False
        Ignored, since the values can always be differentiated twice.
    normalized : bool, default True
        False gives the solid harmonics, as it did before sphericart 1.0.
    """

    def __init__(self, l_max: int, backward_second_derivatives: bool = False, *, normalized: bool = True) -> None:
        super().__init__(l_max, solid=not flag("normalized", normalized))


class SolidHarmonics(_Calculator):
    """A module for real solid harmonics, which are the spherical ones of each degree l times r^l.

    Parameters
    ----------
    l_max : int
        The highest degree, from 0 to 200. There are M = (l_max + 1)^2 harmonics.
    backward_second_derivatives : bool, default False
        Ignored, since the values can always be differentiated twice.
    """

    def __init__(self, l_max: int, backward_second_derivatives: bool = False) -> None:
        super().__init__(l_max, solid=True)


def e3nn_spherical_harmonics(
    l_list: Sequence[int] | int, x: Tensor, normalize: bool | None = False, normalization: Normalization = "integral"
) -> Tensor:
    """Evaluate harmonics with the arguments and conventions of ``e3nn.o3.spherical_harmonics``.

    Parameters
    ----------
    l_list : int, or sequence of int
        The degrees.
    x : Tensor (..., 3) of float
        The vectors.
    normalize : bool, default False
        Whether only their directions count. Otherwise the result is the solid harmonics.
    normalization : {"integral", "component", "norm"}, default "integral"
        The squares of degree l add up to (2l + 1) / (4 pi), to 2l + 1 or to 1 on the unit sphere. The names are e3nn's.

    Returns
    -------
    Tensor (..., sum of 2l + 1)
        The harmonics of each degree in turn.
    """
    is_list = isinstance(l_list, Sequence) or getattr(l_list, "ndim", 0) > 0
    return _of_degrees(list(l_list) if is_list else [l_list], x, normalize, normalization)  # type: ignore[arg-type, list-item]


@scripted_for(e3nn_spherical_harmonics)
def _e3nn_spherical_harmonics(
    l_list: list[int] | int, x: Tensor, normalize: bool | None = False, normalization: str = "integral"
) -> Tensor:
    return _of_degrees([l_list] if isinstance(l_list, int) else l_list, x, normalize, normalization)


def _of_degrees(l_list: list[int], x: Tensor, normalize: bool | None, normalization: str) -> Tensor:
    degrees = [count_of("a degree", degree) for degree in l_list]
    if len(degrees) == 0:
        raise InvalidArgument("l_list is empty, but needs a degree")
    solid = normalize is None or not flag("normalize", normalize)
    values = checked_values(x, max(degrees), solid, normalization, "y")
    if degrees == list(range(len(degrees))):
        return values
    return torch.cat([values[..., degree * degree : (degree + 1) * (degree + 1)] for degree in degrees], -1)


_replaced: list[Callable[..., Any]] = []


def patch_e3nn(e3nn_module: ModuleType) -> None:
    """Put `e3nn_spherical_harmonics` in place of ``e3nn.o3.spherical_harmonics``.

    Parameters
    ----------
    e3nn_module : module
        The package e3nn.

    Raises
    ------
    RuntimeError
        If e3nn is patched already.
    """
    if _replaced:
        raise RuntimeError("e3nn is patched already")
    _replaced.append(e3nn_module.o3.spherical_harmonics)
    e3nn_module.o3.spherical_harmonics = e3nn_spherical_harmonics


def unpatch_e3nn(e3nn_module: ModuleType) -> None:
    """Undo `patch_e3nn`.

    Parameters
    ----------
    e3nn_module : module
        The package e3nn.

    Raises
    ------
    RuntimeError
        If e3nn is not patched.
    """
    if not _replaced:
        raise RuntimeError("e3nn is not patched")
    e3nn_module.o3.spherical_harmonics = _replaced.pop()
