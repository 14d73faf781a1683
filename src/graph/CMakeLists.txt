add_library(vicinal_graph aggregation.cpp)
add_library(vicinal::graph ALIAS vicinal_graph)

target_sources(vicinal_graph PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${graph_headers})
target_link_libraries(vicinal_graph PUBLIC vicinal ${vicinal_kokkos_kernels})
set_target_properties(vicinal_graph PROPERTIES EXPORT_NAME graph POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
vicinal_set_kernel_flags(vicinal_graph)
