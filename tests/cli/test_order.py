"""vicinal order."""

import cmath
import functools
import itertools
import json
import math
import random
import shlex
import unittest
from fractions import Fraction
from math import factorial

from support import DATA, ICE, CommandTest, expected_rows, frame, needs_data, usable_backends

ROOT3, GOLDEN = math.sqrt(3), (1 + math.sqrt(5)) / 2
CUBE = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]
FCC = [(0, 0, 0), (0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0)]
BCC = [(0, 0, 0), (0.5, 0.5, 0.5)]
HCP = [(0, 0, 0), (0.5, ROOT3 / 6, math.sqrt(2 / 3))]
HEXAGONAL = [(1, 0, 0), (0.5, ROOT3 / 2, 0), (0, 0, math.sqrt(8 / 3))]
ICOSAHEDRON = [(0, 0, 0)] + [(0, a, b, 0, a)[k : k + 3] for a in (1, -1) for b in (GOLDEN, -GOLDEN) for k in range(3)]

# The positions, the cell, the cutoff, and q4, q6, w4 and w6 of the first atom.
STRUCTURES = {
    "fcc": (FCC, CUBE, 0.8, (0.1909406540, 0.5745242597, -0.1593173731, -0.0131606007)),
    "hcp": (HCP, HEXAGONAL, 1.2, (0.0972222222, 0.4847616852, 0.1340970469, -0.0124419595)),
    "bcc 8": (BCC, CUBE, 0.9, (0.5091750772, 0.6285393611, -0.1593173731, 0.0131606007)),
    "bcc 14": (BCC, CUBE, 1.2, (0.0363696484, 0.5106882309, 0.1593173731, 0.0131606007)),
    "sc": ([(0, 0, 0)], CUBE, 1.2, (0.7637626158, 0.3535533906, 0.1593173731, 0.0131606007)),
    "icosahedron": (ICOSAHEDRON, None, 1.95, (0, 0.6633249581, 0, -0.1697538950)),
}


@functools.cache
def three_j(degree, *orders):
    """Of three equal degrees, by Racah's sum in exact arithmetic."""
    m1, m2, m3 = orders
    total = 0
    for k in range(max(0, -m1, m2), min(degree, degree - m1, degree + m2) + 1):
        total += (-1) ** k * math.comb(degree, k) * math.comb(degree, k + m1) * math.comb(degree, k - m2)
    factorials = math.prod(factorial(degree + m) * factorial(degree - m) for m in orders)
    square = Fraction(total**2 * factorials, factorial(degree) ** 3 * factorial(3 * degree + 1))
    return math.sqrt(square) * (-1) ** m3 * (1 if total > 0 else -1)


def complex_harmonic(degree, m, vector):
    """In Racah's normalisation, with the Condon-Shortley phase."""
    if m < 0:
        return (-1) ** m * complex_harmonic(degree, -m, vector).conjugate()
    x, y, z = (part / math.hypot(*vector) for part in vector)
    below, legendre = 0, math.prod(-math.sqrt(1 - 0.5 / k) * math.hypot(x, y) for k in range(1, m + 1))
    for n in range(m, degree):
        above = ((2 * n + 1) * z * legendre - math.sqrt(n * n - m * m) * below) / math.sqrt((n + 1) ** 2 - m * m)
        below, legendre = legendre, above
    return cmath.rect(legendre, m * math.atan2(y, x))


def steinhardt(bonds, degree):
    orders = range(-degree, degree + 1)
    mean = {m: sum(complex_harmonic(degree, m, bond) for bond in bonds) / len(bonds) for m in orders}
    q = math.hypot(*map(abs, mean.values()))
    if degree % 2 == 1:
        return q, 0
    # At an even degree, the orders of a symbol may be permuted.
    triples = ((a, b, -a - b) for a in orders for b in orders if abs(a + b) <= degree)
    w = sum(three_j(degree, *sorted((a, b, c))) * mean[a] * mean[b] * mean[c] for a, b, c in triples).real
    return q, w / q**3


def combine(weights, cell):
    return [sum(w * vector[a] for w, vector in zip(weights, cell, strict=True)) for a in range(3)]


def combined(rows, cell):
    return [combine(row, cell) for row in rows]


def rotated(vectors, seed):
    """By two random reflections."""
    rng = random.Random(seed)
    for _ in range(2):
        normal = [rng.gauss(0, 1) for _ in range(3)]
        scale = 2 / math.hypot(*normal) ** 2
        vectors = combined(vectors, [[(a == b) - scale * normal[a] * normal[b] for b in range(3)] for a in range(3)])
    return vectors


