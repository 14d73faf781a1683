#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>

#include <vicinal/core/array.hpp>
#include <vicinal/core/error.hpp>
#include <vicinal/core/hardware/launch.hpp>

namespace vicinal {

/// An error that only a kernel can see, and records in a Status. An overflow comes with the capacity that was needed,
/// and any other fault with its offender, which is the lowest index that caused it.
enum class Fault : int {
  row_overflow,             ///< A padded row is too narrow. Needed: the width.
  list_overflow,            ///< A CSR or edge list is too short. Needed: the number of pairs.
  too_few_rows,             ///< A list has fewer rows than there are live rows. Needed: the number of rows.
  integer_overflow,         ///< A 32-bit output cannot hold what goes into it. Needed: the value.
  bad_count,                ///< A live or owned count is negative or past its array. Offender: 0, or 1 for queries.
  bad_offsets,              ///< Batch offsets start above 0, fall, or pass the end. Offender: a system.
  unsorted_batch,           ///< A batch vector falls. Offender: a point.
  batch_out_of_range,       ///< A batch vector names a system that is not there. Offender: a point.
  non_finite_coordinate,    ///< A coordinate is NaN or infinite. Offender: a point.
  coordinate_out_of_range,  ///< A point lies too far from its periodic cell. Offender: a point.
  bad_image,                ///< An image offset is too large, or not 0 on an open axis. Offender: a point.
  non_finite_cell,          ///< A cell vector is NaN or infinite. Offender: a system.
  singular_cell,            ///< The periodic cell vectors are linearly dependent. Offender: a system.
  too_many_images,          ///< The cutoff spans too many periodic images. Offender: a system.
  cell_out_of_range,        ///< The cell is too large or too skewed for the cutoff. Offender: a system.
  bad_type,                 ///< A type is negative or past the table of cutoffs. Offender: a point.
  bad_type_cutoff,          ///< A table entry is out of range, or a half list's is not symmetric. Offender: its place.
  bad_radius,               ///< A radius is NaN, negative or too large for the cutoff. Offender: a point.
  bad_exclusion,            ///< An exclusion names no point, or its offsets are wrong. Offender: a row.
  bad_neighbor,             ///< A stored list names a point that is not live. Offender: a row.
  bad_row_length,           ///< A row of a stored list has a negative length, or passes the end. Offender: a row.
  bad_subset,               ///< A subset names a row that is not there. Offender: a place in the subset.
  bad_owner,                ///< A ghost is no image of its owner, or has a row. Offender: a point.
  cell_too_thin,            ///< The nearest image is not the only one within a list's reach. Offender: a system.
  system_too_large,         ///< A Verlet list cannot number a system's points and images. Offender: a system.
  stale_list,               ///< A Verlet list was read with other settings than its last update had.
  bad_edge,                 ///< An edge names no point, or the edges are out of order. Offender: an edge.
  missing_reverse,          ///< The list lacks the reverse of an edge. Offender: an edge.
  bad_permutation,          ///< A permutation has an entry out of range. Offender: a place in it.
  outside_subdomain,        ///< An owned point is not in its rank's subdomain. Offender: a point.
  bad_weight,               ///< A weight is negative, NaN or infinite. Offender: a point.
  index_out_of_range,       ///< A scatter's index names no group. Offender: an entry.
  unsorted_index,           ///< An index that was passed as sorted falls. Offender: an entry.
  bad_segment,              ///< A group's offsets are negative, fall, or pass the end. Offender: a group.
  bad_arg,                  ///< The arg of a minimum or maximum names no entry of its group. Offender: a group.
  result_overflow,          ///< The sum or product of integers does not fit their type. Offender: a group.
  stale_grouping,           ///< A scatter ran on a plan that holds a grouping of another shape than it was given.
  non_finite_vector,        ///< A live vector of harmonics is NaN or infinite. Offender: an entry.
  zero_vector,              ///< A point has no direction, so no cosine distance. Offender: a point.
  bad_sample_count,         ///< More samples than points, or fewer than none, were asked for. Offender: a system.
  bad_start,                ///< A sampling or a walk starts from no point of its own. Offender: a system or a walk.
  bad_voxel_grid,           ///< A voxel size or a bound is wrong, or the voxels are too many. Offender: an axis.
  outside_grid,             ///< A point lies outside the bounds of a voxel grid. Offender: a point.
  bad_edge_weight,          ///< The weight of an edge is NaN. Offender: an edge.
  cell_without_flags,       ///< A default Cell was given vectors but no periodic axis. Offender: a system.
  one_sided_exclusion,      ///< A row excludes a point whose own row does not exclude it. Offender: the row.
  too_many_pairs,           ///< A search gave up at its `max_pairs`. Needed: a lower bound on the pairs.
  beyond_ghosts,            ///< A row's nearest neighbours reach past Points::ghost_width. Offender: a row.
  duplicate_id,             ///< Two different points have one id. Offender: a point.
  too_few_ids,              ///< A list names a point past the end of the ids. Needed: the number of ids.
  one_sided_pair,           ///< A neighbour lacks the pair, and so its shares of triplets. Offender: a row that has it.
  reversed_pair,            ///< A pair with a value has changed rows, and no flip was given. Offender: its new row.
  bad_special,              ///< A special partner or its class is out of range, or has two classes. Offender: a row.
  one_sided_special,        ///< A special partner lacks the row's point, or gives it another class. Offender: the row.
  missing_partner,          ///< No point within the ghost width of a row has an id that it names. Offender: the row.
};

/// The faults recorded since a status was last cleared.
class StatusReport {
 public:
  /// Whether no fault was recorded.
  KOKKOS_FUNCTION bool ok() const { return faults_ == 0; }
  /// Whether this fault was recorded.
  KOKKOS_FUNCTION bool has(Fault fault) const { return (faults_ & bit(fault)) != 0; }

