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


class Vicinal(CMakePackage, CudaPackage):
    """Neighbour lists, kNN, sampling, scatter reductions and spherical harmonics, on Kokkos."""

    # The checkout that holds this file. `package_attributes` in packages.yaml can name another.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")
    version("main", branch="main")

    variant("openmp", default=True, description="Run on several threads of the host")
    variant("mpi", default=False, description="Build vicinal::distributed")
    variant("kernels", default=False, description="Build vicinal::graph, on Kokkos Kernels")
    variant("libarchive", default=True, description="Read files compressed with gzip, bzip2, xz or zstd")
    variant("fortran", default=False, description="Build the Fortran module")
    variant("python", default=False, description="Build the Python package")
    variant("shared", default=False, description="Build the C++ libraries as shared ones")

    depends_on("cxx", type="build")
    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.25:", type="build")
    depends_on("cli11@2:", type="build")
    depends_on("highway@1.0.3:", type="build")
    depends_on("libarchive@3.3.3: compression=bz2lib,lzma,zlib,zstd", when="+libarchive")
    depends_on("mpi@3:", when="+mpi")
    extends("python@3.10:", when="+python")
    depends_on("py-nanobind@2.5:", type="build", when="+python")
    depends_on("py-numpy@1.23:", type="run", when="+python")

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

    def cmake_args(self) -> list:
        arguments = [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define("HIGHWAY_INCLUDE_DIR", self.spec["highway"].prefix.include),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("VICINAL_BUILD_FORTRAN", "fortran"),
            self.define_from_variant("VICINAL_WITH_KOKKOS_KERNELS", "kernels"),
            self.define_from_variant("VICINAL_WITH_LIBARCHIVE", "libarchive"),
            self.define_from_variant("VICINAL_WITH_MPI", "mpi"),
        ]
        if self.spec.satisfies("+python"):
            arguments.append(self.define("VICINAL_BUILD_PYTHON", True))
            arguments.append(self.define("VICINAL_PYTHON_INSTALL_DIR", self["python"].platlib))
        if self.spec.satisfies("+mpi"):
            arguments.append(self.define("MPI_CXX_COMPILER", self.spec["mpi"].mpicxx))
        return arguments + self.kokkos_compiler_args()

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

    def test_examples(self) -> None:
        """build and run the examples that work on any node against the install"""
        source = os.path.join(self.test_suite.current_test_cache_dir, "examples")
        tools = self.spec["cmake"].prefix.bin
        cmake, ctest = which(tools.cmake, required=True), which(tools.ctest, required=True)
        arguments = [self.define("vicinal_ROOT", self.prefix), self.define("VICINAL_EXAMPLES", "^(01|02|13|14)_")]
        with working_dir("examples", create=True):
            cmake(source, *arguments, *self.kokkos_compiler_args())
            cmake("--build", ".")
            ctest("--output-on-failure", "--no-tests=error")
