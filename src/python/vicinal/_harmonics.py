from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, TypeAlias, get_args

from . import _core
from ._arguments import choice, flag, integer, outputs_of
from ._errors import InvalidArgument
from ._places import Array, Place, place_of, reals
from ._plans import Kind, run_on_spare_plan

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
    """The real harmonics of all degrees up to l_max, with degree l and order m in slot l (l + 1) + m. A plain value.

    `solid` multiplies degree l by r^l. The normalizations are e3nn's, whose polar axis is "y".
    Vectors are (n, 3), or (rows, width, 3) with optional `lengths` (rows,).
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
        """M, the number of harmonics."""
        return (self.l_max + 1) ** 2

    def __call__(self, vectors: Array, *, lengths: Array = None, out: Array = None) -> Array:
        """The values (n, M)."""
        return self._evaluate(vectors, lengths, (out,))[0]

    def with_gradients(
        self, vectors: Array, *, lengths: Array = None, out: tuple[Array, Array] | None = None
    ) -> tuple[Array, ...]:
        """The values, and their gradients (n, 3, M)."""
        return self._evaluate(vectors, lengths, outputs_of(out, 2))

    def with_hessians(
        self, vectors: Array, *, lengths: Array = None, out: tuple[Array, Array, Array] | None = None
    ) -> tuple[Array, ...]:
        """The values, the gradients, and the Hessians (n, 3, 3, M)."""
        return self._evaluate(vectors, lengths, outputs_of(out, 3))

    def backward(self, vectors: Array, values_gradient: Array, *, lengths: Array = None, out: Array = None) -> Array:
        """From the gradient of a number by the values to that by the vectors, without storing the Jacobian."""
        place, vectors = _place_of_vectors(vectors)
        out = place.empty(vectors.shape, vectors.dtype) if out is None else out
        arrays = {"values_gradient": place.reals("values_gradient", values_gradient), "vectors_gradient": out}
        self._run(place, _core.Plan.harmonics_backward, vectors, lengths, arrays)
        return out

    def sum(
        self, vectors: Array, weights: Array = None, *, offsets: Array = None, lengths: Array = None, out: Array = None
    ) -> Array:
        """Each row's sum of weight times harmonics. Weights (n,) give (rows, M), and (n, c) give (rows, c, M)."""
        place, vectors = _place_of_vectors(vectors)
        weights = place.reals("weights", weights)
        offsets = None if offsets is None else place.required("offsets", offsets)
        if out is None:
            channels = () if weights is None else weights.shape[vectors.ndim - 1 :]
            rows = len(vectors) if offsets is None else max(len(offsets) - 1, 0)
            out = place.empty((rows, *channels, self.size), vectors.dtype)
        arrays = {"weights": weights, "offsets": offsets, "sums": out}
        self._run(place, _core.Plan.harmonics_sum, vectors, lengths, arrays)
        return out

    def sum_backward(
        self,
        vectors: Array,
        weights: Array,
        sums_gradient: Array,
        *,
        offsets: Array = None,
        lengths: Array = None,
        out: tuple[Array, Array] | None = None,
    ) -> tuple[Array, Array]:
        """From the gradient of a number by the sums to those by the vectors and the weights, if there are any."""
        place, vectors = _place_of_vectors(vectors)
        weights = place.reals("weights", weights)
        if out is None:
            out = (
                place.empty(vectors.shape, vectors.dtype),
                None if weights is None else place.empty(weights.shape, weights.dtype),
            )
        by_vectors, by_weights = outputs_of(out, 2)
        arrays = {
            "weights": weights,
            "offsets": place.array("offsets", offsets),
            "sums_gradient": place.reals("sums_gradient", sums_gradient),
            "vectors_gradient": by_vectors,
            "weights_gradient": by_weights,
        }
        self._run(place, _core.Plan.harmonics_sum_backward, vectors, lengths, arrays)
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
    vectors: Array,
    l_max: int,
    *,
    normalization: Normalization = "integral",
    polar_axis: PolarAxis = "z",
    out: Array = None,
) -> Array:
    """One call of a Harmonics."""
    return Harmonics(l_max, normalization=normalization, polar_axis=polar_axis)(vectors, out=out)


def solid_harmonics(
    vectors: Array,
    l_max: int,
    *,
    normalization: Normalization = "integral",
    polar_axis: PolarAxis = "z",
    out: Array = None,
) -> Array:
    """The same, times r^l."""
    return Harmonics(l_max, solid=True, normalization=normalization, polar_axis=polar_axis)(vectors, out=out)
