find_package(benchmark REQUIRED)

add_executable(vicinal_perf
  main.cpp
  brute_force.cpp
  workloads.cpp
  harmonics/harmonics.cpp
  knn/knn.cpp
  knn/nanoflann.cpp
  neighbors/edge_helpers.cpp
  neighbors/radius_search.cpp
  neighbors/search_cases.cpp
  neighbors/stored_lists.cpp
  python/small_calls.cpp
  clustering/clustering.cpp
  scatter/scatter.cpp)
target_include_directories(vicinal_perf PRIVATE .)
target_link_libraries(vicinal_perf PRIVATE vicinal::vicinal benchmark::benchmark)
vicinal_use_precompiled(vicinal_perf vicinal_kokkos_pch)
