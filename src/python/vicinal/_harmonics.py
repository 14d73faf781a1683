from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias, get_args

from . import _core
from ._arguments import choice, flag, integer, outputs_of
from ._errors import InvalidArgument
from ._places import Array, Place, place_of, reals
from ._plans import Kind, run_on_spare_plan
from ._types import AnyArray, ArrayLike, IndexLike

Normalization: TypeAlias = Literal["integral", "component", "norm"]
PolarAxis: TypeAlias = Literal["z", "y"]
_NORMALIZATIONS, _POLAR_AXES = get_args(Normalization), get_args(PolarAxis)
_HIGHEST_DEGREE = 200


def check_options(l_max: int, normalization: str, polar_axis: str) -> None:
    if not 0 <= l_max <= _HIGHEST_DEGREE:
        raise InvalidArgument(f"l_max is {l_max}, but must lie between 0 and {_HIGHEST_DEGREE}")
    choice("normalization", normalization, _NORMALIZATIONS)
    choice("polar_axis", polar_axis, _POLAR_AXES)


def _place_of_vectors(vectors: Array) -> tuple[Place, Array]:
    vectors = reals("vectors", vectors)
    place = place_of("vectors", vectors)
    if vectors.ndim not in (2, 3):
        raise InvalidArgument(f"vectors has the shape {tuple(vectors.shape)}, but must be (n, 3) or (rows, width, 3)")
    return place, vectors


