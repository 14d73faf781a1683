add_library(vicinal_distributed
  agreement.cpp
  axes.cpp
  balance.cpp
  communicator.cpp
  decomposition.cpp
  ghost_exchange.cpp
  ghost_plan.cpp
  messages.cpp
  migration.cpp
  partition.cpp
  payload.cpp
  radius_search.cpp
  ranks.cpp
  routes.cpp
  verlet_list.cpp)
add_library(vicinal::distributed ALIAS vicinal_distributed)

target_sources(vicinal_distributed PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include
               FILES ${distributed_headers})
target_link_libraries(vicinal_distributed PUBLIC vicinal MPI::MPI_CXX PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(vicinal_distributed PROPERTIES EXPORT_NAME distributed POSITION_INDEPENDENT_CODE ON
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
vicinal_set_kernel_flags(vicinal_distributed)
