"""What all commands share: the options that describe a file, compression, and the safety of inputs and outputs."""

import bz2
import gzip
import json
import lzma
import math
import os
import random
import subprocess
import unittest

from support import CommandTest, frame, vicinal


def dump(atoms, side=5, z="0 5"):
    """A frame of atoms (id, x, y, z)."""
    header = (
        f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{len(atoms)}\nITEM: BOX BOUNDS pp pp pp\n0 {side}\n0 {side}\n{z}\n"
    )
    return header + "ITEM: ATOMS id x y z\n" + "".join(" ".join(map(str, atom)) + "\n" for atom in atoms)


def zstd_frame(data):
    """One block that is stored as it is, which needs no compressor."""
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + (len(data) << 3 | 1).to_bytes(3, "little") + data


ACROSS_Z = dump([(9, 1, 1, 0.5), (4, 1, 1, 4.5), (6, 3, 3, 2.5)])
DISCS = dump([(1, 1, 1, 0), (2, 2, 1, 0)], z="-0.5 0.5")


class Files(CommandTest):
    def results(self, command, text, *arguments):
        lines = self.succeeds(command, self.file(text), "--json", *arguments).splitlines()
        return [json.loads(line) for line in lines]

    def pairs(self, text, *arguments):
        return [result["pairs"] for result in self.results("neighbors", text, "--cutoff", 1.5, *arguments)]

    def table(self, *arguments):
        return [line.split("\t") for line in self.succeeds(*arguments).splitlines()[1:]]

    def test_a_plane_has_no_images_along_z_in_any_command(self):
        for command in "neighbors", "order":
            (result,) = self.results(command, DISCS, "--cutoff", 1.5)
            self.assertEqual((result["pairs"], result["pbc"]), (2, [True, True, False]))
        self.assertEqual(self.results("knn", DISCS, "-k", 2)[0]["sum_distance"], 2 * (1 + 4))
        self.assertEqual(self.pairs(DISCS, "--dimensions", 3), [10])

    def test_an_ideal_gas_in_a_plane_has_g_of_one(self):
        draw = random.Random(1).uniform
        gas = dump([(k, draw(0, 40), draw(0, 40), 0) for k in range(3200)], side=40, z="-0.25 0.25")
        for density in (), ("--density", 2):
            for _, g, _, _ in self.table("rdf", self.file(gas), "--cutoff", 4, "--bins", 4, *density):
                self.assertAlmostEqual(float(g), 1, delta=0.04)
        self.fails("cannot be averaged", "rdf", self.file(DISCS + ACROSS_Z), "--cutoff", 1)

    def test_pbc_and_cell(self):
        self.assertEqual([self.pairs(ACROSS_Z, "--pbc", pbc) for pbc in ("TTF", "0,0,1", "F")], [[0], [2], [0]])
        molecule = frame(0.5, 9.5, lattice=None)
        for cell in "10", "10,20", "10,20,30", "10 20 30 90 90 120", "10,0,3,20", "10,0,0,0,20,0,1,1,30":
            self.assertEqual(self.pairs(molecule, "--cell", cell), [2], cell)
        self.assertEqual(self.pairs(molecule, "--cell", 10, "--pbc", "FTT"), [0])
        self.assertIn(
            'Lattice="10 0 0 0 10 0 0 0 10"', self.succeeds("order", self.file(molecule), "-k", 1, "--cell", 10)
        )
        for option, values in {
            "--pbc": ("TT", "TXF", ""),
            "--cell": ("0", "1,2,3,4,5", "4,4,4,10,10,170", "nan", ""),
            "--dimensions": (1, 4),
            "--atom-style": ("fulll",),
            "--frame": ("2:1", "0:4:0", "1:2:3:4", "-1", ""),
        }.items():
            for value in values:
                self.fails(f"{option} is '{value}'", "neighbors", self.file(molecule), "--cutoff", 1, option, value)

    def test_a_range_selects_the_whole_frames_of_a_cut_file(self):
        cut = 4 * ACROSS_Z + ACROSS_Z[:-20]
        self.fails("truncated", "rdf", self.file(cut), "--cutoff", 2)
        self.assertEqual(self.table("rdf", self.file(cut), "--cutoff", 2, "--bins", 1, "--frames", ":4")[0][3], "8")
        results = self.results("neighbors", cut, "--cutoff", 2, "--frame", "1:4:2")
        self.assertEqual([result["frame"] for result in results], [1, 3])

    def test_ids(self):
        path = self.file(ACROSS_Z)
        search = "neighbors", path, "--cutoff", 1.5, "--output", "-", "--ids"
        self.assertEqual(self.table(*search), ["4 9 0 0 1 1".split(), "9 4 0 0 -1 1".split()])
        self.assertEqual(
            [row[:2] for row in self.table(*search, "--half", "--replicate", "2,1,1")], [["4", "9"], ["13", "18"]]
        )
        self.assertEqual(self.succeeds("sample", path, "--count", 2, "--ids").split(), ["9", "6"])
        _, comment, *atoms = self.succeeds("order", path, "--cutoff", 1.5).splitlines()
        self.assertIn(":w6:R:1:id:I:1 ", comment)
        self.assertEqual([atom.split()[-1] for atom in atoms], ["9", "4", "6"])
        self.fails("--output", "neighbors", path, "--cutoff", 1.5, "--ids")
        for text, words in (frame(0, 1), "has none"), (dump([(3, 0, 0, 1), (3, 1, 1, 1)]), "the id 3"):
            self.file(text)
            self.fails(words, *search)

    def test_compressed_files(self):
        path = self.folder / "compressed"
        search = "neighbors", path, "--cutoff", 1.5, "--json"
        for compress in gzip.compress, bz2.compress, lzma.compress, zstd_frame:
            whole = 2 * compress(ACROSS_Z.encode())
            path.write_bytes(whole)
            if "compressed not built in" in self.succeeds("info"):
                self.fails("build vicinal with libarchive", *search)
                continue
            self.assertEqual([json.loads(line)["pairs"] for line in self.succeeds(*search).splitlines()], [2, 2])
            path.write_bytes(whole[: math.ceil(0.75 * len(whole))])
            self.assertEqual(vicinal(*search).returncode, 1)

    def shell(self, script):
        command = ["bash", "-c", script.replace("vicinal", os.environ["VICINAL"])]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=60)

    def test_no_command_reads_its_own_output(self):
        path = self.file(frame(0, 1))
        for command in "order input --cutoff 2", "order /dev/stdin --cutoff 2 <input", "sample input --count 1":
            self.assertIn("standard output goes to the input file", self.shell(f"vicinal {command} >>input").stderr)
            self.assertEqual(path.read_text(), frame(0, 1))
        self.assertEqual(self.shell("vicinal order input --cutoff 2 | cat >>input").returncode, 0)
        self.assertEqual(len(path.read_text().splitlines()), 8)

    def test_a_file_behind_a_descriptor_is_not_replaced(self):
        self.file(frame(0, 1))
        for output in "/dev/fd/3 3>>log", "/dev/stderr 2>>log", "log 3>>log", "/proc/self/fd/4 4>>log":
            log = self.file("older\n", "log")
            self.assertEqual(self.shell(f"vicinal neighbors input --cutoff 2 --output {output}").returncode, 0)
            self.assertEqual(log.read_text().splitlines()[:2], ["older", "i\tj\tsx\tsy\tsz\tdistance"], output)
        log = self.file("older\n", "log")
        self.assertIn("open for reading", self.shell("vicinal rdf input --cutoff 2 --plot /dev/stdin <log").stderr)
        self.assertEqual(log.read_text(), "older\n")


if __name__ == "__main__":
    unittest.main()
