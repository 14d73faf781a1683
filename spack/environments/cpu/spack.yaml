# A cluster without GPUs. The target is that of the oldest node, and not of the one that builds.
spack:
  repos:
    vicinal: ../../spack_repo/vicinal
  specs:
    - vicinal +openmp +mpi +kernels +fortran
  packages:
    all:
      require: target=x86_64_v3
  concretizer:
    unify: true
  view: true
