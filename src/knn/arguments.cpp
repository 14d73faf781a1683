#include "arguments.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include <vicinal/core/detail/checks.hpp>

#include "../geometry/box_forest.hpp"
#include "../neighbors/named_arrays.hpp"

namespace vicinal::detail {

void check_k(std::int64_t k) {
  if (k < 1 || k > 1 << 29) refuse("k is ", k, ", but must lie between 1 and 2^29");
}

namespace knn {
namespace {

template <class Argument>
Argument with_width_one(Argument argument) {
  Array& array = argument.array;
  if (array.rank < 1 || array.rank > 2) return argument;
  ++array.rank;
  array.extent[2] = std::exchange(array.extent[1], 1);
  array.byte_stride[2] = std::exchange(array.byte_stride[1], array.element_size);
  return argument;
}

}  // namespace

double largest_square_below(double distance, const Measure& measure) {
  if (measure.cosine && distance > 2) return QueryImage::largest_square;
  double square = std::min(measure.cosine ? 2 * distance : distance * distance, QueryImage::largest_square);
  while (square > 0 && measure(square) >= distance) square = std::nextafter(square, 0.0);
  while (square < QueryImage::largest_square && measure(std::nextafter(square, HUGE_VAL)) < distance) {
    square = std::nextafter(square, HUGE_VAL);
  }
  return square;
}

BinCapacity check_knn_capacity(const KnnCapacity& capacity) {
  const BinCapacity sizes = {capacity.points, capacity.queries, capacity.systems};
  check_capacity(sizes);
  if (const std::int64_t d = capacity.dimensions; d < 1 || d > most_dimensions) {
    refuse("capacity.dimensions is ", d, ", but must lie between 1 and 2^20");
  }
  return sizes;
}

GeometryInput check_knn_sets(const Device& device, const KnnCapacity& capacity, const KnnSets& sets, bool all_pairs) {
  const GeometryInput input = check_sets(device, check_knn_capacity(capacity), sets.queries_or_null(), sets.points,
                                         sets.cells, static_cast<int>(capacity.dimensions));
  if (!all_pairs) {
    check_periodicity(input);
  } else {
    check_not_periodic(input);
  }
  return input;
}

RowWriter check_rows(const Device& device, const KnnSets& sets, const GeometryInput& input, const AnyOutput& output,
                     double unused_distance) {
  const ListOutput list = check_output(device, output, row_shape(input.queries));
  check_separate_outputs(named_outputs(output), named_inputs(sets.queries_or_null(), sets.points, sets.cells));
  return {list, input.queries.positions, input.points.positions, unused_distance};
}

PaddedList as_padded(const Device& device, const NearestList& list) {
  check_required(device, "list.neighbors", list.neighbors.array, {any_extent}, "(rows)");
  const std::int64_t rows = list.neighbors.array.extent[0];
  check_optional(device, "list.shifts", list.shifts.array, {rows, any_extent}, "(rows, d)");
  check_optional(device, "list.vectors", list.vectors.array, {rows, any_extent}, "(rows, d)");
  check_optional(device, "list.distances", list.distances.array, {rows}, "(rows)");
  return {.neighbors = with_width_one(list.neighbors),
          .shifts = with_width_one(list.shifts),
          .vectors = with_width_one(list.vectors),
          .distances = with_width_one(list.distances)};
}

}  // namespace knn
}  // namespace vicinal::detail
