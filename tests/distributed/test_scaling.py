"""The scaling benchmark on tiny sizes. VICINAL_SCALING is the program, and MPIEXEC the launcher up to the count."""

import csv
import importlib.util
import os
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

DRIVER = Path(__file__).resolve().parents[2] / "perf" / "distributed" / "scaling.py"
MPIEXEC = os.environ["MPIEXEC"]
TINY = ["--weak-cells", "4", "--strong-cells", "5", "--repeats", "2", "--seconds", "0", "--timeout", "100"]


def python_launcher(code):
    return shlex.join([sys.executable, "-c", code])


class Scaling(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.output = Path(folder.name) / "results" / "scaling"

    def drive(self, *options, launcher=MPIEXEC + " {ranks}"):
        command = [sys.executable, "-B", DRIVER, os.environ["VICINAL_SCALING"], "--launcher", launcher]
        command += ["--output", self.output, *TINY, *options]
        return subprocess.run(command, capture_output=True, text=True, timeout=500)

    def rows(self):
        with open(self.output.with_suffix(".csv")) as table:
            return {(row["mode"], int(row["ranks"])): row for row in csv.DictReader(table)}

    def assert_fails(self, result, message):
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(message, result.stderr)
        self.assertNotIn("Traceback", result.stderr)

    def test_table_and_plot(self):
        result = self.drive("--ranks", "1,2")
        self.assertEqual(result.returncode, 0, result.stderr)
        rows = self.rows()
        self.assertEqual(list(rows), [(mode, ranks) for ranks in (1, 2) for mode in ("independent", "weak", "strong")])
        for (mode, ranks), row in rows.items():
            with self.subTest(mode=mode, ranks=ranks):
                points, sent = int(row["points"]), int(row["sent_rows"])
                self.assertEqual(points, 500 if mode == "strong" else 256 * ranks)
                self.assertAlmostEqual(int(row["pairs"]) / points, 75.4, delta=1)
                self.assertEqual(row["steps"], "2")
                self.assertGreater(int(row["ghosts"]), sent)
                self.assertGreater(int(row["plan_bytes"]), 0)

                communicates = ranks > 1 and mode != "independent"
                self.assertEqual(int(row["messages"]), 1 if communicates else 0)
                self.assertEqual(int(row["migrated"]) > 0, communicates)
                self.assertEqual(sent > 0, communicates)
                self.assertEqual(int(row["forward_bytes"]), 12 * sent)

                rate, baseline = float(row["rate"]), rows["independent", ranks]
                self.assertAlmostEqual(rate * float(row["total_ms"]) / 1e3 / points, 1, places=4)
                self.assertAlmostEqual(float(row["of_local"]), rate / float(baseline["local_rate"]), places=3)
                self.assertAlmostEqual(float(row["of_distributed"]), rate / float(baseline["rate"]), places=3)
        self.assertEqual(rows["strong", 1]["pairs"], rows["strong", 2]["pairs"])
        self.assertEqual(int(rows["independent", 2]["pairs"]), 2 * int(rows["weak", 1]["pairs"]))
        for figure in ("weak, 256 points a rank", "strong, 500 points", "times the local search"):
            self.assertIn(figure, result.stdout)

        if importlib.util.find_spec("matplotlib"):
            self.assertIn("migration", self.output.with_suffix(".svg").read_text())
        else:
            self.assertIn("needs matplotlib", result.stderr)

    def test_half_list_against_the_baseline_of_one_node(self):
        result = self.drive("--ranks", "2", "--ranks-per-node", "1", "--list", "half", "--precision", "f64")
        self.assertEqual(result.returncode, 0, result.stderr)
        rows = self.rows()
        self.assertEqual(list(rows), [("independent", 1), ("weak", 2), ("strong", 2)])
        weak = rows["weak", 2]
        self.assertAlmostEqual(int(weak["pairs"]) / 512, 75.4 / 2, delta=0.5)
        self.assertEqual(int(weak["forward_bytes"]), 24 * int(weak["sent_rows"]))
        baseline = 2 * float(rows["independent", 1]["local_rate"])
        self.assertAlmostEqual(float(weak["of_local"]), float(weak["rate"]) / baseline, places=3)

    def test_a_failed_launch_keeps_the_earlier_rows(self):
        self.assert_fails(self.drive("--ranks", "1", "--strong-cells", "1"), "--cells has '1'")
        self.assertEqual(list(self.rows()), [("independent", 1), ("weak", 1)])

    def test_bad_launchers(self):
        self.assert_fails(self.drive(launcher=str(self.output / "absent")), "was not found")
        self.assert_fails(self.drive(launcher=python_launcher("exit(3)")), "failed with status 3")
        self.assert_fails(self.drive(launcher=python_launcher("pass")), "printed no result")
        one_rank = python_launcher("""print('{"mode": "independent", "ranks": 1}')""")
        self.assert_fails(self.drive("--ranks", "2", launcher=one_rank), "ran on 1 ranks, not 2")
        hangs = python_launcher("import time; time.sleep(100)")
        self.assert_fails(self.drive("--timeout", "1", launcher=hangs), "did not finish")


if __name__ == "__main__":
    unittest.main()
