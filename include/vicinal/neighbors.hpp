#pragma once

#include <vicinal/neighbors/by_rows.hpp>
#include <vicinal/neighbors/callbacks.hpp>
#include <vicinal/neighbors/central_forces.hpp>
#include <vicinal/neighbors/edge_forces.hpp>
#include <vicinal/neighbors/edge_geometry.hpp>
#include <vicinal/neighbors/edge_vectors.hpp>
#include <vicinal/neighbors/lists.hpp>
#include <vicinal/neighbors/options.hpp>
#include <vicinal/neighbors/pair_values.hpp>
#include <vicinal/neighbors/radius_neighbors.hpp>
#include <vicinal/neighbors/radius_search.hpp>
#include <vicinal/neighbors/reverse_edges.hpp>
#include <vicinal/neighbors/special_pairs.hpp>
#include <vicinal/neighbors/trim.hpp>
#include <vicinal/neighbors/triplets.hpp>
#include <vicinal/neighbors/verlet_list.hpp>
