#include <vicinal/core/hardware/spaces.hpp>

#include "enqueue_walk.hpp"

namespace vicinal::detail::scatter {

#define VICINAL_INSTANTIATE(Exec)                                                         \
  template void walk_reduction<Exec, double>(const Exec&, Reduction, const WalkRequest&); \
  template void walk_spread<Exec, double>(const Exec&, Spread, const WalkRequest&);       \
  template void warm_up_walks<Exec, double>(const Exec&);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail::scatter
