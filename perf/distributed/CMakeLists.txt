# The scaling study is an MPI program, and a Python command that launches it on several numbers of ranks.
add_executable(vicinal_scaling_run main.cpp settings.cpp)
target_link_libraries(vicinal_scaling_run PRIVATE vicinal::distributed vicinal::runtime)
set_target_properties(vicinal_scaling_run PROPERTIES INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}"
                      INSTALL_RPATH_USE_LINK_PATH ON)
vicinal_use_precompiled(vicinal_scaling_run vicinal_kokkos_pch)

# In the build, the command reads the sources where they are.
set(study_folder ${CMAKE_CURRENT_SOURCE_DIR})
configure_file(vicinal_scaling.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/vicinal_scaling @ONLY)

file(RELATIVE_PATH study_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/vicinal)
configure_file(vicinal_scaling.in vicinal_scaling @ONLY)
install(TARGETS vicinal_scaling_run)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/vicinal_scaling TYPE BIN)
install(DIRECTORY scaling_study DESTINATION ${CMAKE_INSTALL_DATADIR}/vicinal PATTERN __pycache__ EXCLUDE)
install(FILES scaling.sbatch DESTINATION ${CMAKE_INSTALL_DATADIR}/vicinal)
