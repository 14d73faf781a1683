#pragma once

#include <vicinal/graph/detail/request.hpp>

// Host-side checks of an aggregation. Each throws InvalidArgument.
namespace vicinal::detail {

void check_capacity(const AggregationCapacity& capacity);

void check_request(const Device& device, const AggregationCapacity& capacity, const AggregationRequest& request);

}  // namespace vicinal::detail
