// The radius search and the nearest neighbours.

#include "geometry.hpp"

namespace vicinal::torch {
namespace {

Results<5> radius(const Sets& sets, double cutoff, bool half, bool include_self, bool sorted,
                  const OptionalSize& max_neighbors, bool keep_lowest_index, bool cosine, const EdgeForm& form,
                  const PointFields& fields, const Filter& filter) {
  Call call(sets.positions);
  form.check(call);
  const Geometry geometry(call, sets, fields);
  const bool has_features = cosine || geometry.capacity.dimensions > 3;
  if (has_features && (geometry.cell() != nullptr || filter.is_given())) {
    refuse("above three dimensions or with cosine distances, a search takes no cell or filter");
  }
  if (max_neighbors && *max_neighbors < 1) {
    refuse("max_neighbors is " + std::to_string(*max_neighbors) + ", but must be at least 1");
  }
  const vicinal_filter conditions = filter.for_library(call);
  auto options = VICINAL_NEW(vicinal_radius_options);
  options.cutoff = cutoff;
  options.half = half;
  options.include_self = include_self;
  options.sorted = sorted;
  options.max_neighbors = max_neighbors.value_or(0);
  options.keep_lowest_index = keep_lowest_index;
  options.cosine = cosine;
  options.filter = has_features ? nullptr : &conditions;
  options.max_pairs = max_neighbors ? 0 : form.most_pairs(call, geometry);

  pools::Plan plan = call.plan(has_features ? VICINAL_FEATURE_RADIUS_PLAN : VICINAL_RADIUS_PLAN, geometry.capacity);
  return store_edges(call, plan, geometry, form, cutoff, [&](const vicinal_list* list) {
    plan.run(call.lease, vicinal_radius_search, geometry.queries(), &geometry.points, geometry.cell(), &options, list);
  });
}

Results<4> knn(const Sets& sets, std::int64_t k, bool include_self, const std::optional<double>& max_distance,
               bool cosine, const Quantities& wanted, const PointFields& fields) {
  Call call(sets.positions);
  const Geometry geometry(call, sets, fields);
  if (fields.points.back() || fields.queries.back()) {
    refuse("the points have radii, but only a radius search applies those; leave them out");
  }
  if (max_distance && !(*max_distance > 0)) {
    refuse("max_distance is " + std::to_string(*max_distance) + ", but must be positive");
  }
  auto options = VICINAL_NEW(vicinal_knn_options);
  options.k = k;
  options.include_self = include_self;
  options.max_distance = max_distance.value_or(0);
  options.cosine = cosine;

  const std::int64_t rows = geometry.rows, dimensions = geometry.capacity.dimensions;
  const std::int32_t real = geometry.points.positions.type;
  Output j = call.empty({rows, k}, VICINAL_INT64);
  Output shifts = call.empty_if(wanted.shifts, {rows, k, dimensions}, VICINAL_INT32);
  Output vectors = call.empty_if(wanted.vectors, {rows, k, dimensions}, real);
  Output distances = call.empty_if(wanted.distances, {rows, k}, real);
  auto list = VICINAL_NEW(vicinal_list);
  list.neighbors = j.array;
  list.shifts = shifts.array;
  list.vectors = vectors.array;
  list.distances = distances.array;
  call.run(VICINAL_KNN_PLAN, geometry.capacity, vicinal_knn_search, geometry.queries(), &geometry.points,
           geometry.cell(), &options, &list);
  return results(j, shifts, vectors, distances);
}

}  // namespace

void add_searches(Registry& registry) {
  const std::string sets = std::string("(") + Sets::schema;
  registry.add<radius>("radius",
                       sets + ", float cutoff, bool half, bool include_self, bool sorted, SymInt? max_neighbors, " +
                           "bool keep_lowest_index, bool cosine, " + EdgeForm::schema() + ", " + PointFields::schema() +
                           ", " + Filter::schema + ")" + edges_schema,
                       Derivatives::in_python);
  registry.add<knn>("knn",
                    sets + ", SymInt k, bool include_self, float? max_distance, bool cosine, " + Quantities::schema +
                        ", " + PointFields::schema() +
                        ") -> (Tensor j, Tensor shifts, Tensor vectors, Tensor distances)",
                    Derivatives::in_python);
}

}  // namespace vicinal::torch
