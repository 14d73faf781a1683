find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

set(sources
  atom_ids.cpp
  backend.cpp
  extended_xyz.cpp
  frames.cpp
  info.cpp
  launch.cpp
  limits.cpp
  main.cpp
  neighbors.cpp
  option_values.cpp
  order.cpp
  output_file.cpp
  pair_table.cpp
  processes.cpp
  progress.cpp
  rdf.cpp
  rdf_plot.cpp
  report.cpp
  sample.cpp
  share.cpp
  xml_text.cpp)

function(vicinal_add_command target)
  add_executable(${target} ${ARGN} ${sources})
  target_link_libraries(${target} PRIVATE vicinal::runtime CLI11::CLI11 Threads::Threads)
  vicinal_use_precompiled(${target} vicinal_kokkos_pch)
  # The subcommands use the same Views and strings, which one unit instantiates once.
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

vicinal_add_command(vicinal_cli)
if(vicinal_mpi)
  target_sources(vicinal_cli PRIVATE processes_mpi.cpp)
  target_link_libraries(vicinal_cli PRIVATE vicinal::distributed)
  target_compile_definitions(vicinal_cli PRIVATE VICINAL_CLI_WITH_MPI)
else()
  target_sources(vicinal_cli PRIVATE processes_no_mpi.cpp)
endif()
set_target_properties(vicinal_cli PROPERTIES OUTPUT_NAME vicinal INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}"
                      INSTALL_RPATH_USE_LINK_PATH ON)

# The command of a wheel has to start on any machine, so it has no MPI, and like the C library its own CUDA runtime.
if(VICINAL_BUILD_PYTHON)
  vicinal_add_command(vicinal_wheel_command EXCLUDE_FROM_ALL processes_no_mpi.cpp)
  if(Kokkos_ENABLE_CUDA AND vicinal_static_kokkos AND TARGET CUDA::cudart_static)
    get_target_property(libraries vicinal_wheel_command LINK_LIBRARIES)
    set_property(TARGET vicinal_wheel_command PROPERTY LINK_LIBRARIES CUDA::cudart_static ${libraries})
  endif()
  target_link_options(vicinal_wheel_command PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--as-needed>)
  set_target_properties(vicinal_wheel_command PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

# CLI11 takes long to optimise, and runs only once.
if(NOT CMAKE_UNITY_BUILD AND NOT Kokkos_ENABLE_CUDA)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Og> SKIP_PRECOMPILE_HEADERS ON)
endif()
