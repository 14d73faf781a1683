// ReverseEdges and EdgeForces. They share a file because they share the kernels that find the rows.

#include <algorithm>

#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/neighbors/edge_forces.hpp>
#include <vicinal/neighbors/reverse_edges.hpp>

#include "match_edges.hpp"
#include "sum_gradients.hpp"

namespace vicinal::detail {
namespace {

constexpr std::int64_t most_virials = std::int64_t{1} << 27;

/// Checks an array of shape (capacity, d), and returns d.
int check_by_edge(const Device& device, const char* name, const Array& array, std::int64_t capacity) {
  check_required(device, name, array, {capacity, any_extent}, "(capacity, d)");
  if (array.extent[1] < 1 || array.extent[1] > 3) {
    refuse(name, " has shape ", shape_of(array), ", but must be (capacity, d) with d from 1 to 3");
  }
  return static_cast<int>(array.extent[1]);
}

/// Checks the virial against the batch, and gives it a leading axis of systems if it has none.
Array check_virial(const Device& device, Array virial, const ForceOptions& options, std::int64_t n, std::int64_t d) {
  if (virial.rank == 2) {
    check_required(device, "output.virial", virial, {d, d}, "(d, d)");
    std::copy_backward(virial.byte_stride, virial.byte_stride + 2, virial.byte_stride + 3);
    virial.extent[0] = 1;
  } else {
    check_required(device, "output.virial", virial, {any_extent, d, d}, "(systems, d, d)");
  }
  const std::int64_t systems = virial.extent[0];
  const Array &offsets = options.offsets.array, &batch = options.batch.array;
  if (systems > most_virials) refuse("output.virial has ", systems, " systems, but the limit is 2^27");
  if (offsets.given() && batch.given()) refuse("options has both offsets and batch; pass one of them");
  if (systems != 1 && n > 0 && !offsets.given() && !batch.given()) {
    refuse("output.virial has ", systems, " systems, but options has neither offsets nor batch; pass one of them");
  }
  check_optional(device, "options.offsets", offsets, {systems + 1}, "(systems + 1)");
  check_optional(device, "options.batch", batch, {n}, "(n)");
  return virial;
}

Column column_of(const char* name, const Strided& array, int column = 0) {
  if (!array.given()) return {};
  const std::int64_t stride = array.stride[0] * array.element_size;
  if (stride > UINT32_MAX) refuse(name, " has ", stride, " bytes between edges, but the limit is 2^32 - 1; pack it");
  return {static_cast<const char*>(array.data) + array.offset(0, column) * array.element_size,
          static_cast<std::uint32_t>(stride), array.wide()};
}

/// Axes past the last dimension repeat the first, which spares the kernel a branch.
Triple<Column> columns_of(const char* name, const Strided& array, int d) {
  return {{column_of(name, array), column_of(name, array, d > 1 ? 1 : 0), column_of(name, array, d > 2 ? 2 : 0)}};
}

struct ForceMemory {
  EdgeRows rows;
  RowVirials row_virials;
  std::int64_t* incoming_start;
  RadixSort sort;

  ForceMemory(Arena& memory, const EdgeCapacity& capacity, bool warp)
      : rows(memory, capacity),
        row_virials(memory, capacity.points),
        incoming_start(memory.take<std::int64_t>(capacity.points + 1)),
        sort(memory, capacity.edges, warp) {}
};

template <class Real, class Exec>
void sum_gradients(const Queue<Exec>& queue, const GradientArrays& arrays) {
  const auto sum = [&](const auto& kernel) {
    launch_lanes(queue, "vicinal::edge_forces::sum", arrays.rows.tasks(), kernel);
  };
  if (arrays.point_virial.given()) return sum(SumGradients<Real, Virials::by_point>{arrays});
  if (arrays.row_virials.given()) return sum(SumGradients<Real, Virials::by_system>{arrays});
  sum(SumGradients<Real, Virials::none>{arrays});
}

}  // namespace

template <class Exec>
void CompiledReverse<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  const EdgeTables scratch(memory, capacity);
}

template <class Exec>
void CompiledReverse<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
}

template <class Exec>
void CompiledReverse<Exec>::run(const Exec& exec, const Plan<Exec, CompiledReverse>& plan, const PackedEdges& list,
                                const Array& reverse) {
  Arena arena = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  EdgeTables tables(arena, plan.capacity());
  tables.attach(device, list, plan.capacity().points, plan.status());
  tables.ends = column_of("list.j or list.neighbors", tables.j);
  if (const Array& shifts = list.shifts.array; shifts.given()) {
    tables.shifts = columns_of("list.shifts", shifts, check_by_edge(device, "list.shifts", shifts, tables.capacity));
  }
  check_required(device, "reverse", reverse, {tables.capacity}, "(capacity)");
  check_separate_outputs({{"reverse", reverse}}, named_inputs(list));
  check_within_plan("the list", tables.capacity, "edges", plan.capacity().edges);
  check_within_plan("list.offsets", tables.offset_rows, "points", plan.capacity().points);

  const Queue<Exec> queue{exec};
  const std::int64_t span = std::int64_t{EdgeTables::rows} * edge_tuning::tables_a_task<has_warps<Exec>>;
  const std::int64_t filling = blocks_of(tables.points, span);
  const std::int64_t tasks = std::max(filling, blocks_of(tables.capacity, 1 << 16));
  const std::int64_t share = blocks_of(tables.capacity, std::max<std::int64_t>(tasks, 1));
  find_edge_rows(queue, tables);
  launch_lanes(queue, "vicinal::reverse_edges::fill", filling, FillEdgeTables{tables});
  launch_lanes(queue, "vicinal::reverse_edges::match", tasks, MatchEdges{tables, reverse, share});
}