  /// The largest capacity that an overflow asked for, or 0.
  KOKKOS_FUNCTION std::int64_t needed(Fault fault) const { return values_[static_cast<int>(fault)]; }

  /// The lowest index that caused a fault other than an overflow, or -1.
  KOKKOS_FUNCTION std::int64_t offender(Fault fault) const { return has(fault) ? INT64_MAX - needed(fault) : -1; }

  /// A line for each fault, with its remedy.
  std::string message() const;

 private:
  friend class Status;
  KOKKOS_FUNCTION static std::uint64_t bit(Fault fault) { return std::uint64_t{1} << static_cast<int>(fault); }

  std::uint64_t faults_ = 0;
  std::int64_t values_[63] = {};  // Offenders count down from the top, so that one atomic maximum serves both kinds.
};

/// Thrown by Status::check.
class DeviceFault : public Error {
 public:
  /// Takes its text from StatusReport::message.
  explicit DeviceFault(const StatusReport& report) : DeviceFault(report, report.message()) {}
  /// Takes a text of your own.
  DeviceFault(const StatusReport& report, const std::string& message) : Error(message), report_(report) {}
  /// The faults, with their offenders and the capacities needed.
  const StatusReport& report() const noexcept { return report_; }

 private:
  StatusReport report_;
};

/// A handle to a StatusReport in device memory, which kernels may capture by value. Faults stay set until clear(). The
/// handle of a plan is valid while the plan, or the one it was moved to, lives.
class Status {
 public:
  Status() = default;
  /// Refers to a report in device memory, such as the data() of a `Kokkos::View<StatusReport>`. It does not own it.
  explicit Status(StatusReport* report) : report_(report) {}

  /// False for a default-constructed handle, which has no report.
  KOKKOS_FUNCTION explicit operator bool() const { return report_ != nullptr; }

  /// Copies the report to the host. Synchronises `exec`.
  template <ExecutionSpace Exec>
  StatusReport read(const Exec& exec) const {
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    StatusReport report;
    Kokkos::deep_copy(exec, Kokkos::View<StatusReport, Kokkos::HostSpace, Unmanaged>(&report),
                      Kokkos::View<StatusReport, typename Exec::memory_space, Unmanaged>(required()));
    exec.fence("vicinal::status::read");
    return report;
  }

  /// Throws DeviceFault if any fault is set. Synchronises `exec`.
  template <ExecutionSpace Exec>
  void check(const Exec& exec) const {
    if (const StatusReport report = read(exec); !report.ok()) throw DeviceFault(report);
  }

  /// Enqueues the removal of all faults.
  template <ExecutionSpace Exec>
  void clear(const Exec& exec) const;

  /// The report, for use inside a kernel.
  KOKKOS_FUNCTION const StatusReport& report() const { return *report_; }

  /// Inside a kernel, records an overflow.
  KOKKOS_FUNCTION void record_need(Fault fault, std::int64_t needed) const { record(fault, needed); }

  /// Inside a kernel, records any other fault.
  KOKKOS_FUNCTION void record_offender(Fault fault, std::int64_t index) const { record(fault, INT64_MAX - index); }

 private:
  StatusReport* required() const {
    if (report_ == nullptr) {
      detail::refuse(
          "this Status has no report; use a plan's status(), or make one from the data() of a "
          "Kokkos::View<vicinal::StatusReport>");
    }
    return report_;
  }

  KOKKOS_FUNCTION void record(Fault fault, std::int64_t value) const {
    if (!detail::raise_atomically(&report_->values_[static_cast<int>(fault)], value)) return;
    Kokkos::atomic_or(&report_->faults_, StatusReport::bit(fault));
  }

  StatusReport* report_ = nullptr;
};

namespace detail {

/// The end of a sentence about a cell, for the faults that a cell can have.
const char* cell_fault_text(Fault fault);

struct ClearStatus {
  StatusReport* report;
  VICINAL_INLINE void operator()(std::int64_t /*item*/) const { *report = StatusReport{}; }
};

}  // namespace detail

template <ExecutionSpace Exec>
void Status::clear(const Exec& exec) const {
  detail::launch(detail::Queue<Exec>{exec}, "vicinal::status::clear", 1, detail::ClearStatus{required()});
}

}  // namespace vicinal
