#include "list_output.hpp"

#include <algorithm>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/error.hpp>

namespace vicinal::detail {
namespace {

// Three times a row's width must fit an int.
constexpr std::int64_t widest_list_row = std::int64_t{1} << 29;

class OutputChecker {
 public:
  OutputChecker(const Device& device, const RowShape& shape) : device_(device), shape_(shape) {
    output_.dimensions = shape.dimensions;
  }

  ListOutput operator()(const PaddedList& list) {
    const Array& neighbors = list.neighbors.array;
    check_required(device_, "list.neighbors", neighbors, {any_extent, any_extent}, "(rows, width)");
    const std::int64_t rows = neighbors.extent[0], width = neighbors.extent[1], d = output_.dimensions;
    if (width > widest_list_row) refuse("list.neighbors has width ", width, ", but the limit is 2^29; use a CsrList");
    set_rows("list.neighbors", rows);
    output_.shape = ListShape::padded;
    output_.capacity = width;
    output_.j = neighbors;
    output_.lengths = optional("list.lengths", list.lengths, {rows}, "(rows)");
    output_.counts = optional("list.counts", list.counts, {rows}, "(rows)");
    output_.shifts = optional("list.shifts", list.shifts, {rows, width, d}, "(rows, width, d)");
    output_.vectors = optional("list.vectors", list.vectors, {rows, width, d}, "(rows, width, d)");
    output_.distances = optional("list.distances", list.distances, {rows, width}, "(rows, width)");
    return output_;
  }

  ListOutput operator()(const CsrList& list) {
    check_required(device_, "list.offsets", list.offsets.array, {any_extent}, "(rows + 1)");
    set_packed("list.neighbors", list.neighbors.array, list, true);
    return output_;
  }

  ListOutput operator()(const EdgeList& list) {
    set_packed("list.j", list.j.array, list, list.offsets.array.given());
    check_required(device_, "list.i", list.i.array, {output_.capacity}, "(capacity)");
    output_.i = packed(list.i.array);
    check_optional_scalar(device_, "list.size", list.size.array);
    output_.size = list.size.array;
    check_holds_capacity("list.size", list.size.array);
    return output_;
  }

  ListOutput operator()(const NeighborCounts& list) {
    if (list.counts.array.rank < 0 && !list.total.array.given())
      refuse("counts and total are both missing; pass either");
    if (!list.total.array.given()) check_required(device_, "counts", list.counts.array, {any_extent}, "(rows)");
    set_rows_from_counts(list.counts);
    check_optional_scalar(device_, "total", list.total.array);
    output_.size = list.total.array;
    output_.capacity = INT64_MAX;
    return output_;
  }

 private:
  Strided optional(const char* name, const ArrayArgument& argument, std::initializer_list<std::int64_t> shape,
                   const char* meaning) const {
    check_optional(device_, name, argument.array, shape, meaning);
    return argument.array;
  }

  void set_rows(const char* name, std::int64_t rows) {
    shape_.check_room(name, rows);
    output_.rows = rows;
  }

  void set_rows_from_counts(const IntegersOut& counts) {
    output_.counts = optional("list.counts", counts, {any_extent}, "(rows)");
    set_rows("list.counts", counts.array.given() ? counts.array.extent[0] : shape_.most_rows);
  }

  void check_holds_capacity(const char* name, const Array& array) const {
    if (array.given() && !array.wide() && output_.capacity > INT32_MAX) {
      refuse(name, " has 32-bit integers, but the list has room for ", output_.capacity, " pairs; use 64-bit integers");
    }
  }

  template <class List>
  void set_packed(const char* name, const Array& neighbors, const List& list, bool has_offsets) {
    check_required(device_, name, neighbors, {any_extent}, "(capacity)");
    const std::int64_t capacity = neighbors.extent[0], d = output_.dimensions;
    output_.shape = ListShape::packed;
    output_.capacity = capacity;
    output_.j = packed(neighbors);
    output_.padding_length = checked_padding_length("list.padding_length", list.padding_length);
    if (has_offsets) {
      output_.offsets = optional("list.offsets", list.offsets, {any_extent}, "(rows + 1)");
      check_holds_capacity("list.offsets", list.offsets.array);
      set_rows("list.offsets", list.offsets.array.extent[0] - 1);
      output_.counts = optional("list.counts", list.counts, {output_.rows}, "(rows)");
    } else {
      set_rows_from_counts(list.counts);
    }
    output_.shifts = packed(optional("list.shifts", list.shifts, {capacity, d}, "(capacity, d)"));
    output_.vectors = packed(optional("list.vectors", list.vectors, {capacity, d}, "(capacity, d)"));
    output_.distances = packed(optional("list.distances", list.distances, {capacity}, "(capacity)"));
  }

  const Device& device_;
  const RowShape& shape_;
  ListOutput output_;
};

}  // namespace

double checked_padding_length(const char* name, double length) {
  if (!(length >= 0)) refuse(name, " is ", length, ", but must be 0 or more, such as the cutoff");
  return length;
}

Strided packed(Strided array) {
  std::copy_backward(array.stride, array.stride + 2, array.stride + 3);
  array.stride[0] = 0;
  return array;
}

ListOutput check_output(const Device& device, const AnyOutput& output, const RowShape& shape) {
  return std::visit(OutputChecker(device, shape), output);
}

}  // namespace vicinal::detail
