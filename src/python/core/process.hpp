#pragma once

#include <nanobind/nanobind.h>

namespace vicinal::python {

/// The functions on what all calls of the process share: threads, memory, GPUs and PyTorch's operators.
void bind_process(nanobind::module_& module);

}  // namespace vicinal::python
