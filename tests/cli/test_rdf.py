"""vicinal rdf."""

import itertools
import math
import os
import random
import re
import resource
import signal
import subprocess
import time
import unittest
from xml.etree import ElementTree

from support import DATA, ICE, CommandTest, expected_rows, frame, needs_data, usable_backends

SVG = "{http://www.w3.org/2000/svg}"


def box(side):
    return [(side, 0, 0), (0, side, 0), (0, 0, side)]


def combine(weights, cell):
    return [sum(w * vector[a] for w, vector in zip(weights, cell, strict=True)) for a in range(3)]


def gas(rng, atoms, cell):
    return [combine([rng.random() for _ in range(3)], cell) for _ in range(atoms)]


def xyz(positions, cell, pbc="TTT"):
    lattice = " ".join(str(part) for vector in cell for part in vector)
    return f'{len(positions)}\nLattice="{lattice}" pbc={pbc}\n' + "".join(f"H {x} {y} {z}\n" for x, y, z in positions)


def brute_force(positions, cell, cutoff, bins, density, pbc="TTT"):
    """One frame's g and pairs. The atoms lie in the cell, which is at least half a cutoff thick."""
    pairs = [0] * bins
    for shift in itertools.product(*(range(-2, 3) if flag == "T" else [0] for flag in pbc)):
        offset = combine(shift, cell)
        for j, position in enumerate(positions):
            image = [x + dx for x, dx in zip(position, offset, strict=True)]
            for i, centre in enumerate(positions):
                if (distance := math.dist(centre, image)) < cutoff and (i != j or any(shift)):
                    pairs[int(distance / cutoff * bins)] += 1
    balls = [4 / 3 * math.pi * (k * cutoff / bins) ** 3 for k in range(bins + 1)]
    return [n / (len(positions) * density * (balls[k + 1] - balls[k])) for k, n in enumerate(pairs)], pairs


class RdfTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.svg = self.folder / "g.svg"

    def columns(self, path, cutoff, *arguments, **options):
        header, *rows = self.succeeds("rdf", path, "--cutoff", cutoff, *arguments, **options).splitlines()
        values = zip(*(map(float, row.split("\t")) for row in rows), strict=True)
        return dict(zip(header.split("\t"), map(list, values), strict=True))

    def assert_close(self, found, expected):
        for k, (a, b) in enumerate(zip(found, expected, strict=True)):
            self.assertTrue(math.isclose(a, b, rel_tol=1e-10), f"entry {k} is {a}, not {b}")


class Table(RdfTest):
    def test_frames_that_differ_against_brute_force(self):
        rng = random.Random(1)
        triclinic, left_handed = [(5, 0, 0), (1.5, 6, 0), (-1, 2, 4)], [(0, 4, 0), (5, 1, 0), (1, 1, 7)]
        text, gs, counts, coordinations = "", [], [], []
        for atoms, cell, volume in [
            (9, box(4), 64),
            (30, triclinic, 120),
            (1, box(3.7), 3.7**3),
            (14, left_handed, 140),
        ]:
            positions = gas(rng, atoms, cell)
            text += xyz(positions, cell)
            g, pairs = brute_force(positions, cell, 6.5, 17, atoms / volume)
            gs.append(g)
            counts.append(pairs)
            coordinations.append([n / atoms for n in itertools.accumulate(pairs)])

        table = self.columns("/dev/stdin", 6.5, "--bins", 17, input=text)
        self.assertEqual(list(table), ["r", "g", "coordination", "pairs"])
        self.assert_close(table["r"], [(k + 0.5) * 6.5 / 17 for k in range(17)])
        self.assert_close(table["g"], [sum(column) / 4 for column in zip(*gs, strict=True)])
        self.assert_close(table["coordination"], [sum(column) / 4 for column in zip(*coordinations, strict=True)])
        self.assertEqual(table["pairs"], [sum(column) for column in zip(*counts, strict=True)])
        self.assert_close(self.columns(self.file(text), 6.5, "--bins", 17, "--frame", 1)["g"], gs[1])

    def test_ideal_gas_is_flat_beyond_the_cell(self):
        rng = random.Random(2)
        text = "".join(xyz(gas(rng, 400, box(side)), box(side)) for side in (8, 9, 10, 11))
        for g in self.columns(self.file(text), 20, "--bins", 5)["g"]:
            self.assertAlmostEqual(g, 1, delta=0.01)

    def test_supercell_has_the_same_g(self):
        one = self.columns(self.file(frame(5)), 27, "--bins", 7)
        three = self.columns(self.file(frame(5, 15, 25, lattice="30 10 10")), 27, "--bins", 7)
        self.assert_close(three["g"], one["g"])

    def test_a_bin_includes_its_lower_edge(self):
        pairs = self.columns(self.file(frame(0, 0, 49, lattice="999 999 999")), 98, "--bins", 2)["pairs"]
        self.assertEqual(pairs, [2, 4])

    def test_open_axes_need_a_density(self):
        positions = gas(random.Random(3), 20, box(5))
        self.fails("there is no cell", "rdf", self.file(frame(0, 1, lattice=None)), "--cutoff", 3)
        self.fails(
            "frame 1: the cell is open along c",
            "rdf",
            self.file(frame(0) + xyz(positions, box(5), "TTF")),
            "--cutoff",
            3,
        )
        for pbc in ("FFF", "TTF", "TTT"):
            table = self.columns(self.file(xyz(positions, box(5), pbc)), 7, "--bins", 9, "--density", 0.3)
            self.assert_close(table["g"], brute_force(positions, box(5), 7, 9, 0.3, pbc)[0])

    def test_one_answer_on_every_backend_and_thread_count(self):
        path = self.file(xyz(gas(random.Random(4), 5000, box(30)), box(30)))
        self.assertEqual(self.succeeds("rdf", path, "--cutoff", 6, "--output", self.out), "")
        for backend, threads in itertools.product(usable_backends(), ("1", "3")):
            text = self.succeeds(
                "rdf", path, "--cutoff", 6, "--backend", backend, env=os.environ | {"OMP_NUM_THREADS": threads}
            )
            self.assertEqual(text, self.out.read_text())

    @needs_data
    def test_real_files(self):
        for row in expected_rows():
            table = self.columns(DATA / row["file"], row["cutoff"], "--frame", row["frame"], "--density", 1)
            self.assertEqual(sum(table["pairs"]), int(row["pairs"]), row)
            self.assert_close([table["coordination"][-1] * int(row["atoms"])], [int(row["pairs"])])


