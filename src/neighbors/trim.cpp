#include <algorithm>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/neighbors/trim.hpp>

#include "check_filter.hpp"
#include "named_arrays.hpp"
#include "passes.hpp"
#include "trim_snapshot.hpp"

namespace vicinal::detail {
namespace {

BinCapacity sizes_of(const TrimCapacity& capacity) { return {capacity.points, 0, capacity.systems}; }

struct Layout {
  Snapshot snapshot;
  std::int64_t* row_scratch;
  Scan scan;
  bool* chosen;

  Layout(Arena& memory, const TrimCapacity& capacity, bool warp)
      : snapshot(memory, capacity.points, capacity.systems),
        row_scratch(memory.take<std::int64_t>(capacity.points + 1)),
        scan(memory, capacity.points, warp),
        chosen(memory.take<bool>(capacity.points)) {}
};

/// Also lowers the rows of `set` to those of the list.
Entries check_entries(const Device& device, const StoredList& list, const Count& owned, PointInput& set) {
  const Array &neighbors = list.neighbors.array, &offsets = list.offsets.array;
  const std::int64_t d = set.positions.dimensions;
  Entries entries{neighbors, list.lengths.array, offsets, list.shifts.array, neighbors.extent[1], list.index_mask};
  std::int64_t rows = neighbors.extent[0];
  if (offsets.given()) {
    if (entries.lengths.given()) refuse("the stored list has both lengths and offsets; pass one of them");
    check_required(device, "list.offsets", offsets, {any_extent}, "(rows + 1)");
    check_required(device, "list.neighbors", neighbors, {any_extent}, "(capacity)");
    check_optional(device, "list.shifts", list.shifts.array, {neighbors.extent[0], d}, "(capacity, d)");
    rows = std::max<std::int64_t>(offsets.extent[0] - 1, 0);
    entries.extent = neighbors.extent[0];
    entries.neighbors = packed(neighbors);
    entries.shifts = packed(entries.shifts);
  } else {
    check_required(device, "list.neighbors", neighbors, {any_extent, any_extent}, "(rows, width)");
    check_optional(device, "list.lengths", list.lengths.array, {any_extent}, "(rows)");
    check_optional(device, "list.shifts", list.shifts.array, {rows, entries.extent, d}, "(rows, width, d)");
    // Other codes grow the two arrays apart.
    if (entries.lengths.given()) rows = std::min(rows, list.lengths.array.extent[0]);
  }
  if (owned.on_host && set.most_owned > rows) {
    refuse("points.owned is ", set.most_owned, ", but list.neighbors and its lengths or offsets have only ", rows,
           " rows");
  }
  set.most_owned = static_cast<int>(std::min<std::int64_t>(set.most_owned, rows));
  if (list.index_mask != -1 && (list.index_mask <= 0 || (list.index_mask & (list.index_mask + 1ULL)) != 0)) {
    refuse("list.index_mask is ", list.index_mask, ", but must have only its low bits set, such as 0x1FFFFFFF");
  }
  return entries;
}

void check_images(const Device& device, const StoredList& list, const GeometryInput& input, bool has_entries) {
  check_optional(device, "list.owners", list.owners.array, {input.points.extent}, "(n)");
  const double reach = list.nearest_image_within;
  if (reach != 0 && !(reach >= input.cutoff)) {
    refuse("list.nearest_image_within is ", reach, ", but must be the list's cutoff plus its skin, so at least ",
           input.cutoff);
  }
  const bool nearest = reach != 0, listed = list.shifts.array.given();
  const int image_sources =
      int{nearest} + int{listed} + int{list.owners.array.given()} + int{input.points.images.given()};
  const CellInput& cells = input.cells;
  const bool may_be_periodic =
      cells.periodic.given() ||
      std::any_of(cells.on_host.periodic, cells.on_host.periodic + input.points.positions.dimensions,
                  [](bool periodic) { return periodic; });
  if (image_sources > 1 || (image_sources == 0 && may_be_periodic && has_entries && input.points.extent > 0)) {
    refuse(
        "a periodic cell needs exactly one of list.shifts, list.owners, list.nearest_image_within and points.images, "
        "but ",
        image_sources, " are given; for ghosts that stand where their coordinates say, pass {} as the cell");
  }
}

/// Returns what the host knows of the size of the subset, or -1 if there is none.
std::int64_t check_subset(const Device& device, const StoredList& list) {
  // Unlike other arguments, a subset that is unallocated is not left out, since an empty one has no address either.
  if (list.subset.array.rank < 0 && !list.subset_size.on_host && !list.subset_size.array.given()) return -1;
  check_required(device, "list.subset", list.subset.array, {any_extent}, "(subset)");
  check_optional_scalar(device, "list.subset_size", list.subset_size.array);
  const std::int64_t extent = list.subset.array.extent[0], count = list.subset_size.on_host.value_or(extent);
  if (count < 0 || count > extent) {
    refuse("list.subset_size is ", count, ", but must lie between 0 and the ", extent, " entries of list.subset");
  }
  return count;
}

struct CheckedTrim {
  StoredRows rows;
  TrimInput input;
  std::int64_t subset;  ///< Negative if all rows are used.
};

template <class Exec>
CheckedTrim check_trim(const Exec& exec, const TrimRequest<Exec>& request) {
  Arena memory = memory_for(exec, workspace_of(request.plan));
  const Layout layout(memory, request.plan.capacity(), has_warps<Exec>);
  const Device device = device_of(exec);
  const StoredList& list = request.list;
  const double cutoff = request.options.cutoff;

  GeometryInput input =
      check_geometry(device, sizes_of(request.plan.capacity()), nullptr, request.points, request.cells, cutoff);
  Entries entries = check_entries(device, list, request.points.owned, input.points);
  input.queries = input.points;
  entries.nearest = list.nearest_image_within != 0;
  check_images(device, list, input, entries.extent > 0 && input.points.most_owned > 0);
  const std::int64_t subset = check_subset(device, list);
  bool* const chosen = subset < 0 ? nullptr : layout.chosen;
  entries.chosen = chosen;
  PairRules rules = check_filter(device, request.options.filter, nullptr, request.points, input.points.most_owned,
                                 cutoff, ListKind::full);
  rules.exclusions.rows = &layout.snapshot.state->rows;
  rules.exclusions.status = request.plan.status();

  // Packed rows are taken to be as long as a liquid's.
  const Strided& neighbors = entries.neighbors;
  entries.look_ahead = rows_ahead * (entries.offsets.given() ? 80 : neighbors.stride[0]) * neighbors.element_size;

  const StoredRows rows = {{.state = layout.snapshot.state,
                            .has_rules = rules.any(),
                            .square_cutoff = least_square_beyond(cutoff),
                            .shape = row_shape(input.points),
                            .row_scratch = layout.row_scratch,
                            .scan = layout.scan,
                            .status = request.plan.status()},
                           layout.snapshot.shaped(input.points.positions.array, input.systems),
                           entries,
                           rules,
                           rules.any() || entries.adds_shifts()};
  return {rows, {input, rows.snapshot, list.owners.array, chosen, list.nearest_image_within, rows.status}, subset};
}

template <class Exec>
void snapshot(const Exec& exec, const CheckedTrim& trim, const StoredList& list) {
  const Queue<Exec> queue{exec};
  const GeometryInput& geometry = trim.input.geometry;
  launch(queue, "vicinal::trim::begin", 1, SnapshotSystems{trim.input, 0});
  launch(queue, "vicinal::trim::systems", geometry.systems - 1, SnapshotSystems{trim.input, 1});
  launch(queue, "vicinal::trim::points", geometry.points.most_live, SnapshotPoints{trim.input});
  if (trim.subset >= 0) {
    launch(queue, "vicinal::trim::choose_rows", std::max<std::int64_t>(trim.subset, 1),
           ChooseRows{trim.input, list.subset.array, list.subset_size.array, trim.subset});
  }
  check_rules(queue, trim.rows.rules, geometry, geometry.cutoff, &trim.rows.snapshot.state->imbalance, trim.rows.status,
              CancelRows{trim.rows.snapshot.state});
}

Strided check_entry_output(const Device& device, const Array& entries, const ListOutput& list) {
  if (list.shape == ListShape::padded) {
    check_optional(device, "options.entries", entries, {list.rows, list.capacity}, "(rows, width)");
    return entries;
  }
  if (list.shape == ListShape::counts && entries.given()) refuse("options.entries is given, but the output is counts");
  check_optional(device, "options.entries", entries, {list.capacity}, "(capacity)");
  return packed(entries);
}

}  // namespace

template <class Exec>
void CompiledTrim<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  check_capacity(sizes_of(capacity));
  const Layout layout(memory, capacity, has_warps<Exec>);
}

