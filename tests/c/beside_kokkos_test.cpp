// An application that runs Kokkos itself, and calls the C library. It needs its own main, since it ends Kokkos.

#include <vicinal/vicinal.h>

#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstdlib>

namespace {

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "expected that %s; the last message is: %s\n", what, vicinal_message());
  std::_Exit(1);
}

/// Counts the pairs of two points at one place.
template <class Exec>
void search_on(std::int32_t device) {
  const Kokkos::View<float* [3], Exec> x("x", 2);
  const Kokkos::View<std::int32_t, Exec> total("total");
  vicinal_queue* queue = nullptr;
  vicinal_plan* plan = nullptr;
  auto capacity = VICINAL_NEW(vicinal_capacity);
  auto points = VICINAL_NEW(vicinal_points);
  auto options = VICINAL_NEW(vicinal_radius_options);
  auto list = VICINAL_NEW(vicinal_list);
  capacity.points = 2;
  points.positions = vicinal_matrix(x.data(), VICINAL_FLOAT32, 2, 3);
  options.cutoff = 1;
  list.size = vicinal_scalar(total.data(), VICINAL_INT32);
  expect(vicinal_queue_create(device, nullptr, &queue) == VICINAL_OK &&
             vicinal_plan_create(queue, VICINAL_RADIUS_PLAN, &capacity, nullptr, 0, &plan) == VICINAL_OK &&
             vicinal_radius_search(queue, plan, nullptr, &points, nullptr, &options, &list) == VICINAL_OK &&
             vicinal_plan_check(queue, plan, nullptr) == VICINAL_OK,
         "the search runs");
  vicinal_plan_destroy(plan);
  vicinal_queue_destroy(queue);
  std::int32_t pairs = 0;
  Kokkos::deep_copy(pairs, total);
  expect(pairs == 2, "there are two pairs");
}

int kernels_seen = 0;

}  // namespace

int main(int argc, char** argv) try {
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    Kokkos::Tools::Experimental::set_begin_parallel_for_callback([](const char* label, std::uint32_t, std::uint64_t*) {
      if (std::string_view(label).starts_with("vicinal::")) ++kernels_seen;
    });
    search_on<Kokkos::DefaultHostExecutionSpace>(VICINAL_HOST);
#ifdef KOKKOS_ENABLE_CUDA
    search_on<Kokkos::Cuda>(Kokkos::Cuda().cuda_device());
#endif
    expect((kernels_seen == 0) == (VICINAL_STATIC_KOKKOS != 0),
           "a static Kokkos is private, and a shared one is joined");
    expect(Kokkos::is_initialized(), "Kokkos still runs");
#ifdef KOKKOS_ENABLE_OPENMP
    vicinal_queue* outer = nullptr;
    expect(vicinal_queue_create(VICINAL_HOST, nullptr, &outer) == VICINAL_OK, "there is a queue");
#pragma omp parallel num_threads(2)
    {
      vicinal_queue* inner = nullptr;
      expect(vicinal_queue_create(VICINAL_HOST, nullptr, &inner) == VICINAL_INVALID_ARGUMENT &&
                 vicinal_queue_wait(outer) == VICINAL_INVALID_ARGUMENT,
             "calls inside a parallel region are refused");
    }
    vicinal_queue_destroy(outer);
#endif
  }
  vicinal_queue* queue = nullptr;
  const bool works = vicinal_queue_create(VICINAL_HOST, nullptr, &queue) == VICINAL_OK;
  expect(works == (VICINAL_STATIC_KOKKOS != 0), "only a private Kokkos outlives the application's");
  vicinal_queue_destroy(queue);
} catch (const std::exception& error) {
  expect(false, error.what());
}
