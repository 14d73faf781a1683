#pragma once

#include "errors.hpp"

namespace vicinal::python {

/// An array that the package has just made needs no checks, and autograd need not hear of a write to it.
enum class Access { read, write, write_new };

/// Refers to a NumPy, PyTorch or CuPy array, which must be on `device`. The caller keeps it alive.
vicinal_array borrow(nb::handle object, const char* name, Access access, std::int32_t device);

}  // namespace vicinal::python
