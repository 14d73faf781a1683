#include <algorithm>
#include <functional>
#include <string>

#include <vicinal/core/detail/checks.hpp>
#include <vicinal/core/error.hpp>
#include <vicinal/geometry/detail/grid.hpp>
#include <vicinal/geometry/detail/inputs.hpp>

namespace vicinal::detail {
namespace {

// An index shares an int with one flag, and the buckets of all systems are numbered by an int.
constexpr std::int64_t point_limit = std::int64_t{1} << 30;
constexpr std::int64_t system_limit = std::int64_t{1} << 27;

int check_count(const Device& device, const std::string& name, const Count& count, int extent) {
  check_optional_scalar(device, name, count.array);
  const std::int64_t number = count.on_host.value_or(extent);
  if (number < 0 || number > extent) {
    refuse(name, " is ", number, ", but must lie between 0 and the ", extent, " positions");
  }
  return static_cast<int>(number);
}

PointInput check_points(const Device& device, const std::string& name, const Points& points, std::int64_t capacity,
                        std::int64_t systems, int dimension_limit) {
  const Array& x = points.positions.array;
  if (x.rank == 1) {
    check_required(device, name + ".positions", x, {any_extent}, "(n)");
  } else {
    check_required(device, name + ".positions", x, {any_extent, any_extent}, "(n, d)");
  }
  const std::int64_t n = x.extent[0], dimensions = x.extent[1];
  if (dimensions < 1 || dimensions > dimension_limit) {
    refuse(name, ".positions has shape ", shape_of(x), ", but must be (n, d) with d from 1 to ", dimension_limit,
           dimensions < 1 ? "" : "; more need a KnnSearch or a FeatureRadiusSearch with that capacity.dimensions");
  }
  if (n > point_limit) refuse(name, ".positions has ", n, " rows, but the limit is 2^30; split the system");

  PointInput input{{x, static_cast<int>(dimensions)},
                   points.count.array,
                   points.owned.array,
                   points.offsets.array,
                   points.batch.array,
                   points.images.array,
                   points.ids.array,
                   static_cast<int>(n)};
  input.half_rule = points.half_rule;
  input.most_live = check_count(device, name + ".count", points.count, input.extent);
  input.most_owned = std::min(input.most_live, check_count(device, name + ".owned", points.owned, input.extent));
  if (input.most_live > capacity) {
    refuse(name, ".positions has ", input.most_live, " rows, but the plan was made with capacity.", name, " = ",
           capacity, "; make a larger plan");
  }

  if (input.offsets.given() && input.batch.given()) refuse(name, " has both offsets and batch; pass one of them");
  if (systems == 0 && input.most_live > 0) refuse(name, " has ", input.most_live, " points, but there is no system");
  if (systems != 1 && n > 0 && !input.batched()) {
    refuse("there are ", systems, " systems, but ", name, " has neither offsets nor batch; pass one of them");
  }
  check_optional(device, name + ".offsets", points.offsets.array, {systems + 1}, "(systems + 1)");
  check_optional(device, name + ".batch", points.batch.array, {n}, "(n)");
  check_optional(device, name + ".images", points.images.array, {n, dimensions}, "(n, d)");
  check_optional(device, name + ".ids", points.ids.array, {n}, "(n)");
  return input;
}

/// Checks an array with `rank` axes for each system, and gives it a leading axis of systems if it has none.
Strided by_system(const Device& device, const char* name, const Array& array, int rank, int dimensions,
                  std::int64_t systems, const char* meaning) {
  const bool shared = array.rank == rank;
  const auto spans_space = [&](std::int64_t extent) { return extent == dimensions || extent == 3; };
  const std::int64_t* const own = array.extent + (shared ? 0 : 1);
  if ((!shared && array.rank != rank + 1) || !std::all_of(own, own + rank, spans_space) ||
      (!shared && array.extent[0] != 1 && array.extent[0] != systems) || (!array.given() && systems > 0)) {
    refuse(name, array.given() ? " has shape " + shape_of(array) : " is missing", ", but must have shape ", meaning,
           " with d = ", dimensions, " and systems = ", systems);
  }
  check_placement(device, name, array);

  Strided strided = array;
  if (shared) std::copy_backward(strided.stride, strided.stride + 2, strided.stride + 3);
  if (shared || array.extent[0] == 1) strided.stride[0] = 0;
  return strided;
}

CellInput check_cells(const Device& device, const CellArrays& cells, const GeometryInput& input) {
  const int dimensions = input.points.positions.dimensions;
  const bool listed_images = input.points.images.given();
  CellInput checked{.vectors = {}, .periodic = {}, .on_host = cells.on_host, .are_structs = cells.are_structs};
  checked.may_be_open =
      listed_images || cells.periodic.rank >= 0 ||
      !std::all_of(cells.on_host.periodic, cells.on_host.periodic + std::min(dimensions, 3), [](bool p) { return p; });

  const bool on_host = cells.vectors.rank < 0 && cells.periodic.rank < 0;
  if (dimensions > 3 && (!on_host || listed_images || std::ranges::any_of(cells.on_host.periodic, std::identity()))) {
    refuse("the points have ", dimensions, " dimensions, but cells and images have at most 3; pass {} as the cell");
  }
  if (may_lack_flags(cells.on_host)) refuse("the cell ", cell_fault_text(Fault::cell_without_flags));
  if (on_host) return checked;

  checked.vectors =
      by_system(device, "cells.vectors", cells.vectors, 2, dimensions, input.systems, "(d, d) or (systems, d, d)");
  if (cells.periodic.rank >= 0) {
    checked.periodic =
        by_system(device, "cells.periodic", cells.periodic, 1, dimensions, input.systems, "(d) or (systems, d)");
  }
  if (listed_images && (checked.vectors.stride[0] != 0 || checked.periodic.stride[0] != 0)) {
    refuse("points.images is given with a cell for each system; listed images need one cell for all systems");
  }
  return checked;
}

}  // namespace

std::string periodic_vectors_text(const Cell& cell, int dimensions) {
  std::string text;
  for (int row = 0; row < dimensions; ++row) {
    if (!cell.periodic[row]) continue;
    for (int a = 0; a < dimensions; ++a)
      text += concatenate(a > 0 ? ", " : text.empty() ? "(" : " (", cell.vectors[row][a]);
    text += ")";
  }
  return text;
}

void check_cutoff(double cutoff) {
  if (!(cutoff > 0)) refuse("cutoff is ", cutoff, ", but must be positive");
  if (cutoff < 1e-100 || cutoff > 1e100) {
    refuse("cutoff is ", cutoff, ", but must lie between 1e-100 and 1e100; choose another unit of length");
  }
}

void check_within_ghosts(const char* what, double reach, const Points& points) {
  if (reach <= points.ghost_width) return;
  refuse(what, " is ", reach, ", but the ghosts reach only ", points.ghost_width,
         ", so pairs would be missing; build them with a larger ghost_width");
}

void check_capacity(const BinCapacity& capacity) {
  const auto check = [](const char* name, std::int64_t value, std::int64_t most) {
    if (value < 0 || value > most) refuse("capacity.", name, " is ", value, ", but must lie between 0 and ", most);
  };
  check("points", capacity.points, point_limit);
  check("queries", capacity.queries, point_limit);
  check("systems", capacity.systems, system_limit);
}

std::int64_t systems_implied(const Points* queries, const Points& points, const Cells& cells) {
  bool has_batch_vector = false;
  for (const Points* set : {&points, queries}) {
    if (set == nullptr) continue;
    if (set->offsets.array.given()) return std::max<std::int64_t>(set->offsets.array.extent[0] - 1, 0);
    has_batch_vector = has_batch_vector || set->batch.array.given();
  }
  const CellArrays& arrays = arrays_of(cells);
  if (arrays.vectors.rank == 3 && arrays.vectors.extent[0] != 1) return arrays.vectors.extent[0];
  if (arrays.periodic.rank == 2 && arrays.periodic.extent[0] != 1) return arrays.periodic.extent[0];
  return has_batch_vector ? -1 : 1;
}

void check_not_periodic(const GeometryInput& input) {
  if (input.cells.is_on_host() && std::ranges::none_of(input.cells.on_host.periodic, std::identity()) &&
      !input.points.images.given())
    return;
  refuse("a cell or points.images is given, but cosine distances and feature vectors are not periodic; pass neither");
}

GeometryInput check_sets(const Device& device, const BinCapacity& capacity, const Points* queries, const Points& points,
                         const Cells& cells, int dimension_limit) {
  std::int64_t systems = systems_implied(queries, points, cells);
  if (systems < 0) systems = capacity.systems;
  if (systems > capacity.systems) {
    refuse("there are ", systems, " systems, but the plan was made with capacity.systems = ", capacity.systems,
           "; make a larger plan");
  }

  GeometryInput input;
  input.systems = static_cast<int>(systems);
  input.queries = input.points = check_points(device, "points", points, capacity.points, systems, dimension_limit);
  if (queries != nullptr) {
    input.queries = check_points(device, "queries", *queries, capacity.queries, systems, dimension_limit);
    input.two_sets = true;
    if (input.queries.positions.dimensions != input.points.positions.dimensions) {
      refuse("queries.positions has shape ", shape_of(queries->positions.array), " and points.positions has shape ",
             shape_of(points.positions.array), ", but both must have the same number of dimensions");
    }
    if (input.queries.images.given() != input.points.images.given() && input.queries.extent > 0 &&
        input.points.extent > 0) {
      refuse("only one of queries.images and points.images is given; pass both or neither");
    }
    if (points.owned.on_host || points.owned.array.given()) {
      refuse("points.owned is given, but rows belong to the queries; set queries.owned");
    }
  }
  input.cells = check_cells(device, arrays_of(cells), input);
  return input;
}

GeometryInput check_geometry(const Device& device, const BinCapacity& capacity, const Points* queries,
                             const Points& points, const Cells& cells, double cutoff) {
  check_cutoff(cutoff);
  GeometryInput input = check_sets(device, capacity, queries, points, cells);
  input.cutoff = cutoff;
  if (input.cells.is_on_host()) {
    const Cell& cell = input.cells.on_host;
    const int dimensions = input.points.positions.dimensions;
    Grid& grid = input.cells.grid;
    CheckResult check = grid.lattice.set(cell, dimensions, cutoff, input.points.images.given());
    if (check.ok) check = grid.set(BoundingBox{}, cutoff);
    if (!check.ok) {
      refuse("the cell ", periodic_vectors_text(cell, dimensions), " with cutoff ", cutoff, ' ',
             cell_fault_text(check.fault));
    }
  }
  // A plan made for no queries has no bins for them, and needs none: there is no row.
  if (input.two_sets && capacity.queries == 0) {
    input.two_sets = false;
    input.queries = input.points;
    input.queries.most_owned = 0;
  }
  return input;
}

}  // namespace vicinal::detail
