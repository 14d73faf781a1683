#include <cmath>

#include "support.hpp"

// The cells that programs write into XYZ files without the key Lattice.
namespace vicinal::io::test {
namespace {

std::string two_atoms(const std::string& comment, const std::string& after = "") {
  return "2\n" + comment + "\nAr 0.5 1 1\nAr 3.5 1 1\n" + after;
}

Points box() { return {{4, 0, 0}, {0, 5, 0}, {0, 0, 6}}; }
Points sheared() { return {{4, 0, 0}, {1, 5, 0}, {2, 3, 6}}; }

void expect_cell(const std::string& text, const Points& expected, const Flags& flags = {true, true, true}) {
  SCOPED_TRACE(text);
  const Frame frame = frame_of(text);
  EXPECT_EQ(frame.positions, (Points{{0.5, 1, 1}, {3.5, 1, 1}}));
  EXPECT_EQ(periodic(frame), flags);
  for (std::size_t k = 0; k < 9; ++k) EXPECT_NEAR(vectors(frame)[k / 3][k % 3], expected[k / 3][k % 3], 1e-6);
}

TEST(XyzCell, ReadsIpiInTheUnitOfThePositions) {
  expect_cell(two_atoms("# CELL(abcABC): 4 5 6 90 90 90 Step: 0 Bead: 0 positions{angstrom} cell{angstrom}"), box());
  expect_cell(two_atoms("# bead: 0 CELL(abcABC): 4 5 6 90 90 90"), box());
  expect_cell(two_atoms("# CELL{H}: 4 1 2 0 5 3 0 0 6"), sheared());
  expect_cell(two_atoms("# CELL[GENH]: 4 0 0 1 5 0 2 3 6"), sheared());
  expect_cell(two_atoms("# CELL(abcABC): .4 .5 .6 90 90 90 x_centroid{angstrom} cell{nanometer}"), box());
  for (const std::string units : {"positions{angstrom} cell{atomic_unit}", "Traj: positions{angstrom} Step: 0"}) {
    expect_cell(two_atoms("# CELL(abcABC): 7.5589045 9.4486306 11.3383567 90 90 90 " + units), box());
  }
  expect_cell(two_atoms("# CELL(abcABC): 2.1167088 2.6458861 3.1750633 90 90 90 positions{atomic_unit} cell{angstrom}"),
              box());
  EXPECT_TRUE(fails(two_atoms("# CELL(abcABC): 4 5 6 90 90"), 2, "6 numbers"));
  EXPECT_TRUE(fails(two_atoms("# CELL(abcABC): 4 5 6 90 90 90 cell{angstrom}"), 2, "add positions{angstrom}"));
  EXPECT_TRUE(fails(two_atoms("# CELL(abcABC): 4 5 6 90 90 90 positions{ell} cell{angstrom}"), 2, "'ell'"));
  EXPECT_TRUE(fails(two_atoms("# CELL(abcABC): 4 5 6 90 90 90 velocities{m/s}"), 2, "not positions"));
}

TEST(XyzCell, ReadsLengthsAndAngles) {
  const Points fcc = {{4, 0, 0}, {2, std::sqrt(12), 0}, {2, std::sqrt(4. / 3), std::sqrt(32. / 3)}};
  for (const char* comment :
       {"# CELL(abcABC): 4 4 4 60 60 60", "4.0 4.0 4.0 60.0 60.0 60.0", "cell: 4 4 4 60 60 60",
        "a=4 b=4 c=4 alpha=60 beta=60 gamma=60", "Lattice=\"4 4 4 60 60 60\"", "cell lengths 4 4 4, angles 60 60 60"}) {
    expect_cell(two_atoms(comment), fcc);
  }
}

TEST(XyzCell, ReadsCellsInFreeText) {
  for (const char* comment :
       {" 4.000000 5.000000 6.000000", "Box: 4 x 5 x 6", "step 10, box size (A) 4x5x6 Angstrom",
        "Frame 1 Time 0.5 boxsize 4 5 6", "Lxyz= 4 5 6", "Lx=4 Ly=5 Lz=6", "unit_cell=[4, 5, 6]",
        "water 100 -35.2 4.00 5.00 6.00 90.00 90.00 90.00", "periodic 4.0 5.0 6.0", "box_x=4 box_y=5 box_z=6",
        "Tv_1: 4 0 0 Tv_2: 0 5 0 Tv_3: 0 0 6", "{'cell': array([4., 5., 6.])}",
        "Properties=species:S:1:pos:R:3 cell=\"4 0 0 0 5 0 0 0 6\" pbc=\"T T T\""}) {
    expect_cell(two_atoms(comment), box());
  }
  expect_cell(two_atoms("4.0 0.0 0.0 1.0 5.0 0.0 2.0 3.0 6.0"), sheared());
  expect_cell(two_atoms("cell_orig 0 0 0 cell_vec1 4 0 0 cell_vec2 1 5 0 cell_vec3 2 3 6 pbc 1 0 1"), sheared(),
              {true, false, true});
  for (const char* comment : {"box 4 5 6 pbc T T F", R"({"cell": [4, 5, 6], "pbc": [true, true, false]})"}) {
    expect_cell(two_atoms(comment), box(), {true, true, false});
  }
}

TEST(XyzCell, ReadsVectorsAfterOrAmongTheAtoms) {
  expect_cell(two_atoms("", "VEC1 4 0 0\nVEC2 1 5 0\nVEC3 2 3 6\n"), sheared());
  expect_cell(two_atoms("%PBC", "\nVector1 4 0 0\nVector2 1 5 0\nVector3 2 3 6\nOffset 0 0 0\n"), sheared());
  expect_cell("4\n\nAr 0.5 1 1\nAr 3.5 1 1\nTv 4 0 0\nTv 1 5 0\n", {{4, 0, 0}, {1, 5, 0}, {0, 0, 0}},
              {true, true, false});
  expect_cell("2\n\nAr 0.5 1 1\nAr 3.5 1 1 crystal_vector 1 4 0 0\n", {{4, 0, 0}, {0, 0, 0}, {0, 0, 0}},
              {true, false, false});
  const auto frames = frames_of(two_atoms("", "VEC1 4 0 0\n") + two_atoms(""));
  ASSERT_EQ(frames.size(), 2U);
  EXPECT_EQ(periodic(frames[0]), (Flags{true, false, false}));
  EXPECT_EQ(periodic(frames[1]), Flags{});
  EXPECT_EQ(frames[1].line, 6);
}

TEST(XyzCell, RefusesWhatOnlyLooksLikeACellUntilAnOptionSettlesIt) {
  for (const std::string& text : {two_atoms("box 4 5"),
                                  two_atoms("cell (bohr) 4 5 6"),
                                  two_atoms("box 0.4 0.5 0.6 nm"),
                                  two_atoms("4 5 6"),
                                  two_atoms("box -2 2 -2 2 -3 3"),
                                  two_atoms("cell 4 1 2 0 5 3 0 0 6"),
                                  two_atoms("fcc lattice 1x1x1"),
                                  two_atoms("argon in a 4 x 5 x 6 box"),
                                  two_atoms("my_box=\"4 5 6\""),
                                  two_atoms("L = 4.0"),
                                  two_atoms("%PBC"),
                                  two_atoms("Lx=4 Ly=5 Lz=6 xy=1"),
                                  two_atoms("0.4 0.5 0.6"),
                                  two_atoms("water 1 -35.2 4 5 6 80 90 100"),
                                  two_atoms("", "# box 4 5 6\n"),
                                  two_atoms("H = 4 0 0 0 5 0 0 0 6"),
                                  two_atoms("100 4.0 4.0 4.0"),
                                  two_atoms("Step 5 box 2"),
                                  two_atoms("2x2x2"),
                                  two_atoms("TIMESTEP 0 4.0 0.0 0.0 0.0 5.0 0.0 0.0 0.0 6.0"),
                                  two_atoms("cut from a=2 b=2 c=2 alpha=90 beta=90 gamma=90")}) {
    EXPECT_THROW(frames_of(text), FileError) << text;
    EXPECT_EQ(vectors(frame_of(text, {.cell = Cell::orthogonal(4, 5, 6)})), box());
    EXPECT_EQ(periodic(frame_of(text, {.pbc = Flags{}})), Flags{});
  }
}

TEST(XyzCell, LeavesMoleculesOpen) {
  for (const char* comment : {"Lattice=\"0 0 0 0 0 0 0 0 0\"", "0.000000 0.000000 0.000000", "1000 500.0 298.15",
                              "i = 1, time = 0.500, E = -34.4", "Atoms. Timestep: 100", "2x2x2 supercell", "0 1",
                              "energy: -5.07 gnorm: 0.0004 xtb: 6.4.1", "box=\"4 5 6\" pbc=\"F F F\"",
                              "dipole 0.1 0.2 0.3", "cell 5 of the grid"}) {
    EXPECT_EQ(periodic(frame_of(two_atoms(comment))), Flags{}) << comment;
  }
}

TEST(XyzCell, AFlatFrameHasTwoDimensionsOnlyIfItSaysSo) {
  EXPECT_EQ(frame_of(two_atoms("Lattice=\"4 5 1\" pbc=TTF")).dimensions, 3);
  EXPECT_EQ(frame_of(two_atoms("Lattice=\"4 5 1\" pbc=TTF dimensions=2")).dimensions, 2);
  EXPECT_EQ(frame_of(two_atoms("", "VEC1 4 0 0\nVEC2 1 5 0\n")).dimensions, 2);
}

TEST(XyzCell, AGivenCellKeepsTheOpenAxisOfASlab) {
  const ReadOptions cube = {.cell = Cell::cubic(9)};
  EXPECT_EQ(periodic(frame_of(two_atoms("Lattice=\"4 5 6\" pbc=\"T T F\""), cube)), (Flags{true, true, false}));
  EXPECT_EQ(periodic(frame_of(two_atoms("pbc=\"F F F\""), cube)), (Flags{true, true, true}));
}

}  // namespace
}  // namespace vicinal::io::test
