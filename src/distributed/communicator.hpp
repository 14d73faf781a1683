#pragma once

#include <mpi.h>

#include <cstdint>
#include <span>

namespace vicinal::detail {

/// Throws BackendError, which names the `call`, unless `result` is success.
void check_mpi(int result, const char* call);

bool mpi_has_finalized();

/// The caller's communicator, not duplicated. Use it only for collectives, since point-to-point messages could match
/// the caller's own.
class RankGroup {
 public:
  /// Throws InvalidArgument unless MPI is running and the communicator is an ordinary one.
  explicit RankGroup(MPI_Comm communicator);

  MPI_Comm get() const { return communicator_; }
  int rank() const { return rank_; }
  int size() const { return size_; }

  /// Replaces each value by its sum, maximum or such over the ranks.
  void reduce(std::span<std::int64_t> values, MPI_Op operation) const;

 protected:
  MPI_Comm communicator_;

 private:
  int rank_ = 0, size_ = 1;
};

/// A duplicate of the caller's communicator, whose errors come back as results. Collective.
class Communicator : public RankGroup {
 public:
  explicit Communicator(MPI_Comm original);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();
};

}  // namespace vicinal::detail
