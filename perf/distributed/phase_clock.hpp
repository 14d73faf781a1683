#pragma once

#include <array>
#include <chrono>
#include <cstddef>

namespace vicinal::perf {

inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

enum class Phase {
  forces,    ///< With the integration.
  exchange,  ///< An update that keeps the list: the check for motion, and the copy of positions to the ghosts.
  rebuild,   ///< An update that migrates the atoms, and builds the ghosts and the list.
  reverse,   ///< The sum of the ghosts' forces into their owners'.
};

/// Shares out one rank's time among the phases. It has no barrier, so a wait for a slower rank counts in the phase
/// that needs that rank's message.
class PhaseClock {
 public:
  /// Gives `phase` the time since the last call, once the device has finished.
  template <class Exec>
  void end(const Exec& exec, Phase phase) {
    exec.fence("vicinal::perf::end_of_phase");
    const double time = now();
    seconds_[static_cast<std::size_t>(phase)] += time - last_;
    last_ = time;
  }

  /// Leaves out the time since the last call.
  void resume() { last_ = now(); }

  double seconds(Phase phase) const { return seconds_[static_cast<std::size_t>(phase)]; }

 private:
  std::array<double, 4> seconds_ = {};
  double last_ = now();
};

}  // namespace vicinal::perf
