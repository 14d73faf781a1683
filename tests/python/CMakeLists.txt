find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME python COMMAND Python::Interpreter -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python PROPERTIES TIMEOUT 900 COST 90 ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
