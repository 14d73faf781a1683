find_package(CLI11 REQUIRED)
find_package(Threads REQUIRED)

add_executable(vicinal_cli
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
target_link_libraries(vicinal_cli PRIVATE vicinal::runtime CLI11::CLI11 Threads::Threads)
if(vicinal_mpi)
  target_sources(vicinal_cli PRIVATE processes_mpi.cpp)
  target_link_libraries(vicinal_cli PRIVATE vicinal::distributed)
  target_compile_definitions(vicinal_cli PRIVATE VICINAL_CLI_WITH_MPI)
else()
  target_sources(vicinal_cli PRIVATE processes_no_mpi.cpp)
endif()
set_target_properties(vicinal_cli PROPERTIES OUTPUT_NAME vicinal INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}"
                      INSTALL_RPATH_USE_LINK_PATH ON)
vicinal_use_precompiled(vicinal_cli vicinal_kokkos_pch)

# The subcommands use the same Views and strings, which one unit instantiates once.
set_target_properties(vicinal_cli PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# CLI11 takes long to optimise, and runs only once.
if(NOT CMAKE_UNITY_BUILD AND NOT Kokkos_ENABLE_CUDA)
  set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Og> SKIP_PRECOMPILE_HEADERS ON)
endif()
