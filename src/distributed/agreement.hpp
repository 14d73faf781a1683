#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <optional>

#include <vicinal/distributed/room.hpp>

#include "communicator.hpp"

// Keeps the ranks in step when something goes wrong. Each rank does the local part of a collective call first. One
// MPI_Allreduce then tells all ranks whether any of them threw, was passed other settings, or lacks capacity, and if so
// they all throw. Messages are only sent after that, so no rank waits for one that has given up.
namespace vicinal::detail {

/// What one rank contributes to that reduction.
class Agreement {
 public:
  static constexpr int most_settings = 7;
  static constexpr int most_maxima = 9;

  explicit Agreement(const char* call);

  /// The call fails unless all ranks that pass a fingerprint pass the same. `what` names the setting in the error.
  void require_same(const char* what, std::optional<std::uint64_t> fingerprint);

  /// Returns whether this rank has the capacity that it wants. If any rank does not, all throw OutOfRoom.
  bool require_capacity(const RankCapacity& wanted, const RankCapacity& available);

  /// Values of the caller's that share the reduction. Each starts as INT64_MIN, and ends as the maximum over the ranks.
  std::array<std::int64_t, most_maxima> maxima;

  /// Collective. Returns only if all is well on all ranks. `error` is what this rank's part threw, if anything.
  void conclude(const RankGroup& group, const std::exception_ptr& error);

  /// After conclude(), also one that threw: whether all ranks are known to be in this call.
  bool is_common() const { return is_common_; }

 private:
  struct Setting {
    const char* what = "";
    std::optional<std::uint64_t> fingerprint;
  };

  using CapacityFields = std::array<std::int64_t, 4>;

  const char* call_;
  std::array<Setting, most_settings> settings_;
  int setting_count_ = 0;
  bool is_common_ = false;
  CapacityFields needed_ = {};
  CapacityFields lacking_ = {};  ///< Those of the needs that are not met.
};

/// Collective. Runs part(agreement), which must not communicate, and then the reduction. `call` names the operation.
template <class Part>
Agreement agree(const RankGroup& group, const char* call, const Part& part) {
  Agreement agreement(call);
  std::exception_ptr error;
  try {
    part(agreement);
  } catch (...) {
    error = std::current_exception();
  }
  agreement.conclude(group, error);
  return agreement;
}

}  // namespace vicinal::detail
