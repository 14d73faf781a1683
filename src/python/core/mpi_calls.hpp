#pragma once

#include <dlfcn.h>
#include <vicinal/c/distributed.h>

#include <string>

#include "errors.hpp"

// The extension is not linked to the library vicinal_mpi, since `import vicinal` must load no MPI. It opens the library
// when vicinal.distributed is imported, and uses the forms of its calls that take a communicator's Fortran handle.
namespace vicinal::python {

/// An MPI_Fint.
using Communicator = int;

struct MpiCalls {
  vicinal_result (*pick_device)(const Communicator*, std::int32_t*);
  vicinal_result (*share_result)(const Communicator*, vicinal_result, const char*);
  vicinal_result (*create_decomposition)(const vicinal_queue*, const Communicator*, const vicinal_points*,
                                         const vicinal_cell*, const vicinal_decomposition_options*,
                                         vicinal_decomposition**);
  vicinal_result (*create_plan)(const vicinal_queue*, const Communicator*, std::int32_t, const vicinal_rank_capacity*,
                                std::int32_t, vicinal_plan**);
};

/// Opens the library that lies beside the vicinal_c in use, or raises ImportError.
inline MpiCalls open_mpi_calls() {
  Dl_info c_library = {};
  dladdr(reinterpret_cast<void*>(&vicinal_version), &c_library);
  const std::string path = c_library.dli_fname;
  void* const library =
      dlopen((path.substr(0, path.rfind('/') + 1) + Py_STRINGIFY(VICINAL_MPI_LIBRARY)).c_str(), RTLD_NOW);
  if (library == nullptr) throw nb::import_error(dlerror());
  MpiCalls calls = {};
  const auto find = [&]<class Function>(Function& function, const char* name) {
    function = reinterpret_cast<Function>(dlsym(library, name));
    if (function == nullptr) throw nb::import_error(dlerror());
  };
  find(calls.pick_device, "vicinal_pick_device_f08");
  find(calls.share_result, "vicinal_share_result_f08");
  find(calls.create_decomposition, "vicinal_decomposition_create_f08");
  find(calls.create_plan, "vicinal_rank_plan_create_f08");
  return calls;
}

inline const MpiCalls& mpi_calls() {
  static const MpiCalls calls = open_mpi_calls();
  return calls;
}

/// As check(), for the further results of a collective call.
inline void check_collective(vicinal_result result, std::int64_t needed = 0) {
  if (result == VICINAL_DEVICE_FAULT) raise("DeviceFault", last_message(), needed);
  if (result == VICINAL_OUT_OF_ROOM) raise("OutOfRoom", last_message());
  if (result == VICINAL_OTHER_ERROR) raise("Error", vicinal_message());
  check(result);
}

}  // namespace vicinal::python
