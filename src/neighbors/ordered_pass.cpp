#include <vicinal/core/hardware/spaces.hpp>

#include "order_rows.hpp"
#include "passes.hpp"

namespace vicinal::detail {

template <class Exec>
void OrderedPass<Exec>::run(const Exec& exec, const Search& search, const ListOutput& list,
                            const RadiusOptions& options) {
  const char* const label = "vicinal::radius_search::write_ordered";
  const auto* const starts = search.row_scratch<std::int64_t>();
  const WriteRows<true> writer{list, starts, search.status};
  if (options.max_neighbors && options.keep == Keep::nearest) {
    search.traverse(exec, label, list.rows, OrderRows<true, true>{writer, options.order == RowOrder::sorted});
  } else if (list.has_geometry()) {
    search.traverse(exec, label, list.rows, OrderRows<true, false>{writer, true});
  } else {
    search.traverse(exec, label, list.rows, OrderRows<false, false>{{list, starts, search.status}, true});
  }
}

template <class Exec>
void OrderedPass<Exec>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec) template struct OrderedPass<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
