#include "stable_abi.hpp"

#include <dlfcn.h>
#include <link.h>

#include <string>
#include <string_view>

#include "../pools/failure.hpp"

namespace vicinal::torch {
namespace {

/// A library of PyTorch that the process has loaded. Python does not put their symbols in the global scope.
class LoadedLibrary {
 public:
  explicit LoadedLibrary(std::string_view name) {
    struct Search {
      std::string_view name;
      const char* path;
    } search = {name, nullptr};
    const auto look = [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
      Search& own = *static_cast<Search*>(data);
      if (std::string_view(library->dlpi_name).find(own.name) != std::string_view::npos) own.path = library->dlpi_name;
      return own.path != nullptr ? 1 : 0;
    };
    if (dl_iterate_phdr(look, &search) != 0) handle_ = dlopen(search.path, RTLD_NOW | RTLD_NOLOAD);
    if (handle_ == nullptr) {
      throw pools::Failure("BackendError", "this process has no " + std::string(name) + "; load PyTorch first");
    }
  }

  template <class Function>
  bool find(Function& function, const char* name) const {
    function = reinterpret_cast<Function>(dlsym(handle_, name));
    return function != nullptr;
  }

  template <class Function>
  void require(Function& function, const std::string& name) const {
    if (find(function, ("aoti_torch_" + name).c_str())) return;
    throw pools::Failure("BackendError", "this PyTorch lacks aoti_torch_" + name + "; vicinal needs 2.7 or later");
  }

  std::int32_t constant(const std::string& name) const {
    std::int32_t (*read)() = nullptr;
    require(read, name);
    return read();
  }

 private:
  void* handle_ = nullptr;
};

StableAbi look_up() {
  const LoadedLibrary library("libtorch_cpu.so");
  StableAbi found = {};
  library.require(found.define_library, "library_init_fragment");
  library.require(found.implement_library, "library_init_impl");
  library.require(found.define, "library_def");
  library.require(found.implement, "library_impl");
  library.require(found.is_grad_enabled, "grad_mode_is_enabled");
  library.require(found.data, "get_data_ptr");
  library.require(found.rank, "get_dim");
  library.require(found.sizes, "get_sizes");
  library.require(found.strides, "get_strides");
  library.require(found.dtype, "get_dtype");
  library.require(found.device_type, "get_device_type");
  library.require(found.device_index, "get_device_index");
  library.require(found.item_int32, "item_int32");
  library.require(found.item_int64, "item_int64");
  library.require(found.empty, "empty_strided");
  library.require(found.view, "_reinterpret_tensor");
  library.require(found.copy, "copy_");
  library.require(found.release, "delete_tensor_object");
  library.find(found.from_blob, "torch_from_blob");

  found.dtypes[0] = -1;
  int type = VICINAL_FLOAT32;
  for (const std::string name : {"float32", "float64", "int32", "int64", "bool", "float16", "bfloat16"}) {
    found.dtypes[type++] = library.constant("dtype_" + name);
  }
  found.cpu = library.constant("device_type_cpu");
  found.cuda = library.constant("device_type_cuda");
  found.strided = library.constant("layout_strided");
  return found;
}

}  // namespace

const StableAbi& abi() {
  static const StableAbi functions = look_up();
  return functions;
}

void* current_stream(std::int32_t device) {
  static const auto get = [] {
    StableAbi::Error (*function)(std::int32_t, void**) = nullptr;
    LoadedLibrary("libtorch_cuda.so").require(function, "get_current_cuda_stream");
    return function;
  }();
  void* stream = nullptr;
  succeed(get(device, &stream));
  return stream;
}

void succeed(StableAbi::Error error) {
  if (error != 0) throw pools::Failure("BackendError", "a call of PyTorch failed, which has logged the reason");
}

}  // namespace vicinal::torch
