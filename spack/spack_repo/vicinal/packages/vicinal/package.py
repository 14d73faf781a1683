import os
from pathlib import Path

from spack.package import (
    SkipTest,
    cache_extra_test_sources,
    conflicts,
    depends_on,
    extends,
    license,
    run_after,
    variant,
    version,
    which,
    working_dir,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage

# 256 atoms with 78 neighbours each.
LAMMPS_CRYSTAL = """units lj
lattice fcc 0.8442
region box block 0 4 0 4 0 4
create_box 1 box
create_atoms 1 box
mass 1 1
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
run 0
"""


class Vicinal(CMakePackage, CudaPackage):
    """Neighbour lists, kNN, sampling, scatter reductions and spherical harmonics, on Kokkos."""

    # The checkout that holds this file. `package_attributes` in packages.yaml can name another.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")
    # Without the preference, Spack would choose the highest number over a branch.
    version("main", branch="main", preferred=True)
    version("0.1.0", commit="f02e1918270449c61d999b9c29d6a83183257170")

    variant("openmp", default=True, description="Run on several threads of the host")
    variant("mpi", default=False, description="Build vicinal::distributed")
    variant("kernels", default=False, description="Build vicinal::graph, on Kokkos Kernels")
    variant("fortran", default=False, description="Build the Fortran module")
    variant("python", default=False, description="Build the Python package")
    variant("shared", default=False, description="Build the C++ libraries as shared ones")
    variant("libarchive", default=True, when="@0.2:", description="Read files compressed with gzip, bzip2, xz or zstd")
    variant("chemfiles", default=False, when="@0.2:", description="Read PDB, GRO, CIF, DCD, XTC and other formats")
    variant("lammps", default=False, when="@0.2:", description="Build the LAMMPS plug-in and vicinal_lmp")
    variant("scaling", default=True, when="@0.2: +mpi", description="Install the scaling study, vicinal_scaling")

    depends_on("cxx", type="build")
    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.25:", type="build")
    depends_on("cli11@2:", type="build")
    depends_on("highway@1.0.3:", type="build", when="@0.2:")
    depends_on("libarchive@3.3.3: compression=bz2lib,lzma,zlib,zstd", when="+libarchive")
    depends_on("chemfiles@0.10.4:0.10 +shared", when="+chemfiles")
    depends_on("mpi@3:", when="+mpi")
    extends("python@3.10:", when="+python")
    depends_on("py-nanobind@2.5:", type="build", when="+python")
    depends_on("py-numpy@1.23:", type="run", when="+python")
    depends_on("py-mpi4py", type="run", when="@0.2: +python +mpi")
    depends_on("python@3.10:", type="run", when="+scaling")
    depends_on("lammps@20250722: +lib +mpi", when="+lammps")
    depends_on("mpi", when="+lammps")

    depends_on("kokkos@4.5:5.2 +serial +pic cxxstd=20")
    depends_on("kokkos-kernels", when="+kernels")
    # Shared libraries must share one Kokkos, and only a static one lets a CUDA build load without a driver.
    for option in "openmp", "cuda", "shared":
        depends_on(f"kokkos+{option}", when=f"+{option}")
        depends_on(f"kokkos~{option}", when=f"~{option}")
    depends_on("kokkos-kernels+shared", when="+kernels+shared")
    depends_on("kokkos-kernels~shared", when="+kernels~shared")
    depends_on("kokkos+wrapper", when="+cuda %gcc")
    for architecture in CudaPackage.cuda_arch_values:
        depends_on(f"kokkos cuda_arch={architecture}", when=f"+cuda cuda_arch={architecture}")
        depends_on(f"kokkos-kernels+cuda cuda_arch={architecture}", when=f"+kernels+cuda cuda_arch={architecture}")
    conflicts("cuda_arch=none", when="+cuda", msg="set cuda_arch to that of the oldest GPU, such as cuda_arch=80")

    def kokkos_compiler_args(self) -> list:
        kokkos = self.spec["kokkos"]
        if not kokkos.satisfies("+wrapper"):
            return []
        # Spack does not know the wrapper of an external Kokkos.
        wrapper = kokkos.prefix.bin.nvcc_wrapper if kokkos.external else self["kokkos"].kokkos_cxx
        return [self.define("CMAKE_CXX_COMPILER", wrapper)]

    def version_args(self) -> list:
        """The options that only some versions have."""
        if self.spec.satisfies("@:0.1"):
            # This version compiles for AVX2 by default, which an older target cannot run.
            return [self.define("VICINAL_CPU", "default" if self.spec.satisfies("target=x86_64_v3:") else "baseline")]
        return [
            self.define("HIGHWAY_INCLUDE_DIR", self.spec["highway"].prefix.include),
            self.define("VICINAL_BUILD_SCALING", self.spec.satisfies("+scaling")),
            self.define_from_variant("VICINAL_WITH_CHEMFILES", "chemfiles"),
            self.define_from_variant("VICINAL_WITH_LAMMPS", "lammps"),
            self.define_from_variant("VICINAL_WITH_LIBARCHIVE", "libarchive"),
        ]

    def cmake_args(self) -> list:
        arguments = [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("VICINAL_BUILD_FORTRAN", "fortran"),
            self.define_from_variant("VICINAL_WITH_KOKKOS_KERNELS", "kernels"),
            self.define_from_variant("VICINAL_WITH_MPI", "mpi"),
        ]
        if self.spec.satisfies("+python"):
            arguments.append(self.define("VICINAL_BUILD_PYTHON", True))
            # Spack runs extensions in this environment. Debian's Python would name a folder that it does not search.
            arguments.append(self.define("VICINAL_PYTHON_INSTALL_DIR", self["python-venv"].platlib))
        if self.spec.satisfies("+lammps"):
            arguments.append(self.define("LAMMPS_ROOT", self.spec["lammps"].prefix))
        if self.spec.satisfies("+mpi") or self.spec.satisfies("+lammps"):
            arguments.append(self.define("MPI_CXX_COMPILER", self.spec["mpi"].mpicxx))
        if self.spec.satisfies("@0.2: +mpi +fortran"):
            arguments.append(self.define("MPI_Fortran_COMPILER", self.spec["mpi"].mpifc))
        return arguments + self.version_args() + self.kokkos_compiler_args()

    @run_after("install")
    def keep_examples(self) -> None:
        cache_extra_test_sources(self, ["examples"])

    def test_command(self) -> None:
        """search a structure with the installed command"""
        ice = os.path.join(self.test_suite.current_test_cache_dir, "examples", "ice.xyz")
        vicinal = which(self.prefix.bin.vicinal, required=True)
        assert '"pairs": 768' in vicinal("neighbors", ice, "--cutoff", "3.2", "--json", output=str)

    def test_python(self) -> None:
        """search two points from Python"""
        if self.spec.satisfies("~python"):
            raise SkipTest("needs +python")
        self.spec["python"].command("-c", "import vicinal; assert len(vicinal.radius_neighbors([0, 1], 2).j) == 2")

    def test_python_across_ranks(self) -> None:
        """import the distributed module, and with it mpi4py"""
        if not self.spec.satisfies("@0.2: +python +mpi"):
            raise SkipTest("needs +python +mpi")
        self.spec["python"].command("-c", "import vicinal.distributed")

    def test_scaling(self) -> None:
        """run a tiny scaling study on one and two ranks"""
        if not self.spec.satisfies("+scaling"):
            raise SkipTest("needs +scaling")
        # Open MPI runs as root only with both of these variables, and Spack removes any whose name ends in _ROOT.
        if os.environ.get("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM") == "1":
            os.environ["OMPI_ALLOW_RUN_AS_ROOT"] = "1"
        launcher = which(self.spec["mpi"].prefix.bin.mpiexec, "srun", required=True)
        sizes = "--ranks 1,2 --weak-cells 4 --strong-cells 4 --droplet-cells 6 --warm-up 10 --steps 5 --repeats 1"
        self.spec["python"].command(self.prefix.bin.vicinal_scaling, "--launcher", launcher.path, *sizes.split())

    def test_lammps(self) -> None:
        """build the neighbour list of a crystal inside LAMMPS"""
        if not self.spec.satisfies("+lammps"):
            raise SkipTest("needs +lammps")
        Path("in.crystal").write_text(LAMMPS_CRYSTAL)
        log = which(self.prefix.bin.vicinal_lmp, required=True)("-in", "in.crystal", output=str)
        assert "vicinal" in log and "Total # of neighbors = 9984" in log

    def example_compiler_args(self) -> list:
        """The compilers that built the library. Spack gives tests none, and a Fortran module serves no other."""
        arguments = [self.define("CMAKE_C_COMPILER", self["c"].cc)]
        arguments += self.kokkos_compiler_args() or [self.define("CMAKE_CXX_COMPILER", self["cxx"].cxx)]
        if self.spec.satisfies("+fortran"):
            arguments.append(self.define("CMAKE_Fortran_COMPILER", self["fortran"].fortran))
        return arguments

    def test_examples(self) -> None:
        """build and run the examples that work on any node against the install"""
        source = os.path.join(self.test_suite.current_test_cache_dir, "examples")
        tools = self.spec["cmake"].prefix.bin
        cmake, ctest = which(tools.cmake, required=True), which(tools.ctest, required=True)
        arguments = [
            self.define("vicinal_ROOT", self.prefix),
            self.define("VICINAL_EXAMPLES", "^(01|02|08|09|13|14|19|20)_"),
        ]
        with working_dir("examples", create=True):
            cmake(source, *arguments, *self.example_compiler_args())
            cmake("--build", ".")
            ctest("--output-on-failure", "--no-tests=error")
