#pragma once

#include <vicinal/vicinal.h>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace vicinal::pools {

/// An error of a call. Only its text survives PyTorch's dispatcher, so that names the type and any capacity too, as in
/// "vicinal.DeviceFault(96): ...". vicinal._errors turns such a text into an exception of Python.
class Failure : public std::runtime_error {
 public:
  Failure(const char* type, const std::string& message, std::int64_t its_need = 0)
      : std::runtime_error(std::string("vicinal.") + type + (its_need > 0 ? "(" + std::to_string(its_need) + ")" : "") +
                           ": " + message),
        needed(its_need) {}

  std::int64_t needed;  ///< After an overflow, the width or the length that would do.
};

[[noreturn]] inline void refuse(const std::string& message) { throw Failure("InvalidArgument", message); }

/// Throws the last message of the C library, unless its call succeeded.
inline void check(vicinal_result result) {
  if (result == VICINAL_OK) return;
  if (result == VICINAL_INVALID_ARGUMENT) refuse(vicinal_message());
  throw Failure("BackendError", vicinal_message());
}

inline std::string device_name(std::int32_t device) {
  return device == VICINAL_HOST ? "cpu" : "cuda:" + std::to_string(device);
}

/// Refuses an array that is not on the device of its call.
inline void check_device(const char* name, std::int32_t found, std::int32_t device) {
  if (found == device) return;
  refuse(std::string(name) + " is on " + device_name(found) + ", but this call runs on " + device_name(device) +
         "; move all its arrays to one device");
}

}  // namespace vicinal::pools
