#include "agreement.hpp"

#include <algorithm>
#include <new>
#include <string>
#include <string_view>

#include <vicinal/core/detail/fingerprint.hpp>

namespace vicinal::detail {
namespace {

std::uint64_t fingerprint_of(std::string_view text) {
  Fingerprint fingerprint;
  for (const char letter : text) fingerprint.add(letter);
  return fingerprint.value();
}

/// A value and its complement. Their maxima over the ranks give the greatest and the least value, and so show whether
/// all ranks have the same.
struct SameValueCheck {
  std::int64_t greatest = INT64_MIN, greatest_complement = INT64_MIN;

  /// For a rank that has no value. It matches any.
  SameValueCheck() = default;
  explicit SameValueCheck(std::uint64_t value)
      : greatest(static_cast<std::int64_t>(value)), greatest_complement(static_cast<std::int64_t>(~value)) {}
  bool is_one_value() const { return greatest <= ~greatest_complement; }
};

/// Reduces a struct of 64-bit integers with MPI_MAX.
template <class Words>
void take_greatest(const RankGroup& group, Words& words) {
  group.reduce({reinterpret_cast<std::int64_t*>(&words), sizeof(Words) / sizeof(std::int64_t)}, MPI_MAX);
}

constexpr std::array overflows = {Fault::row_overflow, Fault::list_overflow, Fault::too_few_rows,
                                  Fault::integer_overflow};

struct Failure {
  enum class Kind { argument, fault, backend, other };

  Kind kind = Kind::other;
  StatusReport report;
  std::size_t length = 0;
};

std::string describe(const std::exception_ptr& error, Failure& failure) {
  try {
    std::rethrow_exception(error);
  } catch (const DeviceFault& fault) {
    failure = {Failure::Kind::fault, fault.report()};
    return fault.what();
  } catch (const InvalidArgument& argument) {
    failure.kind = Failure::Kind::argument;
    return argument.what();
  } catch (const BackendError& backend) {
    failure.kind = Failure::Kind::backend;
    return backend.what();
  } catch (const std::bad_alloc&) {
    return "out of memory";
  } catch (const std::exception& other) {
    return other.what();
  } catch (...) {
    return "an exception of an unknown type";
  }
}

/// Throws the error of rank `first` on all ranks, with the largest needs of any.
[[noreturn]] void throw_on_all(const RankGroup& group, int first, const std::exception_ptr& error) {
  Failure failure;
  std::string message = error ? describe(error, failure) : "";
  struct {
    SameValueCheck message;
    std::int64_t needs[overflows.size()];
  } all = {SameValueCheck(fingerprint_of(message) + (error ? 1 : 0)), {}};
  std::ranges::transform(overflows, all.needs, [&](Fault fault) { return failure.report.needed(fault); });
  take_greatest(group, all);

  failure.length = message.size();
  check_mpi(MPI_Bcast(&failure, sizeof(failure), MPI_BYTE, first, group.get()), "MPI_Bcast");
  message.resize(failure.length);
  check_mpi(MPI_Bcast(message.data(), static_cast<int>(message.size()), MPI_CHAR, first, group.get()), "MPI_Bcast");

  std::string prefix = all.message.is_one_value() ? "" : concatenate("rank ", first, ": ");
  switch (failure.kind) {
    case Failure::Kind::argument: throw InvalidArgument(prefix + message);
    case Failure::Kind::backend: throw BackendError(prefix + message);
    case Failure::Kind::other: throw Error(prefix + message);
    case Failure::Kind::fault: break;
  }
  const std::string own = failure.report.message();
  for (std::size_t k = 0; k < overflows.size(); ++k) {
    if (all.needs[k] > 0) Status(&failure.report).record_need(overflows[k], all.needs[k]);
  }
  if (const std::string merged = failure.report.message(); merged != own) {
    prefix = concatenate("rank ", first, " and others: ");
    message = merged;
  }
  throw DeviceFault(failure.report, prefix + message);
}

[[noreturn]] void throw_out_of_room(std::span<const std::int64_t, 4> needed, std::span<const std::int64_t, 4> lacking) {
  constexpr const char* names[] = {"points", "width", "bytes_per_point", "message_rows"};
  std::string message;
  for (std::size_t k = 0; k < lacking.size(); ++k) {
    if (lacking[k] == 0) continue;
    message += concatenate(message.empty() ? "a rank is out of room: it needs" : ", and", " capacity.", names[k], " = ",
                           lacking[k], k == 0 ? " with as many rows in each View" : "");
  }
  throw OutOfRoom(message + "; enlarge the plan, or call it through make_room",
                  {needed[0], needed[1], needed[2], needed[3]});
}

}  // namespace

Agreement::Agreement(const char* call) : call_(call) { maxima.fill(INT64_MIN); }

void Agreement::require_same(const char* what, std::optional<std::uint64_t> fingerprint) {
  settings_.at(setting_count_++) = {what, fingerprint};
}

bool Agreement::require_capacity(const RankCapacity& wanted, const RankCapacity& available) {
  const auto fields_of = [](const RankCapacity& c) {
    return CapacityFields{c.points, c.width, c.bytes_per_point, c.message_rows.value_or(0)};
  };
  needed_ = fields_of(wanted);
  std::ranges::transform(needed_, fields_of(available), lacking_.begin(),
                         [](std::int64_t needs, std::int64_t has) { return needs > has ? needs : 0; });
  return lacking_ == CapacityFields{};
}

void Agreement::conclude(const RankGroup& group, const std::exception_ptr& error) {
  struct {
    /// The number of ranks less the failing rank, so that the maximum names the lowest. 0 if none failed.
    std::int64_t first_failure;
    CapacityFields needed, lacking;
    decltype(maxima) greatest;
    SameValueCheck call, settings[most_settings];
  } all = {.first_failure = error ? group.size() - group.rank() : 0,
           .needed = needed_,
           .lacking = lacking_,
           .greatest = maxima,
           .call = SameValueCheck(fingerprint_of(call_)),
           .settings = {}};
  std::ranges::transform(settings_, all.settings, [](const Setting& setting) {
    return setting.fingerprint ? SameValueCheck(*setting.fingerprint) : SameValueCheck();
  });
  take_greatest(group, all);

  is_common_ = all.call.is_one_value();
  if (!is_common_) refuse("the ranks are in different collective calls; make them in the same order");
  if (all.first_failure > 0) throw_on_all(group, group.size() - static_cast<int>(all.first_failure), error);
  for (int k = 0; k < setting_count_; ++k) {
    if (all.settings[k].is_one_value()) continue;
    refuse("the ranks differ in ", settings_[k].what, "; pass the same on all of them");
  }
  if (all.lacking != CapacityFields{}) throw_out_of_room(all.needed, all.lacking);
  maxima = all.greatest;
}

}  // namespace vicinal::detail
