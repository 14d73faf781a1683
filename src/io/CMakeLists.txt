target_sources(vicinal PRIVATE
  atom_columns.cpp
  atom_style.cpp
  cell_text.cpp
  checks.cpp
  data_header.cpp
  data_sections.cpp
  dump_header.cpp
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
  settle_cell.cpp
  text.cpp
  xyz.cpp
  xyz_between_frames.cpp
  xyz_comment.cpp
)
if(vicinal_libarchive)
  target_sources(vicinal PRIVATE decompressor_libarchive.cpp)
  target_link_libraries(vicinal PRIVATE LibArchive::LibArchive)
else()
  target_sources(vicinal PRIVATE decompressor_none.cpp)
endif()
