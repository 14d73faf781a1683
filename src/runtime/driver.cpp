// Kokkos calls three functions of the CUDA driver directly, which would keep a program from loading where there is no
// driver. With these in their place, the linker drops libcuda. They open it when they are called.

#include <Kokkos_Macros.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <cuda.h>
#include <dlfcn.h>

namespace {

template <class... Arguments>
CUresult call_driver(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  const auto function = reinterpret_cast<CUresult (*)(Arguments...)>(driver != nullptr ? dlsym(driver, name) : nullptr);
  return function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_INITIALIZED;
}

}  // namespace

// They stay out of the dynamic symbols, so that other libraries still get the driver's.
asm(".hidden cuCtxGetDevice, cuCtxPushCurrent_v2, cuStreamGetCtx");

CUresult cuCtxGetDevice(CUdevice* device) { return call_driver("cuCtxGetDevice", device); }
CUresult cuCtxPushCurrent(CUcontext context) { return call_driver("cuCtxPushCurrent_v2", context); }
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) { return call_driver("cuStreamGetCtx", stream, context); }
#endif
