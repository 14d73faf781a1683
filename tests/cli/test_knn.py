"""vicinal knn and vicinal sample."""

import json
import math
import random
import unittest

from support import DATA, ICE, CommandTest, expected_rows, frame, needs_data, usable_backends


def rows_of(table):
    """By atom, the (distance, j, shift) of its lines in their order."""
    header, *lines = table.splitlines()
    assert header == "i\tj\tsx\tsy\tsz\tdistance"
    rows = {}
    for line in lines:
        *whole, distance = line.split("\t")
        i, j, *shift = map(int, whole)
        rows.setdefault(i, []).append((float(distance), j, *shift))
    return rows


class KnnTest(CommandTest):
    def knn(self, path, k, *arguments):
        return rows_of(self.succeeds("knn", path, "-k", k, "--output", "-", *arguments))

    def expect_the_head_of_each_row_of_neighbors(self, path, cutoff, k, *arguments):
        within = rows_of(self.succeeds("neighbors", path, "--cutoff", cutoff, "--output", "-", *arguments))
        nearest = self.knn(path, k, *arguments)
        self.assertTrue(all(len(row) == k for row in nearest.values()))
        for i, row in within.items():
            self.assertEqual(nearest[i][: len(row)], sorted(row)[:k])

    def test_rows_are_nearest_first_and_without_the_atom(self):
        rows = self.knn(self.file(frame(0.5, 9.5, 4)), 2)
        self.assertEqual(rows[0], [(1, 1, -1, 0, 0), (3.5, 2, 0, 0, 0)])
        self.assertEqual(rows[2], [(3.5, 0, 0, 0, 0), (4.5, 1, -1, 0, 0)])

    def test_takes_the_options_of_neighbors(self):
        for backend in usable_backends():
            self.expect_the_head_of_each_row_of_neighbors(ICE, 5, 14, "--backend", backend)
        self.expect_the_head_of_each_row_of_neighbors(ICE, 5, 4, "--replicate", "1,2,1")
        path = self.file(frame(1) + frame(0.1, 0.3, lattice=""))
        self.assertEqual(self.knn(path, 1, "--frame", 1, "--precision", "f32")[0], [(0.20000002, 1, 0, 0, 0)])

    def test_a_distance_must_fit_the_precision(self):
        path = self.file(frame(0, 3e38, -3e38, lattice=""))
        self.fails("too long for f32", "knn", path, "-k", 2, "--precision", "f32", "--json")

    def test_short_rows_count_only_their_pairs(self):
        path = self.file(frame(0, 1, 3, lattice="") + frame(5) + frame() + frame(2, lattice=""))

        def totals(*arguments):
            lines = map(json.loads, self.succeeds("knn", path, "--json", *arguments).splitlines())
            return [(line["atoms"], line["pairs"], line["sum_distance"]) for line in lines]

        self.assertEqual(totals("-k", 6), [(3, 6, 12), (1, 6, 60), (0, 0, 0), (1, 0, 0)])
        self.assertEqual(totals("-k", 6, "--cutoff", 2), [(3, 2, 2), (1, 0, 0), (0, 0, 0), (1, 0, 0)])
        self.assertIn("k              6\npairs ", self.succeeds("knn", path, "-k", 6))

    def test_refusals(self):
        self.fails("-k is required", "knn", ICE)
        self.fails("-k is '0'", "knn", ICE, "-k", 0)
        self.fails("--cutoff is -1", "knn", ICE, "-k", 1, "--cutoff", -1)
        self.fails("not mutual", "knn", ICE, "-k", 1, "--half")
        self.fails("lower -k", "knn", ICE, "-k", 500_000_000, "--replicate", "4,4,4", "--output", self.out)
        self.fails("singular", "knn", self.file(frame(1, 2, lattice="1 0 0 2 0 0 0 0 1")), "-k", 1)

    @needs_data
    def test_real_files(self):
        for row in {row["file"]: row for row in expected_rows()}.values():
            with self.subTest(row["file"]):
                self.expect_the_head_of_each_row_of_neighbors(
                    DATA / row["file"], row["cutoff"], 12, "--frame", row["frame"]
                )


class SampleTest(CommandTest):
    def sample(self, path, count, *arguments):
        return [int(line) for line in self.succeeds("sample", path, "--count", count, *arguments).splitlines()]

    def test_agrees_with_brute_force_on_every_backend(self):
        rng = random.Random(1)
        xs = [rng.uniform(-20, 20) for _ in range(80)]
        for lattice, gap in ("", abs), ("10 0 0 0 10 0 0 0 10", lambda apart: abs(math.remainder(apart, 10))):
            expected = [0]
            while len(expected) < 30:
                gaps = [min(gap(x - xs[taken]) for taken in expected) for x in xs]
                expected.append(gaps.index(max(gaps)))
            for backend in usable_backends():
                self.assertEqual(
                    self.sample(self.file(frame(*xs, lattice=lattice)), 30, "--backend", backend), expected
                )

    def test_takes_one_frame(self):
        path = self.file(frame(1) + frame(0, 300, 1000, lattice=""))
        self.assertEqual(self.sample(path, 3, "--frame", 1), [0, 2, 1])
        self.fails("choose one with --frame", "sample", path, "--count", 1)
        self.fails("has only 3 atoms", "sample", path, "--count", 4, "--frame", 1)
        self.fails("--count is '0'", "sample", path, "--count", 0)


if __name__ == "__main__":
    unittest.main()
