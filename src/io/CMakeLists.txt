target_sources(vicinal PRIVATE
  atom_style.cpp
  checks.cpp
  data_header.cpp
  data_sections.cpp
  dump_header.cpp
  key_values.cpp
  lammps_box.cpp
  lammps_data.cpp
  lammps_dump.cpp
  line_source.cpp
  reader.cpp
  text.cpp
  xyz.cpp
  xyz_comment.cpp
)
