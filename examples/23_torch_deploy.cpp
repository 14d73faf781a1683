// Runs the package that 22_torch_export.py has written, with no Python, on more atoms than it was exported with.
//
//     23_torch_deploy potential.pt2

#include <ATen/ops/arange.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <torch/csrc/inductor/aoti_package/model_package_loader.h>
#include <vicinal/vicinal_torch.h>

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <vector>

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: 23_torch_deploy PACKAGE");
  if (const char* const problem = vicinal_torch_load()) throw std::runtime_error(problem);
  torch::inductor::AOTIModelPackageLoader model(argv[1]);

  constexpr double atoms = 50;
  const at::Tensor k = at::arange(atoms, at::kDouble);
  const at::Tensor positions = at::stack({k.cos(), k.sin(), k}, 1);
  const at::Tensor cell = at::tensor({4.0, 4.0, atoms}, at::kDouble).diag();

  const std::vector<at::Tensor> results = model.run({positions, cell});
  std::printf("energy %.8f, largest force %.8f\n", results[0].item<double>(), results[1].abs().max().item<double>());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
