add_library(vicinal_fortran STATIC vicinal.f90)
add_library(vicinal::fortran ALIAS vicinal_fortran)

set_source_files_properties(vicinal.f90 PROPERTIES OBJECT_DEPENDS
                            "${CMAKE_CURRENT_SOURCE_DIR}/array_of.inc;${CMAKE_CURRENT_SOURCE_DIR}/bindings.inc")

set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set_target_properties(vicinal_fortran PROPERTIES EXPORT_NAME fortran POSITION_INDEPENDENT_CODE ON
                      Fortran_MODULE_DIRECTORY ${modules})
target_include_directories(vicinal_fortran PUBLIC $<BUILD_INTERFACE:${modules}>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/vicinal/fortran>)
target_link_libraries(vicinal_fortran PUBLIC vicinal_c)
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  set(strict -std=f2018 -Wall $<$<BOOL:${VICINAL_WARNINGS_AS_ERRORS}>:-Werror>)
endif()
target_compile_options(vicinal_fortran PRIVATE ${strict})

# A compiled module serves one compiler, so the source goes along for the others.
install(FILES ${modules}/vicinal.mod vicinal.f90 array_of.inc bindings.inc
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/vicinal/fortran)

if(TARGET vicinal_mpi AND vicinal_mpi_f08)
  add_library(vicinal_fortran_mpi STATIC vicinal_mpi.f90)
  add_library(vicinal::fortran_mpi ALIAS vicinal_fortran_mpi)
  set_source_files_properties(vicinal_mpi.f90 PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/mpi_bindings.inc)
  set_target_properties(vicinal_fortran_mpi PROPERTIES EXPORT_NAME fortran_mpi POSITION_INDEPENDENT_CODE ON
                        Fortran_MODULE_DIRECTORY ${modules})
  target_link_libraries(vicinal_fortran_mpi PUBLIC vicinal_fortran vicinal_mpi MPI::MPI_Fortran)
  target_compile_options(vicinal_fortran_mpi PRIVATE ${strict})
  install(FILES ${modules}/vicinal_mpi.mod vicinal_mpi.f90 mpi_bindings.inc
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/vicinal/fortran)
endif()
