#include <vector>

#include <vicinal/core/hardware/launch.hpp>

namespace vicinal::detail {
namespace {

using WarmUp = void (*)(const Kokkos::DefaultExecutionSpace&);

std::vector<WarmUp>& files_without_plans() {
  static std::vector<WarmUp> files;
  return files;
}

}  // namespace

bool warm_up_before_captures(WarmUp warm_up) noexcept {
  files_without_plans().push_back(warm_up);
  return true;
}

void warm_up_files_without_plans(const Kokkos::DefaultExecutionSpace& exec) {
  for (const WarmUp warm_up : files_without_plans()) warm_up(exec);
}

}  // namespace vicinal::detail
