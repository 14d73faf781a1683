# The distributed code joins vicinal_c, beside its Kokkos, but reaches MPI only through vicinal_mpi: see mpi_library.hpp.
file(GLOB sources CONFIGURE_DEPENDS ../distributed/*.cpp)
target_sources(vicinal_c PRIVATE ${sources} stand_ins.cpp $<TARGET_OBJECTS:vicinal_distributed>)
target_include_directories(vicinal_c SYSTEM PRIVATE $<TARGET_PROPERTY:MPI::MPI_CXX,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(vicinal_c PRIVATE $<TARGET_PROPERTY:MPI::MPI_CXX,INTERFACE_COMPILE_DEFINITIONS>)

add_library(vicinal_mpi SHARED vicinal_mpi.cpp)
add_library(vicinal::mpi ALIAS vicinal_mpi)
target_sources(vicinal_mpi PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include
               FILES ${PROJECT_SOURCE_DIR}/include/vicinal/vicinal_mpi.h)
# An installed package links its user to the MPI of the user's own language.
target_link_libraries(vicinal_mpi PUBLIC vicinal_c $<BUILD_INTERFACE:MPI::MPI_CXX>)
target_compile_features(vicinal_mpi PRIVATE cxx_std_20)
if(CMAKE_CXX_COMPILER MATCHES "nvcc_wrapper")
  target_compile_options(vicinal_mpi PRIVATE --host-only)
endif()
# vicinal_c keeps pointers into this library, so it is never unloaded. Python looks for it beside vicinal_c.
target_link_options(vicinal_mpi PRIVATE LINKER:-z,nodelete)
set_target_properties(vicinal_mpi PROPERTIES EXPORT_NAME mpi VERSION ${PROJECT_VERSION} SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/.. INSTALL_RPATH "$ORIGIN"
                      INSTALL_RPATH_USE_LINK_PATH ON)
vicinal_set_flags(vicinal_mpi)
