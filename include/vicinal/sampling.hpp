#pragma once

#include <vicinal/sampling/farthest_points.hpp>
