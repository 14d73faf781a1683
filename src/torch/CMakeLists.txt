# PyTorch's operators. They need no PyTorch to build: see stable_abi.hpp.
add_library(vicinal_torch SHARED
  clustering.cpp
  edges.cpp
  geometry.cpp
  ghosts.cpp
  harmonics.cpp
  registry.cpp
  scatter.cpp
  searches.cpp
  stable_abi.cpp
  tensor.cpp
  verlet.cpp)
add_library(vicinal::torch ALIAS vicinal_torch)
target_sources(vicinal_torch PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include
               FILES ${PROJECT_SOURCE_DIR}/include/vicinal/vicinal_torch.h)
target_link_libraries(vicinal_torch PRIVATE vicinal_pools ${CMAKE_DL_LIBS})
if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper")
  target_compile_options(vicinal_torch PRIVATE --host-only)
endif()
# PyTorch keeps pointers into this library, so it is never unloaded.
target_link_options(vicinal_torch PRIVATE LINKER:-z,nodelete)
set_target_properties(vicinal_torch PROPERTIES EXPORT_NAME torch VERSION ${PROJECT_VERSION} SOVERSION 1 UNITY_BUILD ON
                      UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH "$ORIGIN")
vicinal_set_flags(vicinal_torch)
