"""Installs a wheel into a fresh environment, and checks that it runs on what it carries.

The wheel is VICINAL_WHEEL, or else made from the build in VICINAL_BUILD as `./dev wheel` makes its own.
"""

import gzip
import importlib.util
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
# What the manylinux standard expects of every machine, and a GPU's driver.
OF_THE_MACHINE = re.compile(r"(ld-linux[\w-]*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z|cuda|nvidia-[\w-]+))\.so")
SEARCH = """
import json, sys
import numpy as np
print("vicinal begins", file=sys.stderr, flush=True)
import vicinal
pairs = vicinal.radius_neighbors(np.indices((4, 4, 4)).reshape(3, -1).T, 1.1, cell=4)
print(json.dumps({"file": vicinal.__file__, "pairs": len(pairs.i), **vars(vicinal.build_info())}))
"""


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    if result.returncode != 0:
        raise AssertionError(f"{command[0]} ended with {result.returncode}:\n{result.stdout}{result.stderr}")
    return result


def make_wheel(folder):
    if sys.version_info < (3, 12) or not shutil.which("patchelf"):
        raise unittest.SkipTest("needs Python 3.12 and patchelf")
    for tool in "auditwheel", "pip", "scikit_build_core":
        if importlib.util.find_spec(tool) is None:
            raise unittest.SkipTest(f"needs {tool}")
    source, build = HERE / "wheel_of_build", os.environ["VICINAL_BUILD"]
    options = f"-Ccmake.source-dir={source}", f"-Ccmake.define.VICINAL_BUILD={build}"
    return run(PROJECT / "cmake/wheel.sh", folder, *options, env=os.environ | {"PYTHON": sys.executable}).stdout.strip()


class Wheel(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name).resolve()
        cls.wheel = Path(os.environ.get("VICINAL_WHEEL") or make_wheel(cls.folder))
        cls.prefix = cls.folder / "a fresh environment"
        run(sys.executable, "-m", "venv", "--without-pip", cls.prefix)
        pip = sys.executable, "-m", "pip", "--python", cls.prefix / "bin/python"
        run(*pip, "install", "--no-index", "--no-deps", "--no-compile", "--ignore-installed", cls.wheel)
        # NumPy is the one dependency. A link to it needs no network, and brings nothing else of this machine's Python.
        cls.packages = next(cls.prefix.glob("lib/python*/site-packages"))
        numpy = Path(importlib.util.find_spec("numpy").origin).parent
        for part in numpy, numpy.with_name("numpy.libs"):
            (cls.packages / part.name).symlink_to(part)
        # So there is no compiler on PATH, no LD_LIBRARY_PATH and no PYTHONPATH.
        cls.fresh = {"cwd": cls.folder, "env": {"PATH": str(cls.prefix / "bin"), "OMP_PROC_BIND": "false"}}

    def run_traced(self, *command, after):
        """Returns its output, and checks every shared library that it starts once stderr has shown the text `after`."""
        result = run(*command, cwd=self.folder, env=self.fresh["env"] | {"LD_DEBUG": "libs"})
        paths = re.findall(r"calling init: (.+)", result.stderr.rpartition(after)[2])
        loaded = [Path(path).resolve() for path in paths]
        self.assertTrue(loaded)
        outside = [path for path in loaded if not path.is_relative_to(self.prefix) and "lib-dynload" not in path.parts]
        self.assertEqual([path for path in outside if not OF_THE_MACHINE.match(path.name)], [])
        return result.stdout

    def test_it_is_one_repaired_abi3_wheel(self):
        self.assertRegex(self.wheel.name, r"^vicinal-[\d.]+-cp312-abi3-manylinux")
        with zipfile.ZipFile(self.wheel) as archive:
            names = [Path(name).name for name in archive.namelist()]
        self.assertLessEqual({"_core.abi3.so", "py.typed"}, set(names))
        self.assertEqual([name for name in names if re.match(r"libcuda[.-]|libmpi|.*\.pyc", name)], [])
        # A second copy would be a second Kokkos, or a second OpenMP runtime.
        libraries = [re.match(r"lib\w+", name)[0] for name in names if re.match(r"lib.*\.so", name)]
        self.assertEqual(sorted(libraries), sorted(set(libraries)))

    def test_the_package_runs_on_its_own_libraries(self):
        report = json.loads(self.run_traced("python", "-c", SEARCH, after="vicinal begins"))
        self.assertEqual(Path(report["file"]).parent, self.packages / "vicinal")
        self.assertEqual((report["pairs"], report["stable_abi"]), (6 * 64, True))
        self.assertIn(f"-{report['version']}-", self.wheel.name)

    def test_every_file_finds_its_libraries_in_the_wheel(self):
        """NumPy may have loaded one already, and some are loaded only on demand. MPI is meant to be the machine's."""
        for path in [*self.packages.glob("vicinal/*.so*"), self.packages / "vicinal/vicinal"]:
            if not path.name.startswith("libvicinal_mpi"):
                found = re.findall(r"(\S+) => (.+)", run(shutil.which("ldd"), path, **self.fresh).stdout)
                outside = [name for name, place in found if not place.startswith(str(self.prefix))]
                self.assertEqual([name for name in outside if not OF_THE_MACHINE.match(name)], [], path)

    def test_the_command_runs_on_its_own_libraries(self):
        ice = PROJECT / "examples/ice.xyz"
        # The last process to load the C library is the command, which has replaced the Python that started it.
        self.assertIn("768", self.run_traced("vicinal", "neighbors", ice, "--cutoff", 3.2, after="find library=libc."))
        if "gzip" in run("vicinal", "info", **self.fresh).stdout:
            (self.folder / "ice.xyz.gz").write_bytes(gzip.compress(ice.read_bytes()))
            self.assertIn("768", run("vicinal", "neighbors", "ice.xyz.gz", "--cutoff", 3.2, **self.fresh).stdout)

    def test_the_command_ends_as_it_does_outside_a_wheel(self):
        def status(command, *arguments, **options):
            return subprocess.run([command, *arguments], stderr=subprocess.DEVNULL, **self.fresh, **options).returncode

        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        for command in "vicinal", self.packages / "vicinal/vicinal":
            self.assertEqual(status(command, "neighbors", "missing.xyz", "--cutoff", "3"), 1)
            self.assertEqual(status(command, "info", stdout=writer), -signal.SIGPIPE)


if __name__ == "__main__":
    unittest.main()
