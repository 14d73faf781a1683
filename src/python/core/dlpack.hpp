#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <optional>

// DLPack's table of C functions, which PyTorch has from 2.10. One call of it does what takes seven attributes.
namespace vicinal::python {

namespace nb = nanobind;

struct ExchangeTable {
  std::uint32_t major, minor;
  const void* older;
  const void* unused[3];
  int (*describe)(void* object, nb::dlpack::dltensor* tensor);
};

/// None if the tensor's type has no such table, or if DLPack cannot describe it.
inline std::optional<nb::dlpack::dltensor> described(nb::handle tensor) {
  static nb::handle last_type;
  static const ExchangeTable* table = nullptr;
  if (!tensor.type().is(last_type)) {
    last_type.dec_ref();
    last_type = tensor.type().inc_ref();
    const nb::object capsule = nb::getattr(last_type, "__dlpack_c_exchange_api__", nb::none());
    constexpr const char* name = "dlpack_exchange_api";
    table = PyCapsule_IsValid(capsule.ptr(), name) != 0
                ? static_cast<const ExchangeTable*>(PyCapsule_GetPointer(capsule.ptr(), name))
                : nullptr;
  }
  if (table == nullptr || table->major != 1 || table->describe == nullptr) return {};
  nb::dlpack::dltensor found;
  if (table->describe(tensor.ptr(), &found) == 0) return found;
  PyErr_Clear();
  return {};
}

}  // namespace vicinal::python
