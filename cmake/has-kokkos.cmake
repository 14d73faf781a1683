# Run with `cmake -P`: succeeds if find_package would find a Kokkos of 4.5 or later.
# It reads only version files, since a script has no compiler.
cmake_minimum_required(VERSION 3.12)

string(REPLACE ":" ";" prefixes "$ENV{CMAKE_PREFIX_PATH}:/usr/local:/usr:/opt")
string(REPLACE ":" ";" programs "$ENV{PATH}")
list(TRANSFORM programs REPLACE "/s?bin/?$" "")
foreach(prefix IN LISTS prefixes programs)
  file(GLOB files ${prefix}/KokkosConfigVersion.cmake ${prefix}/lib*/cmake/Kokkos/KokkosConfigVersion.cmake
       ${prefix}/lib/*/cmake/Kokkos/KokkosConfigVersion.cmake ${prefix}/[Kk]okkos*/lib*/cmake/Kokkos/KokkosConfigVersion.cmake)
  foreach(file IN LISTS files)
    file(STRINGS ${file} line REGEX "^set\\(PACKAGE_VERSION \"" LIMIT_COUNT 1)
    if(line MATCHES "[0-9.]+" AND CMAKE_MATCH_0 VERSION_GREATER_EQUAL 4.5)
      return()
    endif()
  endforeach()
endforeach()
message(FATAL_ERROR "There is no Kokkos 4.5 or later.")
