#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <vicinal/core/error.hpp>

#include "launch.hpp"

namespace vicinal::cli {

/// A fault in a frame's atoms. Of several on different ranks, that of the first atom is reported, as by one process.
struct AtomError : Error {
  AtomError(std::int64_t offender, const std::string& message) : Error(message), atom(offender) {}

  std::int64_t atom;
};

/// What the user is told of an error.
std::string message_of(const std::exception& error);

/// Where a process runs its kernels. What is empty is left to Kokkos.
struct Placement {
  std::optional<int> device, threads;
  bool quiet = false;  ///< One rank on each node is enough to say that its GPUs are unusable.
};

/// The processes that run one command: the ranks of MPI_COMM_WORLD, or this one alone without MPI. The leader, rank 0,
/// does all reading and printing. The calls that communicate are collective, but for send and receive.
class Processes {
 public:
  /// Starts MPI if the launch asks for it. Throws if the launcher's processes cannot be joined.
  explicit Processes(const Launch& launch);
  Processes(const Processes&) = delete;
  Processes& operator=(const Processes&) = delete;
  ~Processes() { end_mpi(); }

  /// The MPI library that is built in, or empty.
  static std::string library();

  bool uses_mpi() const { return uses_mpi_; }
  bool leads() const { return rank_ == 0; }
  int rank() const { return rank_; }
  int size() const { return size_; }
  int size_on_node() const { return size_on_node_; }

  /// Ends MPI first, so that the others need not wait while the leader works alone.
  void leave_to_leader(const std::function<void()>& work);

  Placement placement() const;

  /// Runs `work`, which must not communicate. If it throws on any rank, all throw one error. Unlike share_errors, this
  /// keeps the message as one process would give it.
  void together(const std::function<void()>& work) const;

  /// The same, for work of the leader alone.
  void on_leader(const std::function<void()>& work) const;

  /// Prints an error once. If the others do not come here too, it ends them.
  void report_failure(const std::string& message) const;

  enum class Reduction { sum, least };
  void reduce(std::span<std::int64_t> values, Reduction reduction) const;
  double greatest(double value) const;

  template <class T>
  void broadcast(T& value, int from = 0) const {
    broadcast_bytes(std::as_writable_bytes(std::span(&value, 1)), from);
  }

  /// Resizes the string or vector to that of rank `from`.
  template <class Items>
  void broadcast_items(Items& items, int from = 0) const {
    std::size_t count = items.size();
    broadcast(count, from);
    items.resize(count);
    broadcast_bytes(std::as_writable_bytes(std::span(items)), from);
  }

  /// Returns when rank `to` has taken the items, so that they do not pile up there.
  template <class T>
  void send(std::span<const T> items, int to) const {
    const std::size_t count = items.size();
    send_bytes(std::as_bytes(std::span(&count, 1)), to);
    send_bytes(std::as_bytes(items), to);
  }

  template <class T>
  void receive(std::vector<T>& items, int from) const {
    std::size_t count = 0;
    receive_bytes(std::as_writable_bytes(std::span(&count, 1)), from);
    items.resize(count);
    receive_bytes(std::as_writable_bytes(std::span(items)), from);
  }

 private:
  // These and the other calls into MPI are in processes_mpi.cpp, or in processes_no_mpi.cpp in a build without it.
  void start_mpi();
  void end_mpi();
  void broadcast_bytes(std::span<std::byte> bytes, int from) const;
  void send_bytes(std::span<const std::byte> bytes, int to) const;
  void receive_bytes(std::span<std::byte> bytes, int from) const;

  bool uses_mpi_ = false;
  int rank_ = 0, size_ = 1, size_on_node_ = 1;
};

}  // namespace vicinal::cli
