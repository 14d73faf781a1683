#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <optional>

#include <vicinal/distributed/room.hpp>

#include "communicator.hpp"

// How ranks come to one outcome. Each does its own part of a call, and one reduction then tells all of them whether any
// failed, was passed other settings, or ran out of room. Messages flow only after that, so none is left waiting.
namespace vicinal::detail {

/// What a rank brings to an agreement.
class Agreement {
 public:
  static constexpr int most_settings = 6;
  static constexpr int most_maxima = 9;

  explicit Agreement(const char* call);

  /// All ranks that have a fingerprint of `what` must have the same.
  void require_same(const char* what, std::optional<std::uint64_t> fingerprint);

  /// Returns whether all that is `wanted` is `available`. If not on some rank, all throw OutOfRoom.
  bool require_capacity(const RankCapacity& wanted, const RankCapacity& available);

  /// After the agreement, each is the greatest of all ranks. They start as the least integer.
  std::array<std::int64_t, most_maxima> maxima;

  /// Collective. Returns only if all is well on all ranks. `error` is what this rank's part threw, if anything.
  void conclude(const RankGroup& group, const std::exception_ptr& error);

 private:
  struct Setting {
    const char* what = "";
    std::optional<std::uint64_t> fingerprint;
  };

  using CapacityFields = std::array<std::int64_t, 4>;

  const char* call_;
  std::array<Setting, most_settings> settings_;
  int setting_count_ = 0;
  CapacityFields needed_ = {};
  CapacityFields lacking_ = {};  ///< Those of the needs that are not met.
};

/// Runs part(terms), which must not communicate, and returns the terms once all ranks agree. `call` names the
/// operation.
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

/// The larger of each figure.
RankCapacity larger_of(const RankCapacity& a, const RankCapacity& b);

}  // namespace vicinal::detail
