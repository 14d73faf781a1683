# Unless the user has chosen one, sets MPI_<LANGUAGE>_COMPILER to the wrapper that belongs with that of C++. A machine
# may have several MPI libraries, and all languages must use the one that vicinal was built with.
function(vicinal_suggest_mpi_compiler language cxx_wrapper)
  set(name_C mpicc)
  set(name_CXX mpicxx)
  set(name_Fortran mpifort)
  string(REGEX REPLACE "/mpi(cxx|c\\+\\+|CC)([^/]*)$" "/${name_${language}}\\2" wrapper "${cxx_wrapper}")
  if(wrapper STREQUAL cxx_wrapper AND NOT language STREQUAL "CXX")
    return()
  endif()
  if(NOT MPI_${language}_COMPILER AND EXISTS "${wrapper}")
    set(MPI_${language}_COMPILER "${wrapper}" CACHE FILEPATH "The MPI compiler for ${language}")
  endif()
endfunction()
