#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <vicinal/core/detail/one_call.hpp>
#include <vicinal/distributed/detail/rank_plan.hpp>

#include "../core/check_sizes.hpp"
#include "../core/device_memory.hpp"
#include "../core/separate_outputs.hpp"
#include "domain.hpp"
#include "messages.hpp"
#include "payload.hpp"

namespace vicinal::detail {

inline constexpr std::int64_t most_rank_points = std::int64_t{1} << 30;

inline std::int64_t message_rows_of(const RankCapacity& capacity) {
  return capacity.message_rows.value_or(capacity.points);
}

/// An argument as an input, cut to so many rows.
template <class Input>
Input cut_to_rows(const ArrayArgument& argument, std::int64_t rows) {
  Input input;
  input.array = argument.array;
  if (input.array.rank > 0) input.array.extent[0] = std::min(input.array.extent[0], rows);
  return input;
}

/// Replaces MpiTransport::automatic by the transport to use. `gpu_query` is the space's mpi_gpu_query.
MpiTransport resolve_transport(MpiTransport wanted, bool on_host, const char* gpu_query);

/// Throws DeviceFault for what a status holds, and clears it. A point's row means little once points migrate, so the
/// message adds its id. Synchronises `exec`.
template <class Exec>
void throw_faults(const Exec& exec, const Status& status, const Array& ids) {
  const StatusReport report = status.read(exec);
  if (report.ok()) return;
  status.clear(exec);
  std::string message = report.message();
  for (const Fault fault : {Fault::non_finite_coordinate, Fault::coordinate_out_of_range, Fault::outside_subdomain,
                            Fault::bad_type, Fault::bad_radius, Fault::one_sided_exclusion, Fault::duplicate_id,
                            Fault::missing_partner, Fault::bad_special, Fault::one_sided_special}) {
    const std::int64_t row = report.offender(fault);
    if (row < 0 || row >= ids.extent[0]) continue;
    message += concatenate("; point ", row, " has the id ", read_integer(exec, ids, row));
  }
  throw DeviceFault(report, message);
}

/// What every distributed plan needs to communicate: its communicator, capacity and status, and the buffers for one
/// exchange at a time. With the staged transport, messages pass through pinned host memory.
template <class Exec>
class RankContext : public RankSettings {
 public:
  /// Only lays out the memory.
  RankContext(Arena& memory, const RankCapacity& wanted)
      : RankSettings{checked(wanted)},
        status(memory.take<StatusReport>(1)),
        send_buffer(memory.take<char>(buffer_bytes())),
        receive_buffer(memory.take<char>(buffer_bytes())) {}

  void connect(std::shared_ptr<const Communicator> communicator, MpiTransport wanted, Workspace workspace) {
    communicator_ = std::move(communicator);
    workspace_ = std::make_unique<Workspace>(std::move(workspace));
    mpi = {ranks().get(), resolve_transport(wanted, runs_on_host<Exec>, mpi_gpu_query<Exec>)};
  }

  const Communicator& ranks() const { return *communicator_; }

  void check_device(const Exec& exec) const { check_same_device(device_of(exec), workspace_->device()); }

  /// Throws InvalidArgument for an argument that still refers to a View that make_room has resized.
  void check_current(const NamedArrays& arguments) const {
    const auto old = replaced.lock();
    if (!old) return;
    for (const NamedArray& argument : arguments) {
      const auto overlaps = [&](const Footprint& view) { return view.overlaps(argument.footprint); };
      if (std::ranges::none_of(*old, overlaps)) continue;
      refuse(argument.name,
             " still refers to the memory that a View had before make_room resized it; make the points, options and ",
             "outputs inside the function that make_room calls, from Views that it captures by reference");
    }
  }

  /// Within an agreement: checks the arguments that all calls on points have, and adds the Views to `payload`.
  Domain check_call(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t owned,
                    Fields fields, Payload& payload, Agreement& agreement) const {
    check_device(exec);
    const Domain domain = check_domain(ranks(), decomposition, agreement);
    payload.add(device_of(exec), points, domain.axes.basis.dimensions);
    payload.add(device_of(exec), fields);
    agreement.require_same("the half_rule of their points", static_cast<std::uint64_t>(points.half_rule));
    for (const Payload::Item& item : payload.items()) {
      check_current({NamedArray("a View of the points", item.field.view)});
    }
    payload.check_rows("owned", owned);
    return domain;
  }

