#pragma once

#include <vicinal/scatter/allocating.hpp>
#include <vicinal/scatter/atomic_scatter.hpp>
#include <vicinal/scatter/grouping.hpp>
#include <vicinal/scatter/options.hpp>
#include <vicinal/scatter/scatter.hpp>
#include <vicinal/scatter/segment_reduction.hpp>
#include <vicinal/scatter/values.hpp>
