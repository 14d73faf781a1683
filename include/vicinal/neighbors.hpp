#pragma once

#include <vicinal/neighbors/lists.hpp>
#include <vicinal/neighbors/options.hpp>
#include <vicinal/neighbors/radius_neighbors.hpp>
#include <vicinal/neighbors/radius_search.hpp>
