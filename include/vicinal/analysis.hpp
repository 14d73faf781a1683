#pragma once

#include <vicinal/analysis/pair_histogram.hpp>
#include <vicinal/analysis/radial_distribution.hpp>
#include <vicinal/harmonics/steinhardt.hpp>
