#pragma once

#include <memory>

#include <vicinal/distributed/ghosts.hpp>

namespace vicinal {
namespace detail {

template <class Exec>
class ExchangeState;

}  // namespace detail

/// Forward copies and reverse sums of fixed Views, which must outlive it. They allocate nothing, and send one message
/// to each neighbouring rank and none to any other. All ranks make the same calls in the same order.
///
/// The ranks compare their Views when it is made, and again at its first use after each build of the ghosts. So no bad
/// input can arise in between, where an error could not reach all ranks.
template <ExecutionSpace Exec>
class GhostExchange {
 public:
  /// Binds `views` to the ghosts. Collective. The ghosts need not be built yet.
  template <detail::ViewOrFields... Views>
  GhostExchange(const Exec& exec, const Ghosts<Exec>& ghosts, const Views&... views)
      : state_(make(exec, ghosts, detail::summed_fields_of<Exec>(views...))) {}

  GhostExchange(GhostExchange&&) noexcept = default;
  GhostExchange& operator=(GhostExchange&&) noexcept = default;

  /// Reads the owned rows, and sends them off. Until finish(), leave the ghosts' rows alone. A plan has one exchange
  /// under way at a time. Synchronises `exec` if there is a message.
  void begin_forward(const Exec& exec) { begin(exec, detail::Direction::forward); }

  /// The same for the ghosts' rows. finish() adds them to the owned rows as those are then.
  void begin_reverse(const Exec& exec) { begin(exec, detail::Direction::reverse); }

  /// Waits for the messages, and enqueues their unpacking.
  void finish(const Exec& exec);

  /// As Ghosts::forward.
  void forward(const Exec& exec) {
    begin_forward(exec);
    finish(exec);
  }

  /// As Ghosts::reverse.
  void reverse(const Exec& exec) {
    begin_reverse(exec);
    finish(exec);
  }

 private:
  static std::shared_ptr<detail::ExchangeState<Exec>> make(const Exec& exec, const Ghosts<Exec>& ghosts,
                                                           detail::Fields fields);
  void begin(const Exec& exec, detail::Direction direction);

  std::shared_ptr<detail::ExchangeState<Exec>> state_;
};

}  // namespace vicinal
