#include "result.hpp"

#include <cstdio>
#include <new>
#include <string_view>

#include <vicinal/core/status.hpp>

#include "build_options.hpp"

namespace vicinal::c {
namespace {

thread_local char last_message[4096] = "";  // Fixed, so that running out of memory can be reported too.

vicinal_result fail(vicinal_result result, const char* message) noexcept {
  std::snprintf(last_message, sizeof(last_message), "%s", message);
  return result;
}

}  // namespace

vicinal_result result_of_exception() noexcept {
  try {
    throw;
  } catch (const ErrorWithResult& error) {
    return fail(error.result, error.what());
  } catch (const InvalidArgument& error) {
    return fail(VICINAL_INVALID_ARGUMENT, error.what());
  } catch (const DeviceFault& error) {
    return fail(VICINAL_DEVICE_FAULT, error.what());
  } catch (const BackendError& error) {
    return fail(VICINAL_BACKEND_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(VICINAL_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    // Kokkos has no type of its own for this.
    const bool lacks_memory = std::string_view(error.what()).find("failed to allocate") != std::string_view::npos;
    return fail(lacks_memory ? VICINAL_OUT_OF_MEMORY : VICINAL_OTHER_ERROR, error.what());
  } catch (...) {
    return fail(VICINAL_OTHER_ERROR, "an unknown error");
  }
}

}  // namespace vicinal::c

const char* vicinal_message() { return vicinal::c::last_message; }
const char* vicinal_version() { return VICINAL_VERSION; }
