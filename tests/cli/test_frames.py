"""A small frame after a large one must not work on the large one's arrays. MEMORY_TOOL names the built memory_tool."""

import json
import unittest

from support import CommandTest, bytes_at_last_kernel, cubic_frame, vicinal, with_memory_tool

SMALL, LARGE = cubic_frame(3, spacing=1), cubic_frame(30, spacing=1)


class Frames(CommandTest):
    def assert_forgets(self, first, later, command, *options):
        def held(text):
            result = vicinal(command, self.file(text), *options, env=with_memory_tool())
            self.assertEqual(result.returncode, 0, result.stderr)
            return bytes_at_last_kernel(result)

        self.assertLess(held(first + later), held(later) + 100_000, (command, options))

    def test_fewer_atoms(self):
        self.assert_forgets(LARGE, SMALL, "neighbors", "--cutoff", 1.5)
        self.assert_forgets(LARGE, SMALL, "knn", "-k", 6)
        self.assert_forgets(LARGE, SMALL, "rdf", "--cutoff", 1.5)
        self.assert_forgets(LARGE, SMALL, "order", "--cutoff", 1.5, "--json")
        self.assert_forgets(LARGE, SMALL, "order", "-k", 6, "--json")

    def test_as_many_atoms_with_fewer_pairs(self):
        """That shows only once the first such frame has been searched."""
        self.assert_forgets(
            cubic_frame(10, spacing=0.3), 2 * cubic_frame(10, spacing=1.2), "neighbors", "--cutoff", 1.5
        )

    def test_sizes_that_alternate(self):
        text = self.succeeds("neighbors", self.file(2 * (LARGE + SMALL)), "--cutoff", 1.5, "--json")
        self.assertEqual([json.loads(line)["pairs"] for line in text.splitlines()], 2 * [18 * 30**3, 18 * 3**3])


if __name__ == "__main__":
    unittest.main()
