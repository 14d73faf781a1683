add_executable(vicinal_scaling scaling.cpp settings.cpp)
target_include_directories(vicinal_scaling PRIVATE ..)
target_link_libraries(vicinal_scaling PRIVATE vicinal::distributed)
vicinal_set_kokkos_flags(vicinal_scaling)
