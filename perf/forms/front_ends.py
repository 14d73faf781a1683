"""vicinal through C++, Python and the command. Each function returns None for a form that it does not have."""

import json
import subprocess
from typing import Any

import vicinal

from .case import Case, Form, Timing, pairs_in_list


def run(*command: Any, text: str = "") -> str:
    result = subprocess.run(list(map(str, command)), input=text, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    return result.stdout


def _precision(case: Case) -> str:
    return "f" + case.dtype.removeprefix("float")


def time_cxx(program: str, case: Case, form: Form) -> Timing:
    name = f"^{'Cuda' if case.place.on_gpu else '(Serial|OpenMP)'}/{_precision(case)}/file/{form.name}/"
    output = run(program, case.file, case.workload.cutoff, f"--benchmark_filter={name}", "--benchmark_format=json")
    if not output.strip():
        raise RuntimeError(f"{program} has no benchmark {name}")
    result = json.loads(output)["benchmarks"][-1]
    if result.get("error_occurred"):
        raise RuntimeError(result["error_message"])
    return Timing(result["real_time"], int(result["pairs"]))


def time_python(case: Case, form: Form) -> Timing:
    points, cutoff, cell = case.points, case.workload.cutoff, case.cell

    def edges() -> vicinal.NeighborList:
        return vicinal.radius_neighbors(
            points, cutoff, cell, half=form.half, sorted=form.sorted, quantities=form.quantities
        )

    def other_form() -> vicinal.NeighborList:
        return vicinal.radius_neighbors(points, cutoff, cell, half=form.half, out=case.new_list(form))

    return case.time(edges if form.shape == "edges" else other_form, pairs_in_list)


def time_command(program: str, case: Case, form: Form) -> Timing | None:
    """It always stores CSR with distances, and searches a batch frame by frame."""
    if form.name not in ("distances", "half"):
        return None
    backends = next(line for line in run(program, "info").splitlines() if line.startswith("backends")).split()[1:]
    backend = "cuda" if case.place.on_gpu else next(name for name in backends if name != "cuda")
    options = "--json", "--backend", backend, "--precision", _precision(case), *["--half"] * form.half
    # The first search of a process is cold, which on a small workload would be most of the time.
    repeats = 5 if case.rows < 100_000 else 2
    text = repeats * case.file.read_text()
    output = run(program, "neighbors", "/dev/stdin", "--cutoff", case.workload.cutoff, *options, text=text)
    frames = [json.loads(line) for line in output.splitlines()]
    last = frames[-(len(frames) // repeats) :]
    return Timing(1e3 * sum(frame["seconds"] for frame in last), sum(frame["pairs"] for frame in last))
