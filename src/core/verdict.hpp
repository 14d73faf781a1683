#pragma once

#include <Kokkos_Core.hpp>
#include <atomic>
#include <chrono>

#include <vicinal/core/detail/device.hpp>

namespace vicinal::detail {

/// What a kernel tells the host, through a word of pinned memory. That takes half as long as a copy of the status.
enum class HostVerdict { pending, ok, look_closer };

/// Calls enqueue(), whose work on `exec` must set the word once, and waits for that. The word arrives before CUDA tells
/// of a kernel's end. But a long wait is left to CUDA, which may sleep, and which sees failures.
template <class Exec, class Enqueue>
bool verdict_is_ok([[maybe_unused]] const Exec& exec, HostVerdict& word, const Enqueue& enqueue) {
  const std::atomic_ref verdict(word);
  verdict = HostVerdict::pending;
  enqueue();
  const auto patience = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
  while (verdict == HostVerdict::pending && std::chrono::steady_clock::now() < patience) {
  }
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (is_cuda<Exec>) {
    if (verdict == HostVerdict::pending)
      check_cuda(cudaStreamSynchronize(exec.cuda_stream()), "waiting for the stream");
  }
#endif
  return verdict == HostVerdict::ok;
}

}  // namespace vicinal::detail
