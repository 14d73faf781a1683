# Sets vicinal_kokkos_kernels to the target of Kokkos Kernels, if the graph component is to be built.

vicinal_optional_dependency(KOKKOS_KERNELS "Build vicinal::graph on Kokkos Kernels")
set(vicinal_kokkos_kernels "")
if(vicinal_wants_KOKKOS_KERNELS STREQUAL "OFF")
  return()
endif()

if(NOT TARGET Kokkos::kokkoskernels AND NOT TARGET KokkosKernels::all_libs)
  # Trilinos installs it beside its Kokkos.
  find_package(KokkosKernels QUIET HINTS ${Kokkos_DIR}/../KokkosKernels)
endif()

if(TARGET Kokkos::kokkoskernels)
  set(vicinal_kokkos_kernels Kokkos::kokkoskernels)
elseif(TARGET KokkosKernels::all_libs) # The name in Trilinos.
  set(vicinal_kokkos_kernels KokkosKernels::all_libs)
elseif(vicinal_wants_KOKKOS_KERNELS STREQUAL "ON")
  message(FATAL_ERROR "VICINAL_WITH_KOKKOS_KERNELS is ON, but Kokkos Kernels was not found. Set KokkosKernels_ROOT to "
                      "one that was built with this Kokkos.")
else()
  message(STATUS "vicinal: no Kokkos Kernels was found, so vicinal::graph is left out")
endif()
