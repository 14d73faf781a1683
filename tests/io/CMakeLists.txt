vicinal_add_host_test(io reader_test.cpp xyz_test.cpp xyz_cell_test.cpp lammps_data_test.cpp lammps_dump_test.cpp)
