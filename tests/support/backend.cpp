#include "support/backend.hpp"

#include <concepts>

#include <vicinal/core/hardware/spaces.hpp>

namespace vicinal::test {

std::vector<Backend> backends() {
#define VICINAL_BACKEND(Exec) {Exec::name(), std::same_as<Exec::memory_space, Kokkos::HostSpace>},
  return {VICINAL_FOR_EACH_SPACE(VICINAL_BACKEND)};
}

}  // namespace vicinal::test
