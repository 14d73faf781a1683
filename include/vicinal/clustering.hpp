#pragma once

#include <vicinal/clustering/edge_sampling.hpp>
#include <vicinal/clustering/grid_clustering.hpp>
#include <vicinal/clustering/matching.hpp>
#include <vicinal/clustering/random_walks.hpp>
