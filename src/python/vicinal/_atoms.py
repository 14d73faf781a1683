"""ASE's Atoms, which are known by their attributes, so that ASE need not be installed."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from ._arguments import wrong_type
from ._places import Array


def is_atoms(value: Any) -> bool:
    return hasattr(value, "get_pbc")


def is_list_of_atoms(value: Any) -> bool:
    return isinstance(value, (list, tuple)) and len(value) > 0 and is_atoms(value[0])


class JoinedAtoms:
    """A list of Atoms that reads like one Atoms. If there are several, `cell` and `pbc` have an entry for each."""

    def __init__(self, name: str, systems: Sequence[Any]) -> None:
        for index, system in enumerate(systems):
            if not is_atoms(system):
                raise wrong_type(f"{name}[{index}]", system, "an ASE Atoms like the first")
        positions = [system.positions for system in systems]
        self.positions = np.concatenate(positions)
        self.offsets = np.array([0, *accumulate(map(len, positions))])
        self.cell = np.array([system.cell[:] for system in systems])
        self.pbc = np.array([system.pbc for system in systems])
        if len(systems) == 1:
            self.cell, self.pbc = self.cell[0], self.pbc[0]

    def get_pbc(self) -> Array:
        return self.pbc
