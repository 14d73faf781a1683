// Reads arrays in place. `__dlpack__` would take several microseconds for each, and may wait for a stream.

#include "arrays.hpp"

#include <algorithm>
#include <bit>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "dlpack.hpp"

namespace vicinal::python {
namespace {

struct Located {
  vicinal_array array = {};
  std::int32_t device = VICINAL_HOST;
};

/// These live as long as the process.
nb::handle interned(const char* text) { return PyUnicode_InternFromString(text); }

[[noreturn]] void refuse_type(const char* name, const std::string& type) {
  refuse(std::string(name) + " has the type " + type +
         ", but vicinal takes only floats, int32, int64 and for flags bool, in native byte order");
}

/// For the dtypes of PyTorch and CuPy.
std::int32_t type_of(nb::handle dtype, const char* name) {
  static const nb::handle known = nb::dict().release();
  if (PyObject* const found = PyDict_GetItem(known.ptr(), dtype.ptr()))
    return nb::cast<std::int32_t>(nb::handle(found));
  constexpr std::pair<std::string_view, std::int32_t> types[] = {
      {"float32", VICINAL_FLOAT32},  {"float64", VICINAL_FLOAT64}, {"int32", VICINAL_INT32},
      {"int64", VICINAL_INT64},      {"bool", VICINAL_BOOL},       {"float16", VICINAL_FLOAT16},
      {"bfloat16", VICINAL_BFLOAT16}};
  const std::string text = nb::str(dtype).c_str();
  for (const auto& [spelling, type] : types) {
    if (text.substr(text.rfind('.') + 1) != spelling) continue;
    known[dtype] = type;
    return type;
  }
  refuse_type(name, text);
}

void set_rank(vicinal_array& array, std::size_t rank, const char* name) {
  if (rank > std::size(array.shape))
    refuse(std::string(name) + " has " + std::to_string(rank) + " axes, but may have 4 at most");
  array.rank = static_cast<std::int32_t>(rank);
}

void set_axis(vicinal_array& array, int axis, std::int64_t extent, std::int64_t stride, std::int64_t unit,
              const char* name) {
  if (extent > 1 && (stride < 0 || stride % unit != 0)) {
    refuse(std::string(name) + " has a stride that is negative or no whole number of elements; pass a copy of it");
  }
  array.shape[axis] = extent;
  array.strides[axis] = extent > 1 ? stride / unit : 1;
}

void set_axes(vicinal_array& array, nb::handle shape, nb::handle strides, std::int64_t unit, const char* name) {
  set_rank(array, nb::len(shape), name);
  for (int r = 0; r < array.rank; ++r)
    set_axis(array, r, nb::cast<std::int64_t>(shape[r]), nb::cast<std::int64_t>(strides[r]), unit, name);
}

Located from_buffer(nb::handle object, const char* name, Access access) {
  static const nb::handle mask = interned("mask");
  if (nb::hasattr(object.type(), mask)) nb::module_::import_("vicinal._places").attr("refuse_masked")(name, object);
  Py_buffer view;
  if (PyObject_GetBuffer(object.ptr(), &view, PyBUF_RECORDS_RO) != 0) throw nb::python_error();
  const std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> release(&view, PyBuffer_Release);
  if (access == Access::write && view.readonly != 0) refuse(std::string(name) + " is an output, but is read-only");

  std::string_view format = view.format;
  constexpr std::string_view native_orders = std::endian::native == std::endian::little ? "@=^<" : "@=^>!";
  if (format.find_first_of(native_orders) == 0) format.remove_prefix(1);
  const bool integers = format == "i" || format == "l" || format == "q" || format == "n";
  Located found;
  found.array.data = view.buf;
  found.array.type = integers        ? (view.itemsize == 8 ? VICINAL_INT64 : VICINAL_INT32)
                     : format == "d" ? VICINAL_FLOAT64
                     : format == "f" ? VICINAL_FLOAT32
                     : format == "e" ? VICINAL_FLOAT16
                     : format == "?" ? VICINAL_BOOL
                                     : 0;
  if (found.array.type == 0) refuse_type(name, nb::str(nb::getattr(object, "dtype", nb::str(view.format))).c_str());
  set_rank(found.array, view.ndim, name);
  // ctypes leaves the strides out.
  for (std::int64_t r = view.ndim - 1, packed = view.itemsize; r >= 0; packed *= view.shape[r--]) {
    const std::int64_t stride = view.strides != nullptr ? view.strides[r] : packed;
    set_axis(found.array, static_cast<int>(r), view.shape[r], stride, view.itemsize, name);
  }
  return found;
}

/// Tells autograd, so that a backward which saved the old values fails.
void announce_write(nb::handle tensor, const char* name) {
  static const nb::handle requires_grad = interned("requires_grad");
  static nb::handle increment_version;
  if (nb::cast<bool>(tensor.attr(requires_grad)) &&
      nb::cast<bool>(nb::module_::import_("torch").attr("is_grad_enabled")())) {
    refuse(std::string(name) + " is an output that requires a gradient, which this call lacks; use vicinal.torch");
  }
  if (!increment_version)
    increment_version = nb::getattr(nb::module_::import_("torch.autograd.graph"), "increment_version").release();
  increment_version(tensor);
}

/// None for what the attributes must explain: an unusual type or device, or a tensor without memory of its own.
std::optional<Located> from_description(const nb::dlpack::dltensor& tensor, const char* name) {
  constexpr nb::dlpack::dtype half{2, 16, 1}, brain_float{4, 16, 1};
  constexpr std::pair<nb::dlpack::dtype, std::int32_t> types[] = {{nb::dtype<float>(), VICINAL_FLOAT32},
                                                                  {nb::dtype<std::int64_t>(), VICINAL_INT64},
                                                                  {nb::dtype<double>(), VICINAL_FLOAT64},
                                                                  {nb::dtype<std::int32_t>(), VICINAL_INT32},
                                                                  {half, VICINAL_FLOAT16},
                                                                  {brain_float, VICINAL_BFLOAT16}};
  const auto* const type = std::ranges::find(types, tensor.dtype, [](const auto& pair) { return pair.first; });
  const bool on_gpu = tensor.device.device_type == nb::device::cuda::value;
  const bool on_host = tensor.device.device_type == nb::device::cpu::value;
  if (type == std::end(types) || !(on_gpu || on_host) || tensor.data == nullptr || tensor.strides == nullptr) return {};
  Located found;
  if (on_gpu) found.device = tensor.device.device_id;
  found.array.data = static_cast<char*>(tensor.data) + tensor.byte_offset;
  found.array.type = type->second;
  set_rank(found.array, tensor.ndim, name);
  for (int r = 0; r < tensor.ndim; ++r) set_axis(found.array, r, tensor.shape[r], tensor.strides[r], 1, name);
  return found;
}

Located from_attributes(nb::handle tensor, const char* name) {
  static const nb::handle is_cuda = interned("is_cuda"), is_cpu = interned("is_cpu"),
                          get_device = interned("get_device"), data_ptr = interned("data_ptr");
  static const nb::handle dtype = interned("dtype"), shape = interned("shape"), stride = interned("stride");
  Located found;
  if (nb::cast<bool>(tensor.attr(is_cuda))) {
    found.device = nb::cast<std::int32_t>(tensor.attr(get_device)());
  } else if (!nb::cast<bool>(tensor.attr(is_cpu))) {
    refuse(std::string(name) + " is on " + nb::str(nb::getattr(tensor, "device")).c_str() +
           ", but must be on the CPU or on CUDA");
  }
  found.array.data = PyLong_AsVoidPtr(tensor.attr(data_ptr)().ptr());
  found.array.type = type_of(nb::getattr(tensor, dtype), name);
  set_axes(found.array, nb::getattr(tensor, shape), tensor.attr(stride)(), 1, name);
  return found;
}

Located from_torch(nb::handle tensor, const char* name, Access access) {
  static const nb::handle is_neg = interned("is_neg");
  if (access != Access::write_new && nb::cast<bool>(tensor.attr(is_neg)()))
    refuse(std::string(name) + " is lazily negated; pass its resolve_neg()");
  if (access == Access::write) announce_write(tensor, name);
  const auto description = described(tensor);
  const auto found = description ? from_description(*description, name) : std::nullopt;
  return found ? *found : from_attributes(tensor, name);
}

Located from_cupy(nb::handle array, const char* name) {
  Located found;
  found.device = nb::cast<std::int32_t>(array.attr("device").attr("id"));
  found.array.data = PyLong_AsVoidPtr(nb::getattr(nb::getattr(array, "data"), "ptr").ptr());
  found.array.type = type_of(nb::getattr(array, "dtype"), name);
  set_axes(found.array, nb::getattr(array, "shape"), nb::getattr(array, "strides"),
           nb::cast<std::int64_t>(array.attr("itemsize")), name);
  return found;
}

Located locate(nb::handle object, const char* name, Access access) try {
  static const nb::handle data_ptr = interned("data_ptr"), cupy_method = interned("reduced_view");
  const nb::handle type = object.type();
  if (nb::hasattr(type, data_ptr)) return from_torch(object, name, access);
  if (nb::hasattr(type, cupy_method)) return from_cupy(object, name);
  if (PyObject_CheckBuffer(object.ptr()) != 0) return from_buffer(object, name, access);
  refuse(std::string(name) + " is a " + nb::inst_name(object).c_str() +
         ", but must be an array of NumPy, PyTorch or CuPy");
} catch (const nb::python_error& error) {
  // Such as for a sparse tensor, or an array of dates.
  if (!error.matches(PyExc_Exception) || error.matches(nb::module_::import_("vicinal._errors").attr("Error"))) throw;
  refuse(std::string(name) + " cannot be read as a dense array of numbers: " + nb::str(error.value()).c_str());
}

}  // namespace

vicinal_array borrow(nb::handle object, const char* name, Access access, std::int32_t device) {
  Located found = locate(object, name, access);
  pools::check_device(name, found.device, device);
  found.array.flags = VICINAL_BROADCAST;
  return found.array;
}

}  // namespace vicinal::python
