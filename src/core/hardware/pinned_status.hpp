#pragma once

#include <Kokkos_Core.hpp>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include <vicinal/core/hardware/device.hpp>

namespace vicinal::detail {

/// What a kernel tells the host, through a word of pinned memory. That takes half as long as a copy of the status.
/// Any value from 0 means that there is no fault, and may carry a count: one word arrives whole, and needs no fence.
enum class PinnedStatus : std::int64_t { pending = -1, faulty = -2 };

/// Calls enqueue(), whose work on `exec` must set the word once, and waits for that. The word arrives before CUDA tells
/// of a kernel's end. But a long wait is left to CUDA, which may sleep, and which sees failures. Returns the
/// count, or nothing after a fault.
template <class Exec, class Enqueue>
std::optional<std::int64_t> wait_for_pinned_status([[maybe_unused]] const Exec& exec, PinnedStatus& word,
                                                   const Enqueue& enqueue) {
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
  const auto count = static_cast<std::int64_t>(pinned_status.load());
  return count >= 0 ? std::optional(count) : std::nullopt;
}

}  // namespace vicinal::detail
