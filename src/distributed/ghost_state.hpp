#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <vicinal/distributed/ghosts.hpp>

#include "../core/hardware/edge_tuning.hpp"
#include "list_copies.hpp"
#include "rank_context.hpp"

namespace vicinal::detail {

/// The messages of a forward exchange. A rank's rows are its owned points, the ghosts that it receives, and then the
/// periodic images of its own points (`own_copies`). Its Copies also list those that it sends first.
struct GhostLayout {
  std::vector<Peer> destinations, sources;
  std::int64_t owned = 0, sent = 0, received = 0, own_copies = 0;

  std::int64_t message_rows() const { return std::max(sent, received); }
  std::int64_t first_own_ghost() const { return owned + received; }
  std::int64_t count() const { return owned + received + own_copies; }
};

struct GhostCounts {
  int owned, count;
};

/// Ghosts are complete up to `width`, also while the points use up a Verlet list's `skin`.
struct Reach {
  double width = 0, skin = 0;
};

/// The ghosts of a GhostPlan, and the base of the other plans that have some.
template <class Exec>
class GhostState {
 public:
  GhostState(RankContext<Exec>& its_context, Arena& memory)
      : context(its_context),
        images(memory.take<Shift>(context.capacity.points)),
        zones_(memory.take<std::uint64_t>(context.capacity.points)),
        copies_{memory.take<int>(message_rows_of(context.capacity)),
                memory.take<int>(message_rows_of(context.capacity)), memory.take<int>(context.capacity.points)},
        counts_(memory.take<GhostCounts>(1)) {}

  /// Collective. `reach` is called within the first agreement, so the caller can check its own arguments there.
  void build(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t owned,
             Fields fields, const std::function<Reach(Agreement&)>& reach);

  /// After a build: looks for two different points with one id, and throws those and all other faults of `status`.
  /// Synchronises `exec`.
  void check_ids(const Exec& exec, const Status& status) const;

  /// Throws InvalidArgument unless the last build succeeded.
  const GhostLayout& layout() const;

  double width() const { return reach_.width; }
  const Routes& routes() const { return routes_; }

  /// Call this before the points move to other rows.
  void invalidate() {
    built_ = false;
    ++generation_;
  }

  /// For Views that hold the same rows as those of the last build.
  void set_views(const RankPoints& views) { views_ = views; }

  /// Changes with each build, on all ranks alike.
  std::int64_t generation() const { return generation_; }

  /// These Views as a local operation takes them, with the counts of the last build.
  Points points_of(const RankPoints& views, const Basis& basis) const;

  /// The same for the Views of the last build, which must have succeeded.
  Points points() const { return points_of(views_, basis_); }

  /// Throws InvalidArgument while an exchange is under way.
  void check_idle() const {
    if (under_way_ != nullptr) refuse("an exchange of these ghosts is under way; finish it first");
  }

  /// Call this within an agreement. If that succeeds, `payload` can be exchanged until the next build.
  void check_payload(const Exec& exec, const Payload& payload, Agreement& agreement) {
    check_idle();
    context.check_device(exec);
    payload.check_rows("the number of owned points and ghosts", layout().count());
    payload.compare(agreement);
    context.reserve(exec, agreement, {.bytes_per_point = payload.row_bytes()}, 0,
                    layout_.message_rows() * payload.row_bytes());
  }

  /// `payload` must stay in place until finish() or abandon().
  void begin(const Exec& exec, const Payload& payload, Direction direction, int exchange = 0) {
    const GhostLayout& l = layout_;
    const RowList own_ghosts = {.first = l.first_own_ghost()};
    if (direction == Direction::forward) {
      payload.pack(exec, {copies_.point}, context.send_buffer, 0, l.sent);
      context.send(exec, l.destinations, l.sources, payload.row_bytes(), 2 * exchange);
      payload.copy(exec, {copies_.point + l.sent}, own_ghosts, l.own_copies);
    } else {
      payload.pack(exec, {.first = l.owned}, context.send_buffer, 0, l.received);
      context.send(exec, l.sources, l.destinations, payload.row_bytes(), 2 * exchange + 1);
      payload.pack(exec, own_ghosts, context.receive_buffer, l.sent, l.own_copies);
    }
    under_way_ = &payload;
    direction_ = direction;
  }

  void finish(const Exec& exec, const Payload& payload) {
    if (under_way_ != &payload) refuse("this exchange is not under way; call begin_forward or begin_reverse first");
    context.check_device(exec);
    under_way_ = nullptr;
    context.receive(exec);
    if (direction_ == Direction::forward) {
      payload.unpack(exec, context.receive_buffer, {.first = layout_.owned}, layout_.received);
    } else {
      payload.add_ghost_values(&exec, copies_, context.receive_buffer, layout_.sent + layout_.own_copies);
    }
  }

  void abandon(const Payload& payload) noexcept {
    if (under_way_ != &payload) return;
    under_way_ = nullptr;
    context.messages.drain();
  }

  /// A number for a new GhostExchange, the same on all ranks.
  int next_exchange() { return 1 + exchanges_++ % 16000; }

  RankContext<Exec>& context;
  Shift* const images;

 private:
  void set_routes(const Exec& exec, const Domain& domain, double width);
  int tasks() const {
    return static_cast<int>(std::clamp<std::int64_t>(layout_.owned / edge_tuning::ghost_block, 1, table_.most_tasks));
  }
  void count_copies(const Exec& exec, const Domain& domain, const RankPoints& points);
  void share_counts();

  std::uint64_t* zones_;
  Copies copies_;
  GhostCounts* counts_;  ///< For the local operations on points().

  Routes routes_;
  std::optional<std::uint64_t> routes_fingerprint_;
  GrowingBlock<typename Exec::memory_space> tables_;
  RouteTable table_;
  std::vector<std::int64_t> first_copy_;

  GhostLayout layout_;
  Reach reach_;
  RankPoints views_;
  Basis basis_;
  bool built_ = false;
  std::int64_t generation_ = 0;
  int exchanges_ = 0;
  const Payload* under_way_ = nullptr;
  Direction direction_ = Direction::forward;
};

template <class Exec>
std::shared_ptr<GhostState<Exec>> lock(const std::weak_ptr<GhostState<Exec>>& ghosts) {
  std::shared_ptr<GhostState<Exec>> state = ghosts.lock();
  if (!state) refuse("the plan of these ghosts is gone; take the ghosts, and make any exchange, from the new plan");
  return state;
}

}  // namespace vicinal::detail
