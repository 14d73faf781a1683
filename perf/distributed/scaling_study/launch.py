"""Starts MPI programs through the user's launcher, and turns whatever goes wrong into one kind of error."""

import argparse
import contextlib
import json
import math
import os
import shlex
import signal
import subprocess
from typing import Any

from .cases import Case

Result = dict[str, Any]


class StudyError(Exception):
    pass


def launcher_for(arguments: argparse.Namespace, ranks: int) -> list[str]:
    launcher: list[str] = arguments.launcher
    if not any("{ranks}" in word for word in launcher):
        launcher = [*launcher, "-n", "{ranks}"]
    nodes = math.ceil(ranks / (arguments.ranks_per_node or ranks))
    return [word.replace("{ranks}", str(ranks)).replace("{nodes}", str(nodes)) for word in launcher]


def stop(process: subprocess.Popen[str]) -> None:
    """A launcher takes its ranks down with it only if it is asked first."""
    for sign in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, sign)
            process.communicate(timeout=10)
            return


def output_of(arguments: argparse.Namespace, ranks: int, program: list[str]) -> str:
    launcher = launcher_for(arguments, ranks)
    process = subprocess.Popen(
        launcher + program,
        env=os.environ | {"OMP_NUM_THREADS": str(arguments.threads)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    )
    shown = f"`{shlex.join([*launcher, program[0]])} ...`"
    try:
        output, errors = process.communicate(timeout=arguments.timeout)
    except subprocess.TimeoutExpired:
        raise StudyError(f"{shown} did not finish within --timeout, {arguments.timeout} s") from None
    finally:
        if process.returncode is None:
            stop(process)
    if process.returncode != 0:
        raise StudyError(f"{shown} failed with status {process.returncode}:\n{output[-2000:]}{errors}".rstrip())
    return output


def require_ranks(program: str, found: int, wanted: int) -> None:
    """Under the launcher of another MPI, each process believes that it is alone."""
    if found != wanted:
        raise StudyError(f"{program} ran on {found} ranks, not {wanted}; use the launcher of its own MPI")


def run_vicinal(arguments: argparse.Namespace, ranks: int, cases: list[Case]) -> dict[Case, Result]:
    """Measures all cases in one launch, since starting many ranks can take longer than a case does."""
    program = [arguments.program, *(["--backend", arguments.backend] if arguments.backend else [])]
    program += [word for case in cases for word in ["+", *case.options(arguments)]][1:]
    output = output_of(arguments, ranks, program)

    # Launchers may put a label in front of each line, and print lines of their own.
    lines = [line[line.index('{"ranks"') :] for line in output.splitlines() if '{"ranks"' in line]
    try:
        results: list[Result] = [json.JSONDecoder().raw_decode(line)[0] for line in lines]
    except json.JSONDecodeError:
        results = []
    if results:
        require_ranks(arguments.program, results[0]["ranks"], ranks)
    if len(results) != len(cases):
        raise StudyError(f"{arguments.program} printed {len(results)} of {len(cases)} results:\n{output}".rstrip())
    return dict(zip(cases, results, strict=True))
