#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include <vicinal/core/build_info.hpp>

#include "../runtime/compiled_architecture.hpp"
#include "arrays.hpp"
#include "result.hpp"

namespace vicinal::c {
namespace {

std::string joined_by_spaces(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : " ") + word;
  return text;
}

vicinal_build describe_build() {
  // Never destroyed, since the caller may keep the texts.
  static const BuildInfo* const info = new BuildInfo(build_info());
  static const std::string* const backends = new std::string(joined_by_spaces(info->backends));
  vicinal_build build = {};
  build.kokkos_version = info->kokkos_version.c_str();
  build.backends = backends->c_str();
  build.cpu_target = info->cpu_target.c_str();
  build.cpu_lanes = info->cpu_lanes.c_str();
  build.compiler = info->compiler.c_str();
  build.build_type = info->build_type.c_str();
#ifdef KOKKOS_ENABLE_CUDA
  build.cuda_version = CUDART_VERSION;
#endif
  build.cuda_architecture = detail::compiled_architecture();
  return build;
}

}  // namespace
}  // namespace vicinal::c

vicinal_result vicinal_build_info(vicinal_build* build) {
  return vicinal::c::guarded([&] {
    const std::size_t size = vicinal::c::read_struct(build, "build").struct_size;
    vicinal_build described = vicinal::c::describe_build();
    described.struct_size = size;
    std::memcpy(build, &described, std::min(size, sizeof(described)));
  });
}
