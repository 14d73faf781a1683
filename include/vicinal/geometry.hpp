#pragma once

#include <vicinal/geometry/cell.hpp>
#include <vicinal/geometry/cells.hpp>
#include <vicinal/geometry/points.hpp>
#include <vicinal/geometry/spatial_sort.hpp>
#include <vicinal/geometry/wrap.hpp>
