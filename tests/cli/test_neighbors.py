"""vicinal neighbors."""

import json
import math
import resource
import unittest

from support import DATA, ICE, CommandTest, built_backends, expected_rows, frame, needs_data, usable_backends, vicinal


class Neighbors(CommandTest):
    def frames(self, path, cutoff, *arguments, **options):
        text = self.succeeds("neighbors", path, "--cutoff", cutoff, "--json", *arguments, **options)
        return [json.loads(line) for line in text.splitlines()]

    def refused(self, words, path, cutoff, *arguments, **options):
        self.out.write_text("older")
        self.fails(words, "neighbors", path, "--cutoff", cutoff, "--output", self.out, *arguments, **options)

    def test_summary_of_the_example(self):
        result = vicinal("neighbors", ICE, "--cutoff", 3.2)
        self.assertIn("768 (full list), 4 an atom", result.stdout)
        self.assertIn("periodic along a, b, c", result.stdout)

    def test_every_backend_and_precision(self):
        backends = built_backends()
        for backend in ("serial", "openmp", "cuda"):
            if backend not in backends:
                self.refused("not in this build", ICE, 3.2, "--backend", backend)
                continue
            if backend not in usable_backends():
                self.refused("GPU", ICE, 3.2, "--backend", backend)
                continue
            for precision in ("f32", "f64"):
                (result,) = self.frames(ICE, 3.2, "--backend", backend, "--precision", precision, "--half")
                self.assertEqual(list(result), ["frame", "atoms", "pairs", "sum_distance", "pbc", "backend", "seconds"])
                self.assertEqual((result["atoms"], result["pairs"], result["backend"]), (192, 384, backend))
                self.assertAlmostEqual(result["sum_distance"] / 384, 2.765, 2)

    def test_frames_that_grow_and_shrink_from_a_pipe(self):
        text = frame(0, 1) + frame() + frame(0, 1, 2, 9.5) + frame(0, 0.1, 0.2, 0.3) + frame(0, 9.5, lattice=None)
        results = self.frames("/dev/stdin", 1.25, input=text)
        self.assertEqual([(r["frame"], r["pairs"]) for r in results], list(enumerate([2, 0, 6, 12, 0])))
        (third,) = self.frames(self.file(text), 1.25, "--frame", 2)
        self.assertEqual((third["frame"], third["sum_distance"]), (2, 5))

    def test_output(self):
        self.frames(self.file(frame(0.5, 29.5)), 1.5, "--output", self.out)
        self.assertEqual(self.out.read_text(), "i\tj\tsx\tsy\tsz\tdistance\n0\t1\t-3\t0\t0\t1\n1\t0\t3\t0\t0\t1\n")

    def test_output_to_standard_output_is_sorted_and_alone(self):
        text = vicinal("neighbors", ICE, "--cutoff", 12, "--output", "-").stdout
        pairs = [tuple(map(int, line.split("\t")[:5])) for line in text.splitlines()[1:]]
        self.assertEqual(pairs, sorted(set(pairs)))
        self.assertEqual(len(pairs), self.frames(ICE, 12)[0]["pairs"])

    def test_replicate(self):
        (one,), (many,) = self.frames(ICE, 5), self.frames(ICE, 5, "--replicate", "2,1,3")
        self.assertEqual((many["atoms"], many["pairs"]), (6 * 192, 6 * one["pairs"]))
        self.assertTrue(math.isclose(many["sum_distance"], 6 * one["sum_distance"]))

    def test_bad_arguments(self):
        for cutoff in (0, -1, "nan", "inf"):
            self.refused("must be positive", ICE, cutoff)
        for cutoff in ("3,5", "3_5", "0x10", "3A", ""):
            self.refused("--cutoff", ICE, cutoff)
        self.refused("--frame is 'x'", ICE, 3, "--frame", "x")
        self.refused("there is no frame 1", ICE, 3, "--frame", 1)
        for copies in ("2,2", "0,1,1", "1,1,1,1"):
            self.refused("three positive", ICE, 3, "--replicate", copies)
        self.refused("not periodic", self.file(frame(0, lattice=None)), 3, "--replicate", "2,1,1")
        self.refused("choose one with --frame", self.file(frame(0) * 2), 3)
        self.refused("is the input file", self.out, 3)

    def test_bad_files_are_named_with_their_line(self):
        self.refused("input:4:", self.file(frame(0, "nan")), 3)
        self.refused("input:2:", self.file(frame(0, lattice="1 0 0 2 0 0 0 0 1")), 3)
        self.refused("input:", self.file(frame(0, 1, 2)[:-8]), 3)
        self.refused("f32 cannot hold", self.file(frame(1e60, lattice=None)), 3, "--precision", "f32")
        self.refused("absent", self.folder / "absent", 3)

    def test_requests_past_a_limit(self):
        self.refused("2^21 periodic images", self.file(frame(0)), 1000)
        self.refused("memory limit", ICE, 1e5)
        self.refused("atom 1 (from 0) lies too far", self.file(frame(0, 1e30)), 3)
        self.refused("but the limit", ICE, 3, "--replicate", "1000,1000,1000")

    def test_failed_write(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))

        self.refused("cannot write", ICE, 5, preexec_fn=limit_files)

    @needs_data
    def test_real_files(self):
        for row in expected_rows():
            result = self.frames(DATA / row["file"], row["cutoff"])[int(row["frame"])]
            self.assertEqual((result["atoms"], result["pairs"]), (int(row["atoms"]), int(row["pairs"])), row)
            self.assertTrue(math.isclose(result["sum_distance"], float(row["sum_distance"]), rel_tol=1e-10), row)


if __name__ == "__main__":
    unittest.main()
