#pragma once

#include <vicinal/knn/feature_radius.hpp>
#include <vicinal/knn/knn_neighbors.hpp>
#include <vicinal/knn/knn_search.hpp>
#include <vicinal/knn/options.hpp>
