#pragma once

#include <nanobind/nanobind.h>

namespace vicinal::python {

/// Adds the class Reader.
void bind_reader(nanobind::module_& module);

}  // namespace vicinal::python
