#include <vicinal/core/hardware/spaces.hpp>

#include "count_rows.hpp"
#include "make_search.hpp"
#include "named_arrays.hpp"
#include "packed_list.hpp"
#include "passes.hpp"
#include "write_rows.hpp"

// The passes of a radius search. After the binning, a padded list takes one traversal. A packed list takes one that
// counts each row, a scan of the counts, and a second traversal that writes the pairs.
namespace vicinal::detail {

/// Past max_pairs the counting pass skips work, so its row sizes are too small. This leaves the second pass no rows.
struct DropRowsIfTooMany {
  SearchSpace space;

  VICINAL_INLINE void operator()(std::int64_t /*item*/) const {
    if (space.has_too_many_pairs()) space.bins.give_up();
  }
};

namespace {

template <class Exec>
void count_rows(const Exec& exec, const Search& search, const ListOutput& list, const RadiusOptions& options) {
  // Only the ordered pass can read bins that are on their curves.
  if (search.space.bins.on_curve || (options.max_neighbors && !list.counts.given()))
    return OrderedPass<Exec>::count(exec, search, list, options);
  search.traverse(exec, "vicinal::radius_search::count", list.rows,
                  CountRows{list.counts, list.max_neighbors, search.row_scratch<std::int64_t>(), search.status});
}

template <class Exec>
void size_rows(const Exec& exec, const Search& search, const ListOutput& list, const RadiusOptions& options,
               bool already_counted) {
  const Bins& bins = search.space.bins;
  auto* const sizes = search.row_scratch<std::int64_t>();
  if (!already_counted) {
    count_rows(exec, search, list, options);
    if (list.shape == ListShape::packed && search.space.max_pairs < INT64_MAX) {
      launch(Queue<Exec>{exec, search.gate}, "vicinal::radius_search::drop_rows", 1, DropRowsIfTooMany{search.space});
    }
  }
  finish_packed_list(Queue<Exec>{exec, search.gate}, list, RowStarts{&bins.state->rows, sizes}, bins.queries.sort.scan,
                     search.input.queries.most_live, already_counted, search.status);
}

template <class Exec>
void write_rows(const Exec& exec, const Search& search, const ListOutput& list, const RadiusOptions& options) {
  const char* const label = "vicinal::radius_search::write";
  const auto* const starts = search.row_scratch<std::int64_t>();
  if (options.order == RowOrder::sorted || options.max_neighbors) {
    OrderedPass<Exec>::write(exec, search, list, options);
  } else if (list.has_geometry()) {
    search.traverse(exec, label, list.rows, WriteRows<true>{list, starts, search.status});
  } else {
    search.traverse(exec, label, list.rows, WriteRows<false>{list, starts, search.status});
  }
}

}  // namespace

template <class Exec>
void CompiledSearch<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  check_capacity(sizes_of(capacity));
  const SearchLayout layout(memory, sizes_of(capacity), has_warps<Exec>);
}

template <class Exec>
void CompiledSearch<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
  warm_up_packed_lists(exec);
  warm_up_search(exec);
  warm_up_callbacks(exec);
  OrderedPass<Exec>::warm_up(exec);
}

template <class Exec>
void CompiledSearch<Exec>::run(const Exec& exec, const SearchRequest<Exec>& request, const AnyOutput& output,
                               bool already_counted) {
  Search search = check_search(exec, request);
  ListOutput list = check_output(device_of(exec), output, search.shape());
  check_separate_outputs(named_outputs(output), named_inputs(request));
  list.max_neighbors = request.options.max_neighbors.value_or(INT64_MAX);

  if (!already_counted) begin_search(exec, search, list.rows);
  if (list.shape != ListShape::padded) {
    size_rows(exec, search, list, request.options, already_counted);
    search.space.max_pairs = INT64_MAX;  // The pairs have been counted against it.
  } else if (request.options.max_neighbors && list.counts.given()) {
    // The pass that stores truncated rows does not meet all their pairs.
    count_rows(exec, search, list, request.options);
    list.counts = {};
  }
  if (list.shape != ListShape::counts) write_rows(exec, search, list, request.options);
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledSearch<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
