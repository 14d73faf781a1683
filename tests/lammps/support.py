"""Runs inputs through vicinal_lmp. VICINAL_LMP names the program, and MPIEXEC the launcher up to its rank count."""

import functools
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

from systems import FILES


def start(text, ranks=1, arguments=()):
    """The exit status, and what was printed."""
    launcher = [] if ranks == 1 else [*shlex.split(os.environ["MPIEXEC"]), str(ranks)]
    command = [*launcher, os.environ["VICINAL_LMP"], "-in", "input", "-log", "none", "-nocite", *arguments]
    with tempfile.TemporaryDirectory() as folder:
        for name, content in {**FILES, "input": text}.items():
            Path(folder, name).write_text(content)
        with subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as process:
            try:
                output, _ = process.communicate(timeout=280)
            except subprocess.TimeoutExpired:
                process.terminate()  # A launcher that is killed leaves its ranks running.
                raise
    return process.returncode, output


def run_each(inputs, ranks=1):
    """The output of each input. They share a process, which takes longer to start than they take to run."""
    status, output = start("".join(f"clear\nprint NEXT\n{text}\n" for text in inputs), ranks)
    assert status == 0, f"input {output.count('NEXT') - 1} failed:\n{output[-3000:]}"
    return output.split("NEXT\n")[1:]


def has_packages(*packages):
    return set(packages) <= installed_packages()


@functools.cache
def installed_packages():
    _, output = start("", arguments=["-h"])
    return set(re.search(r"Installed packages:(.*?)List of", output, re.DOTALL)[1].split())


def thermo_of(output):
    """All numbers of all thermodynamic tables."""
    tables = re.findall(r"^ *Step .*?\n(.*?)^Loop time", output, re.MULTILINE | re.DOTALL)
    rows = [line for table in tables for line in table.splitlines() if re.match(r" *\d+ ", line)]
    return [float(word) for row in rows for word in row.split()]


def verdicts_of(output):
    """The lines that say who builds each list."""
    return re.findall(r"^vicinal: (list .* is .*)", output, re.MULTILINE)
