#pragma once

#include <functional>
#include <string>

#include "registry.hpp"

// The arguments that the searches share, each with its part of a schema, and the lists that they return.
namespace vicinal::torch {

using OptionalSize = std::optional<std::int64_t>;

/// Bit a of `pbc` makes axis a periodic, unless there is the tensor of flags `periodic`.
struct Sets {
  Tensor positions;
  OptionalTensor queries, cell;
  std::int64_t pbc;
  OptionalTensor periodic, batch, query_batch;
  OptionalSize batch_size;

  static constexpr const char* schema =
      "Tensor positions, Tensor? queries, Tensor? cell, int pbc, Tensor? periodic, Tensor? batch, "
      "Tensor? query_batch, SymInt? batch_size";
  static Sets take(Arguments& from) {
    using Maybe = OptionalTensor;
    return from.take_struct<Sets, Tensor, Maybe, Maybe, std::int64_t, Maybe, Maybe, Maybe, OptionalSize>();
  }
};

/// The other fields of the points and of the queries. Few calls have any, so they come last and have defaults.
struct PointFields {
  static constexpr std::array names = {"offsets", "count", "owned", "images", "ids", "types", "radii"};
  using Fields = std::array<OptionalTensor, names.size()>;
  Fields points, queries;

  static std::string schema();
  static PointFields take(Arguments& from);
};

struct Filter {
  double lower_cutoff;
  OptionalTensor type_cutoffs;
  std::int64_t radius_rule;
  OptionalTensor exclusions, exclusion_offsets;

  static constexpr const char* schema =
      "float lower_cutoff=0., Tensor? type_cutoffs=None, int radius_rule=0, Tensor? exclusions=None, "
      "Tensor? exclusion_offsets=None";
  static Filter take(Arguments& from) {
    return from.take_struct<Filter, double, OptionalTensor, std::int64_t, OptionalTensor, OptionalTensor>();
  }

  vicinal_filter for_library(const Call& call) const;
  bool is_given() const { return lower_cutoff != 0 || type_cutoffs || exclusions; }
};

/// What a list has besides its indices.
struct Quantities {
  bool shifts, vectors, distances;

  static constexpr const char* schema = "bool with_shifts, bool with_vectors, bool with_distances";
  static Quantities take(Arguments& from) { return from.take_struct<Quantities, bool, bool, bool>(); }
};

/// Points, queries and a cell, as the library takes them.
class Geometry {
 public:
  Geometry(const Call& call, const Sets& sets, const PointFields& fields);

  const vicinal_points* queries() const { return has_queries_ ? &queries_ : nullptr; }

  /// Null for open space.
  const vicinal_cell* cell() const { return has_cell_ ? &cell_ : nullptr; }

  vicinal_points points;
  vicinal_capacity capacity = no_capacity;
  std::int64_t rows;

 private:
  vicinal_points queries_ = {};
  vicinal_cell cell_ = VICINAL_NEW(vicinal_cell);
  bool has_queries_, has_cell_;
};

/// A request for edges.
struct EdgeForm {
  OptionalSize capacity;  ///< Without one, there are exactly as many as there are pairs.
  bool neighbors_first;   ///< Whether j is the first of the two rows of indices.
  Quantities quantities;

  static std::string schema() { return std::string("SymInt? capacity, bool neighbors_first, ") + Quantities::schema; }
  static EdgeForm take(Arguments& from) { return from.take_struct<EdgeForm, OptionalSize, bool, Quantities>(); }

  /// Refuses a capture without a capacity.
  void check(const Call& call) const;

  /// Where a search may give up, since no more pairs would fit into memory. 0 if it must not, or would gain nothing.
  std::int64_t most_pairs(const Call& call, const Geometry& geometry) const;
};

inline constexpr const char* edges_schema =
    " -> (Tensor indices, Tensor offsets, Tensor shifts, Tensor vectors, Tensor distances)";

/// Has `run` count the pairs, if it must, and store them. Then ends the plan's call. An unused edge has the length of
/// the cutoff.
Results<5> store_edges(Call& call, pools::Plan& plan, const Geometry& geometry, const EdgeForm& form, double cutoff,
                       const std::function<void(const vicinal_list*)>& run);

}  // namespace vicinal::torch
