#pragma once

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
