#include <vicinal/core/hardware/spaces.hpp>

#include "enqueue_operation.hpp"

namespace vicinal::detail::scatter {

#define VICINAL_INSTANTIATE(Exec) template struct GroupWalk<Exec, std::int64_t>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail::scatter
