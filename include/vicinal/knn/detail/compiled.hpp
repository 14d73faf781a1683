#pragma once

#include <optional>

#include <vicinal/knn/options.hpp>
#include <vicinal/neighbors/detail/request.hpp>
#include <vicinal/neighbors/detail/shapes.hpp>

// The seam between the public templates and the kernels, which the library holds ready compiled.
namespace vicinal::detail {

struct KnnSets {
  std::optional<Points> queries;  ///< None if there is one set.
  Points points;
  Cells cells = {};

  const Points* queries_or_null() const { return queries ? &*queries : nullptr; }
  const Points& rows() const { return queries ? *queries : points; }
};

template <class Exec>
struct CompiledKnn {
  using Capacity = KnnCapacity;
  static constexpr const char* label = "vicinal::knn::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);
  static void run(const Exec& exec, const Plan<Exec, CompiledKnn>& plan, const KnnSets& sets, const KnnOptions& options,
                  const PaddedList& list);
  static void run(const Exec& exec, const Plan<Exec, CompiledKnn>& plan, const KnnSets& sets,
                  const NearestOptions& options, const NearestList& list);
};

template <class Exec>
struct CompiledFeatureRadius {
  using Capacity = KnnCapacity;
  static constexpr const char* label = "vicinal::feature_radius::workspace";

  static void lay_out(Arena& memory, const Capacity& capacity);
  static void prepare(const Exec& exec, Arena memory, const Capacity& capacity);

  /// With `already_counted`, the plan's last run put out a total for the same arguments.
  static void run(const Exec& exec, const Plan<Exec, CompiledFeatureRadius>& plan, const KnnSets& sets,
                  const FeatureRadiusOptions& options, const AnyOutput& output, bool already_counted = false);
};

/// Throws InvalidArgument unless k is within its limits.
void check_k(std::int64_t k);

template <class Exec>
KnnCapacity knn_capacity_for(const Exec& exec, const KnnSets& sets) {
  const SearchCapacity sizes = capacity_for(exec, sets.queries_or_null(), sets.points, sets.cells);
  const std::int64_t dimensions =
      std::max(sets.points.positions.array.extent[1], sets.rows().positions.array.extent[1]);
  return {sizes.points, sizes.queries, sizes.systems, std::max<std::int64_t>(dimensions, 1)};
}

template <class Queries, class Set>
using CommonScalar = std::common_type_t<typename ScalarOf<Queries>::Type, typename ScalarOf<Set>::Type>;

}  // namespace vicinal::detail
