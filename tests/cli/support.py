"""What the tests of the vicinal command share. They run it as a user does, and VICINAL names the program."""

import csv
import itertools
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("VICINAL_TEST_DATA", PROJECT.parent / "shared" / "data"))
ICE = PROJECT / "examples" / "ice.xyz"

needs_data = unittest.skipUnless(DATA.is_dir(), "the public structure files are absent")


def expected_rows():
    with open(DATA / "expected.tsv") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def frame(*xs, lattice="10 0 0 0 10 0 0 0 10"):
    comment = f'Lattice="{lattice}"' if lattice else ""
    return f"{len(xs)}\n{comment}\n" + "".join(f"H {x} 5 5\n" for x in xs)


def cubic_frame(n, spacing):
    """A periodic simple cubic lattice of n^3 atoms."""
    sites = itertools.product([spacing * k for k in range(n)], repeat=3)
    side = n * spacing
    return f'{n**3}\nLattice="{side} 0 0 0 {side} 0 0 0 {side}"\n' + "".join(f"H {x} {y} {z}\n" for x, y, z in sites)


def with_memory_tool():
    return {**os.environ, "KOKKOS_TOOLS_LIBS": os.environ["MEMORY_TOOL"]}


def bytes_at_last_kernel(result):
    """The most of any rank, from a run with_memory_tool()."""
    return max(map(int, re.findall(r"bytes at the last kernel: (\d+)", result.stderr)))


def vicinal(*arguments, **options):
    command = [os.environ["VICINAL"], *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def built_backends():
    """Those that were built, whether or not they work on this machine."""
    lines = vicinal("info").stdout.splitlines()
    return next(line for line in lines if line.startswith("backends")).split()[1:]


def usable_backends():
    has_gpu = ", usable" in vicinal("info").stdout
    return [backend for backend in built_backends() if has_gpu or backend != "cuda"]


class CommandTest(unittest.TestCase):
    """Gives each test a folder of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.out = self.folder / "out.tsv"

    def file(self, text, name="input"):
        path = self.folder / name
        path.write_text(text)
        return path

    def succeeds(self, *arguments, **options):
        result = vicinal(*arguments, **options)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def fails(self, words, *arguments, **options):
        """Older files must survive, and no draft may be left."""

        def contents():
            return {entry.name: entry.read_bytes() for entry in self.folder.iterdir()}

        before = contents()
        result = vicinal(*arguments, **options)
        self.assertIn(result.returncode, (1, 2))
        self.assertIn(words, result.stderr)
        self.assertEqual((result.stdout, contents()), ("", before))
