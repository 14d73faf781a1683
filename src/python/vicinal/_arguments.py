"""Reads the arguments that are no arrays. Each function refuses what has another type, and not only another value."""

import operator
from collections.abc import Sequence
from typing import Any, TypeVar

from ._errors import InvalidArgument

T = TypeVar("T")


def _is_of_kind(value: Any, *kinds: str) -> bool:
    """Whether it is one number of NumPy, PyTorch or CuPy, of a type that has one of these words in its name."""
    dtype = str(getattr(value, "dtype", ""))
    is_one = all(extent == 1 for extent in getattr(value, "shape", ())) and not hasattr(value, "mask")
    return is_one and any(kind in dtype for kind in kinds)


def wrong_type(name: str, value: Any, expected: str) -> InvalidArgument:
    shown = repr(value) if isinstance(value, (str, int, float, type(None))) else f"a {type(value).__name__}"
    return InvalidArgument(f"{name} is {shown}, but must be {expected}")


def instance(name: str, value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise wrong_type(name, value, f"a {kind.__name__}")
    return value


def integer(name: str, value: Any) -> int:
    if type(value) is int:
        return value
    if _is_of_kind(value, "int"):
        return int(value.item())
    if isinstance(value, bool) or not isinstance(value, int):
        raise wrong_type(name, value, "an integer")
    return operator.index(value)


def at_least(lowest: int, name: str, value: Any) -> int:
    number = value if type(value) is int else integer(name, value)
    if not lowest <= number < 1 << 63:
        raise InvalidArgument(
            f"{name} is {number}, but must be {f'at least {lowest}' if number < lowest else 'below 2^63'}"
        )
    return number


def size_or_none(name: str, value: Any) -> int | None:
    return None if value is None else at_least(0, name, value)


def real(name: str, value: Any) -> float:
    if isinstance(value, float):
        return value
    if _is_of_kind(value, "float", "int"):
        return float(value.item())
    if isinstance(value, bool) or not isinstance(value, int) or abs(value) > 1e308:
        raise wrong_type(name, value, "a number")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if value is True or value is False:
        return value
    if not (isinstance(value, int) or _is_of_kind(value, "bool", "int")) or value not in (0, 1):
        raise wrong_type(name, value, "True or False")
    return bool(value)


def signed_seed(value: Any) -> int:
    """Generators give seeds of 64 bits without a sign."""
    seed = integer("seed", value)
    if not -(1 << 63) <= seed < 1 << 64:
        raise InvalidArgument(f"seed is {seed}, but must fit into 64 bits")
    return seed - (1 << 64) if seed >= 1 << 63 else seed


def choice(name: str, value: Any, choices: Sequence[str]) -> int:
    """The place of `value` among the choices."""
    if not isinstance(value, str) or value not in choices:
        raise wrong_type(name, value, f"one of {', '.join(map(repr, choices))}")
    return choices.index(value)


def outputs_of(out: Any, count: int) -> tuple[Any, ...]:
    """For a call with several results. None leaves them all to be made."""
    if out is None:
        return (None,) * count
    if not isinstance(out, (tuple, list)) or len(out) != count:
        raise InvalidArgument(f"this call has {count} results, so out must be a tuple of {count}")
    return tuple(out)
