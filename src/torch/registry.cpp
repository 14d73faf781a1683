#include "registry.hpp"

#include <vicinal/vicinal_torch.h>

#include <mutex>

namespace vicinal::torch {

Registry::Registry() {
  succeed(abi().define_library("vicinal", "vicinal_torch", 0, &definitions_));
  succeed(abi().implement_library("vicinal", "CPU", "vicinal_torch", 0, &on_cpu_));
  succeed(abi().implement_library("vicinal", "CUDA", "vicinal_torch", 0, &on_cuda_));
  succeed(abi().implement_library("vicinal", "Autograd", "vicinal_torch", 0, &under_autograd_));
}

void Registry::add(const char* name, const std::string& signature, BoxedKernel kernel, BoxedKernel under_autograd) {
  succeed(abi().define(definitions_, (name + signature).c_str()));
  succeed(abi().implement(on_cpu_, name, kernel));
  succeed(abi().implement(on_cuda_, name, kernel));
  if (under_autograd != nullptr) succeed(abi().implement(under_autograd_, name, under_autograd));
}

/// The stable interface cannot record a backward, and PyTorch would go on without one. vicinal.torch overrides this
/// kernel for each device.
void Registry::refuse_gradients() {
  if (!abi().is_grad_enabled()) return;
  refuse(
      "the derivatives of this operator are defined in Python; import vicinal.torch, or in C++ turn gradients off, "
      "and export a model with its forces already in the graph");
}

namespace {

[[gnu::constructor]] void load_if_pytorch_is_there() { vicinal_torch_load(); }

}  // namespace
}  // namespace vicinal::torch

const char* vicinal_torch_load() {
  using namespace vicinal::torch;
  static std::mutex mutex;
  static bool is_loaded = false;
  thread_local std::string problem;
  const std::lock_guard lock(mutex);
  try {
    if (is_loaded) return nullptr;
    Registry registry;
    for (const auto add :
         {add_clustering, add_edges, add_ghosts, add_harmonics, add_scatter, add_searches, add_verlet}) {
      add(registry);
    }
    is_loaded = true;
    return nullptr;
  } catch (const std::exception& error) {
    problem = error.what();
    return problem.c_str();
  }
}
