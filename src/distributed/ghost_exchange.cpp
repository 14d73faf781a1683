// The handle to a plan's ghosts, and the exchanges over them.

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/distributed/ghost_exchange.hpp>

#include "ghost_state.hpp"

namespace vicinal {
namespace detail {
namespace {

/// Refuses a View that stands twice in an exchange, since it would be summed twice.
Payload exchanged_payload(const Device& device, Fields fields) {
  Payload payload;
  payload.add(device, fields);
  for (std::size_t k = 0; k < fields.size(); ++k) {
    for (std::size_t other = 0; other < k; ++other) {
      if (!Footprint(fields[other].view).overlaps(Footprint(fields[k].view))) continue;
      refuse("views[", other, "] and views[", k, "] overlap in memory; pass each View once");
    }
  }
  return payload;
}

}  // namespace

template <class Exec>
class ExchangeState {
 public:
  ExchangeState(const std::weak_ptr<GhostState<Exec>>& its_ghosts, int its_number)
      : ghosts(its_ghosts), number(its_number) {}
  ExchangeState(const ExchangeState&) = delete;
  ExchangeState& operator=(const ExchangeState&) = delete;
  ~ExchangeState() {
    if (const auto state = ghosts.lock()) state->abandon(payload);
  }

  std::weak_ptr<GhostState<Exec>> ghosts;
  int number;
  Payload payload;
  std::int64_t checked_generation = -1;  ///< Of the ghosts, when the ranks last compared their Views.
};

template <class Exec>
ExchangeState<Exec>& state_in(const std::shared_ptr<ExchangeState<Exec>>& state) {
  if (!state) refuse("this exchange was moved from; use the one that it was moved to");
  return *state;
}

}  // namespace detail

template <ExecutionSpace Exec>
typename Ghosts<Exec>::Sizes Ghosts<Exec>::sizes() const {
  const auto ghosts = detail::lock(state_);
  const detail::GhostLayout& l = ghosts->layout();
  const GhostTraffic traffic = {static_cast<int>(l.destinations.size()), static_cast<int>(l.sources.size()), l.sent,
                                l.received};
  return {l.owned, l.count(), ghosts->width(), traffic};
}

template <ExecutionSpace Exec>
typename Ghosts<Exec>::Images Ghosts<Exec>::images() const {
  const auto ghosts = detail::lock(state_);
  return Images(ghosts->images->part, +ghosts->context.capacity.points);
}

template <ExecutionSpace Exec>
Points Ghosts<Exec>::points() const {
  const double complete_within = width();
  Points points = detail::lock(state_)->points();
  points.ghost_width = complete_within;
  return points;
}

template <ExecutionSpace Exec>
RowVectors Ghosts<Exec>::vectors() const {
  return detail::lock(state_)->vectors();
}

template <ExecutionSpace Exec>
void Ghosts<Exec>::find_rows(const Exec& exec, const IntegersIn& partners, const IntegersOut& rows) const {
  const auto ghosts = detail::lock(state_);
  agree(ghosts->context.ranks(), "finding rows",
        [&](detail::Agreement& /*agreement*/) { ghosts->find_rows(exec, partners.array, rows.array); });
}

template <ExecutionSpace Exec>
void Ghosts<Exec>::run(const Exec& exec, detail::Direction direction, detail::Fields fields) const {
  const auto ghosts = detail::lock(state_);
  detail::Payload payload;
  agree(ghosts->context.ranks(), direction == detail::Direction::forward ? "a forward copy" : "a reverse sum",
        [&](detail::Agreement& agreement) {
          payload = detail::exchanged_payload(detail::device_of(exec), fields);
          ghosts->check_payload(exec, payload, agreement);
        });
  ghosts->begin(exec, payload, direction);
  ghosts->finish(exec, payload);
  exec.fence("vicinal::ghosts::exchange");
}

template <ExecutionSpace Exec>
std::shared_ptr<detail::ExchangeState<Exec>> GhostExchange<Exec>::make(const Exec& exec, const Ghosts<Exec>& ghosts,
                                                                       detail::Fields fields) {
  const auto owner = detail::lock(state_of(ghosts));
  auto state = std::make_shared<detail::ExchangeState<Exec>>(owner, owner->next_exchange());
  agree(owner->context.ranks(), "making an exchange", [&](detail::Agreement& agreement) {
    owner->context.check_device(exec);
    state->payload = detail::exchanged_payload(detail::device_of(exec), fields);
    state->payload.compare(agreement);
    owner->context.require(agreement, {.bytes_per_point = state->payload.row_bytes()}, 0);
  });
  return state;
}

template <ExecutionSpace Exec>
void GhostExchange<Exec>::begin(const Exec& exec, detail::Direction direction) {
  detail::ExchangeState<Exec>& state = detail::state_in(state_);
  const auto ghosts = detail::lock(state.ghosts);
  if (direction == detail::Direction::reverse) state.payload.check_summable();
  if (state.checked_generation != ghosts->generation()) {
    agree(ghosts->context.ranks(), "beginning an exchange",
          [&](detail::Agreement& agreement) { ghosts->check_payload(exec, state.payload, agreement); });
    state.checked_generation = ghosts->generation();
  }
  ghosts->check_idle();
  ghosts->context.check_device(exec);
  ghosts->begin(exec, state.payload, direction, state.number);
}

template <ExecutionSpace Exec>
void GhostExchange<Exec>::finish(const Exec& exec) {
  const detail::ExchangeState<Exec>& state = detail::state_in(state_);
  detail::lock(state.ghosts)->finish(exec, state.payload);
}

#define VICINAL_INSTANTIATE(Exec) \
  template class Ghosts<Exec>;    \
  template class GhostExchange<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal
