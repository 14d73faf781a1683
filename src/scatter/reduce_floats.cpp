#include <vicinal/core/hardware/spaces.hpp>

#include "enqueue_operation.hpp"

namespace vicinal::detail::scatter {

#define VICINAL_INSTANTIATE(Exec)                                                             \
  template void enqueue_reduction<Exec, float>(const Exec&, Reduction, const ReduceRequest&); \
  template void enqueue_spread<Exec, float>(const Exec&, Spread, const ReduceRequest&);       \
  template void warm_up_reductions<Exec, float>(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail::scatter
