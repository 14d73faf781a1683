#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <vicinal/vicinal.h>

#include <string>

#include "../../pools/failure.hpp"

namespace vicinal::python {

namespace nb = nanobind;

/// Raises the class of that name in vicinal._errors.
template <class... More>
[[noreturn]] void raise(const char* type, const std::string& message, const More&... more) {
  const nb::object error = nb::module_::import_("vicinal._errors").attr(type)(message.c_str(), more...);
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

using pools::check;
using pools::refuse;

inline std::string last_message() {
  const std::string message = vicinal_message();
  return nb::cast<std::string>(nb::module_::import_("vicinal._errors").attr("in_python_terms")(message));
}

/// Has nanobind raise a Failure as the class that it names.
inline void translate_failures() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const pools::Failure& failure) {
      const nb::object error = nb::module_::import_("vicinal._errors").attr("error_in")(failure.what());
      PyErr_SetObject(error.type().ptr(), error.ptr());
    }
  });
}

}  // namespace vicinal::python
