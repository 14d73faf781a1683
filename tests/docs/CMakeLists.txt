find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)

add_test(NAME docs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_docs.py)

# The C++ blocks are compiled, and never linked. nvcc allows no kernel's type inside a function.
if(NOT Kokkos_ENABLE_CUDA)
  add_custom_command(OUTPUT snippets.cpp DEPENDS extract.py ${pages}
                     COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/extract.py snippets.cpp ${pages})
  add_library(doc_snippets OBJECT snippets.cpp)
  target_include_directories(doc_snippets PRIVATE .)
  target_link_libraries(doc_snippets PRIVATE vicinal::vicinal)
  target_compile_options(doc_snippets PRIVATE -O0)
  foreach(component IN ITEMS distributed graph)
    if(TARGET vicinal::${component})
      string(TOUPPER WITH_${component} macro)
      target_compile_definitions(doc_snippets PRIVATE ${macro})
      target_link_libraries(doc_snippets PRIVATE vicinal::${component})
    endif()
  endforeach()
endif()

# The MPI tutorial is a whole program. It runs on one rank, and must print what its page says.
if(TARGET vicinal::distributed)
  set(page ${PROJECT_SOURCE_DIR}/docs/tutorials/mpi-code.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(STRINGS ${page} expected_output REGEX "^potential energy ")
  add_custom_command(OUTPUT melt.cpp DEPENDS extract.py ${page}
                     COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/extract.py --program melt.cpp ${page})
  add_executable(mpi_tutorial melt.cpp)
  target_link_libraries(mpi_tutorial PRIVATE vicinal::distributed)
  if(NOT Kokkos_ENABLE_CUDA)
    target_compile_options(mpi_tutorial PRIVATE -O0)
  endif()
  add_test(NAME docs_mpi_tutorial COMMAND mpi_tutorial)
  # The reasons for this environment are in ../distributed/CMakeLists.txt. Open MPI 4 would also need ssh without a launcher.
  set_tests_properties(docs_mpi_tutorial PROPERTIES TIMEOUT 120 PASS_REGULAR_EXPRESSION "${expected_output}" ENVIRONMENT
    "OMP_NUM_THREADS=1;ASAN_OPTIONS=detect_leaks=0;OMPI_MCA_memory=^patcher;OMPI_MCA_ess_singleton_isolated=1")
endif()
