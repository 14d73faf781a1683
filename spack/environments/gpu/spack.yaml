# One install for login nodes without a driver, for A100s (sm_80) and for any later GPU.
spack:
  repos:
    vicinal: ../../spack_repo/vicinal
  specs:
    - vicinal +cuda cuda_arch=80 +openmp +mpi +kernels ~shared
  packages:
    all:
      require: target=x86_64_v3
  concretizer:
    unify: true
  view: true
