#include <vicinal/core/hardware/spaces.hpp>

#include "enqueue_operation.hpp"

namespace vicinal::detail::scatter {

#define VICINAL_INSTANTIATE(Exec)                                                                    \
  template void enqueue_reduction<Exec, std::int64_t>(const Exec&, Reduction, const ReduceRequest&); \
  template void warm_up_reductions<Exec, std::int64_t>(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail::scatter
