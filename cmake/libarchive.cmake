# Sets vicinal_libarchive to whether the file readers are to decompress.

vicinal_optional_dependency(LIBARCHIVE "Read compressed files through libarchive")
set(vicinal_libarchive OFF)
if(vicinal_wants_LIBARCHIVE STREQUAL "OFF")
  return()
endif()

find_package(LibArchive 3.3.3 QUIET) # The first with zstd.
if(LibArchive_FOUND)
  set(vicinal_libarchive ON)
elseif(vicinal_wants_LIBARCHIVE STREQUAL "ON")
  message(FATAL_ERROR "VICINAL_WITH_LIBARCHIVE is ON, but libarchive was not found. Set LibArchive_ROOT to its prefix.")
else()
  message(STATUS "vicinal: no libarchive was found, so compressed files will be refused")
endif()
