"""The scaling study on tiny sizes. VICINAL_SCALING is the command, and MPIEXEC the launcher up to the count.

VICINAL_LAMMPS may name a LAMMPS on the same MPI.
"""

import csv
import importlib.util
import json
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TINY = "--weak-cells 4 --strong-cells 4 --droplet-cells 8 --warm-up 30 --steps 10 --repeats 2 --timeout 100".split()
ONE_CASE = ["--series", "strong", "--methods", "full"]


def python_launcher(code):
    return shlex.join([sys.executable, "-c", code])


class Scaling(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.output = Path(folder.name) / "results" / "scaling"

    def study(self, *options, launcher=os.environ["MPIEXEC"] + " {ranks}"):
        command = [os.environ["VICINAL_SCALING"], "--launcher", launcher, "--output", self.output, *TINY, *options]
        return subprocess.run(command, capture_output=True, text=True, timeout=500)

    def rows(self):
        with open(self.output.with_suffix(".csv")) as table:
            return {(row["series"], row["method"], int(row["ranks"])): row for row in csv.DictReader(table)}

    def assert_fails(self, result, message):
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(message, result.stderr)
        self.assertNotIn("Traceback", result.stderr)

    def assert_ratio(self, found, above, below):
        self.assertAlmostEqual(float(found) * float(below) / float(above), 1, places=3)

    def test_every_series_and_method(self):
        # The study itself fails unless all methods and rank counts follow one trajectory.
        result = self.study("--ranks", "1,2", "--methods", "full,overlap,half,search")
        self.assertEqual(result.returncode, 0, result.stderr)
        rows = self.rows()
        self.assertEqual(len(rows), 4 * 4 * 2)
        for (series, method, ranks), row in rows.items():
            with self.subTest(series=series, method=method, ranks=ranks):
                atoms = int(row["atoms"])
                if series in ("weak", "strong"):
                    self.assertEqual(atoms, 256 * ranks if series == "weak" else 256)
                    self.assertAlmostEqual(float(row["temperature"]), 0.75, delta=0.1)
                    self.assertEqual(int(row["messages"]), ranks - 1)
                self.assertTrue(float(row["min_ms"]) <= float(row["ms"]) <= float(row["max_ms"]))
                self.assert_ratio(row["rate"], 1e3 * atoms, row["ms"])
                self.assert_ratio(row["speedup"], row["rate"], rows[series, method, 1]["rate"])
                self.assert_ratio(row["efficiency"], row["speedup"], ranks)
                self.assertGreater(float(row["of_independent"]), 0)
                self.assertTrue(all(row[column] for column in ("cpu", "version", "kokkos", "mpi", "date")))
                if method == "search":
                    self.assertGreater(int(row["pairs"]), 40 * atoms)
                else:
                    self.assertGreater(int(row["rebuilds"]), 0)
                    self.assertEqual(float(row["reverse_ms"]) > 0, method == "half")
        self.assertGreater(float(rows["droplet", "full", 2]["imbalance"]), 1.3)
        self.assertLess(float(rows["balanced", "full", 2]["imbalance"]), 1.15)

        if importlib.util.find_spec("matplotlib"):
            self.assertIn("independent runs", self.output.with_suffix(".svg").read_text())
        else:
            self.assertIn("needs matplotlib", result.stderr)

    @unittest.skipUnless(os.environ.get("VICINAL_LAMMPS"), "needs a LAMMPS")
    def test_lammps_follows_the_same_trajectory(self):
        lammps = os.environ["VICINAL_LAMMPS"]
        result = self.study(*ONE_CASE, "--ranks", "2", "--rebuild-every", "10", "--lammps", lammps)
        self.assertEqual(result.returncode, 0, result.stderr)
        row = self.rows()["strong", "full", 2]
        self.assertAlmostEqual(float(row["temperature"]), float(row["lammps_temperature"]), places=9)
        self.assertEqual((row["rebuilds"], row["lammps_rebuilds"]), ("4", "4"))
        self.assert_ratio(row["over_lammps"], row["lammps_ms"], row["ms"])
        self.assertEqual(row["speedup"], "")  # There was no run on one rank.

    def test_runs_that_disagree_are_refused_and_the_earlier_rows_kept(self):
        result = {"ranks": "RANKS", "atoms": 256, "owned": 256, "temperature": "RANKS", "times_ms": [1]}
        line = json.dumps(result).replace('"RANKS"', "{ranks}")
        launcher = python_launcher(f"for case in range({{ranks}}): print('{line}')")
        self.assert_fails(self.study(*ONE_CASE, "--ranks", "1,2", launcher=launcher), "disagree in their temperature")
        self.assertEqual(list(self.rows()), [("strong", "full", 1)])
        self.assert_fails(self.study(launcher=python_launcher("exit(3)")), "failed with status 3")
        self.assertEqual(list(self.rows()), [("strong", "full", 1)])

    def test_bad_arguments(self):
        self.assert_fails(self.study("--methods", "full,quick"), "'quick' is none of")
        self.assert_fails(self.study("--lammps", str(self.output / "absent")), "was not found")
        self.assert_fails(self.study("--redraw", __file__), "is not a table")

    def test_bad_launchers(self):
        self.assert_fails(self.study(launcher=str(self.output / "absent")), "was not found")
        self.assert_fails(self.study(launcher=python_launcher("exit(3)")), "failed with status 3")
        self.assert_fails(self.study(launcher=python_launcher("pass")), "printed 0 of")
        one_rank = python_launcher("""print('{"ranks": 1}')""")
        self.assert_fails(self.study("--ranks", "2", launcher=one_rank), "ran on 1 ranks, not 2")
        hangs = python_launcher("import time; time.sleep(100)")
        self.assert_fails(self.study("--timeout", "1", launcher=hangs), "did not finish")


if __name__ == "__main__":
    unittest.main()
