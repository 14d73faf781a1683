#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <vicinal/distributed/ghosts.hpp>

#include "../core/hardware/edge_tuning.hpp"
#include "size_survey.hpp"
#include "unique_ids.hpp"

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

  /// If these are given, ghosts are complete only up to `least_width`, and go further where a pair needs them.
  PointRadii radii = {};
  Strided type_cutoffs = {};
  double least_width = 0;
};

/// That of a search or a list. Arguments that do not fit each other are for the search to refuse.
Reach reach_of(const Device& device, const Decomposition& decomposition, const RankPoints& points, double cutoff,
               double skin, const PairFilter& filter);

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
        counts_(memory.take<GhostCounts>(1)),
        cell_(memory.take<Matrix>(1)),
        survey_(context, memory) {}

  /// Collective. `reach` is called within the first agreement, so the caller can check its own arguments there.
  void build(const Exec& exec, const Decomposition& decomposition, const RankPoints& points, std::int64_t owned,
             Fields fields, const std::function<Reach(Agreement&)>& reach);

  /// After a build: looks for two different points with one id, and throws those and all other faults of `status`.
  /// Synchronises `exec`.
  void check_ids(const Exec& exec, const Status& status) const;

  /// Throws InvalidArgument unless the last build succeeded.
  const GhostLayout& layout() const;

  /// See Ghosts::find_rows. Local.
  void find_rows(const Exec& exec, const Array& partners, const Array& rows) const;

  bool follow_sizes() const { return reach_.radii.given(); }
  double width() const { return follow_sizes() ? reach_.least_width : reach_.width; }

  RowVectors vectors() const {
    layout();  // Throws if there are none.
    return {{views_.positions.array, basis_.dimensions}, images, cell_};
  }

  const Routes& routes() const { return routes_; }

  /// Call this before the points move to other rows.
  void invalidate() {
    built_ = false;
    ++generation_;
  }

  /// For Views that hold the same rows as those of the last build, and today's cell.
  void follow(const Exec& exec, const RankPoints& views, const Cell& cell);

  /// Changes with each build, on all ranks alike.
  std::int64_t generation() const { return generation_; }

  /// These Views as a local operation takes them, with the counts of the last build.
  Points points_of(const RankPoints& views, const Basis& basis) const;

  /// The same for the Views of the last build, which must have succeeded.
  Points points() const { return points_of(views_, basis_); }

  bool is_idle() const { return under_way_ == nullptr; }

  /// Throws InvalidArgument while an exchange is under way.
  void check_idle() const {
    if (!is_idle()) refuse("an exchange or update of these ghosts is under way; finish it first");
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
    if (direction == Direction::forward) {
      pack_copies(exec, payload);
      send_copies(exec, payload.row_bytes(), 2 * exchange);
      return await_copies(exec, payload);
    }
    const GhostLayout& l = layout_;
    payload.pack(exec, {.first = l.owned}, context.send_buffer, 0, l.received);
    context.send(exec, l.sources, l.destinations, payload.row_bytes(), 2 * exchange + 1);
    payload.pack(exec, {.first = l.first_own_ghost()}, context.receive_buffer, l.sent, l.own_copies);
    under_way_ = &payload;
    direction_ = Direction::reverse;
  }

  // The three steps that begin a forward exchange. Only the last writes to a View.
  void pack_copies(const Exec& exec, const Payload& payload) {
    payload.pack(exec, {copies_.point}, context.send_buffer, 0, layout_.sent);
  }
  void send_copies(const Exec& exec, std::int64_t row_bytes, int tag) {
    context.send(exec, layout_.destinations, layout_.sources, row_bytes, tag);
  }
  void await_copies(const Exec& exec, const Payload& payload) {
    payload.copy(exec, {copies_.point + layout_.sent}, {.first = layout_.first_own_ghost()}, layout_.own_copies);
    under_way_ = &payload;
    direction_ = Direction::forward;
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

  /// A number for a new GhostExchange, the same on all ranks. Each number has two tags.
  int next_exchange() { return 1 + exchanges_++ % most_exchanges; }
  static constexpr int most_exchanges = 16000, first_free_tag = 2 * (most_exchanges + 1);

  RankContext<Exec>& context;
  Shift* const images;

 private:
  void set_routes(const Exec& exec, const Domain& domain, double width);
  int tasks() const {
    return static_cast<int>(std::clamp<std::int64_t>(layout_.owned / edge_tuning::ghost_block, 1, table_.most_tasks));
  }
  void locate(const Exec& exec, const Domain& domain, const RankPoints& points);
  void count_copies(const Exec& exec);
  IdTable empty_id_table(const Exec& exec, std::int64_t rows, const Status& status) const;
  void share_counts();

  std::uint64_t* zones_;
  Copies copies_;
  GhostCounts* counts_;  ///< For the local operations on points().
  Matrix* cell_;         ///< For vectors().
  std::optional<Matrix> known_cell_;
  SizeSurvey<Exec> survey_;
  GhostSizes sizes_;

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
