# These are part of the library, but apart from its other objects, so that the C library needs neither libarchive
# nor chemfiles.
add_library(vicinal_io OBJECT
  atom_columns.cpp
  atom_style.cpp
  cell_text.cpp
  checks.cpp
  data_header.cpp
  data_sections.cpp
  informal_cell.cpp
  input_file.cpp
  ipi_comment.cpp
  key_values.cpp
  lammps_box.cpp
  lammps_data.cpp
  lammps_dump.cpp
  line_source.cpp
  number_runs.cpp
  reader.cpp
  recognise.cpp
  settle_cell.cpp
  text.cpp
  xyz.cpp
  xyz_between_frames.cpp
  xyz_comment.cpp
)
target_include_directories(vicinal_io PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_features(vicinal_io PRIVATE cxx_std_20)
# Most of their time goes into the same few standard headers, so one unit compiles much faster.
set_target_properties(vicinal_io PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
vicinal_set_flags(vicinal_io)
target_sources(vicinal PRIVATE $<TARGET_OBJECTS:vicinal_io>)

if(vicinal_libarchive)
  target_sources(vicinal_io PRIVATE decompressor_libarchive.cpp)
  target_link_libraries(vicinal_io PRIVATE LibArchive::LibArchive)
  target_link_libraries(vicinal PRIVATE LibArchive::LibArchive)
else()
  target_sources(vicinal_io PRIVATE decompressor_none.cpp)
endif()

if(vicinal_chemfiles)
  target_sources(vicinal_io PRIVATE binary_checks.cpp chemfiles_frames.cpp cif_block.cpp frame_text.cpp symmetry.cpp)
  target_link_libraries(vicinal_io PRIVATE chemfiles)
  target_link_libraries(vicinal PRIVATE chemfiles)
else()
  target_sources(vicinal_io PRIVATE chemfiles_none.cpp)
endif()
