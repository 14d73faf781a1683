#include <vicinal/core/detail/spaces.hpp>

#include "order_rows.hpp"
#include "passes.hpp"

namespace vicinal::detail {

template <class Exec>
void OrderedPass<Exec>::run(const Queue<Exec>& queue, const Search& search, const RadiusOptions& options) {
  const char* const label = "vicinal::radius_search::write_ordered";
  const WriteRows<true> writer{search.list, search.starts, search.status};
  if (options.max_neighbors && options.keep == Keep::nearest) {
    search.traverse(queue, label, OrderRows<true, true>{writer, options.order == RowOrder::sorted});
  } else if (search.list.has_geometry()) {
    search.traverse(queue, label, OrderRows<true, false>{writer, true});
  } else {
    search.traverse(queue, label, OrderRows<false, false>{{search.list, search.starts, search.status}, true});
  }
}

template <class Exec>
void OrderedPass<Exec>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec) template struct OrderedPass<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
