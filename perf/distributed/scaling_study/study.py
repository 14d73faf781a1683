"""Runs the cases, checks that they agree with each other, and makes a row of the table from each."""

import argparse
import datetime
import itertools
import math
import statistics
from collections.abc import Iterator
from dataclasses import replace

from .cases import Case, case_of, independent_case_of
from .lammps import run_lammps
from .launch import Result, StudyError, run_vicinal
from .table import Row

# Rounding, which differs between runs, grows to far less than this in the longest warm-up.
TEMPERATURE_TOLERANCE = 1e-6


class Agreement:
    """Compares each run of a system with its first, whatever their code, method and number of ranks."""

    def __init__(self) -> None:
        self.first: dict[tuple[object, ...], tuple[str, float]] = {}

    def check(self, name: str, case: Case, result: Result) -> None:
        for quantity, tolerance in (("atoms", 0), ("temperature", TEMPERATURE_TOLERANCE), ("pairs", 1e-6)):
            if quantity not in result:
                continue
            found = result[quantity]
            first_name, expected = self.first.setdefault((case.system, case.cells, quantity), (name, found))
            if not math.isclose(found, expected, rel_tol=tolerance):
                raise StudyError(
                    f"two runs of the {case.system} disagree in their {quantity} after the warm-up: "
                    f"{name} has {found}, but {first_name} has {expected}"
                )


def rate_of(result: Result) -> float:
    """In atom-steps a second. Of independent runs, it is that of one."""
    return float(1e3 * result["atoms"] / statistics.median(result["times_ms"]))


def spread_of(result: Result, prefix: str = "") -> Row:
    times = result["times_ms"]
    return {f"{prefix}ms": statistics.median(times), f"{prefix}min_ms": min(times), f"{prefix}max_ms": max(times)}


def row_of(result: Result, one_rank: Result | None, independent: Result, lammps: Result | None) -> Row:
    ranks, rate = result["ranks"], rate_of(result)
    row = {key: value for key, value in result.items() if key != "times_ms"} | spread_of(result)
    row |= {"rate": rate, "imbalance": result["owned"] * ranks / result["atoms"]}
    row |= {"of_independent": rate / (ranks * rate_of(independent))}
    if one_rank:
        row |= {"speedup": rate / rate_of(one_rank), "efficiency": rate / (ranks * rate_of(one_rank))}
    if lammps:
        row |= spread_of(lammps, "lammps_") | {"over_lammps": rate / rate_of(lammps)}
        row |= {f"lammps_{key}": lammps[key] for key in ("style", "rebuilds", "temperature", "version")}
    return row


def measure(arguments: argparse.Namespace) -> Iterator[Row]:
    agreement = Agreement()
    curves = list(itertools.product(arguments.series, arguments.methods))
    on_one_rank: dict[Case, Result] = {}
    for ranks in arguments.ranks:
        cases = [make(arguments, *curve, ranks) for curve in curves for make in (case_of, independent_case_of)]
        results = run_vicinal(arguments, ranks, list(dict.fromkeys(cases)))
        for case, result in results.items():
            agreement.check(f"{case.method} on {ranks} ranks", case, result)
        if ranks == 1:
            on_one_rank = results

        wants_lammps = arguments.lammps and ranks in (arguments.lammps_ranks or arguments.ranks)
        in_lammps: dict[Case, Result] = {}
        for series, method in curves:
            case = case_of(arguments, series, method, ranks)
            compares = wants_lammps and case.system == "liquid" and method != "search"
            melt = replace(case, method="full")  # One LAMMPS run serves all methods.
            if compares and melt not in in_lammps:
                in_lammps[melt] = run_lammps(arguments, ranks, case)
                agreement.check(f"LAMMPS on {ranks} ranks", case, in_lammps[melt])
            yield row_of(
                results[case],
                on_one_rank.get(case_of(arguments, series, method, 1)),
                results[independent_case_of(arguments, series, method, ranks)],
                in_lammps[melt] if compares else None,
            ) | {
                "series": series,
                "method": method,
                "repeats": arguments.repeats,
                "rebuild_every": arguments.rebuild_every,
                "date": datetime.datetime.now(datetime.timezone.utc).isoformat(timespec="seconds"),
            }
