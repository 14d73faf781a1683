// ReverseEdges and EdgeForces. They share a file because they share the kernels that find the rows.

#include <algorithm>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/hardware/spaces.hpp>
#include <vicinal/neighbors/edge_forces.hpp>
#include <vicinal/neighbors/reverse_edges.hpp>

#include "match_edges.hpp"
#include "named_arrays.hpp"
#include "sum_gradients.hpp"

namespace vicinal::detail {
namespace {

constexpr std::int64_t most_edge_points = std::int64_t{1} << 30;
constexpr std::int64_t most_edges = INT32_MAX;
constexpr std::int64_t most_virials = std::int64_t{1} << 27;

EdgeCapacity checked(const EdgeCapacity& capacity) {
  const auto check = [](const char* name, std::int64_t value, std::int64_t most) {
    if (value < 0 || value > most) refuse("capacity.", name, " is ", value, ", but must lie between 0 and ", most);
  };
  check("points", capacity.points, most_edge_points);
  check("edges", capacity.edges, most_edges);
  return capacity;
}

void check_room(const char* name, std::int64_t size, const char* field, std::int64_t capacity) {
  if (size > capacity) {
    refuse(name, " has room for ", size, ' ', field, ", but the plan was made with capacity.", field, " = ", capacity,
           "; make a larger plan");
  }
}

EdgeInput check_edges(const Device& device, const PackedEdges& list) {
  check_required(device, "list.j or list.neighbors", list.j.array, {any_extent}, "(capacity)");
  const std::int64_t capacity = list.j.array.extent[0];
  if (capacity > most_edges) refuse("the list has room for ", capacity, " edges, but the limit is 2^31 - 1; split it");
  if (const Array& offsets = list.offsets.array; offsets.given() && offsets.extent[0] > 0) {
    check_required(device, "list.offsets", offsets, {any_extent}, "(rows + 1)");
    return {{}, list.j.array, {}, offsets, capacity, offsets.extent[0] - 1};
  }
  if (list.i.array.rank < 0) refuse("list.offsets and list.i are both missing; pass either");
  check_required(device, "list.i", list.i.array, {capacity}, "(capacity)");
  check_optional_scalar(device, "list.size", list.size.array);
  return {list.i.array, list.j.array, list.size.array, {}, capacity};
}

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

struct ReverseMemory {
  EdgeRows rows;
  EdgeTables::Slot* slots;

  ReverseMemory(Arena& memory, const EdgeCapacity& capacity)
      : rows(memory, capacity.points), slots(memory.take<EdgeTables::Slot>(2 * capacity.edges)) {}
};

struct ForceMemory {
  EdgeRows rows;
  RowVirials row_virials;
  std::int64_t* incoming_start;
  RadixSort sort;

  ForceMemory(Arena& memory, const EdgeCapacity& capacity, bool warp)
      : rows(memory, capacity.points),
        row_virials(memory, capacity.points),
        incoming_start(memory.take<std::int64_t>(capacity.points + 1)),
        sort(memory, capacity.edges, warp) {}
};

template <class Real, class Exec>
void sum_gradients(const Queue<Exec>& queue, const GradientArrays& arrays) {
  const auto sum = [&](const auto& kernel) {
    launch_lanes(queue, "vicinal::edge_forces::sum", blocks_of(arrays.rows.points, EdgeRows::block), kernel);
  };
  if (arrays.point_virial.given()) return sum(SumGradients<Real, Virials::by_point>{arrays});
  if (arrays.row_virials.given()) return sum(SumGradients<Real, Virials::by_system>{arrays});
  sum(SumGradients<Real, Virials::none>{arrays});
}

}  // namespace

template <class Exec>
void CompiledReverse<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  const ReverseMemory scratch(memory, checked(capacity));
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
  const EdgeInput input = check_edges(device, list);
  const Array& shifts = list.shifts.array;
  const int dimensions = shifts.given() ? check_by_edge(device, "list.shifts", shifts, input.capacity) : 0;
  check_required(device, "reverse", reverse, {input.capacity}, "(capacity)");
  check_separate_outputs({{"reverse", reverse}}, named_inputs(list));
  check_room("the list", input.capacity, "edges", plan.capacity().edges);
  check_room("list.offsets", input.rows, "points", plan.capacity().points);

