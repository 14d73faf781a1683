#pragma once

/// \file
/// Includes all of vicinal that needs neither MPI nor Kokkos Kernels. Link to the CMake target `vicinal::vicinal`.
///
/// Most operations come in two forms. An allocating form, such as vicinal::radius_neighbors, returns new Views,
/// synchronises the execution-space instance `exec`, and throws on any fault. A plan, such as vicinal::RadiusSearch,
/// is made once for a capacity, and then only enqueues kernels that write to your Views, so it can be captured into a
/// graph. Faults that only the device can see go to the plan's vicinal::Status.
///
/// Shapes stand in parentheses: n is the number of points, and d that of their dimensions. H is the matrix whose rows
/// are the cell vectors, and S is a shift of d integers, so the pair (i, j, S) has the vector x[j] - x[i] + S H. Row i
/// of a list holds the neighbours of point i. A system is one independent structure of a batch. A point or an entry is
/// live if it lies before the count in use, which lets arrays of a fixed size hold a changing number.

#include <vicinal/analysis.hpp>
#include <vicinal/clustering.hpp>
#include <vicinal/core.hpp>
#include <vicinal/geometry.hpp>
#include <vicinal/harmonics.hpp>
#include <vicinal/io.hpp>
#include <vicinal/knn.hpp>
#include <vicinal/neighbors.hpp>
#include <vicinal/sampling.hpp>
#include <vicinal/scatter.hpp>
