#pragma once

// Starts and ends MPI for lj_md.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>

#include "lj_md_setup.hpp"

/// Leaves MPI alone unless a launcher started this process. MPI's default handler aborts on any error of its own.
class Launch {
 public:
  Launch(int& argc, char**& argv) {
    const std::array signs = {"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PMI_ID", "PALS_RANKID", "MPIRUN_RANK"};
    if (std::ranges::none_of(signs, [](const char* name) { return std::getenv(name) != nullptr; })) return;
    int threading = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_dup(MPI_COMM_WORLD, &for_errors_);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks_);
  }
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch() {
    if (for_errors_ == MPI_COMM_NULL) return;
    MPI_Comm_free(&for_errors_);
    MPI_Finalize();
  }

  int ranks() const { return ranks_; }

  /// Collective calls throw on all ranks, and the first rank speaks for them. One that fails by itself, as when its GPU
  /// does, ends the job, since the others would wait for it forever.
  template <class Work>
  int exit_code_of(const Work& work) const {
    try {
      work();
      return 0;
    } catch (const std::exception& error) {
      const bool shared = others_arrive();
      if (rank_ == 0 || !shared) print_error(error);
      if (!shared) MPI_Abort(MPI_COMM_WORLD, 1);
      return 1;
    }
  }

 private:
  bool others_arrive() const {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(for_errors_, &request);
    int arrived = 0;
    const double deadline = MPI_Wtime() + 30;
    while (arrived == 0 && MPI_Wtime() < deadline) MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
    return arrived != 0;
  }

  MPI_Comm for_errors_ = MPI_COMM_NULL;
  int rank_ = 0, ranks_ = 1;
};
