#pragma once

#include <vicinal/sampling/farthest_points.hpp>
#include <vicinal/sampling/grid_clustering.hpp>
