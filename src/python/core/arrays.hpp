#pragma once

#include "errors.hpp"

namespace vicinal::python {

enum class Access { read, write };

/// Refers to a NumPy, PyTorch or CuPy array, which must be on `device`. The caller keeps it alive.
vicinal_array borrow(nb::handle object, const char* name, Access access, std::int32_t device);

}  // namespace vicinal::python
