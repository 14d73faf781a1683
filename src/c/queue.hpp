#pragma once

#include <vicinal/vicinal.h>

#include <Kokkos_Core.hpp>
#include <memory>
#include <variant>

#include "../runtime/backends.hpp"
#include "../runtime/use_device.hpp"
#include "arrays.hpp"
#include "result.hpp"
#include "start.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
struct vicinal_queue {
  std::int32_t device;
  vicinal::detail::Instance exec;
  std::shared_ptr<vicinal::detail::PinnedStatus> pinned_status = nullptr;  ///< For a GPU, in pinned memory.
};

namespace vicinal::c {

/// Throws InvalidArgument unless the calling thread can use the queue now.
inline void check_queue(const vicinal_queue* queue) {
  required(queue, "queue");
  if (Kokkos::is_finalized()) detail::refuse("Kokkos has been finalised; finish with vicinal before that");
  if (queue->device == VICINAL_HOST) check_outside_openmp_region();
}

/// Runs work(exec, arrays) with the queue's device current, and lets no exception out.
template <class Work>
vicinal_result on_queue(const vicinal_queue* queue, const Work& work) noexcept {
  return guarded([&] {
    check_queue(queue);
    const std::int32_t device = queue->device;
    const detail::UseDevice<> current(device);
    std::visit([&](const auto& exec) { work(exec, Arrays(device != VICINAL_HOST)); }, queue->exec);
  });
}

}  // namespace vicinal::c