class Plot(RdfTest):
    def plot(self, path, cutoff, *arguments):
        g = self.columns(path, cutoff, "--plot", self.svg, *arguments)["g"]
        return g, ElementTree.parse(self.svg).getroot()

    def test_the_highest_peak_is_drawn_to_scale(self):
        for cutoff, bins in [(8, 1), (8, 200), (8, 100000), (0.5, 200)]:
            g, svg = self.plot(ICE, cutoff, "--bins", bins)
            heights = [float(y) for y in re.findall(r"V(\S+)", svg.find(SVG + "path").get("d"))]
            lines = [(float(line.get("y1")), line.get("stroke-dasharray")) for line in svg.iter(SVG + "line")]
            zero, one = max(y for y, _ in lines), next(y for y, dashed in lines if dashed)
            self.assertAlmostEqual((zero - min(heights)) / (max(g) or 1), (zero - one) if max(g) else 0, delta=0.02)
            self.assertTrue(all(0 < y <= zero for y in heights))
            self.assertLess(self.svg.stat().st_size, 50000)

    def test_any_file_name(self):
        for name, shown in [
            (b"<a&b>'\"]]>", "<a&b>'\"]]>"),
            ("\u00c5\u6c34\U0001d70c".encode() * 25, "\u00c5\u6c34\U0001d70c" * 25),
            (b"\x01\n\xff\xc0\x80\xed\xa0\x80\xef\xbf\xbf\xf4\x90\x80\x80\xe2\x82", "\ufffd" * 17),
        ]:
            _, svg = self.plot(self.file(frame(0, 1), os.fsdecode(name)), 3)
            self.assertEqual(svg.find(SVG + "title").text, "g(r) of " + shown)


class Errors(RdfTest):
    def refused(self, words, path, cutoff, *arguments, **options):
        self.out.write_text("older")
        self.svg.write_text("older")
        outputs = ("--output", self.out, "--plot", self.svg)
        self.fails(words, "rdf", path, "--cutoff", cutoff, *outputs, *arguments, **options)

    def test_bad_arguments(self):
        for bins in (0, -1, 1000001, 10**30, 2.5, "x"):
            self.refused("from 1 to 1000000", ICE, 3, "--bins", bins)
        for value in (0, -1, "nan", "inf", "3,5"):
            self.refused("--cutoff is", ICE, value)
            self.refused("--density is", ICE, 3, "--density", value)
        self.refused("per cubic bin width", ICE, 3, "--density", 1e-310)
        self.refused("2^21 periodic images", ICE, 1e5)
        self.refused("there is no frame 1", ICE, 3, "--frame", 1)

    def test_bad_files(self):
        self.refused("empty", self.file(""), 3)
        self.refused("frame 1: there are no atoms", self.file(frame(0) + frame()), 3)
        self.refused("atom 1 (from 0) lies too far", self.file(frame(0, 1e30)), 3)
        self.fails("truncated", "rdf", self.file(frame(0, 1) + frame(0, 1, 2)[:-8]), "--cutoff", 3)

    def test_bad_paths_are_refused_before_the_search(self):
        path = self.file(frame(0, "nan"))
        for words, *arguments in [
            ("cannot write", "--plot", "absent/g.svg", "--output", "new"),
            ("cannot write", "--plot", "."),
            ("cannot write", "--plot", "g" * 300),
            ("--plot is empty", "--plot", ""),
            ("--plot is the input file", "--plot", "input"),
            ("--output is the input file", "--output", "input"),
            ("where the table goes", "--plot", "new", "--output", self.folder / "new"),
            ("where the table goes", "--plot", "-"),
        ]:
            self.fails(words, "rdf", path, "--cutoff", 3, *arguments, cwd=self.folder)

    def test_a_failed_write_replaces_neither_file(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.refused("g.svg: File too large", ICE, 5, "--bins", 2, preexec_fn=limit_files)

    def test_a_signal_leaves_no_draft(self):
        command = [os.environ["VICINAL"], "rdf", ICE, "--cutoff", "600", "--output", self.out, "--plot", self.svg]
        with subprocess.Popen(command) as process:
            while len(list(self.folder.iterdir())) < 2 and process.poll() is None:
                time.sleep(0.01)
            time.sleep(0.1)
            process.terminate()
        self.assertEqual((process.returncode, list(self.folder.iterdir())), (-signal.SIGTERM, []))


if __name__ == "__main__":
    unittest.main()
