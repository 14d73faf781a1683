from dataclasses import dataclass

from . import _core


@dataclass(frozen=True)
class BuildInfo:
    """How the package was built.

    Attributes
    ----------
    version, kokkos_version : str
    backends : tuple of str
        Kokkos's execution spaces, fastest first: "cuda", "openmp" and "serial".
    cuda_version : str or None
        That of the toolkit, such as "13.0". The driver has to support it.
    cuda_architecture : int or None
        That of the oldest GPU that the build can use, such as 80 for sm_80.
    cpu_target : str
        The build option VICINAL_CPU.
    cpu_lanes : str
        The instructions chosen for this CPU: "AVX-512", "AVX2", "NEON" or "portable".
    compiler, build_type : str
    mpi : bool
        Whether the build has vicinal.distributed.
    chemfiles : bool
        Whether `read` takes PDB, GRO, CIF, Tinker, DCD, XTC, TRR and NetCDF files.
    libarchive : bool
        Whether `read` takes compressed files.
    stable_abi : bool
        Whether the build serves every Python from 3.12 on.
    """

    version: str
    kokkos_version: str
    backends: tuple[str, ...]
    cuda_version: str | None
    cuda_architecture: int | None
    cpu_target: str
    cpu_lanes: str
    compiler: str
    build_type: str
    mpi: bool
    chemfiles: bool
    libarchive: bool
    stable_abi: bool


def build_info() -> BuildInfo:
    """Say what was built. This starts neither Kokkos nor CUDA, and needs no driver.

    Returns
    -------
    BuildInfo

    Examples
    --------
    >>> use_gpu = "cuda" in build_info().backends and gpu_count() > 0
    """
    fields = _core.build_info()
    cuda = fields["cuda_version"]
    fields["backends"] = tuple(fields["backends"].split())
    fields["cuda_version"] = f"{cuda // 1000}.{cuda % 1000 // 10}" if cuda else None
    fields["cuda_architecture"] = fields["cuda_architecture"] or None
    return BuildInfo(
        version=_core.version(),
        mpi=hasattr(_core, "RankPlan"),
        stable_abi=_core.__file__.endswith(".abi3.so"),
        **fields,
    )
