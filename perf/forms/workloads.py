"""The inputs, with the same distributions as in perf/workloads.hpp."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np


@dataclass
class Workload:
    positions: np.ndarray
    cutoff: float
    cells: np.ndarray | None
    """(systems, 3, 3), or None for one system in open space."""
    offsets: np.ndarray | None = None
    """(systems + 1,), or None for one system."""

    def systems(self) -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
        """The positions and the cell of each."""
        parts = [self.positions] if self.offsets is None else np.split(self.positions, self.offsets[1:-1])
        for system, positions in enumerate(parts):
            yield positions, None if self.cells is None else self.cells[system]

    def box_side(self) -> float | None:
        """If it is one system in a periodic cube."""
        if self.cells is None or self.offsets is not None:
            return None
        side = float(self.cells[0, 0, 0])
        return side if np.array_equal(self.cells[0], side * np.eye(3)) else None

    def write(self, path: Path) -> None:
        """As extended XYZ, with a frame for each system."""
        with open(path, "w") as file:
            for positions, cell in self.systems():
                comment = "" if cell is None else 'Lattice="{}"'.format(" ".join(map(repr, cell.ravel().tolist())))
                file.write(f"{len(positions)}\n{comment}\n")
                file.write("H %.17g %.17g %.17g\n" * len(positions) % tuple(positions.ravel().tolist()))


def fcc(n: int, density: float, displacement: float, cutoff: float) -> Workload:
    spacing = (4 / density) ** (1 / 3)
    basis = np.array([[0, 0, 0], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]])
    corners = np.indices((n, n, n)).reshape(3, -1).T[:, ::-1]
    sites = (corners[:, None] + basis).reshape(-1, 3) * spacing
    jitter = np.random.default_rng(1).uniform(-displacement, displacement, sites.shape)
    return Workload(sites + jitter, cutoff, n * spacing * np.eye(3)[None])


def liquid(n: int) -> Workload:
    return fcc(n, 0.8442, 0.25, 2.8)


def water(n: int, cutoff: float) -> Workload:
    return fcc(n, 0.1, 0.6, cutoff)


def molecule(atoms: int) -> Workload:
    """Uniform random points at the density of water, in open space."""
    return Workload(np.random.default_rng(2).uniform(0, (atoms / 0.1) ** (1 / 3), (atoms, 3)), 5.0, None)


def crystals(systems: int) -> Workload:
    random = np.random.default_rng(3)
    sizes = random.integers(8, 60, systems)
    cells = np.where(np.eye(3, dtype=bool), 1, random.uniform(-0.25, 0.25, (systems, 3, 3)))
    cells *= np.cbrt(sizes / 0.07 / np.linalg.det(cells))[:, None, None]
    positions = np.concatenate([random.random((size, 3)) @ cell for size, cell in zip(sizes, cells, strict=True)])
    return Workload(positions, 6.0, cells, np.cumsum([0, *sizes]))


WORKLOADS: dict[str, Callable[[], Workload]] = {
    "molecule20": partial(molecule, 20),
    "water5_5": partial(water, 5, 5.0),
    "water13_6": partial(water, 13, 6.0),
    "water32_6": partial(water, 32, 6.0),
    "water20_15": partial(water, 20, 15.0),
    "liquid20": partial(liquid, 20),
    "liquid64": partial(liquid, 64),
    "crystals64": partial(crystals, 64),
    "crystals4096": partial(crystals, 4096),
}

LARGE = {"water32_6", "water20_15", "liquid64", "crystals4096"}
"""On one core, a peer takes up to seconds and gigabytes for each call on these."""