def xyz(positions, cell=None, pbc="TTT"):
    comment = f'Lattice="{" ".join(str(part) for vector in cell for part in vector)}" pbc={pbc}' if cell else ""
    return f"{len(positions)}\n{comment}\n" + "".join(f"Cu {x} {y} {z}\n" for x, y, z in positions)


def parse(text):
    """For each frame, its keys and a dictionary for each atom."""
    frames, lines = [], iter(text.splitlines())
    for count in lines:
        keys = dict(pair.split("=") for pair in shlex.split(next(lines)))
        atoms = []
        for line in itertools.islice(lines, int(count)):
            name, x, y, z, *values = line.split()
            columns = zip(keys["Properties"].split(":")[6::3], map(float, values), strict=True)
            atoms.append({"name": name, "pos": [float(x), float(y), float(z)], **dict(columns)})
        frames.append((keys, atoms))
    return frames


class OrderTest(CommandTest):
    def frames(self, text, cutoff, *arguments):
        return parse(self.succeeds("order", self.file(text), "--cutoff", cutoff, *arguments))

    def atoms(self, text, cutoff, *arguments):
        ((_, atoms),) = self.frames(text, cutoff, *arguments)
        return atoms

    def means(self, path, cutoff, *arguments):
        lines = self.succeeds("order", path, "--cutoff", cutoff, "--json", *arguments).splitlines()
        return [json.loads(line, parse_constant=self.fail) for line in lines]

    def assert_values(self, atom, expected, delta, names=("q4", "q6", "w4", "w6")):
        for name, value in zip(names, expected, strict=True):
            self.assertAlmostEqual(atom[name], value, delta=delta, msg=name)

    def test_k_nearest_in_place_of_a_cutoff(self):
        for name, k in {"fcc": 12, "hcp": 12, "bcc 8": 8, "bcc 14": 14, "sc": 6, "icosahedron": 50}.items():
            positions, cell, _, expected = STRUCTURES[name]
            ((_, atoms),) = parse(self.succeeds("order", self.file(xyz(positions, cell)), "-k", k))
            self.assert_values(atoms[0], expected, 1e-9)
        self.assertEqual(json.loads(self.succeeds("order", ICE, "-k", 4, "--json"))["pairs"], 4 * 192)
        self.fails("--cutoff or -k is required", "order", ICE)
        self.fails("excludes", "order", ICE, "-k", 4, "--cutoff", 3)

    def test_known_structures_in_any_orientation(self):
        for name, (positions, cell, cutoff, expected) in STRUCTURES.items():
            with self.subTest(name):
                turned = [xyz(rotated(positions, seed), cell and rotated(cell, seed)) for seed in range(3)]
                for _, atoms in self.frames(xyz(positions, cell) + "".join(turned), cutoff):
                    for atom in atoms if cell else atoms[:1]:
                        self.assert_values(atom, expected, 1e-9)

    def test_a_gas_agrees_with_complex_harmonics_on_every_backend(self):
        rng, cell, degrees = random.Random(1), [(3, 0, 0), (1, 3, 0), (-0.5, 1, 3)], [6, 0, 1, 2, 3, 4, 7, 8, 12]
        positions = combined([[rng.random() for _ in range(3)] for _ in range(10)], cell)
        shifts = combined(itertools.product(range(-2, 3), range(-2, 3), [0]), cell)
        expected = []
        for centre in positions:
            vectors = [combine((1, 1, -1), (other, shift, centre)) for other in positions for shift in shifts]
            bonds = [vector for vector in vectors if 0 < math.hypot(*vector) < 3.1]
            expected.append({degree: steinhardt(bonds, degree) for degree in degrees})
        for backend in usable_backends():
            options = "--degrees", ",".join(map(str, degrees)), "--backend", backend
            for atom, values in zip(self.atoms(xyz(positions, cell, "TTF"), 3.1, *options), expected, strict=True):
                for degree in degrees:
                    self.assert_values(atom, values[degree], 1e-12, (f"q{degree}", f"w{degree}"))

    def test_high_degrees_agree_with_exact_symbols(self):
        rng = random.Random(2)
        bonds = [[rng.uniform(-1, 1) for _ in range(3)] for _ in range(4)]
        centre = self.atoms(xyz([(0, 0, 0), *bonds]), 2, "--degrees", "30,51,100")[0]
        for degree in 30, 51, 100:
            self.assert_values(centre, steinhardt(bonds, degree), 1e-12, (f"q{degree}", f"w{degree}"))

    def test_one_bond_in_any_direction_up_to_the_highest_degree(self):
        dimers = [(x + 9 * k, y, z) for k in range(5) for x, y, z in rotated([(0, 0, 0), (0, 0, 1)], k)]
        for atom in self.atoms(xyz(dimers), 2, "--degrees", "199,200"):
            self.assert_values(atom, (1, 1, 0, three_j(200, 0, 0, 0)), 1e-11, ("q199", "q200", "w199", "w200"))

    def test_rows_of_later_blocks_keep_their_places(self):
        """At degree 200, a CPU holds the sums of only 51 atoms at a time."""
        rng = random.Random(3)
        gas = xyz([[rng.random() for _ in range(3)] for _ in range(120)], CUBE)
        for atom, alone in zip(self.atoms(gas, 0.2, "--degrees", "200,4"), self.atoms(gas, 0.2), strict=True):
            self.assert_values(atom, (alone["q4"], alone["w4"]), 1e-12, ("q4", "w4"))

    def test_w_is_zero_where_q_is_the_rounding_of_the_file(self):
        for digits in ".8f", ".6f", ".6g":
            positions = [[format(40 + 1.3 * part, digits) for part in vector] for vector in rotated(ICOSAHEDRON, 4)]
            centre = self.atoms(xyz(positions), 2.55)[0]
            self.assertGreater(centre["q4"], 0)
            self.assertEqual(centre["w4"], 0)

    def test_w_of_a_small_but_real_q_is_kept(self):
        bonds = [(x, y, 1.002 * z) for x, y, z in ICOSAHEDRON[1:]]
        centre = self.atoms(xyz([(0, 0, 0), *bonds]), 1.95)[0]
        self.assertLess(centre["q4"], 2e-3)
        self.assert_values(centre, steinhardt(bonds, 4), 1e-9, ("q4", "w4"))

    def test_atoms_without_bonds_have_zeros(self):
        for atom in self.atoms(frame(1, 5, 5), 2, "--degrees", "0,4"):
            self.assert_values(atom, (0, 0, 0, 0), 0, ("q0", "q4", "w0", "w4"))
        (means,) = self.means(self.file(frame(1, 2, 6, 8.5)), 2)
        self.assertEqual((means["pairs"], means["isolated"]), (2, 2))
        self.assertAlmostEqual(means["q4"], 0.5, delta=1e-14)

    def test_an_atom_in_the_same_place_is_no_bond(self):
        for twin in (0.1, 0.1, 0.1), (1.1, 0.1, 0.1):
            for atom in self.atoms(xyz([(0.1, 0.1, 0.1), twin], CUBE), 1.2):
                self.assert_values(atom, STRUCTURES["sc"][3], 1e-9)

    def test_a_copy_on_the_opposite_face_is_no_bond_even_alone(self):
        text = xyz([(0.7, 1, 1), (10.8, 1, 1)], [(10.1, 0, 0), (0, 10.1, 0), (0, 0, 10.1)])
        (means,) = self.means(self.file(text), 3)
        self.assertEqual((means["pairs"], means["isolated"], means["q4"]), (2, 2, 0))

    def test_frames_keep_their_atoms_and_cells(self):
        positions, cell = [[0.1, -25.000000000000004, 1e-7], [1 / 3, 2, 3]], [(4, 0, 0), (0.1, 5, 0), (0, 0, 6)]
        text = xyz(positions, cell, "TFT") + xyz([]) + xyz(positions[:1])
        (keys, atoms), (_, nothing), (open_keys, _) = frames = self.frames(text, 3, "--degrees", "6,3")
        properties = "species:S:1:pos:R:3:q6:R:1:q3:R:1:w6:R:1:w3:R:1"
        self.assertEqual(keys, {"Lattice": "4 0 0 0.1 5 0 0 0 6", "Properties": properties, "pbc": "T F T"})
        self.assertEqual([(atom["name"], atom["pos"]) for atom in atoms], [("Cu", x) for x in positions])
        self.assertEqual((nothing, open_keys), ([], {"Properties": properties, "pbc": "F F F"}))
        self.assertEqual(self.frames(text, 3, "--degrees", "6,3", "--frame", 2), frames[2:])

    def test_names_stay_one_word_and_only_elements_are_species(self):
        for names, column, written in (
            (["O", "AU", '"Og"'], "species:S", ["O", "AU", "Og"]),
            (["1", "12"], "type:I", ["1", "12"]),
            (["O", "HW1", "O5'", "2"], "type:S", ["O", "HW1", "O5'", "2"]),
            (['"a b"', "c\u00a0d", "e#%\\", '""'], "type:S", ["a%20b", "c%C2%A0d", "e%23%25%5C", "%22%22"]),
        ):
            lines = "".join(f"{name} {x} 0 0\n" for x, name in enumerate(names))
            ((keys, atoms),) = self.frames(f"{len(names)}\nProperties=species:S:1:pos:R:3\n{lines}", 2)
            self.assertEqual([atom["name"] for atom in atoms], written)
            self.assertTrue(keys["Properties"].startswith(column), keys)
        self.assertEqual(self.atoms("1\nProperties=pos:R:3\n0 0 0\n", 2)[0]["name"], "X")

    def test_json_has_the_means_of_the_output(self):
        path = self.file(ICE.read_text() + xyz([]))
        ice, empty = self.means(path, 3, "--output", self.out)
        names = ["q4", "q6", "w4", "w6"]
        self.assertEqual(list(ice), ["frame", "atoms", "pairs", "isolated", *names, "pbc", "backend", "seconds"])
        (_, atoms), _ = parse(self.out.read_text())
        self.assert_values(ice, [math.fsum(atom[name] for atom in atoms) / len(atoms) for name in names], 1e-14)
        self.assertEqual([empty[key] for key in ("frame", "atoms", *names)], [1, 0, None, None, None, None])

    def test_the_output_is_the_same_anywhere_and_reads_back(self):
        printed = self.succeeds("order", ICE, "--cutoff", 3)
        self.assertEqual(self.succeeds("order", ICE, "--cutoff", 3, "--output", self.out), "")
        self.assertEqual(self.out.read_text(), printed)
        self.assertEqual(self.succeeds("order", "/dev/stdin", "--cutoff", 3, "--output", "-", input=printed), printed)

    @needs_data
    def test_real_files(self):
        for row in {row["file"]: row for row in reversed(expected_rows())}.values():
            with self.subTest(row["file"]):
                (means,) = self.means(DATA / row["file"], row["cutoff"], "--frame", row["frame"])
                self.assertEqual((means["atoms"], means["pairs"]), (int(row["atoms"]), int(row["pairs"])))
                self.assertTrue(0 < means["q6"] <= 1 and abs(means["w6"]) < 0.17, means)

    def test_bad_degrees_are_refused(self):
        for degrees in "", "4,", ",4", "4,,6", "4 6", "4.5", "-2", "six", "201", "4294967300":
            self.fails("whole numbers from 0 to 200", "order", ICE, "--cutoff", 3, "--degrees", degrees)
        self.fails("has 4 twice", "order", ICE, "--cutoff", 3, "--degrees", "4,6,04")

    def test_frames_that_grow_and_shrink_give_what_each_gives_alone(self):
        frames = frame(0, 1), frame(0, 1, 2, 3.5, 9.5), frame(), frame(0, 1, 3, lattice=""), frame(2, lattice="")
        for reach in ("-k", 4), ("--cutoff", 2.5):
            alone = "".join(self.succeeds("order", self.file(each), *reach) for each in frames)
            self.assertEqual(self.succeeds("order", self.file("".join(frames)), *reach), alone)

    def test_failures_leave_an_older_output(self):
        self.out.write_text("older")
        good = self.file(frame(1, 2))
        for words, path, *arguments in (
            ("--cutoff or -k is required", good),
            ("must be positive and finite", good, "--cutoff", "nan"),
            ("there is no frame 1", good, "--cutoff", 3, "--frame", 1),
            ("check that the cutoff is in the file's unit", good, "--cutoff", 1e6),
            ("is the input file", self.out, "--cutoff", 3),
            ("cut:7:", self.file(frame(1, 2) + frame(1, 2)[:-8], "cut"), "--cutoff", 3),
            ("far:5: in frame 1", self.file(frame(1, 2) + frame(1, 1e30), "far"), "--cutoff", 3),
        ):
            with self.subTest(words):
                self.fails(words, "order", path, *arguments, "--output", self.out)
        self.fails("where --json prints too", "order", good, "--cutoff", 3, "--json", "--output", "-")


if __name__ == "__main__":
    unittest.main()
