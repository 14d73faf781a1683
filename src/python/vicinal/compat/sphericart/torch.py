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
        return self.harmonics.forward(xyz)

    @exported
    def compute(self, xyz: Tensor) -> Tensor:
        return self.harmonics.forward(xyz)

    @exported
    def compute_with_gradients(self, xyz: Tensor) -> tuple[Tensor, Tensor]:
        return self.harmonics.with_gradients(xyz)

    @exported
    def compute_with_hessians(self, xyz: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.harmonics.with_hessians(xyz)

    @exported
    def omp_num_threads(self) -> int:
        """OpenMP's default. A scripted module keeps that of the process that made it."""
        return self._threads if torch.jit.is_scripting() else _default_threads()

    @exported
    def l_max(self) -> int:
        return self.harmonics.l_max


class SphericalHarmonics(_Calculator):
    """`normalized=False`, from before sphericart 1.0, gives the solid harmonics."""

    def __init__(self, l_max: int, backward_second_derivatives: bool = False, *, normalized: bool = True) -> None:
        super().__init__(l_max, solid=not flag("normalized", normalized))


class SolidHarmonics(_Calculator):
    def __init__(self, l_max: int, backward_second_derivatives: bool = False) -> None:
        super().__init__(l_max, solid=True)


def e3nn_spherical_harmonics(
    l_list: Sequence[int] | int, x: Tensor, normalize: bool | None = False, normalization: Normalization = "integral"
) -> Tensor:
    """As e3nn.o3.spherical_harmonics, for one degree or a list of them."""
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
    """Puts e3nn_spherical_harmonics in place of e3nn.o3.spherical_harmonics."""
    if _replaced:
        raise RuntimeError("e3nn is patched already")
    _replaced.append(e3nn_module.o3.spherical_harmonics)
    e3nn_module.o3.spherical_harmonics = e3nn_spherical_harmonics


def unpatch_e3nn(e3nn_module: ModuleType) -> None:
    if not _replaced:
        raise RuntimeError("e3nn is not patched")
    e3nn_module.o3.spherical_harmonics = _replaced.pop()
