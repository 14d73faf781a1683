"""sphericart.torch. The values differentiate twice, whatever `backward_second_derivatives` says."""

import os
import sys
from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from ..._arguments import at_least
from ..._errors import InvalidArgument
from ..._harmonics import Normalization
from ...torch import Harmonics, solid_harmonics, spherical_harmonics
from ...torch._arguments import flag

__all__ = ["SolidHarmonics", "SphericalHarmonics", "e3nn_spherical_harmonics", "patch_e3nn", "unpatch_e3nn"]

sys.modules[f"{__name__}.e3nn"] = sys.modules[__name__]  # For `from sphericart.torch.e3nn import patch_e3nn`.


class _Calculator(torch.nn.Module):
    def __init__(self, l_max: int, solid: bool) -> None:
        super().__init__()
        self.harmonics = Harmonics(l_max, solid=solid)

    def forward(self, xyz: Tensor) -> Tensor:
        return self.harmonics.forward(xyz)

    def compute(self, xyz: Tensor) -> Tensor:
        return self.harmonics.forward(xyz)

    def compute_with_gradients(self, xyz: Tensor) -> tuple[Tensor, Tensor]:
        return self.harmonics.with_gradients(xyz)

    def compute_with_hessians(self, xyz: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.harmonics.with_hessians(xyz)

    def omp_num_threads(self) -> int:
        """OpenMP's default."""
        first = os.environ.get("OMP_NUM_THREADS", "").split(",")[0]
        return int(first) if first.isdigit() else os.cpu_count() or 1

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
    degrees = [at_least(0, "a degree", degree) for degree in (l_list if is_list else [l_list])]  # type: ignore[union-attr]
    if not degrees:
        raise InvalidArgument("l_list is empty, but needs a degree")
    evaluate = spherical_harmonics if normalize is not None and flag("normalize", normalize) else solid_harmonics
    values = evaluate(x, max(degrees), normalization=normalization, polar_axis="y")
    if degrees == list(range(len(degrees))):
        return values
    return torch.cat([values[..., degree**2 : (degree + 1) ** 2] for degree in degrees], -1)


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