template <class Exec>
void CompiledTrim<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
  warm_up_callbacks(exec);
  TrimPass<Exec>::warm_up(exec);
}

template <class Exec>
StoredRows CompiledTrim<Exec>::check(const Exec& exec, const TrimRequest<Exec>& request) {
  return check_trim(exec, request).rows;
}

template <class Exec>
void CompiledTrim<Exec>::take_snapshot(const Exec& exec, const TrimRequest<Exec>& request) {
  snapshot(exec, check_trim(exec, request), request.list);
}

template <class Exec>
void CompiledTrim<Exec>::run(const Exec& exec, const TrimRequest<Exec>& request, const AnyOutput& output,
                             bool already_counted) {
  const CheckedTrim trim = check_trim(exec, request);
  ListOutput list = check_output(device_of(exec), output, trim.rows.shape);
  list.entries = check_entry_output(device_of(exec), request.options.entries.array, list);
  NamedArrays outputs = named_outputs(output);
  outputs.add_one("options.entries", request.options.entries.array);
  check_separate_outputs(outputs, named_inputs(request));
  if (!already_counted) snapshot(exec, trim, request.list);
  TrimPass<Exec>::run(exec, trim.rows, list, already_counted);
}

#define VICINAL_INSTANTIATE(Exec) template struct CompiledTrim<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