@dataclass(frozen=True)
class Harmonics:
    """The real spherical or solid harmonics of all degrees up to `l_max`, with their derivatives.

    There are M = (l_max + 1)^2 of them, with degree l and order m at the position l (l + 1) + m. Negative orders are
    sines, and there is no net Condon-Shortley sign. At the origin, all but degree 0 are 0. The object holds only its
    options, so threads and devices may share it.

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

    See Also
    --------
    spherical_harmonics : The values in one call.
    vicinal.torch.Harmonics : The same with autograd.

    Examples
    --------
    >>> import vicinal
    >>> harmonics = vicinal.Harmonics(1, solid=True, normalization="norm", polar_axis="y")
    >>> harmonics([[1.0, 2.0, 3.0]])
    array([[1., 1., 2., 3.]])
    >>> harmonics.sum([[1.0, 2.0, 3.0], [1.0, 1.0, 1.0]], offsets=[0, 2])
    array([[2., 2., 3., 4.]])
    """

    l_max: int
    _: KW_ONLY
    solid: bool = False
    normalization: Normalization = "integral"
    polar_axis: PolarAxis = "z"

    def __post_init__(self) -> None:
        object.__setattr__(self, "l_max", integer("l_max", self.l_max))
        object.__setattr__(self, "solid", flag("solid", self.solid))
        check_options(self.l_max, self.normalization, self.polar_axis)

    @property
    def size(self) -> int:
        """The number of harmonics, M = (l_max + 1)^2."""
        return (self.l_max + 1) ** 2

    def __call__(self, vectors: ArrayLike, *, lengths: IndexLike | None = None, out: AnyArray | None = None) -> Array:
        """Evaluate the harmonics.

        Parameters
        ----------
        vectors : array (n, 3) or (rows, width, 3) of float
            The vectors. For padded rows, read (rows, width) for n in all other shapes.
        lengths : array (rows,) of int, optional
            For padded rows, how many entries of each are in use. The others are ignored, and their results are 0.
        out : array, optional
            The array to fill, in place of a new one.

        Returns
        -------
        array (n, M)
            The values, in the type of the vectors.

        Raises
        ------
        DeviceFault
            If a vector is not finite.
        """
        return self._evaluate(vectors, lengths, (out,))[0]

    def with_gradients(
        self,
        vectors: ArrayLike,
        *,
        lengths: IndexLike | None = None,
        out: tuple[AnyArray | None, AnyArray | None] | None = None,
    ) -> tuple[Array, ...]:
        """Evaluate the harmonics and their first derivatives.

        Parameters
        ----------
        vectors : array (n, 3) or (rows, width, 3) of float
            The vectors. For padded rows, read (rows, width) for n in all other shapes.
        lengths : array (rows,) of int, optional
            For padded rows, how many entries of each are in use. The others are ignored, and their results are 0.
        out : tuple of two arrays, optional
            The arrays to fill, in place of new ones.

        Returns
        -------
        values : array (n, M)
            The harmonics.
        gradients : array (n, 3, M)
            Their derivatives with respect to x, y and z.
        """
        return self._evaluate(vectors, lengths, outputs_of(out, 2))

    def with_hessians(
        self,
        vectors: ArrayLike,
        *,
        lengths: IndexLike | None = None,
        out: tuple[AnyArray | None, AnyArray | None, AnyArray | None] | None = None,
    ) -> tuple[Array, ...]:
        """Evaluate the harmonics and their first and second derivatives.

        Parameters
        ----------
        vectors : array (n, 3) or (rows, width, 3) of float
            The vectors. For padded rows, read (rows, width) for n in all other shapes.
        lengths : array (rows,) of int, optional
            For padded rows, how many entries of each are in use. The others are ignored, and their results are 0.
        out : tuple of three arrays, optional
            The arrays to fill, in place of new ones.

        Returns
        -------
        values : array (n, M)
            The harmonics.
        gradients : array (n, 3, M)
            Their derivatives with respect to x, y and z.
        hessians : array (n, 3, 3, M)
            Their second derivatives.
        """
        return self._evaluate(vectors, lengths, outputs_of(out, 3))

    def backward(
        self,
        vectors: ArrayLike,
        values_gradient: ArrayLike,
        *,
        lengths: IndexLike | None = None,
        out: AnyArray | None = None,
    ) -> Array:
        """Turn a gradient with respect to the values into that with respect to the vectors. No Jacobian is stored.

        Parameters
        ----------
        vectors : array (n, 3) or (rows, width, 3) of float
            The vectors. For padded rows, read (rows, width) for n in all other shapes.
        values_gradient : array (n, M) of float
            The gradient of a scalar, such as an energy, with respect to the values.
        lengths : array (rows,) of int, optional
            For padded rows, how many entries of each are in use. The others are ignored, and their results are 0.
        out : array, optional
            The array to fill, in place of a new one.

        Returns
        -------
        array (n, 3)
            The gradient of that scalar with respect to the vectors.
        """
        place, array = _place_of_vectors(vectors)
        out = place.empty(array.shape, array.dtype) if out is None else out
        arrays = {"values_gradient": place.reals("values_gradient", values_gradient), "vectors_gradient": out}
        self._run(place, _core.Plan.harmonics_backward, array, lengths, arrays)
        return out

    def sum(
        self,
        vectors: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        offsets: IndexLike | None = None,
        lengths: IndexLike | None = None,
        out: AnyArray | None = None,
    ) -> Array:
        """Add up weight times harmonics over each row of a neighbour list, without storing the harmonics.

        Parameters
        ----------
        vectors : array (n, 3) or (rows, width, 3) of float
            The vectors. For padded rows, read (rows, width) for n in all other shapes.
        weights : array (n,) or (n, channels) of float, optional
            The weight of each vector, in each channel. The default is 1.
        offsets : array (rows + 1,) of int, optional
            For vectors of the shape (n, 3), which need it: row r has the vectors ``offsets[r]:offsets[r + 1]``.
        lengths : array (rows,) of int, optional
            For padded rows, how many entries of each are in use. The others are ignored, and their results are 0.
        out : array, optional
            The array to fill, in place of a new one.

        Returns
        -------
        array (rows, M) or (rows, channels, M)
            The sums. They have an axis of channels if the weights have one.
        """
        place, array = _place_of_vectors(vectors)
        factors = place.reals("weights", weights)
        row_offsets = None if offsets is None else place.required("offsets", offsets)
        if out is None:
            channels = () if factors is None else factors.shape[array.ndim - 1 :]
            rows = len(array) if row_offsets is None else max(len(row_offsets) - 1, 0)
            out = place.empty((rows, *channels, self.size), array.dtype)
        arrays = {"weights": factors, "offsets": row_offsets, "sums": out}
        self._run(place, _core.Plan.harmonics_sum, array, lengths, arrays)
        return out

    def sum_backward(
        self,
        vectors: ArrayLike,
        weights: ArrayLike | None,
        sums_gradient: ArrayLike,
        *,
        offsets: IndexLike | None = None,
        lengths: IndexLike | None = None,
        out: tuple[AnyArray | None, AnyArray | None] | None = None,
    ) -> tuple[Array, Array]:
        """Turn a gradient with respect to the result of `sum` into those with respect to its arguments.

        Parameters
        ----------
        vectors : array (n, 3) or (rows, width, 3) of float
            The vectors. For padded rows, read (rows, width) for n in all other shapes.
        weights : array (n,) or (n, channels) of float, or None
            The weights that `sum` was given.
        sums_gradient : array (rows, M) or (rows, channels, M) of float
            The gradient of a scalar, such as an energy, with respect to the sums.
        offsets : array (rows + 1,) of int, optional
            For vectors of the shape (n, 3), which need it: row r has the vectors ``offsets[r]:offsets[r + 1]``.
        lengths : array (rows,) of int, optional
            For padded rows, how many entries of each are in use. The others are ignored, and their results are 0.
        out : tuple of two arrays, optional
            The arrays to fill, in place of new ones. Either may be None, which leaves that gradient out.

        Returns
        -------
        vectors_gradient : array (n, 3)
            The gradient with respect to the vectors.
        weights_gradient : array or None
            That with respect to the weights, in their shape, if there are any.
        """
        place, array = _place_of_vectors(vectors)
        factors = place.reals("weights", weights)
        if out is None:
            out = (
                place.empty(array.shape, array.dtype),
                None if factors is None else place.empty(factors.shape, factors.dtype),
            )
        by_vectors, by_weights = outputs_of(out, 2)
        arrays = {
            "weights": factors,
            "offsets": place.array("offsets", offsets),
            "sums_gradient": place.reals("sums_gradient", sums_gradient),
            "vectors_gradient": by_vectors,
            "weights_gradient": by_weights,
        }
        self._run(place, _core.Plan.harmonics_sum_backward, array, lengths, arrays)
        return by_vectors, by_weights

    def _evaluate(self, vectors: Array, lengths: Array, out: tuple[Array, ...]) -> tuple[Array, ...]:
        place, vectors = _place_of_vectors(vectors)
        results = [
            place.empty((*vectors.shape[:-1], *(3,) * order, self.size), vectors.dtype) if given is None else given
            for order, given in enumerate(out)
        ]
        outputs = dict(zip(("values", "gradients", "hessians"), results, strict=False))
        self._run(place, _core.Plan.harmonics_evaluate, vectors, lengths, outputs)
        return tuple(results)

    def _run(self, place: Place, method: Any, vectors: Array, lengths: Array, arrays: dict[str, Any]) -> None:
        place.refuse_gradients(vectors, *arrays.values())
        arrays["vectors"], arrays["lengths"] = vectors, place.array("lengths", lengths)
        arrays["l_max"], arrays["solid"] = self.l_max, self.solid
        arrays["normalization"] = _NORMALIZATIONS.index(self.normalization)
        arrays["y_is_polar"] = _POLAR_AXES.index(self.polar_axis)
        run_on_spare_plan(place, Kind.HARMONICS, method, (arrays,))


