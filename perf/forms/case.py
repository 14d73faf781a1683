"""What every program is given: a workload in a place, and the forms of output."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import vicinal

from .workloads import Workload


@dataclass(frozen=True)
class Form:
    name: str
    shape: Literal["padded", "csr", "edges", "counts"]
    quantities: tuple[Any, ...] = ()
    half: bool = False
    sorted: bool = False


# vicinal_perf has the same names.
FORMS = [
    Form("padded", "padded"),
    Form("padded_shifts", "padded", ("shifts",)),
    Form("padded_half", "padded", half=True),
    Form("csr", "csr"),
    Form("edges", "edges"),
    Form("distances", "edges", ("distances",)),
    Form("shifts_vectors", "edges", ("shifts", "vectors")),
    Form("counts", "counts"),
    Form("half", "edges", half=True),
    Form("sorted", "edges", sorted=True),
]


class Timing(NamedTuple):
    ms: float
    pairs: int


class Place:
    """Where the arrays are: with NumPy, or with PyTorch on the CPU or the first GPU."""

    def __init__(self, device: str, uses_torch: bool) -> None:
        self.on_gpu = device == "cuda"
        self.torch: Any = import_module("torch") if uses_torch or self.on_gpu else None
        self._options = {"device": device} if self.torch else {}
        self._module = self.torch or np

    def array(self, values: np.ndarray, dtype: str) -> Any:
        return self._module.asarray(np.ascontiguousarray(values, dtype), **self._options)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return self._module.empty(shape, dtype=getattr(self._module, dtype), **self._options)

    def wait(self) -> None:
        if self.on_gpu:
            self.torch.cuda.synchronize()


class Case:
    """One workload, in the place and the precision in which vicinal takes it."""

    def __init__(self, workload: Workload, place: Place, dtype: str, folder: Path, seconds: float) -> None:
        # Rounded first, so that programs which take only double find the same pairs.
        workload.positions = workload.positions.astype(dtype).astype("float64")
        self.workload, self.place, self.dtype, self.folder, self.seconds = workload, place, dtype, folder, seconds
        self.rows = len(workload.positions)
        self.points = self.positions = place.array(workload.positions, dtype)
        self.cell = None if workload.cells is None else workload.cells[0]
        if workload.offsets is not None and workload.cells is not None:
            self.points = vicinal.Points(self.positions, offsets=place.array(workload.offsets, "int64"))
            self.cell = place.array(workload.cells, "float64")
        self._sizes = {half: self._count(half) for half in (False, True)}

    def _count(self, half: bool) -> tuple[int, int]:
        out = vicinal.NeighborList(counts=self.place.empty((self.rows,), "int64"))
        vicinal.radius_neighbors(self.points, self.workload.cutoff, self.cell, half=half, out=out)
        return int(out.counts.sum()), int(out.counts.max())

    def pairs(self, form: Form) -> int:
        return self._sizes[form.half][0]

    def width(self, form: Form) -> int:
        """Of padded rows, as vicinal_perf rounds it."""
        multiple = 32 if "shifts" in form.quantities else 8
        return -(-self._sizes[form.half][1] // multiple) * multiple

    @cached_property
    def file(self) -> Path:
        path = self.folder / "workload.xyz"
        self.workload.write(path)
        return path

    def new_list(self, form: Form) -> vicinal.NeighborList:
        """With 32-bit indices."""
        empty, out = self.place.empty, vicinal.NeighborList()
        if form.shape == "counts":
            return vicinal.NeighborList(counts=empty((self.rows,), "int32"))
        entries: tuple[int, ...] = (self.rows, self.width(form)) if form.shape == "padded" else (self.pairs(form),)
        out.j = empty(entries, "int32")
        if form.shape == "padded":
            out.lengths = empty((self.rows,), "int32")
        else:
            out.offsets = empty((self.rows + 1,), "int64")
        if form.shape == "edges":
            out.i = empty(entries, "int32")
        for name in form.quantities:
            shape = entries if name == "distances" else (*entries, 3)
            setattr(out, name, empty(shape, "int32" if name == "shifts" else self.dtype))
        return out

    def time(self, call: Callable[[], Any], pairs_in: Callable[[Any], int]) -> Timing:
        """The median over `seconds`, after one call that warms up and is counted. It includes freeing the result."""
        pairs, wait = pairs_in(call()), self.place.wait
        times: list[float] = []
        wait()
        end = time.perf_counter() + self.seconds
        while not times or time.perf_counter() < end:
            start = time.perf_counter()
            call()
            wait()
            times.append(time.perf_counter() - start)
        return Timing(1e3 * statistics.median(times), pairs)


def pairs_in_list(found: vicinal.NeighborList) -> int:
    if found.offsets is not None:
        return int(found.offsets[-1])
    return int((found.counts if found.lengths is None else found.lengths).sum())
