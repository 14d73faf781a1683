#include "support.hpp"

namespace vicinal::io::test {
namespace {

// The sections start on line 9, so the first row of a leading Atoms section is on line 11.
std::string data_file(const std::string& sections) {
  return "title\n\n2 atoms\n2 atom types\n0 10 xlo xhi\n0 10 ylo yhi\n0 10 zlo zhi\n\n" + sections;
}

// Two atoms with the given columns between the id and x, and after z.
std::string atoms(const std::string& hint, const std::string& before, const std::string& after = "") {
  return "Atoms" + hint + "\n\n7 " + before + " 1.5 2 3" + after + "\n3 " + before + " 8 7.5 6" + after + "\n";
}

Points two_atoms() { return {{1.5, 2, 3}, {8, 7.5, 6}}; }
std::string atomic_file() { return data_file(atoms("", "1")); }

TEST(LammpsData, ReadsUsualStylesWithAndWithoutHintAndImageFlags) {
  const std::array<std::string, 3> styles[] = {
      {"atomic", "2", ""},         {"charge", "2 -0.5", ""},     {"bond", "9 2", ""},
      {"angle", "0 2", ""},        {"molecular", "9 2", ""},     {"full", "1 2 -0.5", ""},
      {"sphere", "2 1.0 2.5", ""}, {"ellipsoid", "2 0 2.5", ""}, {"dipole", "2 0.0", " 0.1 0.2 0.3"},
  };
  for (const auto& [name, before, after] : styles) {
    for (const std::string& hint : {std::string(), " # " + name}) {
      for (const char* images : {"", " 0 -1 2"}) {
        const std::string text = data_file(atoms(hint, before, after + images));
        const Frame frame = frame_of(text);
        EXPECT_EQ(frame.positions, two_atoms()) << text;
        EXPECT_EQ(frame.species, (Names{"2", "2"})) << text;
      }
    }
  }
}

TEST(LammpsData, FollowsTheHint) {
  EXPECT_EQ(frame_of(data_file(atoms(" # hybrid charge bond", "1", " 0.5 1"))).positions, two_atoms());
  EXPECT_EQ(frame_of(data_file(atoms(" #SPH/kk", "1 1000.0 0.5 1.0"))).positions, two_atoms());
  EXPECT_EQ(frame_of(data_file(atoms(" # bpm/sphere", "1 1 1.0 1.0"))).positions, two_atoms());
  EXPECT_EQ(frame_of(data_file(atoms(" # made by a script", "1"))).positions, two_atoms());
  EXPECT_TRUE(fails(data_file(atoms(" # atomic", "1 1 0.5")), 11, "style atomic has 5 columns"));
  EXPECT_TRUE(fails(data_file(atoms(" # atomic", "1 1000.0 0.0 1.0")), 11, "'1.5' is no integer"));
}

TEST(LammpsData, KnowsTheRareStylesAndTheirEarlierLayouts) {
  const std::array<std::string, 3> styles[] = {
      {"template", "1 1 1 2", ""},
      {"rheo", "2 0 1.0", ""},
      {"rheo/thermal", "2 0 1.0 0.5", ""},
      {"amoeba", "1 2 0.5", ""},
      {"oxdna", "2", ""},
      {"apip", "2", ""},
      {"spin", "2", " 0 0 1 2.2"},
      {"spin", "2 2.2", " 0 0 1"},
      {"dielectric: id mol", "1 2 0.5", " 0 0 1 1 1 1 1 1"},
      {"atom_style full", "1 2 0.5", ""},
      {"id mass type x y z", "12.0 2", ""},
  };
  for (const auto& [hint, before, after] : styles) {
    const Frame frame = frame_of(data_file(atoms(" # " + hint, before, after)));
    EXPECT_EQ(frame.positions, two_atoms()) << hint;
    EXPECT_EQ(frame.species, (Names{"2", "2"})) << hint;
    EXPECT_EQ(frame.ids, (Ids{7, 3}));
  }
}

TEST(LammpsData, NeverGuessesPastAnUnknownHint) {
  for (const char* hint : {" # newer", " # sphere/newer", " # newer 2", " # atom style newer"}) {
    const std::string text = data_file(atoms(hint, "1 1.0 2.5"));
    EXPECT_TRUE(fails(text, 9, "is not known")) << hint;
    EXPECT_EQ(frame_of(text, {.atom_style = "sphere"}).positions, two_atoms());
  }
}

TEST(LammpsData, NeverGuessesAgainstTheFile) {
  // Each is a hybrid whose rows also have the shape of a usual style.
  const std::string in_line = "Atoms\n\n1 1 2.0 5.0 5.0 1\n2 1 6.0 5.0 5.0 1\n";
  const std::string apart = "Atoms\n\n1 1 2.0 4.0 5.0 1\n2 1 3.0 5.0 5.5 2\n";
  for (const std::string& text : {
           replaced(data_file(apart + "Bonds\n\n1 1 1 2\n"), "2 atom types", "1 bonds"),
           data_file(apart + "Velocities\n\n1 0 0 0 0 0 0\n2 0 0 0 0 0 0\n"),
           data_file(in_line),
           data_file(replaced(apart, " 2\n", " -0.3\n")),
           data_file(replaced(apart, "3.0", "9.5")),
       }) {
    EXPECT_TRUE(fails(text, 9, "--atom-style")) << text;
    EXPECT_EQ(frame_of(text, {.atom_style = "hybrid"}).positions[0][0], 2);
  }
  const std::string bodies = replaced(data_file(atoms("", "1 1 1.0")), "2 atom types", "2 bodies");
  EXPECT_EQ(frame_of(bodies).positions, two_atoms());
}

TEST(LammpsData, AsksForAHintWhereCoordinatesAreInDoubt) {
  // A hybrid with a charge after z, SPH, and SPH on whole numbers that pass for image flags.
  EXPECT_TRUE(fails(data_file(atoms("", "1", " 0.0")), 9, "Atoms # style"));
  EXPECT_TRUE(fails(data_file(atoms("", "1 1000.0 0.5 1.0")), 9, "Atoms # style"));
  EXPECT_TRUE(fails(data_file("Atoms\n\n1 1 9.5 0.5 1.0 1 1 1\n2 1 9.5 0.5 1.0 8 8 8\n"), 9, "Atoms # style"));
  EXPECT_TRUE(fails(data_file(atoms("", "3")), 11, "no atom style fits"));
}

TEST(LammpsData, InfersTheTypeColumnFromAllRowsAndTheHeader) {
  EXPECT_EQ(frame_of(data_file("Atoms\n\n1 2 1 0 0 0\n2 1 -1 5 5 5\n")).species, (Names{"2", "1"}));
  const std::string either = data_file(atoms("", "1 2"));
  EXPECT_EQ(frame_of(either).positions, two_atoms());
  EXPECT_TRUE(frame_of(either).species.empty());
  const std::string bonded = replaced(either, "2 atoms", "2 atoms\n1 bonds") + "\nBonds\n\n1 1 7 3\n";
  EXPECT_EQ(frame_of(bonded).species, (Names{"2", "2"}));
}

TEST(LammpsData, ReadsLabelsCommentsAndSectionsInAnyOrder) {
  const Frame frame =
      frame_of(data_file("Velocities\n\n1 0 0 0\n2 0 0 0\n\nMasses\n\nOW 16\nHW 1\n\n"
                         "Atoms\n# id type x y z\n1 2 1.5 2 3 # first\n2 OW 8 7.5 6\n\n"
                         "Pair Coeffs # lj/cut\n\n1 1 1\n2 1 1\n\nAtom Type Labels\n\n1 OW\n2 HW\n"));
  EXPECT_EQ(frame.positions, two_atoms());
  EXPECT_EQ(frame.species, (Names{"HW", "OW"}));
}

TEST(LammpsData, TakesAnyTypeLabel) {
  EXPECT_EQ(frame_of(data_file("Masses\n\n(OH) 17\n\n" + atoms("", "(OH)"))).species, (Names{"(OH)", "(OH)"}));
}

TEST(LammpsData, TakesAnyTitle) {
  for (const char* title : {"", "42", "# note", "5 atoms", "two\nlines"}) {
    EXPECT_EQ(frame_of(replaced(atomic_file(), "title", title)).positions, two_atoms()) << title;
  }
}

TEST(LammpsData, ReadsTriclinicBoxes) {
  const Frame tilted = frame_of(replaced(atomic_file(), "0 10 xlo xhi", "1 -2 3 xy xz yz\n-1 11 xlo xhi"));
  EXPECT_EQ(vectors(tilted), (Points{{12, 0, 0}, {1, 10, 0}, {-2, 3, 10}}));
  EXPECT_EQ(periodic(tilted), (Flags{true, true, true}));
  EXPECT_EQ(tilted.cell_line, 5);

  const std::string general =
      "title\n2 atoms\n9 1 0 avec\n-1 9 2 bvec\n3 0 9 cvec\n1 1 1 abc origin\n" + atoms("", "1");
  EXPECT_EQ(vectors(frame_of(general)), (Points{{9, 1, 0}, {-1, 9, 2}, {3, 0, 9}}));
  EXPECT_EQ(frame_of(general).positions, two_atoms());
  EXPECT_TRUE(fails(replaced(general, "3 0 9", "8 10 2"), 3, "singular"));
}

TEST(LammpsData, KnowsARunInTwoDimensions) {
  const std::string layer = data_file("Atoms\n\n1 1 1 2 0\n2 1 3 4 0\n");
  EXPECT_EQ(frame_of(layer).dimensions, 3);
  const std::string thin = replaced(layer, "0 10 zlo", "0 1 zlo");
  EXPECT_THROW(frame_of(thin), FileError);
  EXPECT_EQ(frame_of(thin, {.dimensions = 3}).dimensions, 3);
  EXPECT_EQ(periodic(frame_of(layer, {.dimensions = 2})), (Flags{true, true, false}));
  for (const char* bounds : {"", "-0.5 0.5 zlo zhi", "-20 20 zlo zhi", "0 0 zlo zhi"}) {
    const Frame flat = frame_of(replaced(layer, "0 10 zlo zhi", bounds));
    EXPECT_EQ(flat.dimensions, 2) << bounds;
    EXPECT_EQ(periodic(flat), (Flags{true, true, false}));
  }
  const std::string centred = replaced(layer, "0 10 zlo", "-5 5 zlo");
  EXPECT_EQ(frame_of(centred + "Velocities\n\n1 0 0 1\n2 0 0 -1\n").dimensions, 3);
  EXPECT_EQ(frame_of(centred, {.pbc = Flags{true, true, true}}).dimensions, 3);
  EXPECT_TRUE(fails(replaced(atomic_file(), "0 10 zlo zhi", ""), 11, "zlo zhi"));
}

TEST(LammpsData, RefusesBadHeaders) {
  EXPECT_TRUE(fails(replaced(atomic_file(), "0 10 ylo", "10 10 ylo"), 6, "yhi (10) must be above ylo (10)"));
  EXPECT_TRUE(fails(replaced(atomic_file(), "0 10 ylo", "0 nan ylo"), 6, "NaN"));
  EXPECT_TRUE(fails(replaced(atomic_file(), "0 10 ylo yhi", ""), 9, "ylo yhi"));
  EXPECT_TRUE(fails(replaced(atomic_file(), "2 atom types", "1 2 3 xy yz xz"), 4, "malformed header line"));
  EXPECT_TRUE(fails(data_file("xy 0 0 xy xz yz\n" + atoms("", "1")), 9, "tilt line"));
  EXPECT_TRUE(fails(replaced(atomic_file(), "2 atoms", "2000000000 atoms"), 3, "2^30"));
  EXPECT_TRUE(fails(replaced(atomic_file(), "2 atoms", ""), 9, "'N atoms'"));
}

TEST(LammpsData, RefusesBadSections) {
  EXPECT_TRUE(fails(replaced(atomic_file(), "2 atoms", "3 atoms"), 12, "2 of the 3 atoms"));
  EXPECT_TRUE(fails(replaced(atomic_file(), "2 atoms", "1 atoms"), 12, "longer"));
  EXPECT_TRUE(fails(replaced(atomic_file(), "2 atom types", "1 bonds"), 12, "no Bonds section"));
  EXPECT_TRUE(fails(replaced(atomic_file(), "\n3 1", "\n7 1"), 12, "duplicate atom id 7, first used on line 11"));
  EXPECT_TRUE(fails(replaced(atomic_file(), "7.5", "NaN"), 12, "y coordinate is NaN"));
  EXPECT_TRUE(fails(atomic_file() + "Velocities\n\n7 0 0 0\n", 15, "truncated"));
  EXPECT_TRUE(fails(atomic_file() + atoms("", "1"), 13, "second Atoms"));
  EXPECT_TRUE(fails(data_file("Atoms\n\n1 1 0 0 0 0 0 0\n2 1 1 1 1.2"), 12, "truncated"));
}

}  // namespace
}  // namespace vicinal::io::test
