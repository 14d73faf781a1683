#pragma once

#include "errors.hpp"

namespace vicinal::python {

/// Adds what vicinal.distributed needs. Only a build with MPI has this.
void bind_distributed(nb::module_& module);

}  // namespace vicinal::python
