#pragma once

#include <vicinal/clustering.hpp>
#include <vicinal/graph/aggregate.hpp>
#include <vicinal/graph/aggregation.hpp>
#include <vicinal/graph/checked.hpp>
#include <vicinal/graph/crs.hpp>
