# What the Python extension and the PyTorch operators keep between calls. It is shared, so that both see one copy.
add_library(vicinal_pools SHARED ghosts.cpp memory.cpp plans.cpp queues.cpp)
target_link_libraries(vicinal_pools PUBLIC vicinal_c)
target_compile_features(vicinal_pools PUBLIC cxx_std_20)
if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper")
  target_compile_options(vicinal_pools PRIVATE --host-only)
endif()
target_link_options(vicinal_pools PRIVATE LINKER:-z,nodelete)
set_target_properties(vicinal_pools PROPERTIES EXPORT_NAME pools VERSION ${PROJECT_VERSION} UNITY_BUILD ON
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH "$ORIGIN")
vicinal_set_flags(vicinal_pools)
