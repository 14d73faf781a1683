# For the tests: the libraries vicinal_warp32 and vicinal_warp64, whose host spaces run the code paths of a GPU on emulated
# warps of so many threads. They are built from the sources of vicinal, and never installed.

if(Kokkos_ENABLE_CUDA)
  message(FATAL_ERROR "VICINAL_TEST_WARPS needs a Kokkos without CUDA.")
endif()
find_package(Boost CONFIG REQUIRED COMPONENTS context)

# The scheduler takes much of a test's time, and is not what is being tested.
set_source_files_properties(core/hardware/warp_emulated.cpp PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")

get_target_property(sources vicinal SOURCES)
foreach(threads IN ITEMS 32 64)
  set(target vicinal_warp${threads})
  add_library(${target} STATIC ${sources} core/hardware/warp_emulated.cpp)
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(${target} PUBLIC VICINAL_EMULATED_WARP=${threads} PRIVATE VICINAL_COMPILING_LIBRARY)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PUBLIC Kokkos::kokkos PRIVATE Boost::context $<TARGET_NAME_IF_EXISTS:LibArchive::LibArchive>
                        $<TARGET_NAME_IF_EXISTS:chemfiles>)
  vicinal_set_flags(${target})
endforeach()

# Sanitizers triple the time of an emulation. The second width is there to find code that assumes the first, which shows
# in its results.
target_compile_options(vicinal_warp64 PUBLIC -fno-sanitize=all)
