add_executable(vicinal_scaling scaling.cpp settings.cpp)
target_include_directories(vicinal_scaling PRIVATE ..)
target_link_libraries(vicinal_scaling PRIVATE vicinal::distributed)
vicinal_use_precompiled(vicinal_scaling vicinal_kokkos_pch)
