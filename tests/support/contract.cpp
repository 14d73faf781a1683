#include "support/contract.hpp"

#include <algorithm>

namespace vicinal::test {
namespace {

// Tools callbacks are plain functions, so they share this.
struct Watch {
  std::uint32_t instance = 0;
  int kernels = 0;
  std::vector<std::string> breaches;
} watch;

void on_kernel(const char* name, std::uint32_t instance, std::uint64_t* /*handle*/) {
  const std::string label = name;
  ++watch.kernels;
  const bool ours = label.starts_with("vicinal::") && std::count(label.begin(), label.end(), ':') == 4;
  if (!ours && !label.starts_with("KokkosSparse::spmv<")) watch.breaches.push_back("unlabelled kernel " + label);
  if (instance != watch.instance) watch.breaches.push_back("kernel on another instance " + label);
}

void on_memory(Kokkos::Tools::SpaceHandle /*space*/, const char* name, const void* /*memory*/, std::uint64_t bytes) {
  if (bytes > 0) watch.breaches.push_back(std::string("allocation ") + name);  // A team launch can report 0 bytes.
}

}  // namespace

std::vector<std::string> breaches(std::uint32_t instance, const std::function<void()>& run) {
  namespace tools = Kokkos::Tools::Experimental;
  watch = {instance, 0, {}};
  struct Restore {
    tools::EventSet earlier = tools::get_callbacks();
    ~Restore() { tools::set_callbacks(earlier); }
  } const restore;

  // Kokkos's reductions and scans borrow scratch that a later call may free under a graph.
  const auto borrows_scratch = [](const char* name, std::uint32_t /*instance*/, std::uint64_t* /*handle*/) {
    watch.breaches.push_back(std::string("borrowed scratch ") + name);
  };
  tools::set_begin_parallel_for_callback(on_kernel);
  tools::set_begin_parallel_reduce_callback(borrows_scratch);
  tools::set_begin_parallel_scan_callback(borrows_scratch);
  tools::set_allocate_data_callback(on_memory);
  tools::set_deallocate_data_callback(on_memory);
  tools::set_begin_fence_callback([](const char* name, std::uint32_t /*instance*/, std::uint64_t* /*handle*/) {
    // Kokkos itself fences around these callbacks.
    if (!std::string(name).starts_with("Kokkos::Tools::")) watch.breaches.push_back(std::string("fence ") + name);
  });
  tools::set_begin_deep_copy_callback([](Kokkos::Tools::SpaceHandle, const char* to, const void*,
                                         Kokkos::Tools::SpaceHandle, const char*, const void*,
                                         std::uint64_t) { watch.breaches.push_back(std::string("copy to ") + to); });

  run();
  if (watch.kernels == 0) watch.breaches.emplace_back("no kernel");
  return watch.breaches;
}

}  // namespace vicinal::test
