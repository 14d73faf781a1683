# Sets vicinal_chemfiles to whether the file readers take the formats of chemfiles.

vicinal_optional_dependency(CHEMFILES "Read PDB, GRO, CIF, Tinker, DCD, XTC, TRR and NetCDF through chemfiles")
set(vicinal_chemfiles OFF)
if(vicinal_wants_CHEMFILES STREQUAL "OFF")
  return()
endif()

find_package(chemfiles 0.10 CONFIG QUIET)
if(chemfiles_FOUND)
  set(vicinal_chemfiles ON)
elseif(vicinal_wants_CHEMFILES STREQUAL "ON")
  message(FATAL_ERROR "VICINAL_WITH_CHEMFILES is ON, but chemfiles 0.10 was not found. Set chemfiles_ROOT to its prefix.")
else()
  message(STATUS "vicinal: no chemfiles was found, so only XYZ and LAMMPS files will be read")
endif()