  /// Notes what a call needs, and returns whether that fits the plan and Views of `room` rows.
  bool require(Agreement& agreement, const RankCapacity& wanted, std::int64_t room) {
    if (const auto rows = std::max<std::int64_t>(wanted.points, wanted.message_rows.value_or(0));
        rows > most_rank_points) {
      refuse("a rank would hold or send ", rows, " points and ghosts, but the limit is 2^30; use more ranks");
    }
    needed = {std::max(+needed.points, +wanted.points), std::max(+needed.width, +wanted.width),
              std::max(+needed.bytes_per_point, +wanted.bytes_per_point),
              std::max(needed.message_rows, wanted.message_rows)};
    return agreement.require_capacity(wanted, {std::min<std::int64_t>(capacity.points, room), capacity.width,
                                               capacity.bytes_per_point, message_rows_of(capacity)});
  }

  /// The same before an exchange of so many bytes, for which it enlarges the pinned buffers if messages are staged.
  void reserve(const Exec& exec, Agreement& agreement, const RankCapacity& wanted, std::int64_t room,
               std::int64_t bytes) {
    if (!require(agreement, wanted, room) || mpi.transport != MpiTransport::staged) return;
    staged_out_.reserve(exec, "vicinal::distributed::staged", bytes);
    staged_in_.reserve(exec, "vicinal::distributed::staged", bytes);
  }

  std::int64_t buffer_bytes() const { return message_rows_of(capacity) * capacity.bytes_per_point; }

  /// What the buffers need to hold so many bytes in rows of any size, if they are to take `bytes_per_point` too.
  RankCapacity for_bytes(std::int64_t bytes, std::int64_t bytes_per_point) const {
    return {.bytes_per_point = bytes_per_point,
            .message_rows = blocks_of(bytes, std::max<std::int64_t>({capacity.bytes_per_point, bytes_per_point, 1}))};
  }

  /// Sends values[k] from the host to the rank to[k], and replaces it by what comes from the rank from[k].
  template <class T>
  void swap_with(std::span<const int> to, std::span<const int> from, std::span<T> values) {
    const auto peers_of = [](std::span<const int> ranks) {
      std::vector<Peer> peers;
      for (const int rank : ranks) peers.push_back({rank, std::ssize(peers), 1});
      return peers;
    };
    std::vector<T> out(values.begin(), values.end());
    messages.post(ranks(), {reinterpret_cast<char*>(out.data()), peers_of(to)},
                  {reinterpret_cast<char*>(values.data()), peers_of(from)}, sizeof(T), 0);
    messages.wait();
  }

  /// Waits for the work on `exec`, and then posts the sends from `send_buffer` and the receives.
  void send(const Exec& exec, std::span<const Peer> to, std::span<const Peer> from, std::int64_t row_bytes, int tag) {
    const bool staged = mpi.transport == MpiTransport::staged;
    const MessageBuffer out{staged ? staged_out_.data() : send_buffer, to},
        in{staged ? staged_in_.data() : receive_buffer, from};
    staged_bytes_ = staged ? in.rows() * row_bytes : 0;
    if (to.empty() && from.empty()) return;
    if (staged) copy_values<Pinned, Memory>(exec, out.buffer, send_buffer, out.rows() * row_bytes);
    exec.fence("vicinal::distributed::send");  // The last exchange's unpacking is done then too.
    messages.post(ranks(), out, in, row_bytes, tag);
  }

  /// Waits for the messages. Work enqueued after this finds them in `receive_buffer`.
  void receive(const Exec& exec) {
    messages.wait();
    copy_values<Memory, Pinned>(exec, receive_buffer, staged_in_.data(), staged_bytes_);
  }

  const Status status;
  char* const send_buffer;
  char* const receive_buffer;

 private:
  using Memory = typename Exec::memory_space;
  using Pinned = std::conditional_t<runs_on_host<Exec>, Kokkos::HostSpace, Kokkos::SharedHostPinnedSpace>;

  static RankCapacity checked(const RankCapacity& wanted) {
    check_between("capacity.points", wanted.points, 0, most_rank_points);
    check_between("capacity.bytes_per_point", wanted.bytes_per_point, 0, most_rank_points);
    check_between("capacity.message_rows", message_rows_of(wanted), 0, most_rank_points);
    return wanted;
  }

  std::shared_ptr<const Communicator> communicator_;
  std::unique_ptr<Workspace> workspace_;
  GrowingBlock<Pinned> staged_out_, staged_in_;
  std::int64_t staged_bytes_ = 0;

 public:
  Messages messages;  ///< Declared last, so that it waits for open requests before the buffers are freed.
};

}  // namespace vicinal::detail
