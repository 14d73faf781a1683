#pragma once

#include <vicinal/core/error.hpp>
#include <vicinal/core/hardware/launch.hpp>

#include "tile.hpp"

namespace vicinal::detail::harmonics {

/// What a kernel's tasks consist of. Each kernel states this as its `task_shape`.
struct TaskShape {
  /// Whether a task takes whole rows of a sum, rather than a fixed number of entries.
  bool by_rows;
  bool several_packs;  ///< Whether a CPU's tile may hold more than one pack.
};

template <class Kernel, class Exec, class... Fields>
void enqueue_kernel(const Exec& exec, const char* label, Job job, const Fields&... fields) {
  using P = typename Kernel::Config;
  constexpr bool warp = has_warps<Exec>;
  const auto pack_width = []<class Lanes>(Lanes) { return Packs<Lanes, typename P::Real>::width; };
  const int width = has_cpu_threads<Exec> ? with_cpu_lanes<Kernel>(pack_width) : 1;
  constexpr TaskShape task_shape = Kernel::task_shape;
  const int most_points = warp ? WarpShape::threads : task_shape.several_packs ? batch_capacity : width;
  job.tiling =
      tiling_of(job, {warp, width, P::template capacity<warp>, P::pitch(job.l_max), most_points, task_shape.by_rows});
  const std::int64_t tasks = task_shape.by_rows ? job.row_tasks() : job.entry_tasks();
  if (tasks > INT32_MAX) refuse("edges has 2^31 rows or tiles of entries, or more; pass them in several calls");
  launch_lanes(Queue<Exec>{exec}, label, tasks, Kernel{job, fields...});
}

/// Enqueues Kernel<T, Unrolled>{job, fields...}, with the type and the form of the recursion that the job needs.
template <template <class, bool> class Kernel, class Exec, class... Fields>
void enqueue_job(const Exec& exec, const char* label, const Job& job, const Fields&... fields) {
  if (job.l_max <= unrolled_degrees) {
    if (job.wide) return enqueue_kernel<Kernel<double, true>>(exec, label, job, fields...);
    return enqueue_kernel<Kernel<float, true>>(exec, label, job, fields...);
  }
  if (job.wide) return enqueue_kernel<Kernel<double, false>>(exec, label, job, fields...);
  enqueue_kernel<Kernel<float, false>>(exec, label, job, fields...);
}

namespace {

// Other classes warm up their source files when a plan is made. Harmonics has no plan, so each file that includes this
// registers itself to be warmed up before a capture.
[[maybe_unused]] const bool warmed_up_by_capture =
    warm_up_before_captures(warm_up_this_file<Kokkos::DefaultExecutionSpace>);

}  // namespace

}  // namespace vicinal::detail::harmonics
