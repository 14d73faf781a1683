"""Uses vicinal as other projects do, in a folder outside the checkout."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
CMAKE = os.environ["CMAKE"]


class InFolder(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)

    def output(self, *command, status=0, **variables):
        result = subprocess.run(
            list(map(str, command)),
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(result.returncode, status, result.stdout)
        return result.stdout


class Installed(InFolder):
    """The install is moved before anything uses it."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        first = cls.folder / "first"
        subprocess.run(
            [CMAKE, "--install", os.environ["VICINAL_BUILD"], "--prefix", first], check=True, capture_output=True
        )
        cls.prefix = first.rename(cls.folder / "moved")

    def configure(self, name, commands, status=0):
        source = self.folder / name
        source.mkdir()
        (source / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.25)\n{commands}\n")
        text = self.output(
            CMAKE, "-S", source, "-B", source / "build", f"-DCMAKE_PREFIX_PATH={self.prefix}", status=status
        )
        return " ".join(text.split())

    def test_the_examples_build_on_their_own(self):
        source, build = shutil.copytree(PROJECT / "examples", self.folder / "examples"), self.folder / "build"
        self.output(CMAKE, "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.output(CMAKE, "--build", build)
        report = self.output(Path(CMAKE).with_name("ctest"), "--test-dir", build, "--output-on-failure")
        self.assertIn("13_c_search", report)

    def test_the_command_runs(self):
        self.assertIn(
            "768", self.output(self.prefix / "bin/vicinal", "neighbors", PROJECT / "examples/ice.xyz", "--cutoff", 3.2)
        )

    def test_no_file_names_the_checkout(self):
        for path in [*self.prefix.rglob("*.cmake"), *self.prefix.rglob("*.pc")]:
            self.assertNotIn(f"{PROJECT}/", path.read_text(), path)

    def test_a_c_project_needs_neither_kokkos_nor_cxx(self):
        self.configure(
            "plain_c",
            f"""project(user C)
            set(CMAKE_DISABLE_FIND_PACKAGE_Kokkos ON)
            find_package(vicinal 0.2 REQUIRED COMPONENTS c)
            add_executable(user "{PROJECT}/examples/13_c_search.c")
            target_link_libraries(user PRIVATE vicinal::c)""",
        )
        self.output(CMAKE, "--build", self.folder / "plain_c/build")
        self.assertIn("18 neighbours", self.output(self.folder / "plain_c/build/user"))

    def test_what_is_not_there_is_not_found(self):
        newer = self.configure("newer", "project(user C)\nfind_package(vicinal 99 REQUIRED COMPONENTS c)", status=1)
        self.assertIn('requested version "99"', newer)
        self.assertIn(
            "component c", self.configure("no_cxx", "project(user C)\nfind_package(vicinal REQUIRED)", status=1)
        )
        self.configure("unknown", "project(user CXX)\nfind_package(vicinal REQUIRED COMPONENTS nonsense)", status=1)

    @unittest.skipUnless(shutil.which("pkg-config"), "needs pkg-config")
    def test_pkg_config(self):
        folder = next(self.prefix.rglob("pkgconfig"))
        flags = shlex.split(self.output("pkg-config", "--cflags", "--libs", "vicinal", PKG_CONFIG_PATH=str(folder)))
        strict = "-std=c99", "-Wall", "-Wextra", "-Wpedantic", "-Werror"
        self.output("cc", *strict, PROJECT / "examples/13_c_search.c", *flags, "-o", self.folder / "user")
        self.assertIn("18 neighbours", self.output(self.folder / "user", LD_LIBRARY_PATH=str(folder.parent)))

    def test_the_c_library_hides_its_cxx(self):
        table = self.output("nm", "-D", "--defined-only", "-j", next(self.prefix.rglob("libvicinal_c.so"))).split()
        self.assertIn("vicinal_radius_search", table)
        if os.environ["VICINAL_STATIC_KOKKOS"] == "1":
            self.assertEqual([name for name in table if not name.startswith("vicinal_")], [])
        self.assertEqual([name for name in table if "7vicinal" in name], [])

    def test_the_c_library_neither_needs_nor_offers_mpi(self):
        library = next(self.prefix.rglob("libvicinal_c.so"))
        table = self.output("nm", "-D", "-j", library).split()
        self.assertEqual([name for name in table if name.startswith(("MPI_", "ompi_"))], [])
        self.assertNotIn("libmpi", self.output("readelf", "-d", library))

    @unittest.skipUnless(shutil.which("pkg-config") and shutil.which("mpicc"), "needs pkg-config and mpicc")
    def test_pkg_config_with_mpi(self):
        folder = next(self.prefix.rglob("pkgconfig"))
        if not (folder / "vicinal-mpi.pc").exists():
            self.skipTest("built without MPI")
        flags = self.output("pkg-config", "--cflags", "--libs", "vicinal-mpi", PKG_CONFIG_PATH=str(folder))
        strict = "-std=c99", "-Wall", "-Wextra", "-Werror"
        self.output(
            "mpicc", *strict, PROJECT / "examples/19_c_ranks.c", *shlex.split(flags), "-o", self.folder / "ranks"
        )


class Subdirectory(InFolder):
    def test_a_parent_project_builds_and_runs(self):
        source = Path(__file__).with_name("subdirectory")
        quick = "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0", "-DVICINAL_WITH_MPI=OFF"
        self.output(CMAKE, "-S", source, "-B", self.folder, f"-DKokkos_DIR={os.environ['Kokkos_DIR']}", *quick)
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", (self.folder / "CMakeCache.txt").read_text())
        self.output(CMAKE, "--build", self.folder)
        self.assertIn("0 -> 1, shift -1 0 0, distance 1", self.output(self.folder / "one_call"))


if __name__ == "__main__":
    unittest.main()
