"""lj_md under MPI against one process. LJ_MD names the program, and MPIEXEC the launcher up to its rank count."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

DATA = Path(os.environ.get("VICINAL_TEST_DATA", Path(__file__).resolve().parents[3] / "shared" / "data"))
LJ_MD = Path(os.environ["LJ_MD"])
TUTORIAL = LJ_MD.with_name("09_ranks")
ENERGIES = ("potential_energy", "virial", "kinetic_energy", "total_energy", "initial_total_energy", "temperature")


def start(ranks, *arguments, program=LJ_MD, threads=1):
    """With no launcher if `ranks` is None."""
    launcher = [] if ranks is None else [*shlex.split(os.environ["MPIEXEC"]), ranks]
    command = [str(word) for word in (*launcher, program, *arguments)]
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads), "OMP_WAIT_POLICY": "passive"}
    with subprocess.Popen(
        command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            output, errors = process.communicate(timeout=180)
        except subprocess.TimeoutExpired:
            process.terminate()  # A launcher that is killed leaves its ranks running.
            raise
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def run(ranks, *arguments, threads=1):
    result = start(ranks, *arguments, "--json", threads=threads)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)  # A second object would be an error.


class Ranks(unittest.TestCase):
    def compare(self, rank_counts, *arguments, threads=1):
        """Returns the last result."""
        alone = run(None, *arguments)
        for ranks in rank_counts:
            result = run(ranks, *arguments, threads=threads)
            with self.subTest(ranks=ranks, arguments=arguments):
                self.assertEqual(list(result), list(alone))
                self.assertEqual((result["atoms"], result["steps"]), (alone["atoms"], alone["steps"]))
                self.assertAlmostEqual(result["rebuilds"], alone["rebuilds"], delta=1)
                for name in ENERGIES:
                    self.assertAlmostEqual(result[name], alone[name], delta=1e-9 * abs(alone[name]), msg=name)
        return result

    def write(self, atoms):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "open.xyz"
        path.write_text(f"{len(atoms)}\n\n" + "".join(f"Ar {x} {y} {z}\n" for x, y, z in atoms))
        return path

    def test_the_melt(self):
        # Lattice planes lie on the cuts, so atoms change ranks from the first rebuild on.
        self.assertGreater(self.compare((1, 2, 3, 4, 8), "--cells", 6)["rebuilds"], 5)

    def test_a_cell_smaller_than_the_cutoff(self):
        self.compare([3], "--cells", 1, "--steps", 30)

    def test_narrow_rows_grow(self):
        # At 78, the crystal's full rows just fit and the liquid's do not, so the step is captured again on the way.
        self.assertGreater(self.compare([2], "--cells", 6, "--width", 10, threads=2)["list_width"], 10)
        self.assertGreater(self.compare([3], "--cells", 5, "--width", 1)["list_width"], 1)

    def test_a_full_list_without_a_graph(self):
        self.compare([2], "--cells", 4, "--steps", 30, "--no-graph", threads=2)

    @unittest.skipUnless((DATA / "nist_lj").is_dir(), "needs the NIST configurations")
    def test_nist_configurations(self):
        self.compare([4], DATA / "nist_lj" / "nist_1.extxyz", "--cutoff", 4, "--steps", 0)
        self.compare([3], DATA / "nist_lj" / "nist_triclinic.extxyz", "--cutoff", 3, "--steps", 50)

    def test_a_cluster_in_open_space(self):
        self.compare([4], self.write([(1.1 * (k % 5), 1.1 * (k // 5 % 5), 1.1 * (k // 25)) for k in range(125)]))

    def test_more_ranks_than_atoms(self):
        self.compare([4], self.write([(0, 0, 0), (1.2, 0, 0)]), "--steps", 30)

    def test_errors_are_printed_once(self):
        overlapping = self.write([(0, 0, 0), (5, 0, 0), (10, 0, 0), (10, 0, 0)])
        for arguments, text in [
            (["--fast"], "unexpected argument '--fast'"),
            (["missing.xyz"], "missing.xyz"),
            (["--cells", 3, "--cutoff", 0], "cutoff is 0"),
            ([overlapping, "--steps", 0], "not finite"),
            ([overlapping], "NaN"),  # On one rank only, and during the run.
        ]:
            result = start(2, *arguments)
            with self.subTest(arguments=arguments):
                self.assertNotEqual(result.returncode, 0)
                self.assertNotIn("energy", result.stdout)
                self.assertEqual(result.stderr.count("lj_md: "), 1, result.stderr)
                self.assertIn(text, result.stderr)

    def test_help_is_printed_once(self):
        result = start(2, "--help")
        self.assertEqual((result.returncode, result.stdout.count("usage:")), (0, 1))

    @unittest.skipUnless(TUTORIAL.exists(), "needs 09_ranks")
    def test_the_tutorial(self):
        for ranks in (3, 8):
            result = start(ranks, program=TUTORIAL)
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertEqual(result.stdout, "3072 pairs\n512 of 512 points gain or lose 6\n")


if __name__ == "__main__":
    unittest.main()