  const ReverseMemory memory(arena, plan.capacity());
  const EdgeTables tables{memory.rows, memory.slots, input.j, shifts, dimensions, plan.status()};
  const Queue<Exec> queue{exec};
  const std::int64_t blocks = blocks_of(memory.rows.points, EdgeRows::block);
  const std::int64_t tasks = std::max(blocks, blocks_of(input.capacity, 1 << 16));
  find_edge_rows(queue, memory.rows, input, tables.status);
  launch_lanes(queue, "vicinal::reverse_edges::fill", blocks, FillEdgeTables{tables});
  launch_lanes(queue, "vicinal::reverse_edges::match", tasks, MatchEdges{tables, reverse, input.capacity, tasks});
}

template <class Exec>
EdgeCapacity CompiledReverse<Exec>::capacity_for(const Exec& exec, const PackedEdges& list) {
  const EdgeInput input = check_edges(device_of(exec), list);
  if (input.offsets.given()) return {input.rows, input.capacity};

  // In a full list the last edge starts at the last point that has any.
  std::int64_t low = 0, high = input.capacity, last = -1;
  if (input.size.given()) high = std::clamp<std::int64_t>(read_integer(exec, input.size, 0), 0, high);
  while (low < high) {
    const std::int64_t middle = (low + high) / 2, i = read_integer(exec, input.i, middle);
    if (i < 0) {
      high = middle;
    } else {
      low = middle + 1;
      if (i < most_edge_points) last = std::max(last, i);
    }
  }
  return {last + 1, input.capacity};
}

template <class Exec>
void CompiledForces<Exec>::lay_out(Arena& memory, const Capacity& capacity) {
  const ForceMemory scratch(memory, checked(capacity), has_warps<Exec>);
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
  const EdgeInput input = check_edges(device, list);
  const Array &forces = output.forces.array, &vectors = list.vectors.array, &reverse = options.reverse.array;
  const int d = check_by_edge(device, "gradients", gradients, input.capacity);
  check_required(device, "output.forces", forces, {any_extent, d}, "(n, d)");
  const std::int64_t n = forces.extent[0];
  check_room("output.forces", n, "points", plan.capacity().points);
  check_optional(device, "options.reverse", reverse, {input.capacity}, "(capacity)");
  if (!reverse.given()) check_room("the list", input.capacity, "edges", plan.capacity().edges);
  check_optional(device, "output.point_virial", output.point_virial.array, {n, d, d}, "(n, d, d)");
  const Array virial = output.virial.array.given() ? check_virial(device, output.virial.array, options, n, d) : Array{};
  if ((virial.given() || output.point_virial.array.given()) && input.capacity > 0) {
    if (!vectors.given()) refuse("list.vectors is missing, but a virial needs it; let the search store vectors");
    check_required(device, "list.vectors", vectors, {input.capacity, d}, "(capacity, d)");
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

  ForceMemory memory(arena, plan.capacity(), has_warps<Exec>);
  memory.rows.points = n;
  const EdgeRows& rows = memory.rows;
  const Status status = plan.status();
  const Queue<Exec> queue{exec};
  GradientArrays arrays{.rows = rows,
                        .incoming = {rows.start, column_of("options.reverse", reverse)},
                        .j = column_of("list.j or list.neighbors", input.j),
                        .gradients = columns_of("gradients", gradients, d),
                        .vectors = columns_of("list.vectors", vectors, d),
                        .forces = forces,
                        .point_virial = output.point_virial.array,
                        .row_virials = virial.given() ? memory.row_virials : RowVirials{},
                        .dimensions = d,
                        .status = status};
  find_edge_rows(queue, rows, input, status);
  if (!reverse.given()) arrays.incoming = sort_incoming_edges(queue, rows, input, memory.sort, memory.incoming_start);
  gradients.wide() ? sum_gradients<double>(queue, arrays) : sum_gradients<float>(queue, arrays);
  if (reverse.given()) {
    const Gate unbalanced(Strided{.data = &rows.state->imbalance, .element_size = sizeof(std::uint64_t)});
    launch(Queue<Exec>{exec, unbalanced}, "vicinal::edge_forces::find_bad_reverse", n,
           FindBadReverse{rows, input.j, reverse, status});
  }
  if (virial.given()) {
    sum_virials(queue, {rows, memory.row_virials, options.offsets.array, options.batch.array, virial, virial.extent[0],
                        d, status});
  }
}

#define VICINAL_INSTANTIATE(Exec)        \
  template struct CompiledReverse<Exec>; \
  template struct CompiledForces<Exec>;
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
