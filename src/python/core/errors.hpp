#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <vicinal/vicinal.h>

#include <string>

namespace vicinal::python {

namespace nb = nanobind;

/// Raises the class of that name in vicinal._errors.
template <class... More>
[[noreturn]] void raise(const char* type, const std::string& message, const More&... more) {
  const nb::object error = nb::module_::import_("vicinal._errors").attr(type)(message.c_str(), more...);
  PyErr_SetObject(error.type().ptr(), error.ptr());
  throw nb::python_error();
}

[[noreturn]] inline void refuse(const std::string& message) { raise("InvalidArgument", message); }

inline std::string last_message() {
  const std::string message = vicinal_message();
  return nb::cast<std::string>(nb::module_::import_("vicinal._errors").attr("in_python_terms")(message));
}

inline void check(vicinal_result result) {
  if (result == VICINAL_OK) return;
  if (result == VICINAL_INVALID_ARGUMENT) refuse(last_message());
  raise("BackendError", vicinal_message());
}

}  // namespace vicinal::python
