find_package(Python3 REQUIRED COMPONENTS Interpreter)

if(VICINAL_BUILD_CLI AND TARGET 02_replay AND TARGET 13_c_search)
  add_test(NAME any_node COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_any_node.py)
  set_tests_properties(any_node PROPERTIES ENVIRONMENT "VICINAL_PROGRAMS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

  set(settings VICINAL_BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} CMAKE_GENERATOR=${CMAKE_GENERATOR}
               CXX=${CMAKE_CXX_COMPILER} Kokkos_DIR=${Kokkos_DIR} VICINAL_STATIC_KOKKOS=${vicinal_static_kokkos})
  foreach(case IN ITEMS Installed Subdirectory)
    string(TOLOWER package_${case} name)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_package.py ${case})
    set_tests_properties(${name} PROPERTIES TIMEOUT 3000 COST 100 ENVIRONMENT "${settings}")
  endforeach()
endif()

if(TARGET vicinal_wheel_command AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  find_package(Python REQUIRED COMPONENTS Interpreter)
  set_target_properties(vicinal_wheel_command PROPERTIES EXCLUDE_FROM_ALL OFF)
  add_test(NAME package_wheel COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_wheel.py)
  set_tests_properties(package_wheel PROPERTIES TIMEOUT 600 COST 20 ENVIRONMENT VICINAL_BUILD=${PROJECT_BINARY_DIR})
endif()
