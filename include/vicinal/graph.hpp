#pragma once

/// \file
/// Includes the conversions of lists to the sparse matrices of Kokkos Kernels, and sums over neighbours through those.
/// Link to the CMake target `vicinal::graph`.

#include <vicinal/clustering.hpp>
#include <vicinal/graph/aggregate.hpp>
#include <vicinal/graph/aggregation.hpp>
#include <vicinal/graph/checked.hpp>
#include <vicinal/graph/crs.hpp>