template <class Exec>
EdgeCapacity CompiledReverse<Exec>::capacity_for(const Exec& exec, const PackedEdges& list) {
  check_edge_list(device_of(exec), list);
  const std::int64_t capacity = list.j.array.extent[0];
  if (has_row_offsets(list)) return {list.offsets.array.extent[0] - 1, capacity};

  // In a full list the last edge starts at the last point that has any.
  std::int64_t low = 0, high = capacity, last = -1;
  if (list.size.array.given()) high = std::clamp<std::int64_t>(read_integer(exec, list.size.array, 0), 0, high);
  while (low < high) {
    const std::int64_t middle = (low + high) / 2, i = read_integer(exec, list.i.array, middle);
    if (i < 0) {
      high = middle;
    } else {
      low = middle + 1;
      if (i < most_edge_points) last = std::max(last, i);
    }
  }
  return {last + 1, capacity};
}

template <class Exec>
void CompiledForces<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  const ForceMemory scratch(memory, capacity, has_warps<Exec>);
}

template <class Exec>
void CompiledForces<Exec>::prepare(const Exec& exec, Arena /*memory*/, const Capacity& /*capacity*/) {
  warm_up_this_file(exec);
  warm_up_reordering(exec);
}

template <class Exec>
void CompiledForces<Exec>::run(const Exec& exec, const Plan<Exec, CompiledForces>& plan, const PackedEdges& list,
                               const Array& gradients, const ForceOutput& output, const ForceOptions& options) {
  Arena arena = memory_for(exec, workspace_of(plan));
  const Device device = device_of(exec);
  const Array &forces = output.forces.array, &vectors = list.vectors.array, &reverse = options.reverse.array;
  const std::int64_t n = forces.extent[0];
  ForceMemory memory(arena, plan.capacity(), has_warps<Exec>);
  EdgeRows& rows = memory.rows;
  rows.attach(device, list, n, plan.status());
  const int d = check_by_edge(device, "gradients", gradients, rows.capacity);
  check_required(device, "output.forces", forces, {any_extent, d}, "(n, d)");
  check_within_plan("output.forces", n, "points", plan.capacity().points);
  check_optional(device, "options.reverse", reverse, {rows.capacity}, "(capacity)");
  if (!reverse.given()) check_within_plan("the list", rows.capacity, "edges", plan.capacity().edges);
  check_optional(device, "output.point_virial", output.point_virial.array, {n, d, d}, "(n, d, d)");
  const Array virial = output.virial.array.given() ? check_virial(device, output.virial.array, options, n, d) : Array{};
  if ((virial.given() || output.point_virial.array.given()) && rows.capacity > 0) {
    if (!vectors.given()) refuse("list.vectors is missing, but a virial needs it; let the search store vectors");
    check_required(device, "list.vectors", vectors, {rows.capacity, d}, "(capacity, d)");
    if (vectors.wide() != gradients.wide()) {
      refuse("list.vectors holds ", vectors.wide() ? "double" : "float", ", but gradients does not; use one type");
    }
  }
  check_separate_outputs({{"output.forces", forces},
                          {"output.virial", output.virial.array},
                          {"output.point_virial", output.point_virial.array}},
                         named_inputs(list).add({{"gradients", gradients},
                                                 {"options.reverse", reverse},
                                                 {"options.offsets", options.offsets.array},
                                                 {"options.batch", options.batch.array}}));

  const Queue<Exec> queue{exec};
  GradientArrays arrays{.rows = rows,
                        .incoming = {rows.start, column_of("options.reverse", reverse)},
                        .j = column_of("list.j or list.neighbors", rows.j),
                        .gradients = columns_of("gradients", gradients, d),
                        .vectors = columns_of("list.vectors", vectors, d),
                        .forces = forces,
                        .point_virial = output.point_virial.array,
                        .row_virials = virial.given() ? memory.row_virials : RowVirials{},
                        .dimensions = d};
  find_edge_rows(queue, rows);
  if (!reverse.given()) arrays.incoming = sort_incoming_edges(queue, rows, memory.sort, memory.incoming_start);
  gradients.wide() ? sum_gradients<double>(queue, arrays) : sum_gradients<float>(queue, arrays);
  if (reverse.given()) {
    const Gate unbalanced(Strided{.data = &rows.state->imbalance, .element_size = sizeof(std::uint64_t)});
    launch(Queue<Exec>{exec, unbalanced}, "vicinal::edge_forces::find_bad_reverse", n, FindBadReverse{rows, reverse});
  }
  if (virial.given()) {
    sum_virials(queue,
                {rows, memory.row_virials, options.offsets.array, options.batch.array, virial, virial.extent[0], d});
  }
}

#define VICINAL_INSTANTIATE(Exec)        \
  template struct CompiledReverse<Exec>; \
  template struct CompiledForces<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
