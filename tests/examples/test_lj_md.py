"""The lj_md example against published reference values. LJ_MD names the program."""

import csv
import json
import os
import subprocess
import unittest
from pathlib import Path

DATA = Path(os.environ.get("VICINAL_TEST_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))


def start(*arguments):
    return subprocess.run([os.environ["LJ_MD"], *map(str, arguments)], capture_output=True, text=True, check=False)


def run(*arguments):
    result = start(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


class LennardJones(unittest.TestCase):
    def assert_close(self, value, expected):
        self.assertLess(abs(value / expected - 1), 1e-9, f"{value} should be {expected}")

    @unittest.skipUnless((DATA / "nist_lj").is_dir(), "needs the NIST configurations")
    def test_nist_configurations(self):
        with open(DATA / "nist_lj" / "expected_lj.tsv") as table:
            rows = list(csv.DictReader(table, delimiter="\t"))
        self.assertGreater(len(rows), 0)
        for row in rows:
            result = run(DATA / "nist_lj" / row["file"], "--cutoff", row["cutoff"], "--steps", 0)
            self.assert_close(result["potential_energy"], float(row["energy"]))
            self.assert_close(result["virial"], float(row["virial"]))
            mixed = run(DATA / "nist_lj" / row["file"], "--cutoff", row["cutoff"], "--steps", 0, "--mixed")
            self.assertAlmostEqual(mixed["potential_energy"] / float(row["energy"]), 1, delta=1e-6)

    def test_the_melt_starts_as_in_lammps(self):
        result = run("--steps", 0)
        self.assert_close(result["potential_energy"] / 32000, -6.77336805325)
        self.assert_close(result["virial"] / 32000, -22.1581992540)
        self.assert_close(result["total_energy"] / 32000, -4.61343555325)
        self.assert_close(result["pressure"], -5.01970725909)

    def test_the_melt_rebuilds_and_drifts_as_in_lammps(self):
        # LAMMPS rebuilds 11 times. Its energy falls by 0.0089 an atom, as pairs cross the unshifted cutoff.
        for result in (run(), run("--mixed")):
            self.assertIn(result["rebuilds"], (10, 11, 12))
            self.assertAlmostEqual(result["total_energy"] / 32000, -4.6223453, delta=3e-4)
            self.assertAlmostEqual(result["temperature"], 0.7575, delta=0.01)

    def test_energy_errors_fall_with_the_square_of_the_time_step(self):
        def error(time_step):
            result = run("--cells", 3, "--cutoff", 12, "--steps", round(0.1 / time_step), "--time-step", time_step)
            return result["total_energy"] - result["initial_total_energy"]

        self.assertAlmostEqual(error(0.01) / error(0.005), 4, delta=0.6)

    def test_growing_the_list_loses_no_step(self):
        def trajectory(*more):
            result = run("--cells", 6, "--cutoff", 2.55, "--skin", 0.35, "--steps", 150, *more)
            return [result[name] for name in ("potential_energy", "kinetic_energy", "rebuilds")], result["list_width"]

        roomy, _ = trajectory("--width", 128)
        # The crystal's 78 neighbours just fit, and the liquid's 85 do not.
        for more in (["--width", 78], ["--width", 1], ["--width", 78, "--no-graph"]):
            grown, width = trajectory(*more)
            self.assertEqual(grown, roomy)
            self.assertGreater(width, 78)

    def test_bad_arguments_are_named(self):
        for arguments, text in [
            (["--steps", "1.5"], "--steps is '1.5'"),
            (["--cutoff"], "--cutoff is ''"),
            (["--cutoff", "0"], "cutoff is 0"),
            (["--fast"], "unexpected argument '--fast'"),
            (["missing.xyz"], "missing.xyz"),
        ]:
            result = start(*arguments)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn(text, result.stderr)


if __name__ == "__main__":
    unittest.main()
