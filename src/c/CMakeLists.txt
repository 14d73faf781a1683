# It holds its own copy of the library, so that it exports nothing of C++ and needs no other file of vicinal.
add_library(vicinal_c SHARED
  arrays.cpp
  build_info.cpp
  clustering.cpp
  geometry.cpp
  harmonics.cpp
  helpers.cpp
  neighbors.cpp
  options.cpp
  plan.cpp
  queue.cpp
  result.cpp
  scatter.cpp
  start.cpp
  $<TARGET_OBJECTS:vicinal>
  $<TARGET_OBJECTS:vicinal_runtime>)
add_library(vicinal::c ALIAS vicinal_c)

file(GLOB c_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/vicinal/c/*.h)
target_sources(vicinal_c PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include
               FILES ${PROJECT_SOURCE_DIR}/include/vicinal/vicinal.h ${c_headers})
target_include_directories(vicinal_c PRIVATE ${PROJECT_BINARY_DIR}/src)
# A CUDA runtime of its own cannot clash with the application's, and needs no toolkit where it runs.
if(Kokkos_ENABLE_CUDA AND vicinal_static_kokkos AND TARGET CUDA::cudart_static)
  target_link_libraries(vicinal_c PRIVATE Kokkos::kokkoscore CUDA::cudart_static)
endif()
target_link_libraries(vicinal_c PRIVATE Kokkos::kokkos ${CMAKE_DL_LIBS})
target_compile_features(vicinal_c PRIVATE cxx_std_20)
# These sources are little but Kokkos's headers, so one unit compiles five times as fast.
set_target_properties(vicinal_c PROPERTIES EXPORT_NAME c VERSION ${PROJECT_VERSION} SOVERSION 1 UNITY_BUILD ON
                      UNITY_BUILD_BATCH_SIZE 0 INSTALL_RPATH_USE_LINK_PATH ON)
vicinal_set_flags(vicinal_c)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  if(vicinal_static_kokkos)
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/static-kokkos.map)
  else()
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/shared-kokkos.map)
  endif()
  target_link_options(vicinal_c PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed LINKER:-z,nodelete)
  set_property(TARGET vicinal_c APPEND PROPERTY LINK_DEPENDS ${exports})
  if(vicinal_mpi)
    add_subdirectory(mpi)
  endif()
endif()
