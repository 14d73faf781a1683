#include "process.hpp"

#include <nanobind/ndarray.h>
#include <vicinal/vicinal_torch.h>

#include "../../pools/memory.hpp"
#include "../../torch/verlet.hpp"
#include "plan.hpp"

namespace vicinal::python {
namespace {

/// An array of NumPy on recycled pages, or None if they are too many.
nb::object recycled_bytes(std::size_t bytes) {
  pools::Pages* const pages = pools::take_pages(bytes);
  if (pages == nullptr) return nb::none();
  const nb::capsule owner(pages, [](void* own) noexcept { pools::give_back(static_cast<pools::Pages*>(own)); });
  return nb::ndarray<nb::numpy, std::uint8_t>(pages->data, {bytes}, owner).cast();
}

void before_fork() {
  hold_calls();
  {
    const nb::gil_scoped_release released;
    pools::hold_calls();
  }
  vicinal_release_threads();  // PyTorch shares them, and would wait for them in the child.
}

void after_fork(bool in_child) {
  if (in_child) {  // OpenMP's threads stay with the parent.
    pools::set_threads(1);
    pools::forget_gpus();
  }
  pools::resume_calls();
  resume_calls(in_child);
}

}  // namespace

void bind_process(nb::module_& module) {
  module.def("set_threads", pools::set_threads);
  module.def("hold_calls", hold_calls);
  module.def("before_fork", before_fork);
  module.def("after_fork", after_fork);
  module.def("memory_of", pools::memory_of);
  module.def("need_memory", pools::need_memory);
  module.def("recycled_bytes", recycled_bytes);
  module.def("start_gpu", [](std::int32_t device) { pools::start_gpu(Lease(device, 0)); });
  module.def("check_replays", [] { without_gil(pools::check_replays); });
  module.def("load_operators", [] {
    if (const char* const problem = vicinal_torch_load()) throw nb::import_error(problem);
  });
  module.def("forget_verlet_list", torch::forget_verlet_list);
}

}  // namespace vicinal::python
