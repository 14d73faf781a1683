# Always static, since its stand-ins for the driver must be linked into the same file as Kokkos.
add_library(vicinal_runtime STATIC backends.cpp choice.cpp node_info.cpp runtime.cpp)
add_library(vicinal::runtime ALIAS vicinal_runtime)
target_link_libraries(vicinal_runtime PUBLIC vicinal)
set_target_properties(vicinal_runtime PROPERTIES EXPORT_NAME runtime POSITION_INDEPENDENT_CODE ON)
vicinal_use_precompiled(vicinal_runtime vicinal_kokkos_pch)

# A shared Kokkos names the driver itself, and nothing here can change that.
if(vicinal_static_kokkos OR NOT Kokkos_ENABLE_CUDA)
  target_sources(vicinal_runtime PRIVATE driver.cpp)
endif()
if(Kokkos_ENABLE_CUDA AND vicinal_static_kokkos)
  target_link_libraries(vicinal_runtime PRIVATE ${CMAKE_DL_LIBS})
  target_link_options(vicinal_runtime INTERFACE LINKER:--as-needed LINKER:--undefined=cuStreamGetCtx)
endif()
