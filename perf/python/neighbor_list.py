"""Times vicinal.neighbor_list beside ASE's, matscipy's and vesin's, on one thread. Prints a table of microseconds."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import ase
import ase.neighborlist
import matscipy.neighbours
import numpy as np
import vesin
import vicinal

LIBRARIES: dict[str, Callable[..., Any]] = {
    "vicinal": vicinal.neighbor_list,
    "vesin": vesin.ase_neighbor_list,
    "matscipy": matscipy.neighbours.neighbour_list,
    "ASE": ase.neighborlist.neighbor_list,
}
DENSITY = 0.1  # Atoms in a cubic angstrom, as in water.


def water_like(size: int, periodic: bool) -> Any:
    side = (size / DENSITY) ** (1 / 3)
    positions = np.random.default_rng(size).random((size, 3)) * side
    return ase.Atoms(np.resize([8, 1, 1], size), positions, cell=[side] * 3, pbc=periodic)


def least_time(call: Callable[[], Any]) -> float:
    """Of at least two calls, and as many as fit into 0.3 s. It counts CPU time, which other processes disturb less."""
    least, calls, end = math.inf, 0, time.process_time() + 0.3
    while calls < 2 or time.process_time() < end:
        start = time.process_time()
        call()
        least, calls = min(least, time.process_time() - start), calls + 1
    return least


def print_row(quantities: str, atoms: Any, form: str, cutoff: Any) -> None:
    cells = [f"{len(atoms):,}", "periodic" if atoms.pbc.any() else "open", form, quantities]
    for name, function in LIBRARIES.items():
        if name == "vesin" and not isinstance(cutoff, float):
            cells.append("")
        else:
            cells.append(f"{1e6 * least_time(partial(function, quantities, atoms, cutoff)):,.0f}")
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    vicinal.set_num_threads(1)
    print("| Atoms | Cell | Cutoff | Quantities |", " | ".join(LIBRARIES), "|")
    print("|---" * (4 + len(LIBRARIES)) + "|")
    for size in 20, 200, 2000, 20000:
        atoms = water_like(size, True)
        print_row("ijS", atoms, "5 Å", 5.0)
        print_row("ijdDS", atoms, "5 Å", 5.0)
        print_row("ijS", water_like(size, False), "5 Å", 5.0)
        print_row("ijS", atoms, "by element", {(1, 1): 3.0, (1, 8): 4.0, (8, 8): 5.0})
        print_row("ijS", atoms, "radii", np.where(atoms.numbers == 8, 2.5, 1.5))


if __name__ == "__main__":
    main()
