"""Calls the C library as a C program does: with a kept plan, and structs that are filled once."""

import ctypes
from ctypes import Structure, byref, c_double, c_int32, c_int64, c_size_t, c_void_p
from typing import Any

from vicinal import _core

from .case import Case, Form, Timing, pairs_in_list

_TYPES = {"float32": 1, "float64": 2, "int32": 3, "int64": 4}
_HOST, _RADIUS_PLAN = -1, 1


class Array(Structure):
    _fields_ = (
        ("data", c_void_p),
        ("type", c_int32),
        ("rank", c_int32),
        ("shape", c_int64 * 4),
        ("strides", c_int64 * 4),
        ("flags", c_int64),
    )


def _fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


def _struct(fields: list[tuple[str, Any]], **values: Any) -> Any:
    """The library takes a struct that ends early, so `fields` need only be the first of those in vicinal.h."""
    kind = type("Struct", (Structure,), {"_fields_": [("struct_size", c_size_t), *fields]})
    return byref(kind(ctypes.sizeof(kind), **values))


def _array(values: Any) -> Array:
    """Of a contiguous array, or None."""
    if values is None:
        return Array()
    address = values.data_ptr() if hasattr(values, "data_ptr") else values.ctypes.data
    return Array(address, _TYPES[str(values.dtype).removeprefix("torch.")], values.ndim, tuple(values.shape))


def _cell(case: Case) -> Any:
    if case.cell is None:
        return None
    fields: list[tuple[str, Any]] = [("vectors", c_double * 9), ("periodic", c_int64 * 3), ("by_system", Array)]
    if case.cell.ndim == 3:
        return _struct(fields, periodic=(1, 1, 1), by_system=_array(case.cell))
    return _struct(fields, periodic=(1, 1, 1), vectors=tuple(case.cell.flat))


def time_c(case: Case, form: Form) -> Timing:
    library = ctypes.CDLL(_core.__file__)  # Its symbols include those of the C library, to which it is linked.
    library.vicinal_message.restype = ctypes.c_char_p

    def check(result: int) -> None:
        if result != 0:
            raise RuntimeError(library.vicinal_message().decode())

    offsets, out = getattr(case.points, "offsets", None), case.new_list(form)
    systems = 1 if offsets is None else len(offsets) - 1
    capacity = _struct(_fields(c_int64, "points queries systems"), points=case.rows, systems=systems)
    points = _struct(
        _fields(Array, "positions count owned offsets"), positions=_array(case.positions), offsets=_array(offsets)
    )
    cell = _cell(case)
    options = _struct(
        [("cutoff", c_double), *_fields(c_int64, "half include_self sorted")],
        cutoff=case.workload.cutoff,
        half=form.half,
        sorted=form.sorted,
    )
    arrays = {name: _array(values) for name, values in vars(out).items()}
    pairs = _struct(_fields(Array, "j i offsets lengths counts size shifts vectors distances"), **arrays)
    queue, plan = c_void_p(), c_void_p()

    def call() -> Any:
        check(library.vicinal_radius_search(queue, plan, None, points, cell, options, pairs))
        check(library.vicinal_plan_check(queue, plan, None))
        return out

    try:
        check(library.vicinal_queue_create(0 if case.place.on_gpu else _HOST, None, byref(queue)))
        check(library.vicinal_plan_create(queue, _RADIUS_PLAN, capacity, None, c_size_t(0), byref(plan)))
        return case.time(call, pairs_in_list)
    finally:
        library.vicinal_plan_destroy(plan)
        library.vicinal_queue_destroy(queue)
