#include "geometry.hpp"

#include <algorithm>

#include "../pools/memory.hpp"

namespace vicinal::torch {
namespace {

/// Fewer are sure to fit into memory, and take too few pages for their faults to count.
constexpr std::int64_t many_pairs = 1 << 13;

vicinal_points points_of(const Call& call, const Tensor& positions, const char* name, const OptionalTensor& batch,
                         const PointFields::Fields& fields) {
  auto points = VICINAL_NEW(vicinal_points);
  points.positions = call.in(positions, name, 2, "(n, d)");
  points.batch = call.in(batch, "batch");
  const std::array targets = {&points.offsets, &points.count, &points.owned, &points.images,
                              &points.ids,     &points.types, &points.radii};
  for (std::size_t k = 0; k < targets.size(); ++k) *targets[k] = call.in(fields[k], PointFields::names[k]);
  return points;
}

/// The last live entry of a batch vector tells. That it is sorted is checked on the device.
std::int64_t systems_in(const Call& call, const OptionalTensor& batch, const OptionalTensor& count) {
  if (!batch) return 1;
  call.lease.need_eager("the number of systems is in the batch vector on the device; pass batch_size");
  std::int64_t live = call.in(*batch, "batch", 1, "(n,)").shape[0];
  if (count) live = std::min(live, count->read("count", 0));
  return live > 0 ? std::min<std::int64_t>(batch->read("batch", live - 1), INT64_MAX - 1) + 1 : 1;
}

std::int64_t bytes_per_pair(const Geometry& geometry, const Quantities& wanted) {
  const std::int64_t dimensions = geometry.capacity.dimensions;
  const std::int64_t reals = (wanted.vectors ? dimensions : 0) + (wanted.distances ? 1 : 0);
  return 16 + reals * size_of(geometry.points.positions.type) + (wanted.shifts ? 4 * dimensions : 0);
}

}  // namespace

std::string PointFields::schema() {
  std::string text;
  for (const std::string prefix : {"", "query_"}) {
    for (const char* name : names) text += (text.empty() ? "Tensor? " : ", Tensor? ") + prefix + name + "=None";
  }
  return text;
}

PointFields PointFields::take(Arguments& from) {
  PointFields fields;
  for (Fields* set : {&fields.points, &fields.queries}) {
    for (OptionalTensor& field : *set) field = from.take<OptionalTensor>();
  }
  return fields;
}

vicinal_filter Filter::for_library(const Call& call) const {
  auto filter = VICINAL_NEW(vicinal_filter);
  filter.lower_cutoff = lower_cutoff;
  filter.type_cutoffs = call.in(type_cutoffs, "type_cutoffs");
  filter.radius_rule = radius_rule;
  filter.exclusions = call.in(exclusions, "exclusions");
  filter.exclusion_offsets = call.in(exclusion_offsets, "exclusion_offsets");
  return filter;
}

Geometry::Geometry(const Call& call, const Sets& sets, const PointFields& fields)
    : points(points_of(call, sets.positions, "positions", sets.batch, fields.points)),
      rows(points.positions.shape[0]),
      has_queries_(sets.queries),
      has_cell_(sets.cell && (sets.pbc != 0 || sets.periodic)) {
  capacity.points = rows;
  capacity.dimensions = points.positions.shape[1];
  if (sets.queries) {
    queries_ = points_of(call, *sets.queries, "queries", sets.query_batch, fields.queries);
    capacity.queries = rows = queries_.positions.shape[0];
  }
  if (!sets.cell && sets.pbc != 0) refuse("pbc is given, but there is no cell");
  if (sets.cell && capacity.dimensions > 3) {
    refuse("the points have " + std::to_string(capacity.dimensions) + " dimensions, and above three they take no cell");
  }
  cell_.vectors_by_system = call.in(sets.cell, "cell");
  cell_.periodic_by_system = call.in(sets.periodic, "pbc");
  for (int a = 0; a < 3; ++a) cell_.periodic[a] = sets.pbc >> a & 1;

  // The library refuses any of these that contradict the first.
  const vicinal_array &vectors = cell_.vectors_by_system, &flags = cell_.periodic_by_system;
  if (sets.batch_size) {
    capacity.systems = *sets.batch_size;
  } else if (const std::int64_t offsets = std::max(points.offsets.shape[0], queries_.offsets.shape[0]); offsets > 0) {
    capacity.systems = offsets - 1;
  } else if (vectors.rank == 3 && vectors.shape[0] > 1) {
    capacity.systems = vectors.shape[0];
  } else if (flags.rank == 2 && flags.shape[0] > 1) {
    capacity.systems = flags.shape[0];
  } else {
    // Each read waits for a GPU, and the two sets often share their batch vector.
    const bool shares_batch = points.batch.data == queries_.batch.data && points.count.data == queries_.count.data &&
                              points.batch.shape[0] == queries_.batch.shape[0] &&
                              points.batch.strides[0] == queries_.batch.strides[0];
    capacity.systems = std::max(systems_in(call, sets.batch, fields.points[1]),
                                shares_batch ? 1 : systems_in(call, sets.query_batch, fields.queries[1]));
  }
  capacity.systems = std::max<std::int64_t>(capacity.systems, 1);
  if (capacity.systems > 1 && !sets.batch && !sets.query_batch && !fields.points[0] && !fields.queries[0]) {
    refuse("batch_size, cell or pbc is for " + std::to_string(capacity.systems) +
           " systems, but there is one; pass Points with a batch");
  }
}

void EdgeForm::check(const Call& call) const {
  if (!capacity) call.lease.need_eager("the number of pairs is known only on the device; pass capacity");
}

std::int64_t EdgeForm::most_pairs(const Call& call, const Geometry& geometry) const {
  const double possible = geometry.cell() != nullptr
                              ? 1e300
                              : static_cast<double>(geometry.rows) * static_cast<double>(geometry.capacity.points);
  if (possible < many_pairs || call.lease.is_capturing) return 0;
  const std::int64_t most = pools::memory_of(call.lease.device) / bytes_per_pair(geometry, quantities) + 1;
  return possible > static_cast<double>(most) ? most : 0;
}

Results<5> store_edges(Call& call, pools::Plan& plan, const Geometry& geometry, const EdgeForm& form, double cutoff,
                       const std::function<void(const vicinal_list*)>& run) {
  auto list = VICINAL_NEW(vicinal_list);
  // The last offset holds the total until the pairs are stored.
  Output offsets = call.empty({geometry.rows + 1}, VICINAL_INT64);
  if (!form.capacity) {
    list.size = vicinal_scalar(static_cast<std::int64_t*>(offsets.array.data) + geometry.rows, VICINAL_INT64);
    run(&list);
    list.size = {};
  }
  const std::int64_t size = form.capacity ? *form.capacity : plan.finish_counting(call.lease);
  if (size >= many_pairs) {
    const double bytes = static_cast<double>(size) * static_cast<double>(bytes_per_pair(geometry, form.quantities));
    pools::need_memory(call.lease.device, bytes, std::to_string(size) + " pairs");
  }

  const auto make = [&](bool is_wanted, Shape shape, std::int32_t type) {
    return is_wanted && size >= many_pairs ? call.large_empty(shape, type) : call.empty_if(is_wanted, shape, type);
  };
  const std::int64_t dimensions = geometry.capacity.dimensions;
  const std::int32_t real = geometry.points.positions.type;
  Output indices = make(true, {2, size}, VICINAL_INT64);
  Output shifts = make(form.quantities.shifts, {size, dimensions}, VICINAL_INT32);
  Output vectors = make(form.quantities.vectors, {size, dimensions}, real);
  Output distances = make(form.quantities.distances, {size}, real);
  list.i = row_of(indices.array, form.neighbors_first ? 1 : 0);
  list.neighbors = row_of(indices.array, form.neighbors_first ? 0 : 1);
  list.offsets = offsets.array;
  list.shifts = shifts.array;
  list.vectors = vectors.array;
  list.distances = distances.array;
  if (form.capacity) {
    list.padding_length = cutoff;
    run(&list);
  } else {
    plan.run(call.lease, vicinal_store_counted, &list);
  }
  plan.finish(call.lease);
  return results(indices, offsets, shifts, vectors, distances);
}

}  // namespace vicinal::torch
