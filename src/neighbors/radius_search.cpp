#include <algorithm>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/detail/spaces.hpp>
#include <vicinal/neighbors/detail/request.hpp>

#include "passes.hpp"
#include "row_sizes.hpp"
#include "write_rows.hpp"

namespace vicinal::detail {
namespace {

/// A plan's memory. The status comes first, so that it can be found without the capacity.
struct Layout {
  Status status;
  Bins bins;

  Layout(Carver& memory, const BinCapacity& capacity, bool warp)
      : status(memory.take<StatusReport>(1)), bins(memory, capacity, warp) {}
};

Search make_search(const Layout& layout, const GeometryInput& input, const RadiusOptions& options,
                   const ListOutput& list) {
  const bool half = options.kind == ListKind::half, by_id = half && input.points.ids.given();
  Bins bins = layout.bins;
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
          .status = layout.status};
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
std::size_t CompiledSearch<Exec>::bytes_needed(const BinCapacity& capacity) {
  check_capacity(capacity);
  Carver counter;
  const Layout layout(counter, capacity, is_cuda<Exec>);
  return counter.bytes();
}

template <class Exec>
Status CompiledSearch<Exec>::status(const Workspace& workspace) {
  return Status(Carver(workspace.block()).take<StatusReport>(1));
}

template <class Exec>
void CompiledSearch<Exec>::prepare(const Exec& exec, const Workspace& workspace) {
  warm_up_this_file(exec);
  warm_up_binning(exec);
  OrderedPass<Exec>::warm_up(exec);
  status(workspace).clear(exec);
  // The plan may run on another instance next, which would not wait for this one.
  exec.fence("vicinal::radius_search::prepare");
}

template <class Exec>
void CompiledSearch<Exec>::run(const Exec& exec, const Workspace& workspace, const BinCapacity& capacity,
                               const SearchRequest& request) {
  Carver memory(workspace.block());
  const Device device = device_of(exec);
  check_same_device(device, workspace.device());
  const RadiusOptions& options = request.options;
  const GeometryInput input =
      check_geometry(device, capacity, request.queries, request.points, request.cells, options.cutoff);
  const ListOutput list = check_output(device, request, input);

  const Search search = make_search(Layout(memory, capacity, is_cuda<Exec>), input, options, list);
  const Queue<Exec> queue{exec, Gate(options.gate.array)};
  if (!request.already_counted) fill_bins(queue, search.space.bins, input, list.rows, search.status);
  if (list.shape != ListShape::padded) size_rows(queue, search, request.already_counted);
  if (list.shape != ListShape::counts) write_rows(queue, search, options);
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledSearch<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
