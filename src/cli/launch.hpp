#pragma once

#include <string>

namespace vicinal::cli {

/// What the environment says about how this process was started. MPI is not asked, so that a plain run never starts it.
struct Launch {
  std::string variable;  ///< The one that shows a launcher, or empty if there is none.
  int rank = 0;
  int size = 1;  ///< 0 if the launcher does not tell.

  static Launch detect();

  bool has_others() const { return size > 1 || rank > 0; }

  /// Whether this process reports an error that all meet before they can talk to each other.
  bool speaks() const { return size == 0 ? rank <= 1 : rank == 0; }
};

enum class MpiUse { never, if_built, always };

/// Follows VICINAL_MPI, or else the launch. Throws if that variable is malformed.
MpiUse mpi_use(const Launch& launch);

}  // namespace vicinal::cli
