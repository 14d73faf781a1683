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

/// Runs work(exec, arrays) with the queue's device current, and lets no exception out.
template <class Work>
vicinal_result on_queue(const vicinal_queue* queue, const Work& work) noexcept {
  return guarded([&] {
    const std::int32_t device = required(queue, "queue").device;
    if (Kokkos::is_finalized()) detail::refuse("Kokkos has been finalised; finish with vicinal before that");
    if (device == VICINAL_HOST) check_outside_openmp_region();
    const detail::UseDevice<> current(device);
    std::visit([&](const auto& exec) { work(exec, Arrays(device != VICINAL_HOST)); }, queue->exec);
  });
}

}  // namespace vicinal::c
