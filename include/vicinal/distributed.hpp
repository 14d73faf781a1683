#pragma once

/// \file
/// Includes vicinal.hpp and all operations across MPI ranks. Link to the CMake target `vicinal::distributed`.

#include <vicinal/distributed/decomposition.hpp>
#include <vicinal/distributed/ghost_exchange.hpp>
#include <vicinal/distributed/ghost_plan.hpp>
#include <vicinal/distributed/migration.hpp>
#include <vicinal/distributed/radius_neighbors.hpp>
#include <vicinal/distributed/radius_search.hpp>
#include <vicinal/distributed/ranks.hpp>
#include <vicinal/distributed/roles.hpp>
#include <vicinal/distributed/room.hpp>
#include <vicinal/distributed/triplets.hpp>
#include <vicinal/distributed/verlet_list.hpp>
#include <vicinal/vicinal.hpp>
