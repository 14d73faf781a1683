"""Spherical and solid harmonics, with first and second derivatives."""

import torch
from torch import Tensor

from .. import _harmonics as native
from .._arguments import choice
from .._errors import InvalidArgument
from .._harmonics import Normalization, PolarAxis
from ._arguments import integer, shown, tensor, with_axes
from ._harmonics_ops import harmonics_gradients_op, harmonics_hessians_op, harmonics_op, harmonics_sum_op
from ._script import exported, scripted_for


def _options(l_max: int, solid: bool, normalization: str, polar_axis: str) -> tuple[int, bool, int, bool]:
    """As the operators take them."""
    return l_max, solid, ["integral", "component", "norm"].index(normalization), polar_axis == "y"


def _values(vectors: Tensor, options: tuple[int, bool, int, bool]) -> Tensor:
    if tensor("vectors", vectors).ndim == 0 or vectors.shape[-1] != 3:
        raise InvalidArgument(f"vectors has the shape {shown(vectors.shape)}, but must have the shape (..., 3)")
    if vectors.ndim == 2:
        return harmonics_op(vectors, *options)
    values = harmonics_op(vectors.reshape(-1, 3), *options)
    return values.view(list(vectors.shape[:-1]) + [values.shape[1]])  # noqa: RUF005


def _one_axis(vectors: Tensor) -> Tensor:
    if tensor("vectors", vectors).ndim != 2:
        raise InvalidArgument(f"vectors has the shape {shown(vectors.shape)}, but must have the shape (n, 3)")
    return vectors


def checked_values(vectors: Tensor, l_max: int, solid: bool, normalization: str, polar_axis: str) -> Tensor:
    l_max = integer("l_max", l_max)
    if torch.jit.is_scripting():
        choice("normalization", normalization, ("integral", "component", "norm"))
        choice("polar_axis", polar_axis, ("z", "y"))
    else:
        native.check_options(l_max, normalization, polar_axis)
    return _values(vectors, _options(l_max, solid, normalization, polar_axis))


