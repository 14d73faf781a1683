#pragma once

#include <vicinal/graph/aggregate.hpp>
#include <vicinal/graph/aggregation.hpp>
#include <vicinal/graph/checked.hpp>
#include <vicinal/graph/crs.hpp>
#include <vicinal/graph/matching.hpp>
#include <vicinal/graph/random_walks.hpp>
