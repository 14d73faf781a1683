#pragma once

#include <Kokkos_Core.hpp>
#include <atomic>
#include <chrono>

#include <vicinal/core/hardware/device.hpp>

namespace vicinal::detail {

/// What a kernel tells the host, through a word of pinned memory. That takes half as long as a copy of the status.
enum class PinnedStatus { pending, ok, faulty };

/// Calls enqueue(), whose work on `exec` must set the word once, and waits for that. The word arrives before CUDA tells
/// of a kernel's end. But a long wait is left to CUDA, which may sleep, and which sees failures.
template <class Exec, class Enqueue>
bool pinned_status_is_ok([[maybe_unused]] const Exec& exec, PinnedStatus& word, const Enqueue& enqueue) {
  const std::atomic_ref pinned_status(word);
  pinned_status = PinnedStatus::pending;
  enqueue();
  const auto patience = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
  while (pinned_status == PinnedStatus::pending && std::chrono::steady_clock::now() < patience) {
  }
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (is_cuda<Exec>) {
    if (pinned_status == PinnedStatus::pending)
      check_cuda(cudaStreamSynchronize(exec.cuda_stream()), "waiting for the stream");
  }
#endif
  return pinned_status == PinnedStatus::ok;
}

}  // namespace vicinal::detail