def spherical_harmonics(
    vectors: ArrayLike,
    l_max: int,
    *,
    normalization: Normalization = "integral",
    polar_axis: PolarAxis = "z",
    out: AnyArray | None = None,
) -> Array:
    """Evaluate the real spherical harmonics of all degrees up to `l_max`.

    Parameters
    ----------
    vectors : array (n, 3) or (rows, width, 3) of float
        The directions, which need not have the length 1.
    l_max : int
        The highest degree, from 0 to 200.
    normalization : {"integral", "component", "norm"}, default "integral"
        The squares of degree l add up to (2l + 1) / (4 pi), to 2l + 1 or to 1 on the unit sphere. The names are e3nn's.
    polar_axis : {"z", "y"}, default "z"
        With "z", degree 1 is proportional to (y, z, x). With "y" it is proportional to (x, y, z), as in e3nn.
    out : array, optional
        The array to fill, in place of a new one.

    Returns
    -------
    array (n, M) or (rows, width, M)
        The M = (l_max + 1)^2 harmonics, with degree l and order m at the position l (l + 1) + m.

    See Also
    --------
    Harmonics : Has the conventions, the derivatives, and sums over neighbours.

    Examples
    --------
    >>> import vicinal
    >>> vicinal.spherical_harmonics([[3.0, 0.0, 4.0]], 1, normalization="norm")
    array([[1. , 0. , 0.8, 0.6]])
    """
    return Harmonics(l_max, normalization=normalization, polar_axis=polar_axis)(vectors, out=out)


def solid_harmonics(
    vectors: ArrayLike,
    l_max: int,
    *,
    normalization: Normalization = "integral",
    polar_axis: PolarAxis = "z",
    out: AnyArray | None = None,
) -> Array:
    """Evaluate the real solid harmonics, which are the spherical harmonics of each degree l times r^l.

    Parameters
    ----------
    vectors : array (n, 3) or (rows, width, 3) of float
        The vectors, whose length is r.
    l_max : int
        The highest degree, from 0 to 200.
    normalization : {"integral", "component", "norm"}, default "integral"
        The squares of degree l add up to (2l + 1) / (4 pi), to 2l + 1 or to 1 on the unit sphere. The names are e3nn's.
    polar_axis : {"z", "y"}, default "z"
        With "z", degree 1 is proportional to (y, z, x). With "y" it is proportional to (x, y, z), as in e3nn.
    out : array, optional
        The array to fill, in place of a new one.

    Returns
    -------
    array (n, M) or (rows, width, M)
        The M = (l_max + 1)^2 harmonics, with degree l and order m at the position l (l + 1) + m.

    See Also
    --------
    Harmonics : Has the conventions, the derivatives, and sums over neighbours.

    Examples
    --------
    >>> import vicinal
    >>> vicinal.solid_harmonics([[3.0, 0.0, 4.0]], 1, normalization="norm")
    array([[1., 0., 4., 3.]])
    """
    return Harmonics(l_max, solid=True, normalization=normalization, polar_axis=polar_axis)(vectors, out=out)
