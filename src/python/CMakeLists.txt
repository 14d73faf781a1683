find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
# From Python 3.12, one extension serves every later version. Without this component, nanobind builds for one version.
if(NOT SKBUILD AND Python_VERSION VERSION_GREATER_EQUAL 3.12 AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.26)
  find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
endif()
if(NOT nanobind_ROOT)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
find_package(nanobind CONFIG REQUIRED)
set(VICINAL_PYTHON_INSTALL_DIR lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages
    CACHE STRING "Where the Python package goes, from the prefix")

# The extension knows only the file readers, the C library and what stands on that: neither Kokkos nor CUDA nor PyTorch.
if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper")
  add_compile_options(--host-only)
endif()
set(package ${PROJECT_BINARY_DIR}/python/vicinal)
nanobind_add_module(vicinal_python STABLE_ABI NB_DOMAIN vicinal NB_SUPPRESS_WARNINGS NOMINSIZE
                    core/arrays.cpp core/module.cpp core/plan.cpp core/process.cpp core/reader.cpp)
target_link_libraries(vicinal_python PRIVATE vicinal_io vicinal_pools vicinal_torch)
if(TARGET vicinal_mpi)
  # The extension opens that library only when vicinal.distributed is imported.
  target_sources(vicinal_python PRIVATE core/distributed.cpp)
  # Its name has no quotes, since nvcc_wrapper would garble them.
  target_compile_definitions(vicinal_python PRIVATE VICINAL_MPI_LIBRARY=$<TARGET_SONAME_FILE_NAME:vicinal_mpi>)
  target_link_libraries(vicinal_python PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(vicinal_python vicinal_mpi)
endif()
target_include_directories(vicinal_python PRIVATE ${PROJECT_BINARY_DIR}/src)
target_compile_features(vicinal_python PRIVATE cxx_std_20)
target_compile_options(vicinal_python PRIVATE -Wall -Wextra $<$<BOOL:${VICINAL_WARNINGS_AS_ERRORS}>:-Werror>)
set_target_properties(vicinal_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

# The build folder gets a package of links, and the interpreter that it was built for.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/vicinal vicinal/*)
file(MAKE_DIRECTORY ${package})
get_target_property(suffix vicinal_python SUFFIX)
if(suffix MATCHES "abi3")
  file(REMOVE ${package}/_core.${Python_SOABI}.so) # Python would prefer what an earlier configuration left.
endif()
foreach(source IN LISTS sources)
  if(NOT source STREQUAL "__pycache__")
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/vicinal/${source} ${package}/${source} SYMBOLIC)
  endif()
endforeach()
file(GENERATE OUTPUT ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/python3 CONTENT "#!/bin/sh\nexec \"${Python_EXECUTABLE}\" \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# A wheel carries these libraries beside the extension, where each finds the others.
set(carried vicinal_c vicinal_pools vicinal_torch)
include(wheel/wheel.cmake)

if(NOT SKBUILD)
  set(destination ${VICINAL_PYTHON_INSTALL_DIR}/vicinal)
  install(DIRECTORY vicinal/ DESTINATION ${destination} COMPONENT python PATTERN __pycache__ EXCLUDE)
  install(TARGETS vicinal_python LIBRARY DESTINATION ${destination} COMPONENT python)
  cmake_path(ABSOLUTE_PATH destination BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH libraries ${destination} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(vicinal_python PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}" INSTALL_RPATH_USE_LINK_PATH ON)
endif()
