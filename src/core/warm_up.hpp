#pragma once

#include <Kokkos_Core.hpp>

namespace vicinal::detail {

#ifdef KOKKOS_ENABLE_CUDA
/// Warms up the source files that were registered with warm_up_before_captures.
void warm_up_files_without_plans(const Kokkos::Cuda& exec);
#endif

}  // namespace vicinal::detail
