#include "queue.hpp"

namespace vicinal::c {
namespace {

/// An instance of its own, so that queues on different threads do not wait for each other.
Kokkos::DefaultHostExecutionSpace host_instance([[maybe_unused]] int threads) {
#ifdef KOKKOS_ENABLE_OPENMP
  return Kokkos::OpenMP(threads);
#else
  return {};
#endif
}

vicinal_queue make_queue(std::int32_t device, void* stream) {
  if (device != VICINAL_HOST) {
    const detail::UseDevice<> current(device);
    return {device, detail::gpu_instance(device, stream), detail::new_pinned_status()};
  }
  check_outside_openmp_region();
  return {device, host_instance(is_forked() ? 1 : Kokkos::DefaultHostExecutionSpace().concurrency())};
}

}  // namespace
}  // namespace vicinal::c

using namespace vicinal;

vicinal_result vicinal_queue_create(int32_t device, void* stream, vicinal_queue** queue) {
  return c::guarded([&] {
    c::required(queue, "queue") = nullptr;
    if (device < 0 && stream != nullptr) detail::refuse("stream is given, so device must be the ordinal of its GPU");
    const std::lock_guard lock(c::start_mutex());
    *queue = new vicinal_queue(c::make_queue(c::start_for(device), stream));
  });
}

void vicinal_queue_destroy(vicinal_queue* queue) {
  if (queue == nullptr || Kokkos::is_finalized()) return;
  if (queue->device == VICINAL_HOST && c::is_in_openmp_region()) return;  // A few bytes leak, where Kokkos would abort.
  c::guarded([&] {
    const std::lock_guard lock(c::start_mutex());
    const detail::UseDevice<> current(queue->device);
    delete queue;
  });
}

vicinal_result vicinal_queue_set_stream(vicinal_queue* queue, void* stream) {
  return c::on_queue(queue, [&](const auto& /*exec*/, const c::Arrays& /*in*/) {
    if (queue->device == VICINAL_HOST) detail::refuse("queue is the host's, which has no stream");
    detail::move_to_stream(queue->exec, stream);
  });
}

vicinal_result vicinal_queue_set_threads(vicinal_queue* queue, int32_t threads) {
  return c::on_queue(queue, [&](const auto& /*exec*/, const c::Arrays& /*in*/) {
    if (queue->device != VICINAL_HOST) detail::refuse("queue is on device ", queue->device, ", and not the host's");
    if (threads < 1 || threads > detail::most_threads)
      detail::refuse("threads is ", threads, ", but must lie between 1 and ", detail::most_threads);
    if (threads > 1 && c::is_forked())
      detail::refuse("threads is ", threads, ", but a forked process can have only 1; spawn it instead");
    queue->exec = c::host_instance(threads);
  });
}

int32_t vicinal_queue_device(const vicinal_queue* queue) { return queue != nullptr ? queue->device : VICINAL_HOST; }

vicinal_result vicinal_queue_wait(const vicinal_queue* queue) {
  return c::on_queue(queue, [](const auto& exec, const c::Arrays& /*in*/) { exec.fence("vicinal::queue::wait"); });
}
