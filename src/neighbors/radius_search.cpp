#include <algorithm>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/detail/spaces.hpp>
#include <vicinal/neighbors/detail/request.hpp>

#include "passes.hpp"
#include "row_sizes.hpp"
#include "write_rows.hpp"

namespace vicinal::detail {
namespace {

BinCapacity sizes_of(const SearchCapacity& capacity) { return {capacity.points, capacity.queries, capacity.systems}; }

Search make_search(Bins bins, const GeometryInput& input, const RadiusOptions& options, const ListOutput& list,
                   const Status& status) {
  const bool half = options.kind == ListKind::half, by_id = half && input.points.ids.given();

  if (!input.two_sets) bins.queries = bins.points;
  return {.space = {.bins = bins,
                    .points = input.points.positions,
                    .queries = input.queries.positions,
                    .systems = input.systems,
                    .cutoff = input.cutoff,
                    .two_sets = input.two_sets,
                    .half = half && !by_id,
                    .self = options.self == SelfPair::include},
          .filter = {by_id ? input.points.ids : Strided{}},
          .list = list,
          .most_queries = input.queries.most_live,
          .starts = reinterpret_cast<std::int64_t*>(bins.queries.sort.bucket_of),
          .status = status};
}

template <class Exec>
void size_rows(const Queue<Exec>& queue, const Search& search, bool already_counted) {
  const ListOutput& list = search.list;
  const RowStarts rows{search.space.bins.state, search.starts};
  if (!already_counted) {
    search.traverse(queue, "vicinal::radius_search::count",
                    CountRows{list.counts, list.max_neighbors, search.starts, search.status});
    if (list.shape == ListShape::counts && !list.size.given()) return;
    search.space.bins.queries.sort.scan(queue, search.most_queries, rows);
  }
  const std::int64_t entries = list.shape == ListShape::packed ? std::max(list.rows, list.capacity) : 0;
  const std::int64_t tasks =
      std::min<std::int64_t>(entries / FinishPackedList::block + 1, most_even_tasks(is_cuda<Exec>));
  launch_lanes(queue, "vicinal::radius_search::finish_list", tasks, FinishPackedList{list, rows, search.status, tasks});
}

template <class Exec>
void write_rows(const Queue<Exec>& queue, const Search& search, const RadiusOptions& options) {
  const char* const label = "vicinal::radius_search::write";
  if (options.order == RowOrder::sorted || options.max_neighbors) {
    OrderedPass<Exec>::run(queue, search, options);
  } else if (search.list.has_geometry()) {
    search.traverse(queue, label, WriteRows<true>{search.list, search.starts, search.status});
  } else {
    search.traverse(queue, label, WriteRows<false>{search.list, search.starts, search.status});
  }
}

}  // namespace

template <class Exec>
void CompiledSearch<Exec>::lay_out(Carver& memory, const Capacity& capacity) {
  check_capacity(sizes_of(capacity));
  const Bins bins(memory, sizes_of(capacity), is_cuda<Exec>);
}

template <class Exec>
void CompiledSearch<Exec>::prepare(const Exec& exec, Carver /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
  warm_up_binning(exec);
  OrderedPass<Exec>::warm_up(exec);
}

template <class Exec>
void CompiledSearch<Exec>::run(const Exec& exec, const Plan<Exec, CompiledSearch>& plan, const SearchRequest& request) {
  Carver memory = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  const BinCapacity capacity = sizes_of(plan.capacity());
  const RadiusOptions& options = request.options;
  const GeometryInput input =
      check_geometry(device, capacity, request.queries, request.points, request.cells, options.cutoff);
  const ListOutput list = check_output(device, request, input);

  const Search search = make_search(Bins(memory, capacity, is_cuda<Exec>), input, options, list, plan.status());
  const Queue<Exec> queue{exec, Gate(options.gate.array)};
  if (!request.already_counted) fill_bins(queue, search.space.bins, input, list.rows, search.status);
  if (list.shape != ListShape::padded) size_rows(queue, search, request.already_counted);
  if (list.shape != ListShape::counts) write_rows(queue, search, options);
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledSearch<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