class Harmonics(torch.nn.Module):
    """A module for the real spherical or solid harmonics of all degrees up to `l_max`.

    The conventions are those of `vicinal.Harmonics`. The values and their sums can be differentiated twice, which is
    what a loss on forces needs. The module has no parameters.

    Parameters
    ----------
    l_max : int
        The highest degree, from 0 to 200.
    solid : bool, default False
        Whether to multiply degree l by r^l. Otherwise only the direction of a vector counts.
    normalization : {"integral", "component", "norm"}, default "integral"
        The squares of degree l add up to (2l + 1) / (4 pi), to 2l + 1 or to 1 on the unit sphere. The names are e3nn's.
    polar_axis : {"z", "y"}, default "z"
        With "z", degree 1 is proportional to (y, z, x). With "y" it is proportional to (x, y, z), as in e3nn.

    Examples
    --------
    >>> import torch
    >>> import vicinal.torch as vt
    >>> harmonics = vt.Harmonics(1, solid=True, normalization="norm", polar_axis="y")
    >>> harmonics(torch.tensor([[1.0, 2.0, 3.0]]))
    tensor([[1., 1., 2., 3.]])
    """

    def __init__(
        self, l_max: int, *, solid: bool = False, normalization: Normalization = "integral", polar_axis: PolarAxis = "z"
    ) -> None:
        super().__init__()
        checked = native.Harmonics(l_max, solid=solid, normalization=normalization, polar_axis=polar_axis)
        self.l_max, self.solid = checked.l_max, checked.solid
        self.normalization, self.polar_axis = normalization, polar_axis

    @property
    def size(self) -> int:
        """The number of harmonics, M = (l_max + 1)^2."""
        return (self.l_max + 1) * (self.l_max + 1)

    @property
    def _options(self) -> tuple[int, bool, int, bool]:
        return _options(self.l_max, self.solid, self.normalization, self.polar_axis)

    def forward(self, vectors: Tensor) -> Tensor:
        """Evaluate the harmonics.

        Parameters
        ----------
        vectors : Tensor (..., 3) of float
            The vectors.

        Returns
        -------
        Tensor (..., M)
            The values, with degree l and order m at the position l (l + 1) + m.
        """
        return _values(vectors, self._options)

    @exported
    def with_gradients(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """Evaluate the harmonics and their first derivatives.

        Parameters
        ----------
        vectors : Tensor (n, 3) of float
            The vectors.

        Returns
        -------
        values : Tensor (n, M)
            The harmonics.
        gradients : Tensor (n, 3, M)
            Their derivatives with respect to x, y and z.
        """
        values, gradients = harmonics_gradients_op(_one_axis(vectors), *self._options)
        # On their own, the values need no Hessians for a backward, and have a second one.
        return self.forward(vectors) if values.requires_grad else values, gradients

    @exported
    def with_hessians(self, vectors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Evaluate the harmonics and their first and second derivatives.

        Parameters
        ----------
        vectors : Tensor (n, 3) of float
            The vectors.

        Returns
        -------
        values : Tensor (n, M)
            The harmonics.
        gradients : Tensor (n, 3, M)
            Their derivatives with respect to x, y and z.
        hessians : Tensor (n, 3, 3, M)
            Their second derivatives. A backward pass through these raises.
        """
        values, gradients, hessians = harmonics_hessians_op(_one_axis(vectors), *self._options)
        if vectors.requires_grad:
            values, gradients = self.with_gradients(vectors)
        return values, gradients, hessians

    @exported
    def sum(self, vectors: Tensor, weights: Tensor | None = None, offsets: Tensor | None = None) -> Tensor:
        """Add up weight times harmonics over each row of a neighbour list, without storing the harmonics.

        Parameters
        ----------
        vectors : Tensor (n, 3) of float
            The vectors.
        weights : array (n,) or (n, channels) of float, optional
            The weight of each vector, in each channel. The default is 1.
        offsets : Tensor (rows + 1,) of int, optional
            Row r has the vectors ``offsets[r]:offsets[r + 1]``. It is required, and has a default only because
            TorchScript needs one.

        Returns
        -------
        Tensor (rows, M) or (rows, channels, M)
            The sums. They have an axis of channels if the weights have one.
        """
        if offsets is None:  # TorchScript cannot load a method whose required argument follows an optional one.
            raise InvalidArgument("offsets is missing, but the sums need their rows")
        vectors, offsets = _one_axis(vectors), with_axes("offsets", offsets)
        if weights is not None and with_axes("weights", weights).dtype in (torch.float16, torch.bfloat16):
            weights = weights.to(vectors.dtype)  # Under autocast, they come from layers of 16 bits.
        if weights is not None and weights.ndim > 1:
            return harmonics_sum_op(vectors, weights, offsets, *self._options)
        column = vectors.new_ones(vectors.shape[0], 1) if weights is None else weights[:, None]
        return harmonics_sum_op(vectors, column, offsets, *self._options)[:, 0]

    def extra_repr(self) -> str:
        """Return the options, for the text that printing the module shows."""
        return f"{self.l_max}, solid={self.solid}, normalization={self.normalization!r}, polar_axis={self.polar_axis!r}"


def spherical_harmonics(
    vectors: Tensor, l_max: int, *, normalization: Normalization = "integral", polar_axis: PolarAxis = "z"
) -> Tensor:
    """Evaluate the real spherical harmonics of all degrees up to `l_max`. They can be differentiated twice.

    Parameters
    ----------
    vectors : Tensor (..., 3) of float
        The vectors.
    l_max : int
        The highest degree, from 0 to 200.
    normalization : {"integral", "component", "norm"}, default "integral"
        The squares of degree l add up to (2l + 1) / (4 pi), to 2l + 1 or to 1 on the unit sphere. The names are e3nn's.
    polar_axis : {"z", "y"}, default "z"
        With "z", degree 1 is proportional to (y, z, x). With "y" it is proportional to (x, y, z), as in e3nn.

    Returns
    -------
    Tensor (..., (l_max + 1)^2)
        The values, with degree l and order m at the position l (l + 1) + m. See `vicinal.Harmonics`.

    Examples
    --------
    >>> import torch
    >>> import vicinal.torch as vt
    >>> vt.spherical_harmonics(torch.tensor([3.0, 0.0, 4.0]), 1, normalization="norm")
    tensor([1.0000, 0.0000, 0.8000, 0.6000])
    """
    return checked_values(vectors, l_max, False, normalization, polar_axis)


def solid_harmonics(
    vectors: Tensor, l_max: int, *, normalization: Normalization = "integral", polar_axis: PolarAxis = "z"
) -> Tensor:
    """Evaluate the spherical harmonics of each degree l times r^l. They can be differentiated twice.

    Parameters
    ----------
    vectors : Tensor (..., 3) of float
        The vectors.
    l_max : int
        The highest degree, from 0 to 200.
    normalization : {"integral", "component", "norm"}, default "integral"
        The squares of degree l add up to (2l + 1) / (4 pi), to 2l + 1 or to 1 on the unit sphere. The names are e3nn's.
    polar_axis : {"z", "y"}, default "z"
        With "z", degree 1 is proportional to (y, z, x). With "y" it is proportional to (x, y, z), as in e3nn.

    Returns
    -------
    Tensor (..., (l_max + 1)^2)
        The values, with degree l and order m at the position l (l + 1) + m. See `vicinal.Harmonics`.
    """
    return checked_values(vectors, l_max, True, normalization, polar_axis)


@scripted_for(spherical_harmonics)
def _spherical_harmonics(vectors: Tensor, l_max: int, normalization: str = "integral", polar_axis: str = "z") -> Tensor:
    return checked_values(vectors, l_max, False, normalization, polar_axis)


@scripted_for(solid_harmonics)
def _solid_harmonics(vectors: Tensor, l_max: int, normalization: str = "integral", polar_axis: str = "z") -> Tensor:
    return checked_values(vectors, l_max, True, normalization, polar_axis)
