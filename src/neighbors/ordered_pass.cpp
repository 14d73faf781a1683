#include <vicinal/core/hardware/spaces.hpp>

#include "count_rows.hpp"
#include "orders.hpp"
#include "passes.hpp"
#include "write_rows.hpp"

namespace vicinal::detail {
namespace {

template <class Exec, class Consumer>
void traverse_in_order(const Exec& exec, const char* label, const Search& search, const ListOutput& list,
                       const RadiusOptions& options, const Consumer& consumer) {
  constexpr bool only_counts = std::is_same_v<Consumer, CountRows>;
  if (search.space.bins.on_curve) {
    const std::int64_t k = only_counts && list.counts.given() ? INT64_MAX : list.max_neighbors;
    const NearestFirst order{k, only_counts, !only_counts && options.order == RowOrder::sorted};
    search.traverse_in(order, exec, label, list.rows, consumer);
  } else {
    search.traverse_in(IndexOrder{list.max_neighbors, only_counts}, exec, label, list.rows, consumer);
  }
}

}  // namespace

template <class Exec>
void OrderedPass<Exec>::count(const Exec& exec, const Search& search, const ListOutput& list,
                              const RadiusOptions& options) {
  traverse_in_order(exec, "vicinal::radius_search::count_truncated", search, list, options,
                    CountRows{list.counts, list.max_neighbors, search.row_scratch<std::int64_t>(), search.status});
}

template <class Exec>
void OrderedPass<Exec>::write(const Exec& exec, const Search& search, const ListOutput& list,
                              const RadiusOptions& options) {
  traverse_in_order(exec, "vicinal::radius_search::write_ordered", search, list, options,
                    WriteRows<true>{list, search.row_scratch<std::int64_t>(), search.status});
}

template <class Exec>
void OrderedPass<Exec>::warm_up(const Exec& exec) {
  warm_up_this_file(exec);
}

#define VICINAL_INSTANTIATE(Exec) template struct OrderedPass<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
