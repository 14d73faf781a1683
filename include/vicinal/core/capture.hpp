#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <functional>
#include <memory>
#include <utility>

#include <vicinal/core/array.hpp>
#include <vicinal/core/error.hpp>
#include <vicinal/core/hardware/launch.hpp>

namespace vicinal {

class CapturedWork;

// ThisFile keeps two files that capture the same type of work from sharing one warm-up.

template <ExecutionSpace Exec, std::invocable Work, class ThisFile = detail::LocalKernel>
CapturedWork capture(const Exec& exec, Work work);

/// Work recorded by capture(). The plans and Views that it uses must outlive it.
class CapturedWork {
 public:
  CapturedWork() = default;

  /// Enqueues the work on the instance that it was captured on. Does not synchronise.
  void replay() const {
    if (!replay_) detail::refuse("there is nothing to replay; assign the result of vicinal::capture first");
    (*replay_)();
  }

 private:
  template <ExecutionSpace Exec, std::invocable Work, class ThisFile>
  friend CapturedWork capture(const Exec& exec, Work work);

  explicit CapturedWork(std::function<void()> replay)
      : replay_(std::make_shared<std::function<void()>>(std::move(replay))) {}

  std::shared_ptr<std::function<void()>> replay_;
};

/// Records `work` without running its kernels: as a CUDA graph on a GPU, and as a plain call elsewhere. `work` may only
/// enqueue on `exec`. What changes between replays must be read from Views, since a graph freezes host values.
template <ExecutionSpace Exec, std::invocable Work, class ThisFile>
CapturedWork capture([[maybe_unused]] const Exec& exec, Work work) {
  const auto shared = std::make_shared<Work>(std::move(work));
  const auto call = [shared] { (*shared)(); };
  if constexpr (detail::has_graphs<Exec>) {
    detail::warm_up_this_file(exec);
    // Views that `work` holds by value live as long as the graph.
    return CapturedWork([shared, graph = detail::record_graph(exec, call)] { graph(); });
  }
  return CapturedWork(call);
}

}  // namespace vicinal
