find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)

add_test(NAME docs COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_docs.py)

# The C++ blocks are compiled, and never linked. nvcc allows no kernel's type inside a function.
if(NOT Kokkos_ENABLE_CUDA)
  add_custom_command(OUTPUT snippets.cpp DEPENDS extract.py ${pages}
                     COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/extract.py snippets.cpp ${pages})
  add_library(doc_snippets OBJECT snippets.cpp)
  target_include_directories(doc_snippets PRIVATE .)
  target_link_libraries(doc_snippets PRIVATE vicinal::vicinal)
  target_compile_options(doc_snippets PRIVATE -O0)
  foreach(component IN ITEMS distributed graph)
    if(TARGET vicinal::${component})
      string(TOUPPER WITH_${component} macro)
      target_compile_definitions(doc_snippets PRIVATE ${macro})
      target_link_libraries(doc_snippets PRIVATE vicinal::${component})
    endif()
  endforeach()
endif()
