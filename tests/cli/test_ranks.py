"""vicinal under an MPI launcher, against one process. MPIEXEC is the launcher up to its rank count."""

import os
import random
import re
import shlex
import subprocess
import unittest
from math import fsum

from support import (
    DATA,
    ICE,
    CommandTest,
    bytes_at_last_kernel,
    cubic_frame,
    expected_rows,
    frame,
    needs_data,
    usable_backends,
    vicinal,
    with_memory_tool,
)

LAUNCHER = shlex.split(os.environ.get("MPIEXEC", "mpiexec -n"))


def launch(ranks, *words, **options):
    if "input" not in options:
        options["stdin"] = subprocess.DEVNULL
    command = [*LAUNCHER, str(ranks), *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def on_ranks(ranks, *arguments, **options):
    return launch(ranks, os.environ["VICINAL"], *arguments, **options)


def environment(**variables):
    return {**os.environ, **variables}


def without_seconds(text):
    return re.sub(r'"seconds": [^}]*', "", text)


def messages(result):
    """A launcher adds lines of its own after a failure."""
    return [line for line in result.stderr.splitlines() if line.startswith("vicinal: ")]


def random_frame(seed, atoms, comment):
    generator = random.Random(seed)
    rows = ("H " + " ".join(repr(generator.uniform(-9, 14)) for _ in range(3)) for _ in range(atoms))
    return f"{atoms}\n{comment}\n" + "".join(row + "\n" for row in rows)


TRICLINIC = 'Lattice="9 0 0 3.1 8 0 -2.3 1.7 7"'
SLAB = 'Lattice="9 0 0 3.1 8 0 0 0 0" pbc="T T F"'


class Ranks(CommandTest):
    def same(self, ranks, path, cutoff, *arguments, **options):
        """Returns the result on the ranks."""
        arguments = ("neighbors", path, "--cutoff", cutoff, "--json", *arguments)

        def outcome(run):
            self.out.write_text("older")
            result = run()
            files = {entry.name: entry.read_bytes() for entry in self.folder.iterdir()}
            return result, (result.returncode, without_seconds(result.stdout), messages(result), files)

        _, expected = outcome(lambda: vicinal(*arguments, **options))
        result, found = outcome(lambda: on_ranks(ranks, *arguments, **options))
        self.assertEqual(found[:3], expected[:3], result.stderr)
        self.assertTrue(found[3] == expected[3], "the files differ")
        return result

    def same_pairs(self, ranks, path, cutoff, *arguments, **options):
        result = self.same(ranks, path, cutoff, "--output", self.out, *arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result

    def same_error(self, words, ranks, path, cutoff, *arguments):
        result = self.same(ranks, path, cutoff, *arguments)
        self.assertEqual((result.returncode, len(messages(result))), (1, 1))
        self.assertIn(words, messages(result)[0])
        return result

    def test_the_example(self):
        self.same_pairs(1, ICE, 5, env=environment(VICINAL_MPI="1"))
        self.same_pairs(2, ICE, 12)  # Several pieces from each rank.
        for backend in usable_backends():
            self.same_pairs(3, ICE, 5, "--half", "--precision", "f32", "--backend", backend)

    def test_replicate(self):
        self.same_pairs(3, ICE, 4, "--replicate", "3,2,2", "--half")
        self.same_pairs(8, self.file(random_frame(1, 3, TRICLINIC)), 6, "--replicate", "5,3,7", "--precision", "f32")
        self.same_pairs(4, self.file(random_frame(2, 40, SLAB)), 5, "--replicate", "1,2,1")

    def test_more_ranks_than_atoms_in_a_tiny_cell(self):
        self.same_pairs(8, self.file(random_frame(3, 4, 'Lattice="2 0 0 1 1.5 0 0.3 0.2 1"')), 5, "--half")
        self.same_pairs(2, self.file(frame()), 3)

    def test_frames_of_all_kinds_from_a_pipe(self):
        text = frame() + frame(0, 1) + random_frame(4, 300, TRICLINIC) + frame(1, 1, 1, 1, 1) + frame()
        text += random_frame(5, 200, "") + random_frame(6, 500, SLAB) + frame(3)
        self.assertEqual(len(self.same(4, "/dev/stdin", 4, input=text).stdout.splitlines()), 8)
        self.same_pairs(3, self.file(text), 4, "--frame", 5)

    def test_the_sum_is_exact_for_a_cutoff_far_above_the_distances(self):
        result = self.same_pairs(2, self.file(random_frame(7, 60, "")), 1e30)
        distances = [float(line.split()[5]) for line in self.out.read_text().splitlines()[1:]]
        self.assertIn(f'"sum_distance": {fsum(distances)!r},', result.stdout)

    def test_pairs_on_standard_output_with_default_threads(self):
        unset = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
        self.assertEqual(self.same(2, ICE, 3.2, "--output", "-", env=unset).returncode, 0)

    def test_errors_are_those_of_one_process(self):
        self.same_error("absent", 2, self.folder / "absent", 3)
        self.same_error("cannot write", 2, ICE, 3, "--output", self.folder / "absent" / "out")
        self.same_error("singular", 3, self.file(frame(0, lattice="1 0 0 2 0 0 0 0 1")), 3, "--output", self.out)
        self.same_error("2^21 periodic images", 2, self.file(frame(0)), 1000)
        self.same_error("not periodic", 2, self.file(frame(0, lattice=None)), 3, "--replicate", "2,1,1")
        self.same_error("atom 3 (from 0)", 3, self.file(frame(0, 1, 2, 1e30, 4, 1e30)), 3)
        self.same_error("atom 2 has", 4, self.file(frame(0, 1, 1e60, 1e60, lattice=None)), 3, "--precision", "f32")
        result = self.same_error("input:", 3, self.file(frame(0, 1) + frame(0, 1, 2)[:-8]), 3)
        self.assertEqual(len(result.stdout.splitlines()), 1)

    @unittest.skipUnless(os.path.exists("/dev/full"), "there is no /dev/full")
    def test_a_write_that_fails_midway(self):
        self.same_error("cannot write", 3, ICE, 12, "--output", "/dev/full")

    def test_limits(self):
        for words, arguments in (("memory limit", [1e5]), ("192000000000 atoms", [3, "--replicate", "1000,1000,1000"])):
            result = on_ranks(2, "neighbors", ICE, "--cutoff", *arguments)
            self.assertEqual((result.returncode, len(messages(result))), (1, 1))
            self.assertIn(words, result.stderr)

    def test_bad_arguments(self):
        result = on_ranks(3, "neighbors", ICE, "--cutoff", "x")
        self.assertEqual((result.returncode, result.stderr.count("--cutoff is 'x'")), (2, 1))
        result = launch(1, os.environ["VICINAL"], "info", ":", LAUNCHER[-1], 1, os.environ["VICINAL"], "--bad")
        self.assertEqual((result.returncode, result.stdout, result.stderr.count("different arguments")), (2, "", 1))

    def test_an_instruction_set_that_one_rank_lacks(self):
        search = os.environ["VICINAL"], "neighbors", ICE, "--cutoff", 3
        result = launch(1, *search, ":", LAUNCHER[-1], 1, "env", "VICINAL_SIMD=sse9", *search)
        self.assertEqual(len(messages(result)), 1)
        self.assertIn("VICINAL_SIMD is 'sse9'", result.stderr)
        self.assertNotIn("MPI_ABORT", result.stderr)

    def test_the_rest_prints_once(self):
        searches = ["rdf", ICE, "--cutoff", 4], ["knn", ICE, "-k", 2, "--output", "-"], ["sample", ICE, "--count", 3]
        for arguments in (["--help"], ["--version"], ["info"], *searches):
            result = on_ranks(2, *arguments)
            self.assertEqual((result.returncode, result.stdout), (0, self.succeeds(*arguments)))
        self.assertRegex(self.succeeds("info"), r"\nmpi +(?!not built)\S")
        self.assertEqual(on_ranks(2, "neighbors", ICE, "--cutoff", 3.2).stdout.count("768 (full list)"), 1)

    def test_the_override(self):
        result = on_ranks(2, "--version", env=environment(VICINAL_MPI="0"))
        self.assertEqual(result.stdout, 2 * self.succeeds("--version"))
        self.fails("must be 0, 1 or empty", "info", env=environment(VICINAL_MPI="yes"))

    def test_a_plain_run_and_a_batch_script_do_not_start_mpi(self):
        broken = environment(OMPI_MCA_pml="absent", SLURM_PROCID="0", SLURM_NTASKS="4")
        self.succeeds("neighbors", ICE, "--cutoff", 3, env=broken)

    def test_the_shell_of_srun_is_no_launcher(self):
        step = {"SLURM_PTY_PORT": "4000", "SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
        for plugin in {}, {"PMI_SIZE": "4", "PMI_RANK": "0"}, {"PALS_RANKID": "0"}, {"PMIX_RANK": "0"}:
            self.succeeds("info", env=environment(OMPI_MCA_pml="absent", **step, **plugin))
        self.assertEqual(on_ranks(2, "--version", env=environment(**step)).stdout, self.succeeds("--version"))

    def test_a_further_srun_from_that_shell_is_one(self):
        script = 'SLURM_TASK_PID=$$ exec "$VICINAL" info'
        step = environment(SLURM_PTY_PORT="4000", SLURM_STEP_NUM_TASKS="4", SLURM_PROCID="0")
        result = subprocess.run(["sh", "-c", script], env=step, capture_output=True, text=True, timeout=120)
        self.assertNotEqual(result.returncode, 0)
        self.assertNotIn("backends", result.stdout)

    def test_the_launcher_of_another_mpi(self):
        foreign = "MV2" if "Open MPI" in self.succeeds("info") else "OMPI"
        variables = {f"{foreign}_COMM_WORLD_SIZE": "2", f"{foreign}_COMM_WORLD_RANK": "0"}
        self.fails("MPI sees only one", "neighbors", ICE, "--cutoff", 3, env=environment(**variables))

    @needs_data
    def test_real_files(self):
        for k, row in enumerate(expected_rows()[::7]):
            self.same_pairs((2, 3, 4)[k % 3], DATA / row["file"], row["cutoff"], "--frame", row["frame"])

    def test_a_small_frame_leaves_the_arrays_of_a_large_one(self):
        small, large = cubic_frame(4, spacing=1), cubic_frame(30, spacing=1)
        alone, after = (
            on_ranks(2, "neighbors", self.file(text), "--cutoff", 1.5, "--json", env=with_memory_tool())
            for text in (small, large + small)
        )
        self.assertEqual(re.findall(r'"pairs": (\d+)', after.stdout), [str(18 * 30**3), str(18 * 4**3)])
        self.assertLess(bytes_at_last_kernel(after), bytes_at_last_kernel(alone) + 100_000)


if __name__ == "__main__":
    unittest.main()
