"""The problems that the study runs on each number of ranks."""

import argparse
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Case:
    """One measurement by vicinal_scaling_run. Equal cases, such as weak and strong on one rank, run only once."""

    system: str
    method: str
    cells: tuple[int, ...]
    steps: int
    balance: bool = False
    independent: bool = False

    def options(self, arguments: argparse.Namespace) -> list[str]:
        values = {
            "--system": self.system,
            "--method": self.method,
            "--cells": ",".join(map(str, self.cells)),
            "--steps": self.steps,
            "--warm-up": arguments.warm_up,
            "--repeats": arguments.repeats,
            "--rebuild-every": arguments.rebuild_every,
        }
        words = [str(word) for pair in values.items() for word in pair]
        return words + ["--balance"] * self.balance + ["--independent"] * self.independent


def near_cubic_grid(ranks: int) -> tuple[int, ...]:
    divisors = [size for size in range(1, ranks + 1) if ranks % size == 0]
    grids = [(x, y, ranks // (x * y)) for x in divisors for y in divisors if ranks % (x * y) == 0]
    return tuple(sorted(min(grids, key=sum), reverse=True))


def case_of(arguments: argparse.Namespace, series: str, method: str, ranks: int) -> Case:
    if series == "weak":
        cells = tuple(arguments.weak_cells * size for size in near_cubic_grid(ranks))
        return Case("liquid", method, cells, arguments.steps)
    if series == "strong":
        return Case("liquid", method, 3 * (arguments.strong_cells,), arguments.steps * min(ranks, 4))
    balance = series == "balanced" and ranks > 1
    return Case("droplet", method, 3 * (arguments.droplet_cells,), arguments.steps, balance)


def independent_case_of(arguments: argparse.Namespace, series: str, method: str, ranks: int) -> Case:
    """A copy of the one-rank problem on each rank."""
    return replace(case_of(arguments, series, method, 1), independent=ranks > 1)
