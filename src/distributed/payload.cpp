#include "payload.hpp"

#include <algorithm>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/detail/footprint.hpp>
#include <vicinal/core/error.hpp>
#include <vicinal/core/hardware/spaces.hpp>

#include "../core/copy_rows.hpp"

namespace vicinal::detail {
namespace {

/// Whether two Views overlap row by row, as a View does with itself or with one of its columns.
bool are_parts_of_same_rows(const Array& a, const Array& b) {
  const auto first_row = [](Array view) {
    view.extent[0] = 1;
    return Footprint(view);
  };
  return a.byte_stride[0] == b.byte_stride[0] && first_row(a).overlaps(first_row(b));
}

}  // namespace

struct RowLists {
  RowList from, to;

  VICINAL_INLINE RowPair operator()(std::int64_t k) const { return {from[k], to[k]}; }
};

template <class Exec>
void move_rows(const Exec& exec, const Array& from, const RowList& from_rows, const Array& to, const RowList& to_rows,
               std::int64_t rows) {
  copy_rows(exec, "vicinal::distributed::copy", from, to, rows, RowLists{from_rows, to_rows});
}

void Payload::add(const Device& device, const std::string& name, const Field& field) {
  const Array& view = field.view;
  if (view.row_size() > 0) check_required(device, name, view.first_column(), {any_extent}, "(room, ...)");
  // The rows of a View that is passed twice are only copied twice, but other overlaps would mix up values.
  const Footprint footprint(view);
  footprint.check_distinct(name.c_str());
  for (const Item& item : items_) {
    const Array& other = item.field.view;
    if (!footprint.overlaps(Footprint(other)) || are_parts_of_same_rows(view, other)) continue;
    refuse(name, " overlaps another View of the call in memory; pass a separate View");
  }
  fingerprint_.add(view.element_size, field.alignment, field.integral, view.row_size());
  for (const std::int64_t extent : view.shape().subspan(1)) {
    if (extent > 1) fingerprint_.add(extent);
  }
  items_.push_back({field, place(view.row_size() * view.element_size, field.alignment)});
  if (view.extent[0] >= room_) return;
  room_ = view.extent[0];
  shortest_ = name;
}

void Payload::add(const Device& device, const char* name, const Array& array) {
  add(device, name,
      Field{array, array.element_size, array.storage == Storage::int32 || array.storage == Storage::int64});
}

void Payload::add(const Device& device, Fields fields, std::optional<Role> only) {
  for (std::size_t k = 0; k < fields.size(); ++k) {
    if (!only || fields[k].role == only) add(device, "views[" + std::to_string(k) + "]", fields[k]);
  }
}

void Payload::add(const Device& device, const RankPoints& points, int dimensions) {
  const Array& x = points.positions.array;
  if (x.rank == 1 && dimensions == 1) {
    check_required(device, "points.positions", x, {any_extent}, "(room)");
  } else {
    check_required(device, "points.positions", x, {any_extent, dimensions}, "(room, the decomposition's dimensions)");
  }
  add(device, "points.positions", x);
  const auto add_column = [&](const char* name, const Array& array) {
    check_required(device, name, array, {any_extent}, "(room)");
    add(device, name, array);
  };
  add_column("points.ids", points.ids.array);
  if (points.radii.array.given()) add_column("points.radii", points.radii.array);
  if (points.types.array.given()) add_column("points.types", points.types.array);
}

std::int64_t Payload::place(std::int64_t bytes, std::int64_t alignment) {
  const std::int64_t offset = blocks_of(end_, alignment) * alignment;
  end_ = offset + bytes;
  alignment_ = std::max(alignment_, alignment);
  return offset;
}

void Payload::check_rows(const char* name, std::int64_t rows) const {
  if (rows < 0) refuse(name, " is ", rows, ", but must not be negative");
  if (rows > room_) refuse(name, " is ", rows, ", but ", shortest_, " has only ", room_, " rows; enlarge it");
}

Array packed_rows(const Array& view, char* first_row, std::int64_t row_bytes) {
  Array rows = view;
  rows.data = first_row;
  std::int64_t stride = view.element_size;
  for (int r = view.rank - 1; r > 0; --r) {
    rows.byte_stride[r] = stride;
    stride *= view.extent[r];
  }
  rows.byte_stride[0] = row_bytes;
  return rows;
}

void Payload::check_summable() const {
  for (std::size_t k = 0; k < items_.size(); ++k) {
    if (items_[k].field.add_ghost_values == nullptr)
      refuse("the values of views[", k, "] have no +=, so they have no sum");
  }
}

void Payload::add_ghost_values(const void* exec, const Copies& copies, const char* buffer, std::int64_t count) const {
  for (const auto& [field, offset] : items_) {
    field.add_ghost_values(exec, {copies, count, buffer + offset, row_bytes(), field.view, field.view.row_size()});
  }
}

#define VICINAL_INSTANTIATE(Exec) \
  template void move_rows(const Exec&, const Array&, const RowList&, const Array&, const RowList&, std::int64_t);
VICINAL_FOR_EACH_SPACE(VICINAL_INSTANTIATE)

}  // namespace vicinal::detail
