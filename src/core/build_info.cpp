#include <algorithm>
#include <cctype>
#include <string_view>

#include <vicinal/core/build_info.hpp>
#include <vicinal/core/error.hpp>
#include <vicinal/core/hardware/cpu.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "build_options.hpp"

namespace vicinal {
namespace {

std::string lower_case(std::string text) {
  std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

}  // namespace

BuildInfo build_info() {
#define VICINAL_NAME(Space) lower_case(Space::name()),
  return {
      .version = VICINAL_VERSION,
      .kokkos_version = detail::concatenate(KOKKOS_VERSION_MAJOR, '.', KOKKOS_VERSION_MINOR, '.', KOKKOS_VERSION_PATCH),
      .backends = {VICINAL_FOR_EACH_SPACE(VICINAL_NAME)},
      .cpu_target = VICINAL_CPU_TARGET,
      .cpu_lanes = detail::cpu_lanes_name(),
      .compiler = VICINAL_COMPILER,
      .build_type = VICINAL_BUILD_TYPE,
      .decompresses = std::string_view(VICINAL_LIBARCHIVE) == "ON",
      .has_chemfiles = std::string_view(VICINAL_CHEMFILES) == "ON",
  };
}

}  // namespace vicinal
