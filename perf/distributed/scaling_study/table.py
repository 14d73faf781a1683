"""The results as a CSV file and on the terminal. docs/scaling.md explains the columns."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .launch import StudyError

Row = dict[str, Any]

COLUMNS = """
    series method ranks atoms speedup efficiency of_independent rate ms min_ms max_ms
    forces_ms exchange_ms rebuild_ms reverse_ms steps repeats rebuild_every rebuilds temperature pairs
    imbalance owned ghosts messages sent_rows
    over_lammps lammps_ms lammps_min_ms lammps_max_ms lammps_style lammps_rebuilds lammps_temperature lammps_version
    nodes threads backend cpu simd gpu version build kokkos mpi date
""".split()

# The heading, the column, its width and its format.
ON_TERMINAL = (
    ("series", "series", 8, ""),
    ("method", "method", 8, ""),
    ("ranks", "ranks", 6, ""),
    ("atoms", "atoms", 14, ","),
    ("speed-up", "speedup", 9, ".2f"),
    ("efficiency", "efficiency", 11, ".0%"),
    ("of independent", "of_independent", 15, ".0%"),
    ("ms a step", "ms", 10, ".3f"),
    ("least", "min_ms", 9, ".3f"),
    ("most", "max_ms", 9, ".3f"),
    ("x LAMMPS", "over_lammps", 9, ".2f"),
)


def in_file(column: str, value: object) -> object:
    """Times repeat to a few digits, but the temperatures of two codes agree to many."""
    if not isinstance(value, float):
        return value
    return f"{value:.12g}" if column.endswith("temperature") else f"{value:.5g}"


def record(rows: Iterable[Row], path: Path) -> None:
    """Writes each row as it comes, so that a study that fails keeps the earlier ones."""
    with open(path, "w", newline="") as table:
        writer = csv.DictWriter(table, COLUMNS, lineterminator="\n")
        writer.writeheader()
        print("".join(heading.rjust(width) for heading, _, width, _ in ON_TERMINAL), flush=True)
        for row in rows:
            writer.writerow({column: in_file(column, value) for column, value in row.items()})
            table.flush()
            texts = ((format(row[key], form) if key in row else "-", width) for _, key, width, form in ON_TERMINAL)
            print("".join(text.rjust(width) for text, width in texts), flush=True)


def read(path: Path) -> list[Row]:
    with open(path, newline="", errors="replace") as table:
        rows = list(csv.DictReader(table))
    if not rows or any(row.get(column) is None for row in rows for column in COLUMNS):
        raise StudyError(f"{path} is not a table of vicinal_scaling, or has no rows")
    return rows
