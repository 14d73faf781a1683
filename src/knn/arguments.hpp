#pragma once

#include <vicinal/knn/detail/compiled.hpp>

#include "row_writer.hpp"

// Host-side checks. Each throws InvalidArgument.
namespace vicinal::detail::knn {

/// Returns the sizes but for the dimensions.
BinCapacity check_knn_capacity(const KnnCapacity& capacity);

/// `all_pairs` is for a search that takes neither cells nor images.
GeometryInput check_knn_sets(const Device& device, const KnnCapacity& capacity, const KnnSets& sets, bool all_pairs);

RowWriter check_rows(const Device& device, const KnnSets& sets, const GeometryInput& input, const AnyOutput& output,
                     double unused_distance);

PaddedList as_padded(const Device& device, const NearestList& list);

}  // namespace vicinal::detail::knn
