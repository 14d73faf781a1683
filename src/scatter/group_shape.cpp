// What the host can tell of a grouping.

#include <algorithm>

#include "arguments.hpp"

namespace vicinal::detail {
namespace {

int counted_axis(const char* name, int axis, int rank) {
  if (axis < -rank || axis >= rank) {
    refuse(name, " is ", axis, ", but the array has rank ", rank, "; pass one from ", -rank, " to ", rank - 1);
  }
  return axis < 0 ? axis + rank : axis;
}

void check_reachable(const Device& device, const char* name, const Array& array) {
  scatter::check_given(name, array);
  check_placement(device, name, array);
}

void check_padded_rows(const Device& device, const GroupRequest& request) {
  if (request.array.rank != 2)
    refuse("neighbors has rank ", request.array.rank, "; pass a View of shape (rows, width)");
  if (request.kind != GroupedBy::offsets) return;
  check_reachable(device, "lengths", request.lengths);
  if (request.lengths.rank != 1 || request.lengths.extent[0] != request.array.extent[0]) {
    refuse("lengths has rank ", request.lengths.rank, " and extent ", request.lengths.extent[0],
           ", but must have shape (rows) = (", request.array.extent[0], ")");
  }
}

void check_total(const char* what, std::int64_t lines, std::int64_t each, std::int64_t most) {
  if (each > most / std::max<std::int64_t>(lines, 1)) {
    refuse("the grouping has ", lines, " lines of ", each, ' ', what, ", but the limit is ", most, " in all; split it");
  }
}

}  // namespace

GroupShape shape_of_groups(const Device& device, const GroupRequest& request) {
  const bool by_offsets = request.kind == GroupedBy::offsets && !request.rows;
  const Array& array = request.array;
  check_reachable(device, request.rows ? "neighbors" : by_offsets ? "offsets" : "index", array);
  if (request.rows) check_padded_rows(device, request);

  const char* const size_name = by_offsets ? "length" : "groups";
  if (!request.size) {
    refuse(size_name, " is missing, and finding it would take a synchronisation; pass it, or use an allocating form");
  }
  const std::int64_t size = *request.size;
  if (size < 0) refuse(size_name, " is ", size, "; pass 0 or more");

  GroupShape shape{.kind = request.kind, .rows = request.rows, .rank = array.rank, .axis = request.axis};
  const int own_axis = array.rank == 1 ? 0 : counted_axis("axis", request.axis, array.rank);

  if (by_offsets && array.extent[own_axis] == 0) refuse("offsets is empty; pass one more than there are groups");
  shape.length = by_offsets ? size : array.extent[own_axis];
  shape.groups = by_offsets ? array.extent[own_axis] - 1 : size;

  for (int r = 0; r < array.rank; ++r) {
    shape.extent[r] = array.extent[r];
    // A stride of 0 is how PyTorch and NumPy share an index.
    const bool repeats = array.byte_stride[r] == 0 && array.extent[r] > 0 && !request.rows;
    shape.varies[r] = r != own_axis && array.extent[r] != 1 && !repeats;
    if (!shape.varies[r]) continue;
    check_total("lines", shape.lines, array.extent[r], scatter::most_groups);
    shape.lines *= array.extent[r];
  }
  check_total("entries", shape.lines, shape.length, scatter::most_entries);
  check_total("groups", shape.lines, shape.groups, scatter::most_groups);
  return shape;
}

int entry_axis(const GroupShape& shape, int rank, const ScatterOptions& options) {
  if (shape.rank > 1 && shape.axis < 0 && rank != shape.rank) {
    refuse("axis is ", shape.axis, ", which is ambiguous for a grouping of rank ", shape.rank, " and values of rank ",
           rank, "; count it from 0");
  }
  if (!options.axis) return counted_axis("axis", shape.axis, rank);
  const int axis = counted_axis("options.axis", *options.axis, rank);
  if (shape.rank > 1 && axis != counted_axis("axis", shape.axis, rank)) {
    refuse("options.axis is ", *options.axis, ", but the grouping has rank ", shape.rank, " and lies along axis ",
           shape.axis, "; leave it out");
  }
  return axis;
}

scatter::Frame scatter::frame_of(const GroupShape& shape) {
  Frame frame{.rank = shape.rank, .axis = shape.rank == 1 ? 0 : counted_axis("axis", shape.axis, shape.rank)};
  std::ranges::copy(shape.extent, frame.extent);
  std::ranges::copy(shape.varies, frame.varies);
  frame.extent[frame.axis] = shape.length;
  return frame;
}

}  // namespace vicinal::detail
